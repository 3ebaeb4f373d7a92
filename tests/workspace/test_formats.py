import gzip
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import samewise
from samewise.workspace.store.database import Database
from samewise.workspace.store.migrating import FORMATS, VERSION_TABLE
from samewise.workspace.store.tables import metadata

RELEASED = Path(__file__).with_name("released")


def test_the_migrations_give_the_declared_tables(db, ws, examples):
    ws.load(*examples)
    with closing(Database(db)) as database, database.reading() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert context.get_current_revision() == FORMATS[-1]
        assert compare_metadata(context, metadata) == []


def test_a_newer_releases_workspace_is_refused(db, ws, examples):
    ws.load(*examples)
    with closing(Database(db)) as database, database.writing(print) as connection:
        connection.execute(sa.text(f"UPDATE {VERSION_TABLE} SET version_num = '9999'"))
    for action in (ws.log, ws.rebuild, lambda: ws.load(*examples)):
        with pytest.raises(samewise.WorkspaceError, match="newer release"):
            action()


@pytest.mark.parametrize("revision", FORMATS)
def test_a_released_workspace_opens_whole(revision, tmp_path, ids, frame):
    """Each file is as `released/make.py` wrote it in the release that brought its format."""
    path = tmp_path / "old.db"
    path.write_bytes(gzip.decompress((RELEASED / f"{revision}.db.gz").read_bytes()))
    with samewise.Workspace(path) as ws:
        before, log, waiting = ids(ws), ws.log(), ws.queue()
        firm = ws.show("register:1")
        assert firm.records == ["register:1", "crm:7"]
        assert firm.golden["phone"].value == "+49 40 7712 0931"
        assert {c.value for c in firm.claims if c.field == "city"} == {"Hamburg", "Bremen", "Kiel"}
        assert [r.record for r in firm.relationships] == ["staff:1"]
        assert ws.show(firm.merges[0].retired).entity == firm.entity
        assert ws.show("register:4").state == "removed"
        assert ws.show("register:r2").entity == before["register:2"]
        assert min(waiting.counts.values()) >= 1
        assert {event.who for event in log} == {"fixture"}

        if revision >= "0002":
            assert (
                next(e for e in log if e.kind == "verdict").detail["reasoning"].startswith("I read")
            )
            assert "marked as shared" in ws.explain("sites:1", "sites:2").policy.shared[0]

        if revision >= "0003":
            assert ws.ubo("register:3").shares["share", "share_max"].rows() == [(40, 60)]
            assert "share" in [conflict.field for conflict in waiting.conflicts]

        if revision >= "0004":
            assert ws.leads().table["verdict"].to_list() == ["open", "open", "dismissed"]

        erased = frame("id,first_name,last_name,dob\n3,Ingrid,Halvorsen,1990-02-11")
        assert ws.load(erased, source="staff").sources[0].erased == 1
        assert (
            ws.load(
                ws.export().records.filter(source="crm").select("id", "company", "phone", "city"),
                source="crm",
            ).event
            is None
        )
        ws.rebuild()
        assert ws.log()[: len(log)] == log
        assert before.items() <= ids(ws).items()
        ws.undo(next(e.event for e in log if e.detail.get("verdict") == "same"))
        assert ws.show("crm:7").entity == firm.merges[0].retired
        ws.load(frame("owner,asset,percentage\nstaff:1,crm:7,30"), source="holdings")
        assert ws.ubo("crm:7").shares["share"].to_list() == [30]


def test_files_that_are_no_workspace_are_left_alone(tmp_path, examples, write):
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE orders (n)")
    for path, message in [
        (tmp_path / "other.db", "other program"),
        (write("a,b\n" * 200), "not a database"),
    ]:
        content = path.read_bytes()
        with samewise.Workspace(path) as ws, pytest.raises(samewise.WorkspaceError, match=message):
            ws.load(*examples)
        assert path.read_bytes() == content


def test_reading_creates_no_file(tmp_path):
    with pytest.raises(samewise.WorkspaceError, match="no workspace"):
        samewise.Workspace(tmp_path / "typo.db").show("a:1")
    assert list(tmp_path.iterdir()) == []


def test_errors_do_not_show_the_password(tmp_path):
    url = f"postgresql://me:hunter2@/crm?host={tmp_path}&password=hunter2"
    with pytest.raises(samewise.WorkspaceError) as caught:
        samewise.Workspace(url).log()
    assert "hunter2" not in str(caught.value)


def test_reading_loads_no_engine(tmp_path, examples):
    with samewise.Workspace(tmp_path / "w.db") as ws:
        ws.load(*examples)
    code = (
        "import sys, samewise, samewise.cli.workspace_views; ws = samewise.Workspace(sys.argv[1]);"
        "ws.show('customers:1'); ws.log(); ws.queue();"
        "print(sorted({'polars', 'numba', 'alembic'} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path / "w.db"]) == b"[]\n"
