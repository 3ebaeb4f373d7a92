"""One page of an entity's records, and the values that they give or once gave."""

from collections import defaultdict
from dataclasses import dataclass

import sqlalchemy as sa

from samewise.workspace.catalog import Catalog, Row
from samewise.workspace.reading.claims import Claim, claims_of
from samewise.workspace.reading.entity import Member, as_member
from samewise.workspace.reading.paging import Paged, paged
from samewise.workspace.store import tables
from samewise.workspace.store.queries import among

RECORDS_PER_PAGE = 20
_MOST_ROWS = 30  # of a record, and as many of its versions
_MEMBERS, _RECORDS = tables.members.c, tables.records.c


@dataclass(frozen=True)
class ShownRecord:
    member: Member
    is_canonical: bool
    values: dict[str, list[str]]  # by field; of a removed record, all that it had
    claims: list[Claim]


@dataclass(frozen=True)
class ClaimedValue:
    value: str
    records: list[str]  # that give it, or if none does, that did
    trust: float  # the highest among them
    first_seen: str
    last_seen: str
    current: bool


def _shown(catalog: Catalog, entity: Row, rows: list[Row]) -> list[ShownRecord]:
    by_record = defaultdict(list)
    for claim in claims_of(catalog, rows, entity.type, _MOST_ROWS):
        by_record[claim.record].append(claim)
    found = []
    for row in rows:
        member, values = as_member(catalog, row, row), defaultdict(list)
        for claim in by_record[member.record]:
            if claim.current or row.state != "live":
                values[claim.field].append(claim.value)
        is_canonical = row.number == entity.canonical
        found.append(ShownRecord(member, is_canonical, dict(values), by_record[member.record]))
    return found


def records_of(
    catalog: Catalog, entity: Row, lineage: list[int], page: int, first: int = 0
) -> Paged[ShownRecord]:
    """The record with the number `first` leads, and removed ones come last."""
    db = catalog.db
    query = sa.select(_RECORDS.number).where(
        among(db, _MEMBERS.entity, lineage),
        _RECORDS.number == _MEMBERS.record,
        _RECORDS.state != "erased",
    )

    def read(offset: int, limit: int) -> list[ShownRecord]:
        order = _RECORDS.number != first, _RECORDS.state != "live", _RECORDS.number
        whole = query.with_only_columns(tables.records, *_MEMBERS["former_entity", "since"])
        rows = db.execute(whole.order_by(*order).offset(offset).limit(limit))
        return _shown(catalog, entity, list(rows))

    total = db.execute(query.with_only_columns(sa.func.count())).scalar_one()
    return paged(total, page, RECORDS_PER_PAGE, read)


def _claimed(claims: list[Claim]) -> ClaimedValue:
    giving = [claim for claim in claims if claim.current] or claims
    return ClaimedValue(
        claims[0].value,
        [claim.record for claim in giving],
        max(claim.trust for claim in giving),
        min(claim.first_seen for claim in claims),
        max(claim.last_seen for claim in claims),
        giving[0].current,
    )


def claimed_values(claims: list[Claim]) -> dict[str, list[ClaimedValue]]:
    """By field: each different value once, the present and the commonest first."""
    grouped: dict[str, dict[str, list[Claim]]] = defaultdict(lambda: defaultdict(list))
    for claim in claims:
        grouped[claim.field][claim.value].append(claim)
    return {
        field: sorted(map(_claimed, own.values()), key=lambda v: (not v.current, -len(v.records)))
        for field, own in grouped.items()
    }
