"""Entities in brief, for lists and links."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import sqlalchemy as sa

from samewise.workspace.catalog import Catalog, Row
from samewise.workspace.store import tables
from samewise.workspace.store.queries import narrowed

_MEMBERS, _RECORDS = tables.members.c, tables.records.c
_SIZES = (
    sa.select(_MEMBERS.entity, sa.func.count())
    .where(_RECORDS.number == _MEMBERS.record, _RECORDS.state == "live")
    .group_by(_MEMBERS.entity)
)
_TELLING = (
    "name", "birth_date", "registration_number", "website", "email", "phone", "address", "city",
    "postcode", "country", "lei", "tax_id", "national_id", "ssn", "passport", "driving_licence",
)  # fmt: skip


@dataclass(frozen=True)
class Headline:
    entity: str
    type: str
    name: str  # "" if it has none
    records: int
    golden: dict[str, str]


def telling_first[Value](fields: Mapping[str, Value]) -> dict[str, Value]:
    """The fields that best tell entities apart, and then the others as they were."""
    return {field: fields[field] for field in (*_TELLING, *fields) if field in fields}


def headline_of(catalog: Catalog, entity: Row | None) -> Headline | None:
    return None if entity is None else headlines(catalog, [entity.number]).get(entity.number)


def headlines(catalog: Catalog, entities: Iterable[int]) -> dict[int, Headline]:
    """For those that are live."""
    rows = [r for r in catalog.rows(tables.entities.c.number, set(entities)) if r.state == "live"]
    counted = narrowed(catalog.db, _SIZES, _MEMBERS.entity, [row.number for row in rows])
    sizes = {row[0]: row[1] for row in catalog.db.execute(*counted)}
    return {
        row.number: Headline(
            catalog.entity_id(row.number),
            row.type,
            golden.get("name", ""),
            sizes[row.number],
            golden,
        )
        for row in rows
        for golden in [telling_first(json.loads(row.golden or "{}"))]
    }
