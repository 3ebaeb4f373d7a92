"""A few entities as FollowTheMoney, as an export would write them."""

import json
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import polars as pl
import sqlalchemy as sa

from samewise.formats.exchange import ftm_writing
from samewise.formats.exchange.ftm_rows import PropertyReader, empty_cells
from samewise.formats.exchange.parties import Properties, is_from_ftm
from samewise.schema.relationships import OWNERSHIP
from samewise.schema.settings import Settings
from samewise.workspace.catalog import Catalog, Row
from samewise.workspace.exchanging import TOPICS, relationships_of
from samewise.workspace.reading.entity import entity_now
from samewise.workspace.relating.graph import Graph
from samewise.workspace.relating.listings import listings
from samewise.workspace.store import tables
from samewise.workspace.store.queries import narrowed

_MEMBERS, _RECORDS, _CONTENTS = tables.members.c, tables.records.c, tables.contents.c
_SETTINGS = sa.select(tables.workspace.c.reading)
_PLACED = sa.select(_MEMBERS.entity, _RECORDS.source, _RECORDS.id).where(
    _RECORDS.number == _MEMBERS.record, _RECORDS.state == "live"
)
_WHOLE = (
    _PLACED.add_columns(
        _MEMBERS.since, *_RECORDS["created_at", "changed_at", "seen_at"], _CONTENTS.cells
    )
    .where(_CONTENTS.record == _RECORDS.number)
    .order_by(_RECORDS.source, _RECORDS.number)
)


@dataclass(frozen=True)
class Described:
    item: dict[str, Any]  # id, caption, schema, properties, referents, datasets
    first_seen: int
    last_seen: int
    last_change: int


class _Readers:
    def __init__(self, settings: str) -> None:
        self.settings = Settings.model_validate_json(settings)
        self.in_ftm = {name for name, own in self.settings.sources.items() if is_from_ftm(own)}
        self.of = lru_cache(None)(self._reader)

    def _reader(self, source: str, entity_type: str) -> PropertyReader:
        return PropertyReader(self.settings.sources[source], entity_type)


_readers = lru_cache(4)(_Readers)


class Describer:
    """Valid for one transaction."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog, self._readers = catalog, _readers(catalog.db.scalar(_SETTINGS) or "{}")
        sources = catalog.sources.values()
        self._in_ftm = {own.number for own in sources if own.name in self._readers.in_ftm}

    @cached_property
    def _graph(self) -> Graph:
        return Graph(self._catalog, self._readers.settings)

    def _entities_with(self, ids: Collection[str]) -> dict[str, int]:
        """The entity of each FollowTheMoney id that is in just one."""
        db, found = self._catalog.db, defaultdict[str, set[int]](set)
        if ids and self._in_ftm:
            for entity, source, id_ in db.execute(*narrowed(db, _PLACED, _RECORDS.id, ids)):
                found[id_] |= {entity} if source in self._in_ftm else set()
        return {id_: min(entities) for id_, entities in found.items() if len(entities) == 1}

    def entity_meant(self, reference: str) -> int:
        """By any of its ids or records. Fragments in several sources may share one id."""
        catalog = self._catalog
        if not catalog.entity_named(reference) and (found := self._entities_with([reference])):
            return found[reference]
        return int(entity_now(catalog, reference).number)

    def _retired(self, entities: Collection[int]) -> dict[int, list[str]]:
        found, survivors = defaultdict(list), dict[int, int]()
        for row in self._catalog.merged_into(entities):
            survivors[row.number] = survivors.get(row.merged_into, row.merged_into)
            found[survivors[row.number]].append(self._catalog.entity_id(row.number))
        return found

    def _properties(self, types: dict[int, str], records: list[Row]) -> dict[int, Properties]:
        cells = [list(map(json.loads, record.cells.split("\n"))) for record in records]
        empty, sources = empty_cells(cells), self._catalog.sources
        found: dict[int, dict[str, dict[str, None]]] = {entity: {} for entity in types}
        for (entity, source, *_), rows in zip(records, cells, strict=True):
            reader, own = self._readers.of(sources[source].name, types[entity]), found[entity]
            for name, value in reader.read(rows, empty):
                own.setdefault(name, {})[value] = None
        for entity, flag, *_ in listings(self._graph, types.keys()).iter_rows():
            if flag in TOPICS:
                found[entity].setdefault("topics", {})[TOPICS[flag]] = None
        return {e: {name: list(values) for name, values in own.items()} for e, own in found.items()}

    def entities(self, numbers: Collection[int]) -> dict[int, Described]:
        """Those that are live."""
        catalog, db = self._catalog, self._catalog.db
        rows = [r for r in catalog.rows(tables.entities.c.number, numbers) if r.state == "live"]
        if not (types := {row.number: row.type for row in rows}):
            return {}
        records = list(db.execute(*narrowed(db, _WHOLE, _MEMBERS.entity, types)).all())
        properties, retired = self._properties(types, records), self._retired(types.keys())
        bare = self._entities_with({r.id for r in records if r.source in self._in_ftm})
        unsure = [
            e for e, own in properties.items() if ftm_writing.depends_on_owners(types[e], own)
        ]
        assets = set(self._graph.statements(unsure, (OWNERSHIP,))["subject"]) if unsure else set()
        members, found = defaultdict(list), {}
        for record in records:
            members[record[0]].append(record)
        for row in rows:
            number = row.number
            _, sources, ids, joined, created, changed, seen, _ = zip(*members[number], strict=True)
            names = [catalog.sources[source].name for source in sources]
            referents = [
                id_ if source in self._in_ftm and id_ in bare else f"{name}:{id_}"
                for source, name, id_ in zip(sources, names, ids, strict=True)
            ]
            head = {
                "entity": catalog.entity_id(number),
                "type": types[number],
                "name": json.loads(row.golden or "{}").get("name"),
                "referents": referents + retired[number],
                "datasets": sorted(set(names)),
            }
            item = ftm_writing.entity_item(head, properties[number], number in assets)
            found[number] = Described(item, min(created), max(seen), max(*joined, *changed))
        return found

    def relationships(self, entity: int, limit: int) -> list[dict[str, Any]]:
        """At most `limit` of those that it holds, and as many of those held in it."""
        id_, held = self._catalog.entity_id(entity), sorted(self._graph.subjects_of([entity]))
        found = relationships_of(self._graph, {entity, *held[:limit]}).drop_nulls("holder")
        ends = found.filter(subject=id_), found.filter(pl.col("subject") != id_, holder=id_)
        return list(ftm_writing.relationship_items(pl.concat(own.head(limit) for own in ends)))
