"""Write the bounds of a share."""

import polars as pl

from samewise.schema.relationships import DECIMALS, OPEN_BOUND


def figure(percent: pl.Expr, decimals: int = DECIMALS) -> pl.Expr:
    digits = percent.round(decimals).cast(pl.Decimal(18, decimals)).cast(pl.String)
    return digits.str.strip_chars_end("0").str.strip_suffix(".")


def is_open(bound: pl.Expr) -> pl.Expr:
    return ((bound - bound.round(DECIMALS)).abs() - OPEN_BOUND).abs() < OPEN_BOUND / 100


def share_text(low: pl.Expr, high: pl.Expr) -> pl.Expr:
    """As the readers take it: "25", "25-50" or ">25-<50". Null if it is unknown."""
    above, below = (
        pl.when(is_open(bound)).then(pl.lit(sign)).otherwise(pl.lit(""))
        for bound, sign in ((low, ">"), (high, "<"))
    )
    spanned = pl.format("{}{}-{}{}", above, figure(low), below, figure(high))
    return pl.when(high - low < OPEN_BOUND).then(figure(low)).otherwise(spanned)


def percent_words(low: pl.Expr, high: pl.Expr) -> pl.Expr:
    """For people to read: "28.57%", "25-50%" or "up to 40%"."""
    least, most = (
        pl.when(bound < 1).then(figure(bound, 4)).otherwise(figure(bound, 2))
        for bound in (low, high)
    )
    spanned = pl.when(least == "0").then(pl.format("up to {}%", most))
    return (
        pl.when(least == most)
        .then(least + "%")
        .otherwise(spanned.otherwise(pl.format("{}-{}%", least, most)))
    )
