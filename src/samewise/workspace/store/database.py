"""Open SQLite or PostgreSQL, and run transactions on it: one writer, any number of readers."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from samewise.schema.errors import InputError, WorkspaceError
from samewise.schema.progress import WAITING, Progress, silent
from samewise.workspace.store.migrating import FORMATS, migrate, stored_format
from samewise.workspace.store.tables import metadata

_WRITER_LOCK = 0x73616D65  # PostgreSQL advisory locks are named by a number
# A server has many readers, and each would keep its pages. A large load needs room, though.
_READER_CACHE, _WRITER_CACHE = "cache_size = -8000", "cache_size = -400000"
_SQLITE_PRAGMAS = (
    "page_size = 16384",
    "secure_delete = ON",
    _READER_CACHE,
    "journal_size_limit = 50000000",
)
_BUSY_SECONDS = 60
_NO_JIT = "SET LOCAL jit = off"  # compiling these queries takes longer than running them


def _sqlite_engine(path: Path | None) -> sa.Engine:
    def connect() -> sqlite3.Connection:
        connection = sqlite3.connect(
            path or ":memory:", timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        for pragma in _SQLITE_PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
        return connection

    return sa.create_engine("sqlite://", creator=connect, poolclass=sa.QueuePool, max_overflow=-1)


def _postgres_engine(location: str) -> tuple[sa.Engine, str]:
    """Also returns its name for messages, without the password."""
    try:
        url = sa.make_url(location)
    except ValueError, sa.exc.ArgumentError:
        raise WorkspaceError("the database URL cannot be read") from None
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise WorkspaceError(
            f"a workspace is a file path or a postgresql:// URL, not a {url.drivername}:// one"
        )
    try:
        engine = sa.create_engine(
            url.set(drivername="postgresql+psycopg", query={"connect_timeout": "20", **url.query}),
            pool_pre_ping=True,
            connect_args={"client_encoding": "utf8"},
        )
    except ImportError as error:
        raise WorkspaceError(
            "PostgreSQL needs the extra `postgres`: pip install '.[postgres]' in a clone"
        ) from error
    return engine, url.set(query={}).render_as_string(hide_password=True)


def _is_busy(error: sa.exc.OperationalError) -> bool:
    return getattr(error.orig, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY


def _lock_sqlite(db: sa.Connection, progress: Progress) -> None:
    """Waits in short turns, so that Ctrl-C is heard."""
    db.exec_driver_sql("PRAGMA busy_timeout = 500")
    waited = False
    while True:
        try:
            db.exec_driver_sql("PRAGMA journal_mode = WAL")
            db.exec_driver_sql("BEGIN IMMEDIATE")
            break
        except sa.exc.OperationalError as error:
            if not _is_busy(error):
                raise
        if not waited:
            progress(WAITING)
        waited = True
    db.exec_driver_sql(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000}")


@contextmanager
def _roomy(db: sa.Connection) -> Iterator[None]:
    driver = db.connection.cursor()
    driver.execute(f"PRAGMA {_WRITER_CACHE}")
    try:
        yield
    finally:
        if not db.invalidated:
            driver.execute(f"PRAGMA {_READER_CACHE}")


def _empty_wal(db: sa.Connection) -> None:
    """Then the file alone is whole, and no stale log meets one that is put in its place.

    The change is safe already, so this neither waits for readers nor fails.
    """
    db.exec_driver_sql("PRAGMA busy_timeout = 0")
    with suppress(sa.exc.OperationalError):
        db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").all()
    db.exec_driver_sql(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000}")


def _lock_postgres(db: sa.Connection, progress: Progress) -> None:
    db.exec_driver_sql(_NO_JIT)
    if not db.scalar(sa.select(sa.func.pg_try_advisory_xact_lock(_WRITER_LOCK))):
        progress(WAITING)
        db.execute(sa.select(sa.func.pg_advisory_xact_lock(_WRITER_LOCK)))


class Database:
    """`None` is an empty database in memory."""

    def __init__(self, location: str | os.PathLike[str] | None) -> None:
        self.path: Path | None = None
        if isinstance(location, str) and re.match(r"[\w+]{2,}://", location):
            self._engine, self.name = _postgres_engine(location)
        else:
            self.path = None if location is None else Path(location).expanduser().absolute()
            self._engine, self.name = _sqlite_engine(self.path), str(location)
        self._is_sqlite = self._engine.dialect.name == "sqlite"
        self._was_current = False  # spares each later snapshot a look at the schema
        self._file: tuple[int, int] | None = None  # that the pool's connections have open

    def close(self) -> None:
        self._was_current = False
        self._engine.dispose()

    @property
    def is_missing(self) -> bool:
        return self.path is not None and not self.path.exists()

    def _follow_path(self) -> None:
        """Connections to a file that was deleted or replaced would go on reading and writing it."""
        file = None
        with suppress(OSError):
            if self.path and (status := self.path.stat()):
                file = status.st_dev, status.st_ino
        if file != self._file:
            self.close()
            self._file = file

    @contextmanager
    def _connection(self, **options: Any) -> Iterator[sa.Connection]:
        """Whatever is not committed inside the block is rolled back."""
        try:
            with self._engine.connect() as db:
                yield db.execution_options(**options) if options else db
        except (sa.exc.DBAPIError, self._engine.dialect.loaded_dbapi.Error) as error:
            cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
            raise WorkspaceError(f"{self.name}: {cause}") from error
        except UnicodeEncodeError as error:
            raise InputError(f"{error.object[:60]!r} is not valid text") from error

    def _no_workspace(self) -> WorkspaceError:
        return WorkspaceError(f"there is no workspace at {self.name}; `load` creates one")

    def _is_current(self, db: sa.Connection, may_create: bool) -> bool:
        found = stored_format(db, has_one=self._was_current)
        if found is None and self._is_sqlite and sa.inspect(db).get_table_names():
            raise WorkspaceError(f"{self.name} is some other program's database")
        if found is None and not may_create:
            raise self._no_workspace()
        if found is not None and found not in FORMATS:
            raise WorkspaceError(
                f"{self.name} was written by a newer release of samewise (format {found}; this "
                f"one reads up to {FORMATS[-1]}). Upgrade samewise to open it"
            )
        return found == FORMATS[-1]

    @contextmanager
    def _snapshot(self, may_create: bool) -> Iterator[sa.Connection]:
        self._follow_path()
        if self.path and not self._file and not may_create:
            raise self._no_workspace()
        options = {} if self._is_sqlite else {"isolation_level": "REPEATABLE READ"}
        with self._connection(**options) as db:
            db.exec_driver_sql("BEGIN" if self._is_sqlite else _NO_JIT)
            yield db

    @contextmanager
    def _locked(self, may_create: bool, progress: Progress) -> Iterator[sa.Connection]:
        with self._connection() as db, _roomy(db) if self._is_sqlite else nullcontext():
            (_lock_sqlite if self._is_sqlite else _lock_postgres)(db, progress)
            if not self._is_current(db, may_create):
                migrate(db)
            yield db

    def _upgrade(self, may_create: bool, progress: Progress) -> None:
        with self._locked(may_create, progress) as db:
            db.commit()

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """The workspace as it is at one moment, whatever is written meanwhile."""
        with self._snapshot(False) as db:
            if self._is_current(db, False):
                self._was_current = True
                yield db
                return
        self._upgrade(False, silent)
        with self._snapshot(False) as db:
            yield db

    @contextmanager
    def writing(
        self, progress: Progress, *, may_create: bool = False, dry_run: bool = False
    ) -> Iterator[sa.Connection]:
        """One operation, which happens whole or not at all."""
        if may_create and self.path:
            try:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise WorkspaceError(f"{self.name}: {error.strerror}") from error
        with self._snapshot(may_create) as db:
            is_current = self._is_current(db, may_create)
        if not (is_current or dry_run):
            self._upgrade(may_create, progress)  # on its own, so that readers find a workspace
        with self._locked(may_create, progress) as db:
            yield db
            if not dry_run:
                db.commit()
                if self._is_sqlite:
                    _empty_wal(db)

    def purge(self) -> bool:
        """Rid the files of deleted rows. False if a reader still holds some."""
        with self._connection(**{} if self._is_sqlite else {"isolation_level": "AUTOCOMMIT"}) as db:
            if self._is_sqlite:
                db.exec_driver_sql("VACUUM")
                return not db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
            db.exec_driver_sql(f"VACUUM {', '.join(metadata.tables)}")
            return True
