"""Hold queries against a workspace, and report the entities that each could be."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple, cast

import numpy as np
import sqlalchemy as sa
from pydantic_core import from_json

from samewise.arrays.runs import rank_in_run
from samewise.arrays.threads import alone, in_parallel
from samewise.engine.screening.meetings import NAME_ONLY, OUTCOMES, FieldMatch
from samewise.engine.screening.screen import Screened
from samewise.schema.errors import InputError
from samewise.schema.limits import MAX_QUERY_HEADERS
from samewise.schema.settings import EntityType
from samewise.workspace.catalog import Catalog
from samewise.workspace.matching.headers import Reading, could_be
from samewise.workspace.matching.queries import Values, encode_queries, values_of
from samewise.workspace.matching.results import Match, Matches, MatchOutcome, Query
from samewise.workspace.matching.shelves import Shelves, source_numbers
from samewise.workspace.store import tables
from samewise.workspace.store.queries import narrowed

_MOST_ROWS_AT_ONCE = 500  # bounds the memory that a batch takes
_FEWEST_ROWS_AT_ONCE = 100  # with fewer, a second core gains nothing
_RECORDS, _MEMBERS, _ENTITIES = tables.records.c, tables.members.c, tables.entities.c
_FOUND = sa.select(*_RECORDS["number", "source", "id"], _MEMBERS.entity, _ENTITIES.golden).where(
    _MEMBERS.record == _RECORDS.number, _ENTITIES.number == _MEMBERS.entity
)

_Readings = dict[EntityType, Reading]


class _Hit(NamedTuple):
    rank: tuple[float, ...]  # the lowest is the best
    record: int
    type: EntityType
    outcome: int
    score: float
    name_score: float
    reason: str
    fields: list[FieldMatch]


def _readings(shelves: Shelves, asked: EntityType | None, headers: tuple[str, ...]) -> _Readings:
    """For each type that is to be tried."""
    types = [name for name in shelves.types if asked in (None, name)]
    if len(types) > 1:
        types = [name for name in types if could_be(name, headers)] or types
    found = {name: shelves.types[name].headers.read(headers) for name in types}
    return {name: reading for name, reading in found.items() if reading.columns}


def _best(found: Screened, entity_type: EntityType, limit: int) -> Iterator[tuple[int, _Hit]]:
    """Matches, then reviews, by their score; then the rest, by their names."""
    judged = found.judged
    tier, score = np.minimum(judged.outcome, NAME_ONLY), judged.score.round(4)
    name_score = judged.name_score.round(4)
    ranks = tier, -score * (tier < NAME_ONLY), -name_score, judged.outcome, -judged.strength
    order = np.lexsort((found.record, *ranks[::-1], found.query))
    order = order[rank_in_run(found.query.take(order)) < limit]
    columns = found.query, found.record, judged.outcome, score, name_score, np.array(ranks).T
    rows = zip(*(own[order].tolist() for own in columns), judged.explain(order), strict=True)
    for query, record, outcome, own, of_name, rank, explained in rows:
        yield query, _Hit(rank, record, entity_type, outcome, own, of_name, *explained)


def _screen(
    shelves: Shelves, sources: tuple[int, ...] | None, limit: int,
    queries: list[tuple[Values, _Readings]],
) -> list[tuple[list[_Hit], int]]:  # fmt: skip
    """Each query's best hits, and how many there were."""
    hits, totals = [list[_Hit]() for _ in queries], np.zeros(len(queries), np.int64)
    for name, shelf in shelves.types.items():
        if not (asking := [at for at, (_, readings) in enumerate(queries) if name in readings]):
            continue
        own = [queries[at][0] for at in asking], [queries[at][1][name] for at in asking]
        encoded = encode_queries(*own, shelf.headers.plan)
        if found := shelf.screen.screen(encoded, shelf.scope(sources)):
            totals[asking] += np.bincount(found.query, minlength=len(asking))
            for query, hit in _best(found, name, limit):
                hits[asking[query]].append(hit)
    if len(shelves.types) > 1:
        hits = [sorted(own, key=lambda hit: hit[:2])[:limit] for own in hits]
    return list(zip(hits, totals.tolist(), strict=True))


def _in_batches(
    queries: list[tuple[Values, _Readings]],
) -> Iterator[list[tuple[Values, _Readings]]]:
    batch, rows = list[tuple[Values, _Readings]](), 0
    at_once = min(max((len(queries) + 1) // 2, _FEWEST_ROWS_AT_ONCE), _MOST_ROWS_AT_ONCE)
    for query in queries:
        batch.append(query)
        if (rows := rows + max(map(len, query[0].values()), default=1)) >= at_once:
            yield batch
            batch, rows = [], 0
    if batch:
        yield batch


def _as_matches(catalog: Catalog, hits: list[_Hit]) -> Iterator[Match]:
    records = sorted({hit.record for hit in hits})
    rows = catalog.db.execute(*narrowed(catalog.db, _FOUND, _RECORDS.number, records)).all()
    goldens = from_json(f"[{','.join(row[-1] or '{}' for row in rows)}]")
    stored = {
        number: (f"{catalog.sources[source].name}:{id_}", catalog.entity_id(entity), golden)
        for (number, source, id_, entity, _), golden in zip(rows, goldens, strict=True)
    }
    for hit in hits:
        record, entity, golden = stored[hit.record]
        yield Match(
            entity, hit.type, golden.get("name"), record, cast(MatchOutcome, OUTCOMES[hit.outcome]),
            hit.score, hit.name_score, hit.reason, hit.fields, golden,
        )  # fmt: skip


def _check(shelves: Shelves, queries: list[Values], asked: EntityType | None, limit: int) -> None:
    if limit < 1:
        raise InputError("limit must be at least 1")
    if asked is not None and asked not in (known := shelves.settings.entity_types):
        raise InputError(f"there is no type {asked!r}; use {', '.join(known)}")
    if len({header for query in queries for header in query}) > MAX_QUERY_HEADERS:
        raise InputError(f"a lookup may have at most {MAX_QUERY_HEADERS} different headers")


def _nothing_to_compare(shelves: Shelves, headers: Sequence[str]) -> InputError:
    known = dict.fromkeys(f.name for own in shelves.types.values() for f in own.headers.fields)
    return InputError(
        f"nothing here compares with {', '.join(map(repr, headers[:5]))}; use {', '.join(known)}"
    )


def match_all(
    catalog: Catalog, shelves: Shelves, records: Sequence[Query], asked: EntityType | None,
    sources: Sequence[str] | None, limit: int,
) -> list[Matches]:  # fmt: skip
    values, read = list(map(values_of, records)), cache(partial(_readings, shelves, asked))
    _check(shelves, values, asked, limit)
    queries = [(own, read(tuple(own))) for own in values]
    is_searched = bool(shelves.types) and asked in (None, *shelves.types)
    if is_searched and any(values) and not any(readings for _, readings in queries):
        raise _nothing_to_compare(shelves, list(next(filter(None, values))))
    screen = alone(partial(_screen, shelves, source_numbers(catalog, sources), limit))
    found = [own for batch in in_parallel(screen, _in_batches(queries)) for own in batch]
    matches = _as_matches(catalog, [hit for hits, _ in found for hit in hits])
    return [
        Matches(
            [next(matches) for _ in hits],
            total,
            [h for h in own if not any(h in reading.columns for reading in readings.values())],
        )
        for (hits, total), (own, readings) in zip(found, queries, strict=True)
    ]
