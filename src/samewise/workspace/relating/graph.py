"""Read relationships as statements between today's entities.

A reference such as `parent_id` counts as one, without a share or dates.
"""

import datetime as dt
from collections.abc import Collection, Iterable
from functools import cache, cached_property
from typing import Any

import polars as pl
import sqlalchemy as sa

from samewise.schema.relationships import DIRECTORSHIP, EMPLOYMENT, OWNERSHIP, SHARES
from samewise.schema.settings import Settings, Source
from samewise.workspace.catalog import Catalog
from samewise.workspace.relating.ends import source_names
from samewise.workspace.store import bulk, tables
from samewise.workspace.store.queries import among, has_rows

_LINK_KINDS = {
    **dict.fromkeys(("owner", "parent", "parent_company"), OWNERSHIP),
    **dict.fromkeys(("officer", "director"), DIRECTORSHIP),
    **dict.fromkeys(("employer", "company", "organisation", "organization"), EMPLOYMENT),
}
_HOLDERS, _SUBJECTS = (tables.members.alias(name) for name in ("holders", "subjects"))
_Query = sa.Select[*tuple[Any, ...]]


def _between(table: Any, holder: Any, subject: Any, *columns: Any) -> _Query:
    joined = table.join(_SUBJECTS, _SUBJECTS.c.record == subject)
    return sa.select(
        _SUBJECTS.c.entity.label("subject"), _HOLDERS.c.entity.label("holder"),
        subject.label("subject_record"), holder.label("holder_record"), *columns,
    ).select_from(joined.outerjoin(_HOLDERS, _HOLDERS.c.record == holder))  # fmt: skip


@cache
def _stated() -> _Query:
    own = tables.relationships.c
    # Only where no record tells it, since a million texts take long to fetch.
    reference = sa.case((own.holder.is_(None), own.holder_ref)).label("holder_ref")
    columns = own[
        "number", "source", "id", "stated", "kind", "interest", "low", "high", "role", "since",
        "until", "is_indirect", "is_declared", "loaded_by", "picked_by",
    ]  # fmt: skip
    return _between(tables.relationships, own.holder, own.subject, *columns, reference)


@cache
def _linked(kind: str) -> _Query:
    links, records = tables.links.c, tables.records.c
    ends = (links.record, links.target) if kind == EMPLOYMENT else (links.target, links.record)
    query = _between(
        tables.links.join(tables.records, records.number == links.record),
        *ends,
        *records["source", "id"],
        sa.literal(kind, sa.Text).label("kind"),
        links.reference.label("holder_ref"),
    )
    entities = tables.entities.c
    is_person = sa.exists().where(entities.number == _SUBJECTS.c.entity, entities.type == "person")
    return query.where(links.role.in_([r for r, k in _LINK_KINDS.items() if k == kind]), ~is_person)


