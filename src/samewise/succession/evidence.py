"""Write down, for the pairs that passed, what each signal found."""

import numpy as np
import polars as pl

from samewise.arrays.types import Mask
from samewise.schema.sweep import Signal
from samewise.succession.dates import as_dates
from samewise.succession.measures.base import Findings, Measure
from samewise.succession.scoring import Judged, Scored

_MOST_VALUES_SHOWN = 10


def _value_rows(measure: Measure, found: Findings, passes: Mask) -> pl.DataFrame:
    held, found = measure.held, found.take(np.flatnonzero(passes.take(found.pair)))
    columns = pl.Series(held.columns)
    notes = pl.Series([note or None for note in measure.notes], dtype=pl.String)
    rows = pl.DataFrame(
        {
            "pair": found.pair,
            "score": found.score,
            "predecessor": held.spellings.gather(held.spelling.take(found.left)),
            "successor": held.spellings.gather(held.spelling.take(found.right)),
            "predecessor_field": columns.gather(held.column.take(found.left)),
            "successor_field": columns.gather(held.column.take(found.right)),
            "predecessor_last_seen": as_dates(held.last_day.take(found.left)).cast(pl.String),
            "successor_first_seen": as_dates(held.first_day.take(found.right)).cast(pl.String),
            "holders": pl.Series(found.holders, dtype=pl.Int64).replace(0, None),
            "note": notes.gather(found.note),
        }
    )
    return rows.with_columns(
        pl.when(measure.shows_values).then(pl.col("^(predecessor|successor).*$"))
    )


def _values(scored: Scored) -> pl.DataFrame:
    """For each pair and signal, the values that agree best."""
    rows = pl.concat(
        _value_rows(*found, scored.passes).with_columns(signal_name=pl.lit(name))
        for name, judged in scored.signals.items()
        for found in judged.found
    )
    key = "pair", "signal_name"
    return (
        rows.sort(-pl.col("score"), "predecessor", "successor")
        .filter(pl.int_range(pl.len()).over(key) < _MOST_VALUES_SHOWN)
        .select(*key, values=pl.struct(pl.exclude(*key, "score")))
        .group_by(key)
        .agg("values")
    )


def _signal_rows(name: str, signal: Signal, judged: Judged, passes: Mask) -> pl.DataFrame:
    pair = np.flatnonzero(passes & judged.is_present).astype(np.int32)
    weight, score = judged.weight[pair], judged.score[pair]
    numbers = {"weight": weight, "score": score, "contribution": weight * score}
    rows = pl.DataFrame({"pair": pair} | {key: own.round(6) for key, own in numbers.items()})
    return rows.with_columns(signal_type=pl.lit(signal.type), signal_name=pl.lit(name))


def evidence(scored: Scored, signals: dict[str, Signal]) -> pl.DataFrame:
    """A row for each pair that passed, in order, with its signals, the strongest first."""
    rows = pl.concat(
        _signal_rows(name, signals[name], judged, scored.passes)
        for name, judged in scored.signals.items()
    )
    fields = "signal_type", "signal_name", "weight", "score", "contribution"
    return (
        rows.sort("pair", -pl.col("contribution"), "signal_name")
        .join(_values(scored), on=["pair", "signal_name"], how="left", maintain_order="left")
        .with_columns(signals=pl.struct(*fields, pl.col("values").fill_null([])))
        .group_by("pair", maintain_order=True)
        .agg(
            pl.col("signal_type").filter(pl.col("score") > 0).unique().sort().alias("matched_on"),
            pl.len().cast(pl.Int64).alias("signals_present"),
            "signals",
        )
        .drop("pair")
    )
