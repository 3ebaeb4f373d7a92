"""What a workspace calls things: its sources, its records' references and its entities' ids."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

import sqlalchemy as sa

from samewise.schema.errors import InputError, NotFoundError
from samewise.schema.references import readings_of
from samewise.workspace.store import tables
from samewise.workspace.store.queries import among, in_key_order, narrowed

ERASED = "(erased)"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MAX_NUMBER = 2**31 - 1
_TAG = sa.select(tables.workspace.c.tag)

Row = sa.Row[*tuple[Any, ...]]


def time_text(microseconds: int) -> str:
    return (_EPOCH + timedelta(microseconds=microseconds)).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def as_number(text: object) -> int | None:
    """If it could be the number of a row."""
    digits = str(text)
    is_number = digits.isascii() and digits.isdigit() and len(digits) < 11
    return int(digits) if is_number and int(digits) <= _MAX_NUMBER else None


class StoredSource(NamedTuple):
    number: int
    name: str
    size: int
    id_column: str
    headers: list[str]
    fields: dict[str, list[tuple[str, list[str], str]]]
    trust: float


@dataclass
class Catalog:
    """Valid for one transaction."""

    db: sa.Connection
    tag: str
    sources: dict[int, StoredSource]
    opened: float = 0  # by the monotonic clock, a moment before its snapshot was taken

    @classmethod
    def read(cls, db: sa.Connection, opened: float = 0) -> Catalog:
        rows = db.execute(in_key_order(tables.sources))
        sources = {
            row.number: StoredSource(*row)._replace(
                headers=json.loads(row.headers), fields=json.loads(row.fields)
            )
            for row in rows
        }
        return cls(db, db.scalar(_TAG) or "", sources, opened)

    def source_named(self, name: str) -> StoredSource | None:
        return next((source for source in self.sources.values() if source.name == name), None)

    def rows(self, column: sa.Column[Any], values: Iterable[Any]) -> list[Row]:
        """The rows of the column's table that have one of these values, in the order of its key."""
        return list(self.db.execute(*narrowed(self.db, in_key_order(column.table), column, values)))

    @property
    def id_start(self) -> str:
        """The random tag keeps entity ids from meaning something else in another workspace."""
        return f"{self.tag}-"

    def entity_id(self, number: int) -> str:
        return f"{self.id_start}{number}"

    def entity_named(self, text: str) -> Row | None:
        tag, _, digits = text.strip().lower().rpartition("-")
        number = as_number(digits) if tag == self.tag else None
        return next(iter(self.rows(tables.entities.c.number, [number] if number else [])), None)

    def survivor(self, entity: Row) -> Row:
        """The entity that a merged one redirects to; otherwise itself."""
        while entity.merged_into is not None:
            (entity,) = self.rows(tables.entities.c.number, [entity.merged_into])
        return entity

    def merged_into(self, entities: Iterable[int]) -> list[Row]:
        """Every entity that redirects to one of these."""
        found, survivors = [], list(entities)
        while rows := self.rows(tables.entities.c.merged_into, survivors):
            found += rows
            survivors = [row.number for row in rows]
        return found

    def lineage(self, entity: int) -> list[int]:
        """An entity, and every one that redirects to it."""
        return [entity, *(row.number for row in self.merged_into([entity]))]

    def entities_of(self, records: Iterable[int]) -> dict[int, int]:
        return {row.record: row.entity for row in self.rows(tables.members.c.record, records)}

    def live_members(self, entities: Iterable[int]) -> dict[int, list[int]]:
        members, records = tables.members.c, tables.records.c
        query = sa.select(members.entity, members.record).where(
            among(self.db, members.entity, entities),
            records.number == members.record,
            records.state == "live",
        )
        found: dict[int, list[int]] = {}
        for entity, record in self.db.execute(query.order_by(members.record)):
            found.setdefault(entity, []).append(record)
        return found

    def reference(self, record: Row) -> str:
        if record.state == "erased":
            return ERASED
        return f"{self.sources[record.source].name}:{record.id}"

    def references(self, records: Iterable[int]) -> dict[int, str]:
        return {
            r.number: self.reference(r) for r in self.rows(tables.records.c.number, set(records))
        }

    def located(self, addresses: Iterable[tuple[str, str]]) -> dict[tuple[str, str], Row]:
        """The record at each source and id: the live one, or else the latest."""
        wanted = set(addresses)
        rows = self.rows(tables.records.c.id, {id_ for _, id_ in wanted if "\0" not in id_})
        return {
            address: row
            for row in sorted(rows, key=lambda row: row.state == "live")
            if (address := (self.sources[row.source].name, row.id)) in wanted
            and row.state != "erased"
        }

    def find_record(self, reference: str) -> Row | None:
        """The record at `SOURCE:ID`, or with a bare id that only one source has."""
        for addresses in readings_of(reference, [s.name for s in self.sources.values()]):
            found = list(self.located(addresses).values())
            found = [row for row in found if row.state == "live"] or found
            if found[1:]:
                meanings = " or ".join(sorted(map(self.reference, found))[:3])
                raise InputError(f"{reference!r} could be {meanings}; write SOURCE:ID")
            if found:
                return found[0]
        return None

    def not_found(self, reference: str) -> NotFoundError:
        names = ", ".join(source.name for source in self.sources.values()) or "none"
        return NotFoundError(
            f"there is no record or entity {reference!r}. Write SOURCE:ID; sources: {names}"
        )

    def record(self, reference: str) -> Row:
        """A record in any state."""
        if (found := self.find_record(reference)) is None:
            raise self.not_found(reference)
        return found

    def live_record(self, reference: str) -> Row:
        """An entity's id stands for its canonical record."""
        if entity := self.entity_named(reference):
            if (canonical := self.survivor(entity).canonical) is None:
                raise InputError(f"entity {reference} was removed")
            return self.rows(tables.records.c.number, [canonical])[0]
        found = self.record(reference)
        if found.state != "live":
            why = "has not been loaded yet" if found.state == "expected" else "was removed"
            raise InputError(f"{self.reference(found)} {why}")
        return found