class Graph:
    """Valid for one transaction. Where entities are optional, None stands for all."""

    def __init__(self, catalog: Catalog, settings: Settings) -> None:
        self.catalog, self.settings, self._db = catalog, settings, catalog.db

    @cached_property
    def _queries(self) -> list[_Query]:
        kinds = (OWNERSHIP, DIRECTORSHIP, EMPLOYMENT) if has_rows(self._db, tables.links) else ()
        return [_stated(), *map(_linked, kinds)]

    def _at(self, end: Any, entities: Collection[int]) -> sa.ColumnElement[bool]:
        """A removed record stays with its last entity, which may have merged since."""
        retired = (row.number for row in self.catalog.merged_into(entities))
        return among(self._db, end.c.entity, [*entities, *retired])

    def _successors(self, entities: Iterable[int] | None) -> dict[int, int | None]:
        """For those that are retired: the entity that they are now, or None if that is gone."""
        own = tables.entities.c
        query = sa.select(own.number, own.merged_into).where(own.state != "live")
        following = dict(
            self._db.execute(
                query if entities is None else query.where(among(self._db, own.number, entities))
            ).all()
        )
        survivors = set(filter(None, following.values()))
        later = self._successors(survivors) if survivors else {}
        return {old: later.get(new, new) for old, new in following.items()}

    def current(self, entities: set[int]) -> set[int]:
        successors = self._successors(entities) if entities else {}
        return set(filter(None, (successors.get(entity, entity) for entity in entities)))

    def _across(self, entities: Collection[int], start: Any, end: Any, *only: Any) -> set[int]:
        at = self._at(start, entities)
        found = {
            entity
            for query in self._queries
            for entity in self._db.scalars(
                query.with_only_columns(end.c.entity).where(
                    at, *(o(query.selected_columns) for o in only)
                )
            )
            if entity
        }
        return self.current(found)

    def subjects_of(self, holders: Collection[int]) -> set[int]:
        return self._across(holders, _HOLDERS, _SUBJECTS)

    def above(self, company: int, depth: int) -> set[int]:
        """The company, and whoever held part of it at any time, through `depth` links at most."""
        reached, frontier = {company}, {company}
        for _ in range(depth):
            frontier = (
                self._across(frontier, _SUBJECTS, _HOLDERS, lambda own: own.kind == OWNERSHIP)
                - reached
            )
            if not frontier:
                break
            reached |= frontier
        return reached

    def dated_within(self, after: dt.date, until: dt.date) -> set[int]:
        """The subjects of relationships that began or ended in this time."""
        own, days = tables.relationships.c, (after.isoformat(), until.isoformat())
        query = _stated().with_only_columns(_SUBJECTS.c.entity).distinct()
        is_within = own.since.between(*days) | own.until.between(*days)
        return self.current(set(self._db.scalars(query.where(is_within))))

    def _fetch(
        self, subjects: Collection[int] | None, kinds: Collection[str] | None
    ) -> pl.DataFrame:
        at = [] if subjects is None else [self._at(_SUBJECTS, subjects)]
        parts = [
            bulk.fetch(
                self._db, q.where(*at, *[q.selected_columns.kind.in_(kinds)] if kinds else [])
            )
            for q in self._queries
        ]
        if not parts[1:]:
            return parts[0]
        return pl.concat(parts, how="diagonal").with_columns(
            pl.col("number").fill_null(pl.int_range(pl.len()) + 2**31),
            interest=pl.when(kind=OWNERSHIP).then(pl.col("interest").fill_null(SHARES)),
        )

    def statements(
        self, subjects: Collection[int] | None, kinds: Collection[str] | None = None
    ) -> pl.DataFrame:
        """As `holdings_of` takes them. A holder who is not on record has a number below 0."""
        found = self._fetch(subjects, kinds)
        ends = pl.concat([found["holder"], found["subject"]]).drop_nulls().unique()
        if successors := self._successors(None if subjects is None else ends):
            old, new = (
                pl.Series(list(own), dtype=pl.Int64) for own in (successors, successors.values())
            )
            found = found.with_columns(pl.col("holder", "subject").replace(old, new)).drop_nulls(
                "subject"
            )
        if found["holder"].has_nulls():
            gone = found.filter(pl.col("holder").is_null())["holder_record"].drop_nulls()
            written = pl.col("holder_record").replace_strict(
                self.catalog.references(gone), default=None, return_dtype=pl.String
            )
            found = found.with_columns(holder_ref=pl.coalesce(written, "holder_ref"))
            first = (
                pl.when(pl.col("holder_ref").is_null())
                .then("number")
                .otherwise(pl.col("number").min().over("holder_ref"))
            )
            found = found.with_columns(pl.col("holder").fill_null(-first))
        trust = {
            number: self.settings.sources.get(source.name, Source()).trust
            for number, source in self.catalog.sources.items()
        }
        return found.with_columns(
            pl.col("is_indirect", "is_declared").fill_null(False),
            home=source_names(self.catalog),
            trust=pl.col("source").replace_strict(trust, return_dtype=pl.Float64),
        )
