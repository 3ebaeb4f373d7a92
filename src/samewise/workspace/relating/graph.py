"""Read relationships as statements between today's entities.

A reference such as `parent_id` counts as one, without a share or dates.
"""

import datetime as dt
from collections.abc import Collection
from functools import cache, cached_property

import numpy as np
import polars as pl
import sqlalchemy as sa

from samewise.arrays.types import Longs
from samewise.ownership.holdings import repeats
from samewise.pipeline.constraints import positions_in
from samewise.schema.relationships import DIRECTORSHIP, EMPLOYMENT, OWNERSHIP, SHARES
from samewise.schema.settings import Settings, Source
from samewise.workspace.catalog import Catalog
from samewise.workspace.deciding.ledger import rekeyed
from samewise.workspace.relating.ends import source_names
from samewise.workspace.store import bulk, tables
from samewise.workspace.store.queries import Query, has_rows, narrowed

_LINK_KINDS = {
    **dict.fromkeys(("owner", "parent", "parent_company"), OWNERSHIP),
    **dict.fromkeys(("officer", "director"), DIRECTORSHIP),
    **dict.fromkeys(("employer", "company", "organisation", "organization"), EMPLOYMENT),
}
_ALL_KINDS = OWNERSHIP, DIRECTORSHIP, EMPLOYMENT
_MEMBERS, _ENTITIES = tables.members.c, tables.entities.c
_NEAR, _FAR = (tables.members.alias(name) for name in ("near_end", "far_end"))
_FAR_ENTITY = tables.entities.alias("far_entity")
_MEMBERSHIPS = sa.select(_MEMBERS.record, _MEMBERS.entity)
_RETIRED = sa.select(_ENTITIES.number, _ENTITIES.merged_into).where(_ENTITIES.state != "live")
_ANY_MERGE = sa.select(_ENTITIES.merged_into).where(_ENTITIES.merged_into.is_not(None)).limit(1)


def _stated(kinds: tuple[str, ...]) -> Query:
    own = tables.relationships.c
    return sa.select(
        own.subject.label("subject_record"),
        own.holder.label("holder_record"),
        *own["number", "source", "id", "stated", "kind", "interest", "low", "high", "role"],
        *own["provider", "since", "until", "is_indirect", "is_declared", "loaded_by", "picked_by"],
        # Only where no record tells it, since a million texts take long to fetch.
        sa.case((own.holder.is_(None), own.holder_ref)).label("holder_ref"),
    ).where(own.kind.in_(kinds), own.subject.is_not(None))


def _linked(kind: str) -> Query:
    links, records = tables.links.c, tables.records.c
    holder, subject = (links.record, links.target)[:: 1 if kind == EMPLOYMENT else -1]
    of_company = sa.exists().where(
        _MEMBERS.record == subject, _ENTITIES.number == _MEMBERS.entity, _ENTITIES.type != "person"
    )
    return sa.select(
        subject.label("subject_record"),
        holder.label("holder_record"),
        *records["source", "id"],
        sa.literal(kind, sa.Text).label("kind"),
        links.reference.label("holder_ref"),
    ).where(
        records.number == links.record,
        links.role.in_([role for role, own in _LINK_KINDS.items() if own == kind]),
        of_company,
    )


@cache
def _statement_queries(kinds: tuple[str, ...], with_links: bool) -> list[Query]:
    return [_stated(kinds), *map(_linked, kinds if with_links else ())]


@cache
def _step_queries(kinds: tuple[str, ...], with_links: bool, near: str, far: str) -> list[Query]:
    """Each gives the entity at the far end, and its state."""
    return [
        query.with_only_columns(_FAR.c.entity, _FAR_ENTITY.c.state).where(
            _NEAR.c.record == query.selected_columns[f"{near}_record"],
            _FAR.c.record == query.selected_columns[f"{far}_record"],
            _FAR_ENTITY.c.number == _FAR.c.entity,
        )
        for query in _statement_queries(kinds, with_links)
    ]


@cache
def _at_subject(query: Query) -> Query:
    return query.where(_NEAR.c.record == query.selected_columns.subject_record)


