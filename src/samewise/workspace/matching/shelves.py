"""What lookups need of a workspace, kept in memory and in step with its log."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from samewise.arrays.threads import both
from samewise.arrays.types import Ints
from samewise.engine.resolution import review_score
from samewise.engine.screening.screen import Scope, Screen, Stock
from samewise.formats.inference.guess import NAME_KINDS
from samewise.schema.errors import NotFoundError
from samewise.schema.settings import TYPE_COLUMN, EntityType, Settings, Source
from samewise.workspace.catalog import Catalog
from samewise.workspace.matching.headers import HeaderReader
from samewise.workspace.operation import stored_settings
from samewise.workspace.reading.feed import last_event
from samewise.workspace.reading.following import Follower
from samewise.workspace.resolving.index import Index
from samewise.workspace.resolving.index_storage import IndexStorage
from samewise.workspace.resolving.refit import index_to_read
from samewise.workspace.store import tables
from samewise.workspace.store.queries import among, next_number

_MEMBERS, _RECORDS = tables.members.c, tables.records.c
_SCOPES_KEPT = 8
_RECORDS_PER_READ = 2_000_000


class Places(NamedTuple):
    """For each record number."""

    entity: Ints  # of a record that is not live, one that it once had
    source: Ints

    def revised(self, catalog: Catalog, *conditions: sa.ColumnElement[bool]) -> Places:
        """With these records read again. One long text is several times faster than rows."""
        size = next_number(catalog.db, tables.records)
        entity, source = (np.pad(own, (0, size - len(own))) for own in self)
        listed = (
            sa.func.aggregate_strings(sa.cast(column, sa.Text), ",")
            for column in (_MEMBERS.record, _MEMBERS.entity, _RECORDS.source)
        )
        query = sa.select(*listed).where(_RECORDS.number == _MEMBERS.record, *conditions)
        for start in range(0, size, _RECORDS_PER_READ):
            span = _MEMBERS.record.between(start, start + _RECORDS_PER_READ - 1)
            row = catalog.db.execute(query.where(span)).one()
            records, *found = (np.fromstring(text or "", np.int32, sep=",") for text in row)
            entity[records], source[records] = found
        return Places(entity, source)


class TypeShelf(NamedTuple):
    screen: Screen
    headers: HeaderReader
    scope: Callable[[tuple[int, ...] | None], Scope]  # by the numbers of sources


@dataclass(frozen=True)
class Shelves:
    catalog: Catalog  # its connection has closed
    event: int  # the last one that they reflect
    fit: str
    settings: Settings
    places: Places
    guessed: tuple[int, ...]  # the sources that do not say whether a record is a person
    types: dict[EntityType, TypeShelf] = field(default_factory=dict)

    def scopes(
        self, asked: EntityType | None, sources: tuple[int, ...] | None
    ) -> dict[EntityType, Scope]:
        """Of another type than the one that was asked for, only guesses are searched."""
        guessed = tuple(own for own in self.guessed if sources is None or own in sources)
        chosen = {name: sources if asked in (None, name) else guessed for name in self.types}
        return {name: self.types[name].scope(own) for name, own in chosen.items() if own != ()}


def _is_type_guessed(given: Source, reading: Source) -> bool:
    kinds = {column.kind for column in reading.columns.values() if column.part == "whole"}
    return not (given.type or TYPE_COLUMN in kinds or kinds.isdisjoint(NAME_KINDS))


def source_numbers(catalog: Catalog, names: Sequence[str] | None) -> tuple[int, ...] | None:
    if not names:
        return None
    known = {source.name: number for number, source in catalog.sources.items()}
    names = [names] if isinstance(names, str) else names
    if unknown := [name for name in names if name not in known]:
        raise NotFoundError(f"there is no source {unknown[0]!r}; use {', '.join(known) or 'none'}")
    return tuple(sorted({known[name] for name in names}))


def _type_shelf(screen: Screen, headers: HeaderReader, source_of: Ints) -> TypeShelf:
    @lru_cache(_SCOPES_KEPT)
    def scope(sources: tuple[int, ...] | None) -> Scope:
        return screen.scope(source_of > 0 if sources is None else np.isin(source_of, sources))

    scope(None)
    return TypeShelf(screen, headers, scope)


class ShelfKeeper(Follower[Shelves]):
    def __init__(self, storage: IndexStorage) -> None:
        super().__init__()
        self._storage = storage

    def _read(self, catalog: Catalog) -> Shelves:
        nowhere = Places(*np.zeros((2, 0), np.int32))
        return self._shelves(catalog, None, lambda: nowhere.revised(catalog))

    def _revise(self, catalog: Catalog, state: Shelves, entities: list[int]) -> Shelves:
        changed = among(catalog.db, _MEMBERS.entity, entities)
        return self._shelves(catalog, state, lambda: state.places.revised(catalog, changed))

    def _fitted(
        self, catalog: Catalog, index: Index, earlier: Shelves | None, size: int
    ) -> Callable[[], dict[EntityType, Stock]]:
        """Reads now, and leaves the sorting to be done beside other reads."""
        if earlier and earlier.fit == index.fit:
            return lambda: {name: own.screen.fitted for name, own in earlier.types.items()}
        stocks = self._storage.read_stocks(catalog.db, index) if index.shelves else {}
        return lambda: {n: Stock(own, index.shelves[n].model, size) for n, own in stocks.items()}

    def _shelves(
        self, catalog: Catalog, earlier: Shelves | None, read_places: Callable[[], Places]
    ) -> Shelves:
        index, (given, settings) = (
            index_to_read(catalog, self._storage),
            stored_settings(catalog.db),
        )
        guessed = tuple(
            number
            for number, source in catalog.sources.items()
            if _is_type_guessed(*(s.sources.get(source.name, Source()) for s in (given, settings)))
        )
        size = next_number(catalog.db, tables.records)
        places, fitted = both(read_places, self._fitted(catalog, index, earlier, size))
        shelves = Shelves(catalog, last_event(catalog), index.fit, settings, places, guessed)
        for name, shelf in index.shelves.items():
            screen = Screen(
                shelf.model, shelf.common, shelf.shared_forms, review_score(settings), fitted[name],
                Stock(shelf.later_stock, shelf.model, size), places.entity * shelf.holds(size),
            )  # fmt: skip
            known = earlier.types.get(name) if earlier and earlier.settings == settings else None
            headers = known.headers if known else HeaderReader(settings, name)
            shelves.types[name] = _type_shelf(screen, headers, places.source)
        return shelves
