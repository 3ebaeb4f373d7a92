"""The distinct values that are worth a second look: the commonest, and those of an odd shape."""

from collections import defaultdict
from pathlib import Path

import polars as pl

from samewise.schema.progress import Progress
from samewise.schema.suggestions import ValueSample
from samewise.schema.sweep import SweepSettings
from samewise.succession.files import find_files, read_columns

_COMMONEST, _PER_SHAPE, _MOST_VALUES, _PER_CALL = 100, 2, 240, 60
_COMMONEST_DATES, _DATES_PER_SHAPE = 15, 6
_LONGEST_VALUE = 100
_WITH_SHAPE = ("phone", "identifier", "company_id")


def _chosen(counts: pl.DataFrame, kind: str) -> pl.DataFrame:
    """`counts` come commonest first. A value that one row has can make no false lead."""
    shape = pl.col("value").str.replace_all(r"\pL", "a").str.replace_all(r"\d", "9")
    rank = pl.int_range(pl.len())
    if kind == "date":
        is_chosen = (rank < _COMMONEST_DATES) | (rank.over(shape) < _DATES_PER_SHAPE)
        return counts.filter(is_chosen).head(_PER_CALL)
    if kind in _WITH_SHAPE:  # a code's length says more than where its letters are
        is_odd = rank.over(shape.str.replace_all("a", "9"), shape.str.contains("9")) < _PER_SHAPE
    else:
        is_odd = pl.lit(False)
    return (
        counts.filter(pl.col("count") > 1).filter((rank < _COMMONEST) | is_odd).head(_MOST_VALUES)
    )


def sample_values(path: Path, settings: SweepSettings, progress: Progress) -> list[ValueSample]:
    """Each field's commonest values come before any field's rarer ones."""
    found = defaultdict[tuple[str, str], list[pl.DataFrame]](list)
    for name, paths in find_files(path, settings).files.items():
        fields = [(column, "date", column) for column in settings.dates_of(name)]
        for value, columns in settings.tables[name].values.items():
            fields += [(value, settings.values[value].kind, column) for column in columns]
        for own in paths:
            progress(f"Reading {own.name}")
            frame = read_columns(own, settings, name)
            for field, kind, column in (f for f in fields if f[2] in frame.columns):
                found[field, kind].append(frame[column].drop_nulls().alias("value").value_counts())
    samples = []
    for (field, kind), parts in found.items():
        counts = pl.concat(parts).group_by("value").agg(pl.col("count").sum())
        is_new = ~pl.col("value").is_in(list(settings.ignore.get(field, ())))
        counts = counts.filter(is_new, pl.col("value").str.len_chars() <= _LONGEST_VALUE)
        chosen = _chosen(counts.sort("count", "value", descending=[True, False]), kind)
        for turn, piece in enumerate(chosen.iter_slices(_PER_CALL)):
            samples.append((turn, ValueSample(field, kind, dict(piece.iter_rows()))))
    return [sample for _, sample in sorted(samples, key=lambda own: own[0])]
