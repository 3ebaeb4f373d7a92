import os
import shutil
from pathlib import Path

import pytest

import samewise

ROUNDS = int(os.environ.get("SAMEWISE_TEST_ROUNDS", 1))  # of the randomised tests
# With one round, the others use SQLite alone.
_ALWAYS_ON_POSTGRES = ("test_durability.py", "test_formats.py", "test_erasing.py", "test_leads.py")


@pytest.fixture
def new_db(request, tmp_path_factory):
    if request.param == "postgres":
        return request.getfixturevalue("postgres")
    return lambda: str(tmp_path_factory.mktemp("db") / "workspace.db")


@pytest.fixture
def db(new_db):
    return new_db()


@pytest.fixture
def ws(db):
    with samewise.Workspace(db, user="tester") as workspace:
        yield workspace


@pytest.fixture(scope="session")
def ids():
    """Each record's entity id, by reference."""

    def of(workspace):
        return {f"{s}:{id_}": entity for s, id_, entity in workspace.export().clusters.rows()}

    return of


@pytest.fixture(scope="session")
def groups():
    """The partition of a result, an export or a workspace, as sets of references."""

    def of(result):
        clusters = (result.export() if isinstance(result, samewise.Workspace) else result).clusters
        found = {}
        for source, id_, entity in clusters.rows():
            found.setdefault(entity, set()).add(f"{source}:{id_}")
        return set(map(frozenset, found.values()))

    return of


@pytest.fixture
def people(frame):
    """Rows of "id,first,last,dob,email,phone", of which the last ones may be left out."""

    def make(*rows):
        padded = (row + "," * (5 - row.count(",")) for row in rows)
        return frame("\n".join(["id,first_name,last_name,dob,email,phone", *padded]))

    return make


@pytest.fixture(scope="session")
def bystanders(crowd):
    return crowd(250).drop("entity")


@pytest.fixture(scope="session")
def crowded_file(bystanders, tmp_path_factory):
    with samewise.Workspace(
        path := tmp_path_factory.mktemp("db") / "crowd.db", user="tester"
    ) as workspace:
        workspace.load(bystanders, source="crowd")
    return path


@pytest.fixture
def either(request, db, ws, bystanders):
    """A workspace so small that loads refit, or one so large that they do not."""
    if request.param == "incremental" and "://" in db:
        ws.load(bystanders, source="crowd")
    elif request.param == "incremental":
        shutil.copyfile(request.getfixturevalue("crowded_file"), db)
    return ws


@pytest.fixture(scope="session")
def group():
    """The example: companies, holdings and people."""
    return sorted((Path(__file__).parents[2] / "examples/group").glob("*.csv"))


@pytest.fixture(scope="session")
def owners():
    """A company's owners, as name and share."""
    return lambda workspace, company, **options: dict(
        workspace.ubo(company, **options).shares["name", "share"].rows()
    )


def pytest_generate_tests(metafunc):
    if "seed" in metafunc.fixturenames:
        metafunc.parametrize("seed", range(ROUNDS))
    on_both = ROUNDS > 1 or metafunc.definition.path.name in _ALWAYS_ON_POSTGRES
    if "either" in metafunc.fixturenames:
        cases = [("sqlite", "incremental"), ("postgres", "refitting")][: 1 + on_both]
        cases += [("sqlite", "refitting"), ("postgres", "incremental")] if ROUNDS > 1 else []
        metafunc.parametrize(("new_db", "either"), cases, indirect=True)
    elif "new_db" in metafunc.fixturenames:
        metafunc.parametrize("new_db", ["sqlite", "postgres"][: 1 + on_both], indirect=True)
