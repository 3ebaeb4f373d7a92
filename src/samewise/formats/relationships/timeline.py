"""Work out when each statement holds, where later ones with the same id take over."""

import polars as pl

_CONTENT = "kind", "interest", "holder_ref", "subject_ref", "low", "high", "role", "start", "end"
_VERSION = ["id", "stated"]


def _if_later(name: str, otherwise: pl.Expr | None = None) -> pl.Expr:
    """Than in the version before."""
    before = pl.coalesce(pl.col(name).forward_fill(), otherwise).shift().over("id")
    return pl.when((pl.col(name) > before).fill_null(True)).then(name)


def _periods(frame: pl.DataFrame) -> pl.DataFrame:
    """A version takes over on the first date that is new in it, or else when it was stated."""
    versions = frame.group_by(_VERSION).agg(
        pl.col("start", "end").max(),
        content=pl.struct(*_CONTENT, "is_indirect", "is_declared").hash().sum(),
    )
    repeats = pl.col("content").eq_missing(pl.col("content").shift().over("id"))
    versions = versions.sort(_VERSION).filter(~repeats)
    stated = pl.col("stated").str.head(10)
    day = pl.min_horizontal(_if_later("start", stated), _if_later("end"), stated)
    versions = versions.select(
        *_VERSION, begins=pl.when(~pl.col("id").is_first_distinct()).then(day)
    )
    as_day = pl.col("begins").str.to_date("%Y-%m-%d", strict=False)
    return versions.with_columns(
        ends=as_day.cum_min(reverse=True).shift(-1).over("id").cast(pl.String), is_news=True
    )


def with_periods(frame: pl.DataFrame) -> pl.DataFrame:
    """Adds `since` and `until`. They are equal for a version that only repeats the one before."""
    if not frame["stated"].count():
        return frame.with_columns(since="start", until="end")
    periods = _periods(frame.drop_nulls("stated"))
    frame = frame.join(periods, on=_VERSION, how="left", maintain_order="left")
    repeated_on = pl.when(pl.col("is_news").is_null()).then(pl.col("stated").str.head(10))
    return frame.with_columns(
        since=pl.coalesce(repeated_on, pl.max_horizontal("start", "begins")),
        until=pl.coalesce(repeated_on, pl.min_horizontal("end", "ends")),
    ).drop("begins", "ends", "is_news")
