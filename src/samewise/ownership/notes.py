"""Say what is wrong with the list of a company's holders."""

import polars as pl

from samewise.ownership.holdings import HOLDING, citation
from samewise.schema.relationships import ROUNDING
from samewise.schema.shares import figure

NOTE = pl.Schema({"entity": pl.Int64, "flag": pl.String, "note": pl.String})
_NAMES_LISTED = 3


def _flagged(frame: pl.DataFrame, flag: str, note: pl.Expr) -> pl.DataFrame:
    return frame.select("entity", flag=pl.lit(flag), note=note)


def with_gaps(parties: pl.DataFrame, links: pl.DataFrame, notes: pl.DataFrame) -> pl.DataFrame:
    """Adds `is_person`, the `total` of its holders, and the `gap` that none accounts for.

    Nobody holds shares in a state, or in a trust that has only settlors and trustees.
    """
    is_direct = ~pl.col("is_indirect")
    totals = links.select(
        (pl.col("low", "rights_low", "high", "rights_high") * is_direct),
        "controls",
        entity="subject",
    )
    totals = totals.group_by("entity").agg(pl.all().sum())
    parties = parties.join(totals, on="entity", how="left", maintain_order="left")
    covered = pl.max_horizontal("high", "rights_high").fill_null(0)
    is_state = pl.col("entity").is_in(notes.filter(flag="state_owned")["entity"].implode())
    is_person = (pl.col("type") == "person") & pl.col("controls").is_null()
    is_end = is_person | ((covered == 0) & (is_state | (pl.col("controls").fill_null(0) > 0)))
    return parties.drop(totals.columns[1:]).hstack(
        parties.select(
            is_person=is_person,
            total=pl.max_horizontal("low", "rights_low"),
            gap=pl.when(is_end | (covered >= 100 - ROUNDING)).then(0.0).otherwise(100 - covered),
        )
    )


def _unknown_shares(links: pl.DataFrame, parties: pl.DataFrame) -> pl.DataFrame:
    unknown = links.filter(pl.col("is_unknown") & (pl.col("holder") > 0))
    if unknown.is_empty():
        return NOTE.to_frame()
    unknown = unknown.join(parties, left_on="holder", right_on="entity")
    named = unknown.group_by(entity="subject").agg(
        pl.col("label").sort().head(_NAMES_LISTED).str.join(", "), pl.len()
    )
    more = pl.when(pl.col("len") > _NAMES_LISTED).then(pl.lit(" and others")).otherwise(pl.lit(""))
    return _flagged(
        named, "unknown_share", pl.format("no percentage is known for {}{}", "label", more)
    )


def _disputed_shares(disputes: pl.DataFrame, parties: pl.DataFrame) -> pl.DataFrame:
    if disputes.is_empty():
        return NOTE.to_frame()
    said = disputes.group_by(HOLDING, maintain_order=True).agg(
        says=pl.format("{}% by {}", "says", citation()).head(2 * _NAMES_LISTED).str.join(", ")
    )
    said = said.join(parties, left_on="holder", right_on="entity").with_columns(entity="subject")
    return _flagged(
        said,
        "disputed_share",
        pl.format("conflict over the {} of {}: {}", "interest", "label", "says"),
    )


def holder_notes(
    parties: pl.DataFrame, links: pl.DataFrame, disputes: pl.DataFrame
) -> pl.DataFrame:
    """Rows of `NOTE`. `parties` are `with_gaps`."""
    gap = pl.coalesce(
        "absence",
        pl.when(pl.col("gap") == 100).then(pl.lit("it has no known owner")),
        pl.format("{}% of it has no known holder", figure(pl.col("gap"), 2)),
    )
    excess = pl.format("its holdings add up to {}%", figure(pl.col("total"), 2))
    return pl.concat(
        [
            _flagged(parties.filter(pl.col("gap") > 0), "unexplained", gap),
            _flagged(parties.filter(pl.col("total") > 100 + ROUNDING), "over_100", excess),
            _unknown_shares(links, parties),
            _disputed_shares(disputes, parties),
        ]
    )