class Graph:
    """Valid for one transaction. Where entities are optional, None stands for all."""

    def __init__(self, catalog: Catalog, settings: Settings) -> None:
        self.catalog, self.settings, self._db = catalog, settings, catalog.db

    @cached_property
    def _has_links(self) -> bool:
        return has_rows(self._db, tables.links)

    @cached_property
    def _has_merges(self) -> bool:
        return bool(self._db.scalar(_ANY_MERGE))

    def _with_retired(self, entities: Collection[int]) -> list[int]:
        """A removed record stays with its last entity, which may have merged since."""
        retired = self.catalog.merged_into(entities) if self._has_merges else ()
        return [*entities, *(row.number for row in retired)]

    def _successors(self, entities: Collection[int] | None) -> dict[int, int | None]:
        """For those that are retired: the entity that they are now, or None if that is gone."""
        if entities is not None and not len(entities):
            return {}
        following: dict[int, int | None] = dict(
            self._db.execute(*narrowed(self._db, _RETIRED, _ENTITIES.number, entities)).all()
        )
        later = self._successors(set(filter(None, following.values())))
        return {old: new and later.get(new, new) for old, new in following.items()}

    def current(self, entities: Collection[int]) -> set[int]:
        successors = self._successors(entities)
        return set(filter(None, (successors.get(entity, entity) for entity in entities)))

    def _across(self, queries: list[Query], entities: Collection[int] | None) -> set[int]:
        near = None if entities is None else self._with_retired(entities)
        found = [
            row
            for query in queries
            for row in self._db.execute(*narrowed(self._db, query, _NEAR.c.entity, near)).all()
        ]
        live = {entity for entity, state in found if state == "live"}
        return live | self.current({entity for entity, _ in found} - live)

    def subjects_of(self, holders: Collection[int]) -> set[int]:
        return self._across(
            _step_queries(_ALL_KINDS, self._has_links, "holder", "subject"), holders
        )

    def above(self, company: int, depth: int) -> set[int]:
        """The company, and whoever held part of it at any time, through `depth` links at most."""
        queries = _step_queries((OWNERSHIP,), self._has_links, "subject", "holder")
        reached, frontier = {company}, {company}
        for _ in range(depth):
            if not (frontier := self._across(queries, frontier) - reached):
                break
            reached |= frontier
        return reached

    def dated_within(self, after: dt.date, until: dt.date) -> set[int]:
        """The subjects of relationships that began or ended in this time."""
        own, days = tables.relationships.c, (after.isoformat(), until.isoformat())
        (query,) = _step_queries(_ALL_KINDS, False, "holder", "subject")
        return self._across(
            [query.where(own.since.between(*days) | own.until.between(*days))], None
        )

    def _fetch(self, subjects: Collection[int] | None, kinds: tuple[str, ...]) -> pl.DataFrame:
        near = None if subjects is None else self._with_retired(subjects)
        parts = [
            bulk.fetch(
                self._db,
                *narrowed(
                    self._db, query if near is None else _at_subject(query), _NEAR.c.entity, near
                ),
            )
            for query in _statement_queries(kinds, self._has_links)
        ]
        if not parts[1:]:
            return parts[0]
        return pl.concat(parts, how="diagonal").with_columns(
            pl.col("number").fill_null(pl.int_range(pl.len()) + 2**31),
            interest=pl.when(kind=OWNERSHIP).then(pl.col("interest").fill_null(SHARES)),
        )

    def _entities_at(self, records: Longs, whole: bool) -> Longs:
        """0 for record 0, and for one whose entity is gone."""
        wanted = None if whole else np.unique(records)
        members = bulk.fetch(self._db, *narrowed(self._db, _MEMBERSHIPS, _MEMBERS.record, wanted))
        entities = members["entity"]
        if successors := self._successors(None if whole else entities.to_list()):
            entities = entities.replace(list(successors), [new or 0 for new in successors.values()])
        at = positions_in(members["record"].to_numpy(), records)
        return np.append(entities.to_numpy(), 0).take(at)

    def _with_superseded_apart(self, found: pl.DataFrame) -> pl.DataFrame:
        """A line about a record that is gone, or has a new id, must not add to its successor's."""
        shared = found.filter(repeats(found, ["holder", "subject", "source", "subject_record"]))
        if shared.is_empty():
            return found
        ids = rekeyed(self._db)
        records = self.catalog.rows(
            tables.records.c.number, shared["holder_record"].drop_nulls().unique()
        )
        earlier = [
            r.number for r in records if r.state != "live" or r.number != max(ids.of(r.number))
        ]
        own = pl.concat_str("provider", "holder_record", separator=" ", ignore_nulls=True)
        return found.with_columns(
            provider=pl.when(pl.col("holder_record").is_in(earlier)).then(own).otherwise("provider")
        )

    def _with_absent_holders(self, found: pl.DataFrame) -> pl.DataFrame:
        gone = self.catalog.references(found.filter(holder=0)["holder_record"].drop_nulls())
        written = pl.col("holder_record").replace_strict(gone, default=None, return_dtype=pl.String)
        found = found.with_columns(holder_ref=pl.coalesce(written, "holder_ref"))
        # Each source's largest undisclosed holder is taken for the same one, and so on.
        is_undisclosed, register = pl.col("holder_ref").is_null(), ["subject", "kind", "interest"]
        rank = pl.col("low").fill_null(0).rank("ordinal", descending=True)
        rank = rank.over(*register, "holder", "holder_ref", "source", "provider", "subject_record")
        found = found.with_columns(rank=rank)
        first = (
            pl.when(is_undisclosed)
            .then(pl.col("number").min().over(*register, "holder", "holder_ref", "rank"))
            .otherwise(pl.col("number").min().over("holder_ref"))
        )
        return found.with_columns(holder=pl.when(holder=0).then(-first).otherwise("holder")).drop(
            "rank"
        )

    def statements(
        self, subjects: Collection[int] | None, kinds: tuple[str, ...] = _ALL_KINDS
    ) -> pl.DataFrame:
        """As `holdings_of` takes them. A holder who is not on record has a number below 0."""
        found = self._fetch(subjects, kinds)
        records = np.stack(
            [found[f"{end}_record"].fill_null(0).to_numpy() for end in ("holder", "subject")]
        )
        holders, held = self._entities_at(records, whole=subjects is None)
        sources, unset = self.catalog.sources.values(), Source()
        trust = np.array(
            [0, *(self.settings.sources.get(s.name, unset).trust for s in sources)], float
        )
        found = found.with_columns(
            pl.col("is_indirect", "is_declared").fill_null(False),
            home=source_names(self.catalog),
            trust=trust.take(found["source"].to_numpy()),
            holder=holders,
            subject=held,
        )
        found = found if held.all() else found.filter(held > 0)
        found = self._with_superseded_apart(found)
        return found if holders.all() else self._with_absent_holders(found)
