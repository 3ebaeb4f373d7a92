"""Make one holding of all the statements about the same two entities.

A statement has `number, home, provider, id, trust, loaded_by, picked_by, kind, interest,
is_indirect, is_declared, low, high, role, since, until`, the entities `holder` and `subject`, and
their records `holder_record` and `subject_record`.
Where it matters, `holder_source` is the source of the former.
"""

import datetime as dt

import numpy as np
import polars as pl

from samewise.arrays.hashing import distinct, mixed
from samewise.schema.relationships import ROUNDING
from samewise.schema.shares import share_texts

HOLDING = ["subject", "holder", "kind", "interest", "is_indirect"]
_REGISTER = [
    "home",
    "provider",
    "subject_record",
    "kind",
    "interest",
    "is_indirect",
]  # of one company
REPORT = [*HOLDING, "home", "provider", "subject_record"]
_SAME_FIGURE = [*_REGISTER, "holder", "low", "high", "role"]
_LOW, _HIGH = pl.col("low"), pl.col("high")
_FIGURES_AGREE = _LOW.max() <= _HIGH.min() + ROUNDING / 2
_NARROWED = (
    pl.when(_FIGURES_AGREE).then(_LOW.max()).otherwise(_LOW.min()),
    pl.when(_FIGURES_AGREE).then(pl.max_horizontal(_HIGH.min(), _LOW.max())).otherwise(_HIGH.max()),
)
_TERMS = {  # of several statements together
    "is_declared": pl.col("is_declared").any(),
    "role": pl.col("role").drop_nulls().unique().sort().str.join("; ").replace("", None),
    "since": pl.col("since").min(),
    "until": pl.when(~pl.col("until").has_nulls()).then(pl.col("until").max()),
}


def in_force(statements: pl.DataFrame, day: dt.date) -> pl.DataFrame:
    """One is over on its end date, unless the next holder's only starts the day after."""
    today, tomorrow = (
        day.isoformat(),
        dt.date.fromordinal(min(day.toordinal() + 1, dt.date.max.toordinal())),
    )
    has_begun = (pl.col("since") <= today).fill_null(True)
    lasts = (pl.col("until") > today).fill_null(True)
    if (statements["until"] == today).any():
        hands_over = (pl.col("since") == tomorrow.isoformat()).any().over("subject", "kind")
        lasts |= (pl.col("until") == today) & pl.col("since").ne_missing(today) & hands_over
    return statements.filter(has_begun & lasts)


def repeats(frame: pl.DataFrame, key: list[str]) -> pl.Series:
    """Whether a row's `key`, which has both ends, is another row's too. Few share even those."""
    ends = distinct(mixed(frame["subject"].to_numpy() << 32 ^ frame["holder"].to_numpy())).codes
    suspects = np.flatnonzero(np.bincount(ends).take(ends) > 1)
    found = pl.Series(np.zeros(frame.height, np.bool_))
    return found.scatter(suspects, frame[key][suspects].is_duplicated()) if len(suspects) else found


def _added_up(statements: pl.DataFrame) -> pl.DataFrame:
    """What each register says of a holding. Its lines add up, unless that takes it past 100%.

    A figure that is repeated for one record, or for another source's record of the holder, counts
    once, unless the register needs it to come to 100%.
    """
    copy = pl.col("holder_record").rank("dense").over(*_SAME_FIGURE, "holder_source")
    line = [*_SAME_FIGURE, "copy"]
    lines = statements.with_columns(copy=copy).with_columns(
        pl.col("picked_by").max().over(line), is_first=pl.struct(line).is_first_distinct()
    )
    is_whole = (_LOW.sum().over(_REGISTER) - 100).abs() <= ROUNDING
    lines = lines.with_columns(counts=pl.col("is_first") | is_whole)
    adds_up = (_LOW * pl.col("counts")).sum().over(_REGISTER) <= 100 + ROUNDING
    lines = lines.filter("counts").with_columns(line=pl.when(~adds_up).then(pl.int_range(pl.len())))
    return lines.group_by(*REPORT, "line").agg(
        pl.when(_LOW.count() > 0).then(_LOW.sum()),
        _HIGH.fill_null(100).sum().clip(upper_bound=100),
        pl.col("trust", "since", "loaded_by", "picked_by").max(),
    )


