"""Search for each shutdown's successors, and keep the pairs that pass with their evidence."""

from typing import NamedTuple

import numpy as np
import polars as pl

from samewise.arrays.threads import in_parallel, slices
from samewise.arrays.types import Ints, Longs, Mask
from samewise.engine.search import SearchIndex
from samewise.successors.measures.base import Context, Findings, Measure, Pairs
from samewise.successors.measures.places import CITY, REGION
from samewise.successors.register import NO_DAY, Companies, as_dates, day_numbers
from samewise.successors.scoring import Scored, Scorer

_SLOTS_PER_BATCH = 500_000
_MOST_VALUES_SHOWN = 10


class Results(NamedTuple):
    """`pair` numbers a pair within its `batch`."""

    pairs: pl.DataFrame  # shutdown, left, right, gap_days, total_score
    signals: pl.DataFrame  # signal_name, weight, score
    values: pl.DataFrame  # signal_name, and what agreed
    cut_short: int
    scored: int


def _spans(shutdowns: pl.DataFrame, companies: Companies, context: Context) -> Longs:
    """For each shutdown: its company, and the span of companies that started in time."""
    settings, company = context.settings, shutdowns["company"].to_numpy()
    undated = np.searchsorted(companies.started, NO_DAY, "right")
    low, high = np.full(len(company), undated), np.full(len(company), len(companies))
    if settings.scoring.within_window:
        day, started = day_numbers(shutdowns["date"]), companies.started.take(company)
        earliest = np.maximum(day - settings.days_before, np.where(started <= day, started, NO_DAY))
        low = np.searchsorted(companies.started, earliest)
        high = np.searchsorted(companies.started, day + settings.days_after, "right")
    return np.column_stack([company, low, high]).astype(np.int64)


def _index(scorer: Scorer, askers: Longs, companies: Companies, context: Context) -> SearchIndex:
    is_asker = np.zeros(len(companies), np.bool_)
    is_asker[askers] = True
    placed = [held for held in context.holdings.values() if len(held.place)]
    narrows = context.settings.scoring.search == "rarest-first"
    areas = [held.homes(part) for held in placed[:narrows] for part in (REGION, CITY)]
    keys = (own for measures in scorer.measures.values() for m in measures for own in m.keys())  # noqa: SIM118
    return SearchIndex(keys, is_asker, areas)


def _dates(days: Ints) -> pl.Series:
    return as_dates(days).cast(pl.String)


def _value_rows(name: str, measure: Measure, found: Findings, passes: Mask) -> pl.DataFrame:
    held, found = measure.held, found.take(np.flatnonzero(passes.take(found.pair)))
    columns = pl.Series(held.columns)
    return pl.DataFrame(
        {
            "pair": found.pair,
            "score": found.score,
            "predecessor": held.spellings.gather(held.spelling.take(found.left)),
            "successor": held.spellings.gather(held.spelling.take(found.right)),
            "predecessor_field": columns.gather(held.column.take(found.left)),
            "successor_field": columns.gather(held.column.take(found.right)),
            "predecessor_last_seen": _dates(held.last_day.take(found.left)),
            "successor_first_seen": _dates(held.first_day.take(found.right)),
            "holders": pl.Series(found.holders, dtype=pl.Int64).replace(0, None),
            "note": pl.Series([note or None for note in measure.notes], dtype=pl.String).gather(
                found.note
            ),
        }
    ).with_columns(signal_name=pl.lit(name))


def _evidence(scored: Scored) -> tuple[pl.DataFrame, pl.DataFrame]:
    signals, values = [], []
    for name, own in scored.signals.items():
        pair = np.flatnonzero(scored.passes & own.is_present).astype(np.int32)
        rows = pl.DataFrame({"pair": pair, "weight": own.weight[pair], "score": own.score[pair]})
        signals.append(rows.with_columns(signal_name=pl.lit(name)))
        values += [_value_rows(name, *found, scored.passes) for found in own.found]
    shown = pl.concat(values).sort("score", "predecessor", descending=[True, False])
    is_shown = pl.int_range(pl.len()).over("pair", "signal_name") < _MOST_VALUES_SHOWN
    return pl.concat(signals), shown.filter(is_shown).drop("score")


def search(
    shutdowns: pl.DataFrame, companies: Companies, scorer: Scorer, context: Context
) -> Results:
    method, spans = context.settings.scoring, _spans(shutdowns, companies, context)
    index, closed = _index(scorer, spans[:, 0], companies, context), day_numbers(shutdowns["date"])
    undated = int(np.searchsorted(companies.started, NO_DAY, "right"))
    exhaustive = method.search == "most-shared"

    def run(batch: slice) -> Results:
        found = index.search(spans[batch], undated, method.candidates, exhaustive=exhaustive)
        shutdown, started = found.search + batch.start, companies.started.take(found.row)
        gap = np.where(
            started == NO_DAY, np.nan, started.astype(np.float64) - closed.take(shutdown)
        )
        left = spans[shutdown, 0].astype(np.int32)
        scored = scorer.score(Pairs(left, found.row, gap))
        kept = np.flatnonzero(scored.passes).astype(np.int32)
        columns = {
            "shutdown": shutdown,
            "left": left,
            "right": found.row,
            "gap_days": gap,
            "total_score": scored.total,
        }
        pairs = pl.DataFrame({"pair": kept} | {name: own[kept] for name, own in columns.items()})
        frames = (
            own.with_columns(batch=pl.lit(batch.start, pl.Int32))
            for own in (pairs, *_evidence(scored))
        )
        return Results._make([*frames, int(found.is_cut.sum()), len(gap)])

    size = _SLOTS_PER_BATCH // method.candidates * (1 if exhaustive else 4)
    pairs, signals, values, cut_short, scored = zip(
        *in_parallel(run, slices(len(spans), size)), strict=True
    )
    return Results(
        pl.concat(pairs), pl.concat(signals), pl.concat(values), sum(cut_short), sum(scored)
    )
