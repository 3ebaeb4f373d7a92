"""The answers to earlier runs on files. A workspace keeps its own."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from samewise.schema.errors import OutputError
from samewise.schema.folders import cache_folder


class FileCache[Kept]:
    """Holds dataclasses, which `make` builds again from their fields."""

    def __init__(self, db: sqlite3.Connection, make: Callable[..., Kept]) -> None:
        self._db, self._make = db, make

    def get(self, key: str, /) -> Kept | None:
        row = self._db.execute("SELECT answer FROM answers WHERE key = ?", [key]).fetchone()
        return self._make(**json.loads(row[0])) if row else None

    def __setitem__(self, key: str, answer: Kept, /) -> None:
        self._db.execute("REPLACE INTO answers VALUES (?, ?)", [key, json.dumps(vars(answer))])


@contextmanager
def file_cache[Kept](make: Callable[..., Kept]) -> Iterator[FileCache[Kept]]:
    """Only its owner may read it, since the reasoning quotes records."""
    path = cache_folder() / "llm_answers.db"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as db:
            db.execute("CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, answer TEXT)")
            yield FileCache(db, make)
    except (OSError, sqlite3.Error) as error:
        raise OutputError(f"cannot keep the LLM's answers in {path}: {error}") from error
