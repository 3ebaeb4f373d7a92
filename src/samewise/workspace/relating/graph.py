"""Read relationships as statements between today's entities."""

import datetime as dt
from collections.abc import Collection
from functools import cached_property

import numpy as np
import polars as pl
import sqlalchemy as sa

from samewise.arrays.types import Longs
from samewise.ownership.holdings import repeats
from samewise.pipeline.constraints import positions_in
from samewise.schema.relationships import OWNERSHIP, SHARES
from samewise.schema.settings import Settings, Source
from samewise.workspace.catalog import Catalog
from samewise.workspace.deciding.ledger import rekeyed
from samewise.workspace.relating.ends import source_names
from samewise.workspace.relating.queries import (
    ALL_KINDS,
    NEAR,
    at_subject,
    statement_queries,
    step_queries,
)
from samewise.workspace.store import bulk, tables
from samewise.workspace.store.queries import Query, has_rows, narrowed

_MEMBERS, _ENTITIES = tables.members.c, tables.entities.c
_FIRST_LINK = 2**31  # references are numbered past all stored statements
_MEMBERSHIPS = sa.select(_MEMBERS.record, _MEMBERS.entity)
_RETIRED = sa.select(_ENTITIES.number, _ENTITIES.merged_into).where(_ENTITIES.state != "live")
_ANY_MERGE = sa.select(_ENTITIES.merged_into).where(_ENTITIES.merged_into.is_not(None)).limit(1)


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
            for row in self._db.execute(*narrowed(self._db, query, NEAR.c.entity, near)).all()
        ]
        live = {entity for entity, state in found if state == "live"}
        return live | self.current({entity for entity, _ in found} - live)

    def subjects_of(self, holders: Collection[int]) -> set[int]:
        return self._across(step_queries(ALL_KINDS, self._has_links, "holder", "subject"), holders)

    def above(self, company: int, depth: int) -> set[int]:
        """The company, and whoever held part of it at any time, through `depth` links at most."""
        queries = step_queries((OWNERSHIP,), self._has_links, "subject", "holder")
        reached, frontier = {company}, {company}
        for _ in range(depth):
            if not (frontier := self._across(queries, frontier) - reached):
                break
            reached |= frontier
        return reached

    def dated_within(self, after: dt.date, until: dt.date) -> set[int]:
        """The subjects of relationships that began or ended in this time."""
        own, days = tables.relationships.c, (after.isoformat(), until.isoformat())
        (query,) = step_queries(ALL_KINDS, False, "holder", "subject")
        return self._across(
            [query.where(own.since.between(*days) | own.until.between(*days))], None
        )

    def _fetch(self, subjects: Collection[int] | None, kinds: tuple[str, ...]) -> pl.DataFrame:
        near = None if subjects is None else self._with_retired(subjects)
        db, queries = self._db, statement_queries(kinds, self._has_links)
        queries = queries if near is None else list(map(at_subject, queries))
        parts = [bulk.fetch(db, *narrowed(db, query, NEAR.c.entity, near)) for query in queries]
        if not parts[1:]:
            return parts[0]
        return pl.concat(parts, how="diagonal").with_columns(
            pl.col("number").fill_null(pl.int_range(pl.len()) + _FIRST_LINK),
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

    def _with_origins(self, found: pl.DataFrame) -> pl.DataFrame:
        """Tell apart the lines that one source has on one holding, by their holders' records.

        A line about a record that is gone, or has a new id, must not add to its successor's.
        """
        shared = found.filter(repeats(found, ["holder", "subject", "source", "subject_record"]))
        if shared.is_empty():
            return found.with_columns(holder_source=pl.lit(None, pl.Int64))
        ids = rekeyed(self._db)
        records = self.catalog.rows(
            tables.records.c.number, shared["holder_record"].drop_nulls().unique()
        )
        earlier = [
            r.number for r in records if r.state != "live" or r.number != max(ids.of(r.number))
        ]
        own = pl.concat_str("provider", "holder_record", separator=" ", ignore_nulls=True)
        return found.with_columns(
            provider=pl.when(pl.col("holder_record").is_in(earlier))
            .then(own)
            .otherwise("provider"),
            holder_source=pl.col("holder_record").replace_strict(
                {r.number: r.source for r in records}, default=None, return_dtype=pl.Int64
            ),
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
        found = found.with_columns(holder=pl.when(holder=0).then(-first).otherwise("holder"))
        return found.drop("rank")

    def statements(
        self, subjects: Collection[int] | None, kinds: tuple[str, ...] = ALL_KINDS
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
        found = self._with_origins(found)
        return found if holders.all() else self._with_absent_holders(found)
