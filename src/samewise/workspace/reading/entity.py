"""Everything that is known about one entity."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from samewise.schema.relationships import DECIMALS, EMPLOYMENT, ROLES
from samewise.workspace.catalog import Catalog, Row, time_text
from samewise.workspace.deciding.ledger import rekeyed
from samewise.workspace.reading.claims import Claim, claims_of
from samewise.workspace.reading.feed import Event, of_entity, read_events
from samewise.workspace.reading.queue import Gap, Mutation, as_gaps, as_mutations
from samewise.workspace.store import tables
from samewise.workspace.store.queries import among

_HISTORY = 50
_End = tuple[int | None, str]  # a record, and how it was written
_STATED = tables.relationships.c
# A version that a later one overtook before it began never was.
WAS_IN_FORCE = sa.or_(
    *(sa.func.coalesce(own, "") == "" for own in _STATED["stated", "since", "until"]),
    _STATED.since < _STATED.until,
)


@dataclass(frozen=True)
class GoldenValue:
    value: str
    record: str  # where it came from
    source: str
    trust: float
    disputed: bool


@dataclass(frozen=True)
class Member:
    record: str
    state: str  # live or removed
    first_seen: str
    last_seen: str
    joined_at: str
    former_entity: str | None


@dataclass(frozen=True)
class LoggedMerge:
    retired: str
    survivor: str
    at: str


@dataclass(frozen=True)
class Relationship:
    """`target` is the `role` of `record`. Both entities are the current ones."""

    record: str
    entity: str | None
    role: str
    target: str
    target_entity: str | None  # None while no one record has that id
    statement: str | None = None  # SOURCE:ID, unless a column of `record` makes the reference
    interest: str | None = None
    share: float | None = None
    share_max: float | None = None
    position: str | None = None
    start: str | None = None
    end: str | None = None  # "" if it has ended on an unknown day


@dataclass(frozen=True)
class Entity:
    entity: str  # the current id
    records: list[str]
    type: str
    state: str  # live or removed
    redirected_from: str | None  # the retired id that was asked for
    created_at: str
    removed_at: str | None
    canonical: str | None  # the most complete record
    golden: dict[str, GoldenValue]
    claims: list[Claim]
    members: list[Member]
    merges: list[LoggedMerge]
    relationships: list[Relationship]
    gaps: list[Gap]
    mutations: list[Mutation]
    history: list[Event]  # the latest


def entity_asked_for(catalog: Catalog, reference: str) -> Row:
    """By its id or by a record, before following any redirect."""
    if entity := catalog.entity_named(reference):
        return entity
    record = catalog.record(reference)
    ids = [record.number] if record.state != "expected" else rekeyed(catalog.db).of(record.number)
    if not (entities := catalog.entities_of(ids)):
        raise catalog.not_found(reference)
    return catalog.rows(tables.entities.c.number, [entities[max(entities)]])[0]


def entity_now(catalog: Catalog, reference: str) -> Row:
    """By its id or by a record, after following any redirect."""
    return catalog.survivor(entity_asked_for(catalog, reference))


def golden_of(catalog: Catalog, entity: Row, claims: list[Claim]) -> dict[str, GoldenValue]:
    """The name first, and then in the order of the claims."""
    values, origins = json.loads(entity.golden or "{}"), json.loads(entity.origins or "{}")
    records = {row.number: row for row in catalog.rows(tables.records.c.number, origins.values())}
    conflicts = catalog.rows(tables.conflicts.c.entity, [entity.number])
    disputed = {conflict.field for conflict in conflicts if conflict.settled_by is None}
    golden = {}
    for field in dict.fromkeys(["name", *(claim.field for claim in claims), *values]):
        if field in values:
            record = records[origins[field]]
            source = catalog.sources[record.source]
            golden[field] = GoldenValue(
                values[field],
                catalog.reference(record),
                source.name,
                source.trust,
                field in disputed,
            )
    return golden


def _stated(catalog: Catalog, row: Row) -> tuple[_End, str, _End, dict[str, Any]]:
    ends = [(row.subject, row.subject_ref), (row.holder, row.holder_ref or "undisclosed")]
    low, high = (None if bound is None else round(bound, DECIMALS) for bound in (row.low, row.high))
    details = {
        "statement": f"{catalog.sources[row.source].name}:{row.id}",
        "interest": f"indirect {row.interest}"
        if row.is_indirect and row.interest
        else row.interest,
        "share": low,
        "share_max": high,
        "position": row.role,
        "start": row.since,
        "end": row.until,
    }
    record, target = ends[::-1] if row.kind == EMPLOYMENT else ends
    return record, ROLES[row.kind], target, details


def as_relationships(
    catalog: Catalog, links: Iterable[Row], statements: Iterable[Row]
) -> list[Relationship]:
    found: list[tuple[_End, str, _End, dict[str, Any]]] = [
        ((link.record, ""), link.role, (link.target, link.reference), {}) for link in links
    ]
    found += [_stated(catalog, row) for row in statements]
    linked = {end[0] for record, _, target, _ in found for end in (record, target) if end[0]}
    names, last = catalog.references(linked), catalog.entities_of(linked)
    rows = catalog.rows(tables.entities.c.number, set(last.values()))
    ids = {row.number: catalog.entity_id(catalog.survivor(row).number) for row in rows}

    def named(record: int | None, written: str) -> tuple[str, str | None]:
        return (names[record], ids[last[record]]) if record else (written, None)

    return [
        Relationship(*named(*record), role, *named(*target), **details)
        for record, role, target, details in found
    ]


def _relationships(catalog: Catalog, records: list[int]) -> list[Relationship]:
    db = catalog.db
    stated = sa.select(tables.relationships).where(WAS_IN_FORCE).order_by(_STATED.number)
    links = (
        row for end in tables.links.c["record", "target"] for row in catalog.rows(end, records)
    )
    statements = (
        row
        for end in _STATED["subject", "holder"]
        for row in db.execute(stated.where(among(db, end, records)))
    )
    return as_relationships(catalog, dict.fromkeys(links), dict.fromkeys(statements))


def as_member(catalog: Catalog, record: Row, membership: Row) -> Member:
    former = membership.former_entity and catalog.entity_id(membership.former_entity)
    times = time_text(record.created_at), time_text(record.seen_at), time_text(membership.since)
    return Member(catalog.reference(record), record.state, *times, former)


def show(catalog: Catalog, reference: str) -> Entity:
    asked = entity_asked_for(catalog, reference)
    entity = catalog.survivor(asked)
    retired = catalog.merged_into([entity.number])
    numbers = [entity.number, *(row.number for row in retired)]
    memberships = {row.record: row for row in catalog.rows(tables.members.c.entity, numbers)}
    records = [r for r in catalog.rows(tables.records.c.number, memberships) if r.state != "erased"]
    live = {r.number: catalog.reference(r) for r in records if r.state == "live"}
    claims = claims_of(catalog, records, entity.type)
    return Entity(
        entity=catalog.entity_id(entity.number),
        records=list(live.values()),
        type=entity.type,
        state=entity.state,
        redirected_from=None if asked is entity else catalog.entity_id(asked.number),
        created_at=time_text(entity.created_at),
        removed_at=time_text(entity.retired_at) if entity.retired_at else None,
        canonical=live.get(entity.canonical),
        golden=golden_of(catalog, entity, claims),
        claims=claims,
        members=[as_member(catalog, record, memberships[record.number]) for record in records],
        merges=[
            LoggedMerge(
                catalog.entity_id(row.number),
                catalog.entity_id(row.merged_into),
                time_text(row.retired_at),
            )
            for row in retired
        ],
        relationships=_relationships(catalog, list(memberships)),
        gaps=as_gaps(catalog, catalog.rows(tables.gaps.c.record, live)),
        mutations=as_mutations(catalog, catalog.rows(tables.mutations.c.entity, [entity.number])),
        history=read_events(catalog, of_entity(catalog, entity), after=None, limit=_HISTORY),
    )