def _best(reports: pl.DataFrame) -> pl.DataFrame:
    """The one picked since the last arrived, or the most trusted, or the latest to start."""
    is_picked = pl.col("picked_by") > pl.col("loaded_by").max().over(HOLDING)
    reports = reports.with_columns(picked_by=pl.when(is_picked).then("picked_by").otherwise(0))
    merits = (
        "picked_by",
        "trust",
        pl.when(pl.col("since").is_not_null().all().over(HOLDING)).then("since"),
    )
    ranked = reports.with_columns(merit=pl.struct(merits).rank("dense"))
    return ranked.filter(pl.col("merit") == pl.col("merit").max().over(HOLDING))


def _reconciled(reports: pl.DataFrame) -> pl.DataFrame:
    """Reports that agree narrow each other. Of others the best count, as a range if they tie."""
    figures = reports.group_by(HOLDING).agg(*_NARROWED, is_disputed=~_FIGURES_AGREE)
    if not figures["is_disputed"].any():
        return figures
    rivals = reports.join(figures.filter("is_disputed"), on=HOLDING, how="semi", nulls_equal=True)
    settled = (
        _best(rivals).group_by(HOLDING).agg(*_NARROWED, is_disputed=pl.col("picked_by").max() == 0)
    )
    return pl.concat([figures.filter(~figures["is_disputed"]), settled])


def holdings_of(statements: pl.DataFrame) -> pl.DataFrame:
    """A row for each `HOLDING`, with its figures, `is_declared`, `role`, `since` and `until`."""
    is_shared = repeats(statements, HOLDING)
    alone = statements.select(*HOLDING, *_TERMS, "low", "high", is_disputed=False)
    if not is_shared.any():
        return alone
    several = statements.filter(is_shared)
    reports = several
    if repeats(several, REPORT).any():
        reports = _added_up(statements.join(several, on="subject", how="semi"))
    joined = several.group_by(HOLDING).agg(**_TERMS)
    joined = joined.join(
        _reconciled(reports.drop_nulls("low")), on=HOLDING, how="left", nulls_equal=True
    )
    return pl.concat(
        [alone.filter(~is_shared), joined.with_columns(pl.col("is_disputed").fill_null(False))]
    )


def citation() -> pl.Expr:
    return pl.format("{}:{}", "home", "id")


def sources_of(statements: pl.DataFrame, key: list[str]) -> pl.DataFrame:
    """`sources` and `statements`, for each value of `key`."""
    cited = statements.select(*key, sources="home", statements=citation())
    is_shared = repeats(cited, key)
    lists = pl.col("sources", "statements")
    alone = cited.filter(~is_shared).with_columns(
        sources=pl.list("sources"), statements=pl.list("statements")
    )
    if not is_shared.any():
        return alone
    return pl.concat([alone, cited.filter(is_shared).group_by(key).agg(lists.unique().sort())])


def disputes_among(statements: pl.DataFrame, holdings: pl.DataFrame) -> pl.DataFrame:
    """The statements that give a disputed holding a figure, each with what it `says`."""
    if not holdings["is_disputed"].any():
        return statements.clear().with_columns(says=pl.lit(""), settled_on=pl.lit(""))
    disputed = holdings.filter("is_disputed")
    disputed = disputed.select(*HOLDING, settled_on=share_texts(disputed["low"], disputed["high"]))
    found = statements.drop_nulls("low").join(disputed, on=HOLDING, nulls_equal=True)
    return found.with_columns(says=share_texts(found["low"], found["high"])).sort("home", "number")
