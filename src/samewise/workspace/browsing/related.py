"""The entities around one: in stated relationships, in review with it, or sharing a contact."""

from dataclasses import dataclass

import numpy as np
import polars as pl
import sqlalchemy as sa

from samewise.arrays.types import Ints
from samewise.golden.related import related_groups
from samewise.pipeline.population import clean_fields
from samewise.schema.adjudication import KEPT
from samewise.schema.settings import Settings
from samewise.workspace.browsing.marks import holders_of, marks_of
from samewise.workspace.catalog import Catalog, Row, as_number
from samewise.workspace.reading.entity import WAS_IN_FORCE, Relationship, as_relationships
from samewise.workspace.reading.headlines import Headline, headlines
from samewise.workspace.reading.paging import Paged, paged
from samewise.workspace.reading.wording import terms_of
from samewise.workspace.resolving.index import Shelf
from samewise.workspace.resolving.neighbourhood import open_some
from samewise.workspace.store import tables
from samewise.workspace.store.queries import Query, among

_PER_PAGE, _MOST_SHOWN = 20, 10
_MOST_OWN, _MOST_OTHERS = 30, 300  # records that are read to find shared contacts
_CONTACT_KINDS = ("address", "phone", "email", "website")
_MEMBERS, _OTHERS = tables.members.c, tables.members.alias("others").c
_STATED, _LINKS, _TASKS = tables.relationships.c, tables.links.c, tables.tasks.c


@dataclass(frozen=True)
class Tie:
    role: str
    is_its: bool  # the other is this entity's `role`; if not, this entity is the other's
    other: Headline | None
    written: str  # how the source refers to the other
    terms: str
    stated_in: str


@dataclass(frozen=True)
class Lookalike:
    other: Headline
    score: float
    reason: str


@dataclass(frozen=True)
class Neighbour:
    other: Headline
    relation: str  # such as household or shared office
    reason: str


def _ties(catalog: Catalog, entity: str, found: list[Relationship]) -> list[Tie]:
    ends = (end for own in found for end in (own.entity, own.target_entity) if end)
    numbers = (as_number(end.removeprefix(catalog.id_start)) or 0 for end in ends)
    known = {own.entity: own for own in headlines(catalog, numbers).values()}
    return [
        Tie(
            own.role,
            is_its,
            known.get(other or ""),
            written,
            terms_of(own),
            own.statement or own.record,
        )
        for own in found
        for is_its in [own.entity == entity]
        for other, written in [
            (own.target_entity, own.target) if is_its else (own.entity, own.record)
        ]
    ]


def ties_of(catalog: Catalog, lineage: list[int], page: int) -> Paged[Tie]:
    """Statements come first: those that last, owners, and the largest shares."""
    db, is_own = catalog.db, among(catalog.db, _MEMBERS.entity, lineage)
    order = _STATED.until.is_not(None), _STATED.kind.desc(), _STATED.high.desc().nulls_last()
    stated = sa.select(tables.relationships).where(WAS_IN_FORCE).order_by(*order, _STATED.number)
    linked = sa.select(tables.links).order_by(*tables.links.primary_key)
    records = sa.select(_MEMBERS.record).where(is_own)
    lists: list[tuple[Query, Query]] = []
    for query, (near, far) in (
        (stated, _STATED["subject", "holder"]),
        (linked, _LINKS["record", "target"]),
    ):
        is_from_another = near.is_(None) | near.not_in(records)
        lists += [
            (query, query.where(near.in_(records))),
            (query, query.where(far.in_(records), is_from_another)),
        ]
    counts = (own.with_only_columns(sa.func.count()).order_by(None) for _, own in lists)
    sizes = [db.execute(count).scalar_one() for count in counts]

    def read(offset: int, limit: int) -> list[Tie]:
        found: list[Relationship] = []
        for (whole, own), size in zip(lists, sizes, strict=True):
            if offset < size and len(found) < limit:
                rows = db.execute(own.offset(offset).limit(limit - len(found))).all()
                found += as_relationships(catalog, *([[], rows] if whole is stated else [rows, []]))
            offset = max(offset - size, 0)
        return _ties(catalog, catalog.entity_id(lineage[0]), found)

    return paged(sum(sizes), page, _PER_PAGE, read)


def lookalikes_of(catalog: Catalog, entity: int) -> tuple[list[Lookalike], int]:
    """The likeliest of the pairs that wait for review, and how many there are."""
    rows: list[Row] = []
    for own, other in (
        _TASKS["left_record", "right_record"],
        _TASKS["right_record", "left_record"],
    ):
        query = sa.select(_OTHERS.entity, _TASKS.score, _TASKS.reason).where(
            _MEMBERS.entity == entity,
            _MEMBERS.record == own,
            _OTHERS.record == other,
            _TASKS.state != KEPT,
        )
        rows += catalog.db.execute(query)
    best = sorted(rows, key=lambda row: -row[1])[:_MOST_SHOWN]
    known = headlines(catalog, (other for other, _, _ in best))
    return [Lookalike(known[other], *rest) for other, *rest in best if other in known], len(rows)


def _sharing_marks(shelf: Shelf, records: Ints) -> Ints:
    """Other records that seem to have one of their contacts. Common values relate nobody."""
    found = [np.empty(0, np.int32)]
    for key, marks in marks_of(shelf, records).items():
        if key.partition(":")[0] in _CONTACT_KINDS:
            rare = np.setdiff1d(marks, shelf.common.values.get(key, []))
            found.append(holders_of(shelf, key, rare)[0])
    return np.concatenate(found)


def neighbours_of(
    catalog: Catalog, shelf: Shelf, reading: Settings, entity: Row, records: list[int]
) -> tuple[list[Neighbour], int]:
    """The first of those in a group of related.csv with it, and how many were found."""
    own = np.array(records[:_MOST_OWN], np.int32)
    others = np.setdiff1d(_sharing_marks(shelf, own), records)[:_MOST_OTHERS]
    if not (len(others) and (opened := open_some(catalog, np.append(own, others), reading))):
        return [], 0
    entity_of = catalog.entities_of(opened.numbers)
    entities = np.array([entity_of[record] for record in opened.numbers.tolist()], np.int32)
    fields = [claims for claims, _ in clean_fields(opened.records, opened.settings, entity.type)]
    groups = related_groups(fields, entities, entity.type)
    is_this = pl.col("entity") == entity.number
    found = groups.filter(is_this.any().over("group"), ~is_this)
    found = found.group_by("entity", maintain_order=True).agg(
        pl.col("relation").first(), pl.col("reason").str.join("; ")
    )
    shown = found.head(_MOST_SHOWN).rows()
    known = headlines(catalog, (other for other, _, _ in shown))
    return [Neighbour(known[other], *rest) for other, *rest in shown], found.height
