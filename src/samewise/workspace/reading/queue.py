"""What waits for a person: review tasks, conflicts, held mutations and gaps."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from samewise.schema.adjudication import KEPT
from samewise.workspace.catalog import Catalog, Row, time_text
from samewise.workspace.reading.claims import Claim, claims_of
from samewise.workspace.store import tables
from samewise.workspace.store.queries import Query, in_key_order

_TASKS = (
    sa.select(tables.tasks)
    .where(tables.tasks.c.state != KEPT)
    .order_by(tables.tasks.c.score.desc(), *tables.tasks.primary_key)
)
_CONFLICTS = in_key_order(tables.conflicts).where(tables.conflicts.c.settled_by.is_(None))
_HOLDING = tables.disputes.c["subject", "holder"]
_DISPUTED = sa.select(*_HOLDING).distinct().order_by(*_HOLDING)
_HELD = in_key_order(tables.mutations).where(tables.mutations.c.state == "held")
_GAPS = in_key_order(tables.gaps)


@dataclass(frozen=True)
class Task:
    left: str
    right: str
    score: float
    reason: str
    raised: str


@dataclass(frozen=True)
class Conflict:
    entity: str
    field: str
    claims: list[Claim]
    holder: str | None = None  # for the field "share", whose claims are statements
    meanwhile: str | None = None  # the value that counts until it is settled


@dataclass(frozen=True)
class Mutation:
    mutation: int
    entity: str
    field: str
    old: str | None
    new: str | None
    record: str | None  # that gives the new value
    state: str
    cause: int


@dataclass(frozen=True)
class Gap:
    record: str
    field: str


@dataclass(frozen=True)
class Queue:
    counts: dict[str, int]  # of each list, before it was cut to the limit
    tasks: list[Task]
    conflicts: list[Conflict]
    mutations: list[Mutation]
    gaps: list[Gap]


def as_mutations(catalog: Catalog, rows: Sequence[Row]) -> list[Mutation]:
    names = catalog.references(row.new_record for row in rows if row.new_record)
    return [
        Mutation(
            row.number, catalog.entity_id(row.entity), row.field, json.loads(row.old_value),
            json.loads(row.new_value), names.get(row.new_record), row.state, row.cause,
        )
        for row in rows
    ]  # fmt: skip


def as_gaps(catalog: Catalog, rows: Sequence[Row]) -> list[Gap]:
    names = catalog.references(row.record for row in rows)
    return [Gap(names[row.record], row.field) for row in rows]


def _tasks(catalog: Catalog, rows: Sequence[Row]) -> list[Task]:
    names = catalog.references(r for row in rows for r in (row.left_record, row.right_record))
    return [
        Task(
            names[row.left_record],
            names[row.right_record],
            row.score,
            row.reason,
            time_text(row.created_at),
        )
        for row in rows
    ]


def claims_on(catalog: Catalog, entity: Row, field: str) -> list[Claim]:
    """Those of all the entity's records, past ones too."""
    members = catalog.rows(tables.members.c.entity, [entity.number])
    records = catalog.rows(tables.records.c.number, (row.record for row in members))
    return [claim for claim in claims_of(catalog, records, entity.type) if claim.field == field]


def _conflict(catalog: Catalog, row: Row) -> Conflict:
    (entity,) = catalog.rows(tables.entities.c.number, [row.entity])
    claims = [claim for claim in claims_on(catalog, entity, row.field) if claim.current]
    golden = json.loads(entity.golden or "{}").get(row.field)
    return Conflict(catalog.entity_id(row.entity), row.field, claims, meanwhile=golden)


def _disputed_shares(catalog: Catalog, pairs: Sequence[Row]) -> list[Conflict]:
    """For these subjects and holders."""
    by_pair: dict[tuple[int, int], list[Row]] = {(subject, holder): [] for subject, holder in pairs}
    for row in catalog.rows(tables.disputes.c.subject, {subject for subject, _ in by_pair}):
        by_pair.get((row.subject, row.holder), []).append(row)
    numbers = (row.relationship for rows in by_pair.values() for row in rows)
    stated = {row.number: row for row in catalog.rows(tables.relationships.c.number, numbers)}
    loads = catalog.rows(tables.events.c.number, {row.loaded_by for row in stated.values()})
    times = {row.number: time_text(row.at) for row in loads}

    def claim(dispute: Row) -> Claim:
        statement = stated[dispute.relationship]
        source, seen = catalog.sources[statement.source], times[statement.loaded_by]
        reference = f"{source.name}:{statement.id}"
        return Claim("share", dispute.says, source.name, reference, source.trust, seen, seen, True)

    return [
        Conflict(
            catalog.entity_id(subject),
            "share",
            list(map(claim, rows)),
            catalog.entity_id(holder)
            if holder > 0
            else stated[rows[0].relationship].holder_ref or "undisclosed",
            rows[0].settled_on,
        )
        for (subject, holder), rows in by_pair.items()
    ]


def _count(catalog: Catalog, query: Query) -> int:
    counted = sa.select(sa.func.count()).select_from(query.order_by(None).subquery())
    return catalog.db.execute(counted).scalar_one()


def _some(catalog: Catalog, query: Query, offset: int, limit: int | None) -> Sequence[Row]:
    return catalog.db.execute(query.offset(offset).limit(limit)).all()


def _contested(entity: int | None) -> tuple[Query, Query]:
    """The conflicts and the disputed shares of this entity, or of all."""
    if entity is None:
        return _CONFLICTS, _DISPUTED
    own = _CONFLICTS.where(tables.conflicts.c.entity == entity)
    return own, _DISPUTED.where(tables.disputes.c.subject == entity)


def _held(entity: int | None) -> Query:
    return _HELD if entity is None else _HELD.where(tables.mutations.c.entity == entity)


def count_conflicts(catalog: Catalog, entity: int | None = None) -> int:
    return sum(_count(catalog, query) for query in _contested(entity))


def count_held(catalog: Catalog, entity: int | None = None) -> int:
    return _count(catalog, _held(entity))


def read_conflicts(
    catalog: Catalog, offset: int, limit: int | None, entity: int | None = None
) -> list[Conflict]:
    """Those on fields, and then the disputed shares."""
    on_fields, on_shares = _contested(entity)
    rows = _some(catalog, on_fields, offset, limit)
    passed = max(offset - _count(catalog, on_fields), 0)
    shares = _some(catalog, on_shares, passed, None if limit is None else limit - len(rows))
    return [_conflict(catalog, row) for row in rows] + _disputed_shares(catalog, shares)


def read_held(
    catalog: Catalog, offset: int, limit: int | None, entity: int | None = None
) -> list[Mutation]:
    return as_mutations(catalog, _some(catalog, _held(entity), offset, limit))


def read_queue(catalog: Catalog, limit: int | None) -> Queue:
    counts = {
        "tasks": _count(catalog, _TASKS),
        "conflicts": count_conflicts(catalog),
        "mutations": count_held(catalog),
        "gaps": _count(catalog, _GAPS),
    }
    return Queue(
        counts,
        _tasks(catalog, _some(catalog, _TASKS, 0, limit)),
        read_conflicts(catalog, 0, limit),
        read_held(catalog, 0, limit),
        as_gaps(catalog, _some(catalog, _GAPS, 0, limit)),
    )
