"""Search for each shutdown's successors, and keep the pairs that pass."""

from typing import NamedTuple

import numpy as np
import polars as pl

from samewise.arrays.threads import in_parallel, slices
from samewise.arrays.types import Longs
from samewise.engine.search import SearchIndex
from samewise.succession.claims import CITY, REGION
from samewise.succession.dates import NO_DAY, day_numbers
from samewise.succession.evidence import evidence
from samewise.succession.measures.base import Context, Pairs
from samewise.succession.register import Companies
from samewise.succession.scoring import Scorer

_SLOTS_PER_BATCH = 500_000


class Results(NamedTuple):
    pairs: pl.DataFrame  # shutdown, left, right, gap_days, total_score, and the evidence
    cut_short: int
    scored: int


def _spans(shutdowns: pl.DataFrame, companies: Companies, context: Context) -> Longs:
    """For each shutdown: its company, and the span of companies that started in time."""
    settings, company = context.settings, shutdowns["company"].to_numpy()
    low, high = np.full(len(company), companies.undated), np.full(len(company), len(companies))
    if settings.scoring.within_window:
        day, started = day_numbers(shutdowns["date"]), companies.started.take(company)
        earliest = np.maximum(day - settings.days_before, np.where(started <= day, started, NO_DAY))
        low = np.searchsorted(companies.started, earliest)
        high = np.searchsorted(companies.started, day + settings.days_after, "right")
    return np.column_stack([company, low, high]).astype(np.int64)


def _index(scorer: Scorer, askers: Longs, companies: Companies, context: Context) -> SearchIndex:
    is_asker = np.zeros(len(companies), np.bool_)
    is_asker[askers] = True
    narrows = context.settings.scoring.search == "rarest-first"
    areas = [context.homes(part) for part in (REGION, CITY) if narrows]
    keys = (own for measures in scorer.measures.values() for m in measures for own in m.keys())  # noqa: SIM118
    return SearchIndex(keys, is_asker, areas)


def search(
    shutdowns: pl.DataFrame, companies: Companies, scorer: Scorer, context: Context
) -> Results:
    method, spans = context.settings.scoring, _spans(shutdowns, companies, context)
    index, closed = _index(scorer, spans[:, 0], companies, context), day_numbers(shutdowns["date"])
    exhaustive = method.search == "most-shared"

    def run(batch: slice) -> Results:
        found = index.search(
            spans[batch], companies.undated, method.candidates, exhaustive=exhaustive
        )
        shutdown, started = found.search + batch.start, companies.started.take(found.row)
        gap = np.where(
            started == NO_DAY, np.nan, started.astype(np.float64) - closed.take(shutdown)
        )
        left = spans[shutdown, 0].astype(np.int32)
        scored = scorer.score(Pairs(left, found.row, gap))
        pairs = pl.DataFrame(
            {
                "shutdown": shutdown,
                "left": left,
                "right": found.row,
                "gap_days": gap,
                "total_score": scored.total,
            }
        )
        pairs = pairs.filter(scored.passes).hstack(evidence(scored, scorer.signals))
        return Results(pairs, int(found.is_cut.sum()), len(gap))

    size = _SLOTS_PER_BATCH // method.candidates * (1 if exhaustive else 4)
    pairs, cut_short, scored = zip(*in_parallel(run, slices(len(spans), size)), strict=True)
    return Results(pl.concat(pairs, rechunk=True), sum(cut_short), sum(scored))
