"""Hold queries against a workspace, and report the entities that each could be."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple, cast

import numpy as np
import sqlalchemy as sa
from pydantic_core import from_json

from samewise.arrays.runs import rank_in_run
from samewise.arrays.threads import alone, in_parallel
from samewise.arrays.types import Longs, Mask
from samewise.engine.screening.meetings import NAME_ONLY, OUTCOMES, SAME_NAME_SCORE, FieldMatch
from samewise.engine.screening.screen import Scope, Screened
from samewise.schema.errors import InputError
from samewise.schema.limits import MAX_QUERY_HEADERS
from samewise.schema.settings import EntityType
from samewise.workspace.catalog import Catalog
from samewise.workspace.matching.attempts import Attempts, attempts_for, check_comparable
from samewise.workspace.matching.queries import (
    Values,
    encode_queries,
    rows_for,
    values_of,
    without_placeholders,
)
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

_Asked = tuple[Values, Attempts]


class _Hit(NamedTuple):
    rank: tuple[float, ...]  # the lowest is the best
    record: int
    type: EntityType
    outcome: int
    score: float
    name_score: float
    reason: str
    fields: list[FieldMatch]


def _best(
    found: Screened, entity_type: EntityType, is_doubted: Mask, limit: int
) -> tuple[Longs, Iterator[tuple[int, _Hit]]]:
    """Each query's count, and its best: matches and reviews by their score, the rest by name."""
    judged, doubt = found.judged, is_doubted.take(found.query)
    outcomes = np.maximum(judged.outcome, NAME_ONLY * doubt)
    tier, score = np.minimum(outcomes, NAME_ONLY), judged.score.round(4)
    name_score = judged.name_score.round(4)
    ranks = tier, -score * (tier < NAME_ONLY), -name_score, outcomes, doubt, -judged.strength
    order = np.lexsort((found.record, *ranks[::-1], found.query))
    order = order[(~doubt | (name_score >= SAME_NAME_SCORE)).take(order)]
    counts = np.bincount(found.query.take(order), minlength=len(is_doubted))
    order = order[rank_in_run(found.query.take(order)) < limit]
    columns = found.query, found.record, outcomes, score, name_score, np.array(ranks).T, doubt
    rows = zip(*(own[order].tolist() for own in columns), judged.explain(order), strict=True)
    openings = "", f"it is stored as type {entity_type}; "
    return counts, (
        (query, _Hit(rank, record, entity_type, outcome, own, of_name, openings[odd] + why, fields))
        for query, record, outcome, own, of_name, rank, odd, (why, fields) in rows
    )


def _screen(
    shelves: Shelves, scopes: dict[EntityType, Scope], limit: int, queries: list[_Asked]
) -> list[tuple[list[_Hit], int]]:
    """Each query's best hits, and how many there were."""
    hits, totals = [list[_Hit]() for _ in queries], np.zeros(len(queries), np.int64)
    for name, scope in scopes.items():
        if not (asking := [at for at, (_, attempts) in enumerate(queries) if name in attempts]):
            continue
        readings, doubts = zip(*(queries[at][1][name] for at in asking), strict=True)
        shelf, values = shelves.types[name], [queries[at][0] for at in asking]
        encoded = encode_queries(values, list(readings), shelf.headers.plan)
        if found := shelf.screen.screen(encoded, scope):
            counts, best = _best(found, name, np.array(doubts), limit)
            totals[asking] += counts
            for query, hit in best:
                hits[asking[query]].append(hit)
    if len(shelves.types) > 1:
        hits = [sorted(own, key=lambda hit: hit[:2])[:limit] for own in hits]
    return list(zip(hits, totals.tolist(), strict=True))


def _in_batches(queries: list[_Asked], heights: list[int]) -> Iterator[list[_Asked]]:
    batch, rows = list[_Asked](), 0
    at_once = min(max((sum(heights) + 1) // 2, _FEWEST_ROWS_AT_ONCE), _MOST_ROWS_AT_ONCE)
    for query, height in zip(queries, heights, strict=True):
        batch.append(query)
        if (rows := rows + height) >= at_once:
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
    if queries and not any(queries):
        raise InputError("there is no value to look up")
    if limit < 1:
        raise InputError("limit must be at least 1")
    if asked is not None and asked not in (known := shelves.settings.entity_types):
        raise InputError(f"there is no type {asked!r}; use {', '.join(known)}")
    if len({header for query in queries for header in query}) > MAX_QUERY_HEADERS:
        raise InputError(f"a lookup may have at most {MAX_QUERY_HEADERS} different headers")


def match_all(
    catalog: Catalog, shelves: Shelves, records: Sequence[Query], asked: EntityType | None,
    sources: Sequence[str] | None, limit: int,
) -> list[Matches]:  # fmt: skip
    values, attempts = list(map(values_of, records)), cache(partial(attempts_for, shelves, asked))
    _check(shelves, values, asked, limit)
    if len(shelves.types) > 1:  # "n/a" under a birth date is no sign of a person
        values = without_placeholders(values)
    queries = [(own, attempts(tuple(own))) for own in values]
    if any(values) and not any(tried for _, tried in queries):
        check_comparable(shelves, asked, list(next(filter(None, values))))
    scopes = shelves.scopes(asked, source_numbers(catalog, sources))
    screen, heights = alone(partial(_screen, shelves, scopes, limit)), list(map(rows_for, values))
    found = [own for batch in in_parallel(screen, _in_batches(queries, heights)) for own in batch]
    matches = _as_matches(catalog, [hit for hits, _ in found for hit in hits])

    @cache
    def ignored(headers: tuple[str, ...]) -> list[str]:
        used = {h for own in attempts(headers).values() for h in own.reading.columns}
        return [header for header in headers if header not in used]

    return [
        Matches([next(matches) for _ in hits], total, ignored(tuple(own)).copy())
        for (hits, total), own in zip(found, values, strict=True)
    ]
