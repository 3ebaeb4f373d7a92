"""Each predecessor's record, such as its inspections and crashes."""

import datetime as dt
from dataclasses import dataclass, field

import polars as pl

from samewise.schema.sweep import SweepSettings
from samewise.succession.dates import NO_DAY
from samewise.succession.ids import id_hashes
from samewise.succession.register import COMPANY, DAY, Rows

_STRAY_SHARE = 0.001  # of dates that may lie before the time that a table covers


@dataclass
class TrackRecords:
    settings: SweepSettings
    _rows: dict[str, list[pl.DataFrame]] = field(default_factory=dict)

    def add(self, rows: Rows) -> None:
        table, frame = self.settings.tables[rows.table], rows.frame
        if table.in_record and frame.height:
            totals = {
                name: pl.col(column).cast(pl.Float32, strict=False).cast(pl.Int32, strict=False)
                for name, column in table.totals.items()
                if column in frame.columns
            }
            key = id_hashes(frame[table.key]) if table.key in frame.columns else 0
            kept = frame.select(COMPANY, DAY, pl.lit(key, pl.Int64).alias("\0key"), **totals)
            self._rows.setdefault(rows.table, []).append(kept)

    def covered_from(self) -> dict[str, dt.date]:
        """When each table begins. What a company had before then does not show."""
        days = {name: pl.concat(f[DAY] for f in frames) for name, frames in self._rows.items()}
        starts = {n: d.filter(d != NO_DAY).quantile(_STRAY_SHARE, "lower") for n, d in days.items()}
        epoch = dt.date(1970, 1, 1)
        return {n: epoch + dt.timedelta(day) for n, day in starts.items() if isinstance(day, float)}

    def added_to(self, counts: pl.DataFrame) -> pl.DataFrame:
        """`counts` has a row for each company. A repeated key counts once. Uses up the rows."""
        for name in list(self._rows):
            rows = pl.concat(self._rows.pop(name), how="diagonal").rename({COMPANY: "company"})
            rows = rows.join(counts, on="company", how="semi")
            rows = rows.filter(
                (pl.col("\0key") == 0) | pl.struct("company", "\0key").is_first_distinct()
            )
            totals = pl.exclude("company", DAY, "\0key").cast(pl.Int64).sum()
            own = rows.group_by("company").agg(pl.len().alias(name), totals)
            counts = counts.join(own, on="company", how="left")
        return counts.fill_null(0).with_columns(pl.exclude("company").cast(pl.Int64))
