"""Combine the interests that one entity has in another into a link with four figures."""

import polars as pl

from samewise.schema.relationships import (
    CONTROL,
    OTHER_INTEREST,
    OWNERSHIP,
    PROFITS,
    ROUNDING,
    SHARES,
    VOTES,
)

LINK = ["subject", "holder", "is_indirect"]
FIGURE_NAMES = "low", "rights_low", "high", "rights_high"
_INTEREST, _LOW, _HIGH = pl.col("interest"), pl.col("low"), pl.col("high")


def direct_total(figure: pl.Expr) -> pl.Expr:
    return (figure * ~pl.col("is_indirect")).sum().over("subject")


def _by_link(holdings: pl.DataFrame) -> pl.DataFrame:
    is_rights, is_shares = _INTEREST.is_in([VOTES, PROFITS]), _INTEREST == SHARES
    own = holdings.filter(pl.col("kind") == OWNERSHIP).select(
        *LINK,
        "role",
        low=pl.when(is_shares).then(_LOW),
        high=pl.when(is_shares).then(_HIGH.fill_null(100)),
        rights_low=pl.when(is_rights).then(_LOW),
        rights_high=pl.when(is_rights).then(_HIGH.fill_null(100)),
        controls=_INTEREST == CONTROL,
        is_declared="is_declared",
        has_figure=_LOW.is_not_null(),
        is_unknown=_LOW.is_null() & ~_INTEREST.is_in([CONTROL, OTHER_INTEREST]),
    )
    if not own.select(pl.struct(LINK).is_duplicated().any()).item():
        return own.sort(LINK)
    return own.group_by(LINK).agg(pl.all().max()).sort(LINK)


def _within_what_is_left(low: str, high: str) -> pl.Expr:
    """A holder has at most what the others leave, unless the figures cannot all be right."""
    spare = 100 - direct_total(pl.col(low))
    is_bound = ~pl.col("is_indirect") & (spare >= -ROUNDING)
    most = pl.min_horizontal(high, pl.col(low) + spare.clip(lower_bound=0))
    return pl.when(is_bound).then(most).otherwise(high).alias(high)


def links_of(holdings: pl.DataFrame) -> pl.DataFrame:
    """Sorted by `LINK`. Votes follow the shares, as far as those that are stated leave room."""
    links = _by_link(holdings).with_columns(
        pl.col("low", "high", "rights_low").fill_null(0),
        is_declared=pl.col("is_declared") & ~pl.col("has_figure"),
    )
    links = links.with_columns(_within_what_is_left("low", "high"))
    if not links["rights_high"].count():
        return links.with_columns(rights_low="low", rights_high="high")
    follows = pl.col("rights_high").is_null()
    room = (100 - direct_total(pl.col("rights_low"))).clip(lower_bound=0)
    scale = (room / direct_total(_LOW * follows)).fill_nan(1).clip(upper_bound=1)
    scale = pl.when(pl.col("is_indirect") | (room == 100)).then(1).otherwise(scale)
    links = links.with_columns(
        rights_low=pl.when(follows).then(_LOW * scale).otherwise("rights_low"),
        rights_high=pl.col("rights_high").fill_null(_HIGH * scale),
    )
    return links.with_columns(_within_what_is_left("rights_low", "rights_high"))
