"""Write the bounds of a share."""

import cmath
from collections.abc import Callable

import numpy as np
import polars as pl
from numpy.typing import NDArray

from samewise.schema.relationships import DECIMALS, OPEN_BOUND

_Bounds = NDArray[np.float64]


def figure(percent: float) -> str:
    return f"{percent:.{DECIMALS}f}".rstrip("0").removesuffix(".")


def is_open(bound: float) -> bool:
    return abs(abs(bound - round(bound, DECIMALS)) - OPEN_BOUND) < OPEN_BOUND / 100


def share_text(low: float, high: float) -> str:
    """As the readers take it: "25", "25-50" or ">25-<50"."""
    if high - low < OPEN_BOUND:
        return figure(low)
    return f"{'>' * is_open(low)}{figure(low)}-{'<' * is_open(high)}{figure(high)}"


def _percent_words(low: float, high: float) -> str:
    least, most = figure(low), figure(high)
    if least == most:
        return f"{least}%"
    return f"up to {most}%" if least == "0" else f"{least}-{most}%"


def _written(write: Callable[[float, float], str], low: _Bounds, high: _Bounds) -> pl.Series:
    """Each different pair is written once. Null where a bound is."""
    pairs, at = np.unique(low + 1j * high, return_inverse=True)
    texts = [None if cmath.isnan(pair) else write(pair.real, pair.imag) for pair in pairs.tolist()]
    return pl.Series(texts, dtype=pl.String).gather(at)


def share_texts(low: pl.Series, high: pl.Series) -> pl.Series:
    return _written(share_text, low.to_numpy(), high.to_numpy())


def _shortened(bounds: pl.Series) -> _Bounds:
    """To two decimals, unless that would make 24.999 look like 25."""
    exact = bounds.to_numpy().round(DECIMALS)
    short = exact.round(2)
    return np.where(short == short.round(), exact, short)


def percent_words(low: pl.Series, high: pl.Series) -> pl.Series:
    """For people to read: "28.57%", "25-50%" or "up to 40%"."""
    return _written(_percent_words, _shortened(low), _shortened(high))
