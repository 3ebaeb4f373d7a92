"""One change to a workspace: its transaction, its settings, and its place in the log."""

import getpass
import json
import secrets
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import sqlalchemy as sa

from samewise.schema.progress import Progress
from samewise.schema.settings import Settings
from samewise.workspace.catalog import Catalog
from samewise.workspace.store import tables
from samewise.workspace.store.queries import next_number

_TAG_LETTERS = "23456789bcdfghjkmnpqrstvwxz"  # spells no word


def stored_settings(db: sa.Connection) -> tuple[Settings, Settings]:
    """What users have set, and the same completed by inference."""
    row = db.execute(sa.select(tables.workspace)).first()
    given, reading = (row.given, row.reading) if row else ("{}", "{}")
    return Settings.model_validate_json(given), Settings.model_validate_json(reading)


def login_name() -> str:
    with suppress(KeyError, OSError):
        return getpass.getuser()
    return "unknown"


class Operation:
    """Its own event has `number`. The events that it causes follow."""

    def __init__(
        self, db: sa.Connection, who: str | None, why: str | None, progress: Progress
    ) -> None:
        self.db, self.catalog, self.progress = db, Catalog.read(db), progress
        self.who, self.why, self.now = who or login_name(), why, time.time_ns() // 1000
        self.given, self.reading = stored_settings(db)
        self.number = self._last_number = next_number(db, tables.events)
        self.warnings: list[str] = []
        if not self.catalog.tag:
            self.catalog.tag = "e" + "".join(secrets.choice(_TAG_LETTERS) for _ in range(5))
            db.execute(
                sa.insert(tables.workspace).values(tag=self.catalog.tag, given="{}", reading="{}")
            )

    def reserve(self, count: int) -> int:
        """The first of `count` numbers for further events."""
        self._last_number += count
        return self._last_number - count + 1

    def event(
        self, number: int, kind: str, records: Iterable[int] = (), **detail: Any
    ) -> dict[str, Any]:
        """The log's row for the operation itself, or for one of its steps."""
        return {
            "number": number,
            "cause": self.number,
            "kind": kind,
            "at": self.now,
            "who": self.who,
            "why": self.why,
            "records": json.dumps(list(records)),
            "detail": json.dumps(detail),
        }

    def log(self, kind: str, records: Iterable[int] = (), **detail: Any) -> None:
        self.db.execute(sa.insert(tables.events), self.event(self.number, kind, records, **detail))

    def save_settings(self) -> None:
        given, reading = (s.model_dump_json(exclude_unset=True) for s in (self.given, self.reading))
        self.db.execute(sa.update(tables.workspace).values(given=given, reading=reading))

    def configure(self, settings: Settings) -> None:
        """Take on whatever `settings` sets."""
        changes = {name: getattr(settings, name) for name in settings.model_fields_set}
        changes["sources"] = self.given.sources | settings.sources
        combined = self.given.with_tables_of(settings)
        self.given = self.given.changed(
            changes | {"llm": combined.llm, "ownership": combined.ownership}
        )
        self.given.check_names()

    def save_source(self, number: int, **changes: Any) -> None:
        source = self.catalog.sources[number] = self.catalog.sources[number]._replace(**changes)
        as_json = {"headers": json.dumps(source.headers), "fields": json.dumps(source.fields)}
        self.db.execute(sa.delete(tables.sources).where(tables.sources.c.number == number))
        self.db.execute(sa.insert(tables.sources), source._asdict() | as_json)
