"""The answers to earlier runs on files. A workspace keeps its own."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict

from samewise.schema.adjudication import Answer
from samewise.schema.errors import OutputError
from samewise.schema.folders import cache_folder


class FileCache:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def get(self, key: str, /) -> Answer | None:
        row = self._db.execute("SELECT answer FROM answers WHERE key = ?", [key]).fetchone()
        return Answer(**json.loads(row[0])) if row else None

    def __setitem__(self, key: str, answer: Answer, /) -> None:
        self._db.execute("REPLACE INTO answers VALUES (?, ?)", [key, json.dumps(asdict(answer))])


@contextmanager
def file_cache() -> Iterator[FileCache]:
    """Only its owner may read it, since the reasoning quotes records."""
    path = cache_folder() / "llm_answers.db"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as db:
            db.execute("CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, answer TEXT)")
            yield FileCache(db)
    except (OSError, sqlite3.Error) as error:
        raise OutputError(f"cannot keep the LLM's answers in {path}: {error}") from error
