"""Make one holding of all the statements about the same two entities.

A statement has `number, home, id, trust, loaded_by, picked_by, kind, interest, is_indirect,
is_declared, low, high, role, since, until`, the entities `holder` and `subject`, and their records
`holder_record` and `subject_record`.
"""

import datetime as dt

import polars as pl

from samewise.schema.relationships import ROUNDING
from samewise.schema.shares import share_text

HOLDING = ["subject", "holder", "kind", "interest", "is_indirect"]
_REGISTER = ["home", "subject_record", "interest", "is_indirect"]  # one list of a company's holders
_SAME_LINE = ["holder_record", "holder", "low", "high", "role", "since"]
_LOW, _HIGH = pl.col("low"), pl.col("high")
_FIGURES_AGREE = _LOW.max() <= _HIGH.min() + ROUNDING / 2


def in_force(statements: pl.DataFrame, day: dt.date) -> pl.DataFrame:
    """One is over on its end date, unless the next holder's only starts the day after."""
    today, tomorrow = (
        day.isoformat(),
        dt.date.fromordinal(min(day.toordinal() + 1, dt.date.max.toordinal())),
    )
    has_begun = (pl.col("since") <= today).fill_null(True)
    lasts = (pl.col("until") > today).fill_null(True)
    if (statements["until"] == today).any():
        hands_over = (pl.col("since") == tomorrow.isoformat()).any().over("subject")
        lasts |= (pl.col("until") == today) & pl.col("since").ne_missing(today) & hands_over
    return statements.filter(has_begun & lasts)


def _reports(statements: pl.DataFrame) -> pl.DataFrame:
    """What each register says of a holding. Its lines add up, unless that takes it past 100%.

    A repeated line counts once, unless the register needs it to come to 100%.
    """
    lines = statements.with_columns(is_first=pl.struct(*_REGISTER, *_SAME_LINE).is_first_distinct())
    is_whole = (_LOW.sum().over(_REGISTER) - 100).abs() <= ROUNDING
    lines = lines.with_columns(counts=pl.col("is_first") | is_whole)
    adds_up = (_LOW * pl.col("counts")).sum().over(_REGISTER) <= 100 + ROUNDING
    lines = lines.with_columns(line=pl.when(~adds_up).then(pl.int_range(pl.len())))
    return lines.group_by(*HOLDING, "home", "subject_record", "line").agg(
        (_LOW * pl.col("counts")).sum(),
        (_HIGH * pl.col("counts")).sum().clip(upper_bound=100),
        pl.col("trust", "since", "loaded_by", "picked_by").max(),
    )


def _reconciled(reports: pl.DataFrame) -> pl.DataFrame:
    """Reports that agree narrow each other. Of others the best count, as a range if they tie.

    Best is the one picked since the last arrived, then the most trusted, then the latest to start.
    """
    is_picked = (pl.col("picked_by") > pl.col("loaded_by").max().over(HOLDING)).fill_null(False)
    reports = reports.with_columns(
        agree=_FIGURES_AGREE.over(HOLDING),
        picked_by=pl.when(is_picked).then("picked_by").otherwise(0),
    )
    all_dated = pl.col("since").is_not_null().all().over(HOLDING)
    for merit in (pl.col("picked_by"), pl.col("trust"), pl.when(all_dated).then("since")):
        reports = reports.with_columns(merit=merit)
        reports = reports.filter(
            pl.col("agree") | pl.col("merit").eq_missing(pl.col("merit").max().over(HOLDING))
        )
    return reports.group_by(HOLDING).agg(
        low=pl.when(_FIGURES_AGREE).then(_LOW.max()).otherwise(_LOW.min()),
        high=pl.when(_FIGURES_AGREE)
        .then(pl.max_horizontal(_LOW.max(), _HIGH.min()))
        .otherwise(_HIGH.max()),
        is_disputed=~pl.col("agree").first() & (pl.col("picked_by").first() == 0),
    )


def holdings_of(statements: pl.DataFrame) -> pl.DataFrame:
    """A row for each `HOLDING`, with its figures, `is_declared`, `role`, `since` and `until`."""
    kept = [*HOLDING, "is_declared", "role", "since", "until"]
    is_shared = statements.select(pl.struct(HOLDING).is_duplicated()).to_series()
    alone = statements.filter(~is_shared).select(*kept, "low", "high", is_disputed=False)
    if not is_shared.any():
        return alone
    several = statements.filter(is_shared)
    joined = several.group_by(HOLDING).agg(
        pl.col("is_declared").any(),
        pl.col("role").drop_nulls().unique().sort().str.join("; ").replace("", None),
        pl.col("since").min(),
        pl.when(~pl.col("until").has_nulls()).then(pl.col("until").max()),
    )
    figured = statements.drop_nulls("low").join(several, on="subject", how="semi")
    joined = joined.join(_reconciled(_reports(figured)), on=HOLDING, how="left", nulls_equal=True)
    return pl.concat([alone, joined.with_columns(pl.col("is_disputed").fill_null(False))])


def citation() -> pl.Expr:
    return pl.format("{}:{}", "home", "id")


def sources_of(statements: pl.DataFrame, key: list[str]) -> pl.DataFrame:
    """`sources` and `statements`, for each value of `key`."""
    cited = statements.select(*key, sources="home", statements=citation())
    is_shared = cited.select(pl.struct(key).is_duplicated()).to_series()
    lists = pl.col("sources", "statements")
    alone = cited.filter(~is_shared).with_columns(
        sources=pl.list("sources"), statements=pl.list("statements")
    )
    return pl.concat([alone, cited.filter(is_shared).group_by(key).agg(lists.unique().sort())])


def disputes_among(statements: pl.DataFrame, holdings: pl.DataFrame) -> pl.DataFrame:
    """The statements that give a disputed holding a figure, each with what it `says`."""
    disputed = holdings.filter("is_disputed").select(*HOLDING, settled_on=share_text(_LOW, _HIGH))
    found = statements.drop_nulls("low").join(disputed, on=HOLDING, nulls_equal=True)
    return found.with_columns(says=share_text(_LOW, _HIGH)).sort("home", "number")
