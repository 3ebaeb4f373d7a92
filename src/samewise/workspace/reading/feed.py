"""Read the log, which is also the change feed."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import sqlalchemy as sa

from samewise.workspace.catalog import Catalog, Row, time_text
from samewise.workspace.deciding.verdicts import VERDICTS, answer_in
from samewise.workspace.store import tables
from samewise.workspace.store.queries import among, next_number

ENTITY_KINDS = ("created", "merged", "split", "updated", "removed")
_OF_RECORDS = ("added", "changed", "dropped")
_OF_ENTITIES = ("retired", "parts")


@dataclass(frozen=True)
class Event:
    event: int  # rises without gaps; the last one read is a consumer's cursor
    kind: str
    at: str
    who: str
    why: str | None
    cause: int  # the event of the load or decision that led to this one; its own if it is that
    entity: str | None
    records: list[str]  # all that the entity has afterwards, or those that a decision names
    detail: dict[str, Any]


def _detail(catalog: Catalog, stored: dict[str, Any], names: dict[int, str]) -> dict[str, Any]:
    detail = {key: value for key, value in stored.items() if key != "sides"}
    for key in detail.keys() & _OF_RECORDS:
        detail[key] = [names[record] for record in detail[key]]
    for key in detail.keys() & _OF_ENTITIES:
        detail[key] = [catalog.entity_id(entity) for entity in detail[key]]
    if "redirects" in detail:
        detail["redirects"] = {
            catalog.entity_id(a): catalog.entity_id(b) for a, b in detail["redirects"]
        }
    return detail


def _events(catalog: Catalog, rows: Sequence[Row]) -> list[Event]:
    causes = {r.number: r for r in catalog.rows(tables.events.c.number, {r.cause for r in rows})}
    records = [json.loads(row.records or "[]") for row in rows]
    details = [json.loads(row.detail or "{}") for row in rows]
    judged = (row.number for row in rows if row.kind == "verdict")
    answers = {row.event: asdict(answer_in(row)) for row in catalog.rows(VERDICTS.event, judged)}
    details = [own | answers.get(row.number, {}) for row, own in zip(rows, details, strict=True)]
    mentioned = [*records, *(detail.get(key, []) for detail in details for key in _OF_RECORDS)]
    names = catalog.references(record for own in mentioned for record in own)
    return [
        Event(
            event=row.number,
            kind=row.kind,
            at=time_text(causes[row.cause].at),
            who=causes[row.cause].who,
            why=row.why
            or (None if row.entity is None else f"follows from {causes[row.cause].kind}"),
            cause=row.cause,
            entity=None if row.entity is None else catalog.entity_id(row.entity),
            records=[names[record] for record in own],
            detail=_detail(catalog, detail, names),
        )
        for row, own, detail in zip(rows, records, details, strict=True)
    ]


def last_event(catalog: Catalog) -> int:
    return next_number(catalog.db, tables.events) - 1


def changed_entities(catalog: Catalog, after: int) -> set[int]:
    """The entities with events after this one, and those that merged into them."""
    events = tables.events.c
    named = set(catalog.db.scalars(sa.select(events.entity).where(events.number > after))) - {None}
    return named | {row.number for row in catalog.merged_into(named)}


def of_entity(catalog: Catalog, entity: Row) -> sa.ColumnElement[bool]:
    """The events of an entity, and of those that were merged into it."""
    numbers = catalog.lineage(catalog.survivor(entity).number)
    return among(catalog.db, tables.events.c.entity, numbers)


def read_events(
    catalog: Catalog, *conditions: sa.ColumnElement[bool], after: int | None, limit: int | None
) -> list[Event]:
    """The first `limit` events `after` a cursor, or without one the latest. Oldest first."""
    number = tables.events.c.number
    query = sa.select(tables.events).where(*conditions).limit(limit)
    if after is None:
        return _events(catalog, catalog.db.execute(query.order_by(number.desc())).all()[::-1])
    return _events(catalog, catalog.db.execute(query.where(number > after).order_by(number)).all())
