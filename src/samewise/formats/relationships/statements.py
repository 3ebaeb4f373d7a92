"""Statements of relationships: as they are written, and as they are understood."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import polars as pl

WRITTEN = pl.Schema(
    {
        "row": pl.Int64,
        "id": pl.String,  # the source's own, if it has one
        "stated": pl.String,  # when; a later statement with the same id takes over
        "provider": pl.String,  # who said so, where one file gathers several sources
        "kind": pl.String,
        "interest": pl.String,
        "holder_ref": pl.String,  # null for a holder who is not disclosed
        "subject_ref": pl.String,
        "share": pl.String,
        "role": pl.String,
        "start": pl.String,
        "end": pl.String,
        "status": pl.String,
        "is_indirect": pl.Boolean,
        "is_declared": pl.Boolean,  # the holder is said to be a beneficial owner
    }
)
_FAULTS_LISTED = 20


@dataclass(frozen=True)
class Written:
    """The statements of one file or sheet."""

    frame: pl.DataFrame
    origin: str
    places: Callable[[Sequence[int]], list[str]]  # such as "line 7", for these rows
    # What plain numbers are, if none is above 1. A spreadsheet holds 25% as 0.25.
    plain_shares: Literal["percent", "fractions", "either"] = "percent"

    def messages(self, faults: pl.DataFrame) -> list[str]:
        """From `row, fault`."""
        faults = faults.select("row", "fault").unique(maintain_order=True)
        listed = faults.sort("row", maintain_order=True).head(_FAULTS_LISTED)
        places = self.places(listed["row"].to_list()) if listed.height else []
        found = [
            f"{self.origin}, {place}: {fault}."
            for place, fault in zip(places, listed["fault"], strict=True)
        ]
        more = faults.height - listed.height
        return found + [f"{self.origin} has {more:,} more such faults."] * bool(more)


def written_frame(frame: pl.DataFrame) -> pl.DataFrame:
    """With every column of `WRITTEN`."""
    return frame.select(
        (pl.col(name) if name in frame else pl.lit(None)).cast(kind).alias(name)
        for name, kind in WRITTEN.items()
    )


def quoted(cell: str) -> pl.Expr:
    return pl.format("'{}'", pl.col(cell).str.slice(0, 80))
