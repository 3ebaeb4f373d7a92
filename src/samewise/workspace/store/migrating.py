"""Tell a database's format, and bring it up to this release's."""

import threading
from pathlib import Path

import sqlalchemy as sa

from samewise.workspace.store.tables import metadata

VERSION_TABLE = "samewise_version"
FORMATS = ("0001", "0002", "0003", "0004")  # Alembic's revisions; importing it is slow
_MIGRATING = threading.Lock()  # Alembic keeps its context in module globals


def stored_format(db: sa.Connection, *, has_one: bool = False) -> str | None:
    if not (has_one or sa.inspect(db).has_table(VERSION_TABLE)):
        return None
    return str(db.exec_driver_sql(f"SELECT version_num FROM {VERSION_TABLE}").scalar())


def finish_bulk_writes(db: sa.Connection) -> None:
    """Indexes wait for the first load's rows, which makes building them much faster."""
    for table in metadata.tables.values():
        for index in table.indexes:
            db.execute(sa.schema.CreateIndex(index, if_not_exists=True))
    if db.dialect.name == "postgresql":
        db.exec_driver_sql(f"ANALYZE {', '.join(metadata.tables)}")


def migrate(db: sa.Connection) -> None:
    """Runs inside the caller's transaction."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": db})
    folder = str(Path(__file__).with_name("migrations"))
    config.set_main_option("script_location", folder.replace("%", "%%"))
    with _MIGRATING:
        command.upgrade(config, "head")
