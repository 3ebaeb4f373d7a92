"""Write the bounds of a share."""

import cmath
from collections.abc import Callable

import numpy as np
import polars as pl

from samewise.schema.relationships import DECIMALS, OPEN_BOUND


def figure(percent: float, decimals: int = DECIMALS) -> str:
    return f"{percent:.{decimals}f}".rstrip("0").removesuffix(".")


def is_open(bound: float) -> bool:
    return abs(abs(bound - round(bound, DECIMALS)) - OPEN_BOUND) < OPEN_BOUND / 100


def share_text(low: float, high: float) -> str:
    """As the readers take it: "25", "25-50" or ">25-<50"."""
    if high - low < OPEN_BOUND:
        return figure(low)
    return f"{'>' * is_open(low)}{figure(low)}-{'<' * is_open(high)}{figure(high)}"


def percent_words(low: float, high: float) -> str:
    """For people to read: "28.57%", "25-50%" or "up to 40%". No rounding makes a whole number."""
    least, most = (
        figure(bound) if "." not in (short := figure(bound, 2)) else short for bound in (low, high)
    )
    if least == most:
        return f"{least}%"
    return f"up to {most}%" if least == "0" else f"{least}-{most}%"


def written(write: Callable[[float, float], str], low: pl.Series, high: pl.Series) -> pl.Series:
    """Each different pair is written once. Null where a bound is."""
    bounds = low.cast(pl.Float64).to_numpy() + 1j * high.cast(pl.Float64).to_numpy()
    pairs, at = np.unique(bounds, return_inverse=True)
    texts = [
        write(pair.real, pair.imag) if not cmath.isnan(pair) else None for pair in pairs.tolist()
    ]
    return pl.Series(texts, dtype=pl.String).gather(at)
