"""What waits for a person: review tasks, conflicts, held mutations and gaps."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from samewise.schema.adjudication import KEPT
from samewise.workspace.catalog import Catalog, Row, time_text
from samewise.workspace.reading.claims import Claim, claims_of
from samewise.workspace.store import tables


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


def _conflict(catalog: Catalog, row: Row) -> Conflict:
    (entity,) = catalog.rows(tables.entities.c.number, [row.entity])
    records = catalog.rows(tables.records.c.number, catalog.live_members([row.entity])[row.entity])
    claims = [
        c for c in claims_of(catalog, records, entity.type) if c.current and c.field == row.field
    ]
    return Conflict(catalog.entity_id(row.entity), row.field, claims)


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
        )
        for (subject, holder), rows in by_pair.items()
    ]


def read_queue(catalog: Catalog, limit: int | None) -> Queue:
    tasks = sa.select(tables.tasks).where(tables.tasks.c.state != KEPT)
    queries = {
        "tasks": tasks.order_by(tables.tasks.c.score.desc()),
        "conflicts": sa.select(tables.conflicts).where(tables.conflicts.c.settled_by.is_(None)),
        "mutations": sa.select(tables.mutations).where(tables.mutations.c.state == "held"),
        "gaps": sa.select(tables.gaps),
    }
    counts, rows = {}, {}
    for name, query in queries.items():
        counted = sa.select(sa.func.count()).select_from(query.order_by(None).subquery())
        counts[name] = catalog.db.execute(counted).scalar_one()
        in_order = query.order_by(*getattr(tables, name).primary_key)
        rows[name] = catalog.db.execute(in_order.limit(limit)).all()
    disputed = sa.select(*tables.disputes.c["subject", "holder"]).distinct()
    counts["conflicts"] += catalog.db.execute(
        sa.select(sa.func.count()).select_from(disputed.subquery())
    ).scalar_one()
    room = None if limit is None else limit - len(rows["conflicts"])
    shares = catalog.db.execute(disputed.order_by(*disputed.selected_columns).limit(room)).all()
    return Queue(
        counts,
        _tasks(catalog, rows["tasks"]),
        [_conflict(catalog, row) for row in rows["conflicts"]] + _disputed_shares(catalog, shares),
        as_mutations(catalog, rows["mutations"]),
        as_gaps(catalog, rows["gaps"]),
    )
