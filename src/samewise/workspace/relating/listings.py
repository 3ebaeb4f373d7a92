"""Find the entities that the data marks, and those with an undecided match to a listed one."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache

import polars as pl
import sqlalchemy as sa

from samewise.formats.marks import listing_named, mark_reader
from samewise.ownership.notes import NOTE
from samewise.schema.adjudication import KEPT
from samewise.schema.settings import Source
from samewise.workspace.catalog import Catalog
from samewise.workspace.deciding.ledger import standing_decisions
from samewise.workspace.relating.graph import Graph
from samewise.workspace.store import tables
from samewise.workspace.store.queries import narrowed

_WORDS = {
    "sanctioned": "is sanctioned",
    "pep": "is politically exposed",
    "possibly_sanctioned": "may be sanctioned",
    "possibly_pep": "may be politically exposed",
    "state_owned": "is a state or a public body",
    "publicly_traded": "is publicly traded",
}
_LISTINGS = "sanctioned", "pep"
_RECORDS_CITED = 3
_RECORDS, _CONTENTS, _TASKS = tables.records.c, tables.contents.c, tables.tasks.c
_MEMBERS, _OTHERS = tables.members.c, tables.members.alias("others").c
_CELLS = sa.select(_MEMBERS.entity, _RECORDS.source, _RECORDS.id, _CONTENTS.cells).where(
    _RECORDS.number == _MEMBERS.record,
    _RECORDS.number == _CONTENTS.record,
    _RECORDS.state == "live",
)
_UNDECIDED = [
    sa.select(_MEMBERS.entity, _OTHERS.entity).where(
        _MEMBERS.record == own, _OTHERS.record == other, _TASKS.state != KEPT
    )
    for own, other in (_TASKS["left_record", "right_record"], _TASKS["right_record", "left_record"])
]


def undecided_pairs(catalog: Catalog, entities: Collection[int] | None) -> set[tuple[int, int]]:
    """The pairs that wait for review, or that someone was unsure of, both ways round."""
    queries = (narrowed(catalog.db, query, _MEMBERS.entity, entities) for query in _UNDECIDED)
    pairs = {(a, b) for query in queries for a, b in catalog.db.execute(*query)}
    unsure = [
        d.named for d in standing_decisions(catalog.db, tables.decisions.c.verdict == "unsure")
    ]
    entity_of = catalog.entities_of(record for pair in unsure for record in pair) if unsure else {}
    for a, b in ([entity_of[record] for record in pair] for pair in unsure):
        pairs |= {(a, b), (b, a)}
    return {pair for pair in pairs if entities is None or pair[0] in entities}


class _Marks:
    def __init__(self, graph: Graph) -> None:
        self._catalog, given = graph.catalog, graph.settings.sources
        sources = self._catalog.sources.items()
        self._listings = {
            number: listing
            for number, own in sources
            if (
                listing := given.get(own.name, Source()).listing
                or listing_named(own.name, own.headers)
            )
            in _LISTINGS
        }
        self._readers = {
            h: cache(own) for _, s in sources for h in s.headers if (own := mark_reader(h))
        }
        self._keys = [json.dumps(header, ensure_ascii=False) + ":" for header in self._readers]

    def __bool__(self) -> bool:
        return bool(self._listings or self._readers)

    def _of_record(self, source: int, cells: str) -> Iterator[str]:
        yield from filter(None, [self._listings.get(source)])
        is_filled = any(key in cells for key in self._keys)
        for row in map(json.loads, cells.split("\n") if is_filled else ()):
            for header in row.keys() & self._readers.keys():
                yield from self._readers[header](row[header])

    def of(self, entities: Collection[int] | None) -> dict[int, dict[str, str]]:
        """For each entity and mark, the records that give it."""
        db, query = self._catalog.db, _CELLS
        if entities is None:
            filled = (_CONTENTS.cells.contains(key, autoescape=True) for key in self._keys)
            query = query.where(sa.or_(_RECORDS.source.in_(list(self._listings)), *filled))
        found: dict[int, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for entity, source, id_, cells in db.execute(
            *narrowed(db, query, _MEMBERS.entity, entities)
        ).all():
            for mark in self._of_record(source, cells):
                found[entity][mark].add(f"{self._catalog.sources[source].name}:{id_}")
        return {
            entity: {mark: ", ".join(sorted(own)[:_RECORDS_CITED]) for mark, own in marks.items()}
            for entity, marks in found.items()
        }


def listings(
    graph: Graph, entities: Collection[int] | None, undecided: Collection[tuple[int, int]] = ()
) -> pl.DataFrame:
    """Rows of `NOTE`. Any live record of an entity counts."""
    if not (marks := _Marks(graph)):
        return NOTE.to_frame()
    marked = marks.of(None if entities is None else {*entities, *(other for _, other in undecided)})
    notes = [
        (entity, mark, f"{_WORDS[mark]}, according to {records}")
        for entity, own in marked.items()
        if entities is None or entity in entities
        for mark, records in own.items()
    ]
    notes += [
        (entity, f"possibly_{mark}", f"is an undecided match for {records}, which {_WORDS[mark]}")
        for entity, other in undecided
        for mark, records in marked.get(other, {}).items()
        if mark in _LISTINGS and mark not in marked.get(entity, ())
    ]
    return pl.DataFrame(notes, NOTE, orient="row")
