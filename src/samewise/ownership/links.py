"""Combine the interests that one entity has in another into a link with four figures."""

import numpy as np
import polars as pl

from samewise.arrays.runs import run_starts
from samewise.arrays.types import Floats
from samewise.ownership.holdings import repeats
from samewise.schema.relationships import (
    CONTROL,
    OWNERSHIP,
    PROFITS,
    ROUNDING,
    SHARES,
    VOTES,
)

LINK = ["subject", "holder", "is_indirect"]
FIGURE_NAMES = "low", "rights_low", "high", "rights_high"
_INTEREST, _LOW, _HIGH = pl.col("interest"), pl.col("low"), pl.col("high")
_IS_RIGHTS, _IS_SHARES = (_INTEREST == VOTES) | (_INTEREST == PROFITS), _INTEREST == SHARES
_OF_HOLDING = {
    "low": pl.when(_IS_SHARES).then(_LOW),
    "high": pl.when(_IS_SHARES).then(_HIGH.fill_null(100)),
    "rights_low": pl.when(_IS_RIGHTS).then(_LOW),
    "rights_high": pl.when(_IS_RIGHTS).then(_HIGH.fill_null(100)),
    "controls": _INTEREST == CONTROL,
    "has_figure": _LOW.is_not_null(),
    "is_unknown": _LOW.is_null() & (_IS_SHARES | _IS_RIGHTS),
}


def _by_link(holdings: pl.DataFrame) -> pl.DataFrame:
    own = holdings.filter(kind=OWNERSHIP).select(*LINK, "role", "is_declared", **_OF_HOLDING)
    if repeats(own, LINK).any():
        own = own.group_by(LINK).agg(pl.all().max())
    return own.sort(LINK)


class _Registers:
    """Sums over the direct holders of each link's subject."""

    def __init__(self, links: pl.DataFrame) -> None:
        self._number = np.cumsum(run_starts(links["subject"].to_numpy()))
        self.is_direct = ~links["is_indirect"].to_numpy()

    def total(self, figures: Floats) -> Floats:
        return np.bincount(self._number, figures * self.is_direct).take(self._number).astype(float)

    def within_what_is_left(self, low: Floats, high: Floats) -> Floats:
        """A holder has at most what the others leave, unless the figures cannot all be right."""
        spare = 100 - self.total(low)
        most = np.minimum(high, low + np.maximum(spare, 0))
        return np.where(self.is_direct & (spare >= -ROUNDING), most, high)


def links_of(holdings: pl.DataFrame) -> pl.DataFrame:
    """Sorted by `LINK`. Votes follow the shares, as far as those that are stated leave room."""
    links = _by_link(holdings)
    registers, follows = _Registers(links), np.isnan(links["rights_high"].to_numpy())
    low, rights_low, high, rights_high = (np.nan_to_num(links[n].to_numpy()) for n in FIGURE_NAMES)
    high = registers.within_what_is_left(low, high)
    room, following = (
        np.maximum(100 - registers.total(rights_low), 0),
        registers.total(low * follows),
    )
    is_crowded = registers.is_direct & (room < 100) & (following > room + ROUNDING)
    scale = np.divide(room, following, out=np.ones_like(room), where=is_crowded)
    rights_low = np.where(follows, low * scale, rights_low)
    rights_high = registers.within_what_is_left(
        rights_low, np.where(follows, high * scale, rights_high)
    )
    return links.with_columns(
        *map(pl.Series, FIGURE_NAMES, (low, rights_low, high, rights_high), strict=True),
        is_bare_declaration=pl.col("is_declared") & ~pl.col("has_figure"),
    )
