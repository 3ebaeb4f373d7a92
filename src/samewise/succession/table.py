"""Result documents as flat rows and as lines of text."""

import polars as pl

from samewise.arrays.threads import slices
from samewise.succession.leads import PARTY, SIDES

_VALUES_TOLD = 3
_ROWS_PER_PIECE = 20_000


def explanations(pairs: pl.DataFrame) -> pl.Series:
    """For each pair, a line for each signal that adds to its score."""
    left, right = (pl.col(side) for side in SIDES)
    shown = pl.when(left == right).then(left).otherwise(pl.format("{} / {}", left, right))
    holders = pl.when(pl.col("holders") > 2).then(pl.format("{} have it", "holders"))
    remark = pl.concat_str("note", holders, separator="; ", ignore_nulls=True).replace("", None)
    text = pl.coalesce(pl.format("{} ({})", shown, remark), shown, remark)
    more = pl.when(pl.len() > _VALUES_TOLD).then(pl.lit(" and more")).otherwise(pl.lit(""))
    line = pl.format("{}: {}{}", "signal_name", pl.col("text").list.join(", "), "more")
    found = (
        pairs.select("signals").with_row_index().explode("signals").unnest("signals")
        .filter(pl.col("contribution") > 0, pl.col("values").list.len() > 0)
        .explode("values").unnest("values")
        .unique(["index", *SIDES, "note"], maintain_order=True, keep="first")
        .with_columns(text=text)
        .group_by("index", "signal_name", maintain_order=True)
        .agg(pl.col("text").head(_VALUES_TOLD), more=more)
        .select("index", why=line)
        .group_by("index").agg("why")
    )  # fmt: skip
    rows = pairs.select("id").with_row_index()
    return rows.join(found, on="index", how="left", maintain_order="left")["why"].fill_null([])


def _side_columns(pairs: pl.DataFrame, side: str) -> list[pl.Series]:
    fields = pairs[side].struct.unnest()
    if "record" in fields.columns:
        fields = fields.unnest("record", separator="_")
    return [own.alias(f"{side}_{own.name}") for own in fields if own.name not in PARTY]


def flat_table(pairs: pl.DataFrame) -> pl.DataFrame:
    """One row for each pair, for spreadsheets."""
    return pairs.select(
        "total_score",
        *(column for column in ("verdict", "verdict_why", "is_current") if column in pairs.columns),
        *(column for side in SIDES for column in _side_columns(pairs, side)),
        "gap_days",
        pl.col("matched_on").list.join("; "),
        pl.concat(
            explanations(pairs[span]).list.join(" | ")
            for span in slices(pairs.height, _ROWS_PER_PIECE)
        ),
        pl.col("chain").list.join(" > ").replace("", None),
        "notice",
    )
