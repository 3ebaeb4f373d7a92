"""Say what is wrong with the list of a company's holders."""

import numpy as np
import polars as pl

from samewise.arrays.types import Floats, Mask
from samewise.ownership.holdings import HOLDING, REPORT, citation, repeats
from samewise.ownership.links import FIGURE_NAMES
from samewise.ownership.searching import positions
from samewise.schema.relationships import OWNERSHIP, ROUNDING
from samewise.schema.shares import percent_words

NOTE = pl.Schema({"entity": pl.Int64, "flag": pl.String, "note": pl.String})
_NONE = NOTE.to_frame()
_NAMES_LISTED = 3


def _flagged(frame: pl.DataFrame, flag: str, note: pl.Expr) -> pl.DataFrame:
    return frame.select("entity", flag=pl.lit(flag), note=note)


def with_gaps(parties: pl.DataFrame, links: pl.DataFrame, notes: pl.DataFrame) -> pl.DataFrame:
    """Adds `is_person`, the `total` of its holders, and the `gap` that none accounts for.

    Nobody holds shares in a state, or in a trust that has only settlors and trustees.
    """
    subject, is_direct = positions(parties, links["subject"]), ~links["is_indirect"].to_numpy()

    def total(values: Floats | Mask) -> Floats:
        return np.bincount(subject, values, parties.height).astype(np.float64)

    low, rights_low, high, rights_high = (
        total(links[n].to_numpy() * is_direct) for n in FIGURE_NAMES
    )
    covered, is_ruled = np.maximum(high, rights_high), total(links["controls"].to_numpy()) > 0
    if notes.height:
        is_ruled[positions(parties, notes.filter(flag="state_owned")["entity"])] = True
    is_person = (parties["type"] == "person").to_numpy()
    is_whole = is_person | ((covered == 0) & is_ruled) | (covered >= 100 - ROUNDING)
    found = {
        "is_person": is_person,
        "total": np.maximum(low, rights_low),
        "gap": np.where(is_whole, 0, 100 - covered),
    }
    return parties.hstack(pl.DataFrame(found))


def _percent(column: pl.Series) -> pl.Series:
    return percent_words(column, column)


def _gaps(parties: pl.DataFrame) -> pl.DataFrame:
    short = parties.filter(parties["gap"].to_numpy() > 0)
    partly = (_percent(short["gap"]) + " of it has no known holder").set(short["gap"] == 100, None)
    return _flagged(
        short, "unexplained", pl.coalesce("absence", partly, pl.lit("it has no known owner"))
    )


def _excesses(parties: pl.DataFrame) -> pl.DataFrame:
    if not (is_over := parties["total"].to_numpy() > 100 + ROUNDING).any():
        return _NONE
    over = parties.filter(is_over)
    return _flagged(over, "over_100", pl.lit("its holdings add up to " + _percent(over["total"])))


def _unknown_shares(links: pl.DataFrame, parties: pl.DataFrame) -> pl.DataFrame:
    if not links["is_unknown"].any():
        return _NONE
    unknown = links.filter(pl.col("is_unknown") & (pl.col("holder") > 0))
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
        return _NONE
    said = disputes.group_by(HOLDING, maintain_order=True).agg(
        says=pl.format("{}% by {}", "says", citation()).head(2 * _NAMES_LISTED).str.join(", ")
    )
    said = said.join(parties, left_on="holder", right_on="entity").with_columns(entity="subject")
    return _flagged(
        said,
        "disputed_share",
        pl.format("conflict over the {} of {}: {}", "interest", "label", "says"),
    )


def _several_lines(statements: pl.DataFrame, parties: pl.DataFrame) -> pl.DataFrame:
    """Whether they are parts or copies of a holding is a guess, unless they make up the whole."""
    if not (is_shared := repeats(statements, REPORT)).any():
        return _NONE
    lines = statements.filter(is_shared, kind=OWNERSHIP).filter(
        pl.col("low").count().over(REPORT) > 0
    )
    lines = lines.with_columns(says=percent_words(lines["low"], lines["high"]).fill_null("unknown"))
    said = lines.group_by(REPORT).agg(
        pl.col("says").sort().head(2 * _NAMES_LISTED).str.join(", "), pl.col("low").has_nulls()
    )
    whole = parties.filter((pl.col("total") - 100).abs() <= ROUNDING)["entity"].implode()
    said = said.filter(pl.col("low") | ~pl.col("subject").is_in(whole))
    said = said.join(parties, left_on="holder", right_on="entity").with_columns(entity="subject")
    return _flagged(
        said, "several_lines", pl.format("{} has several lines for {}: {}", "home", "label", "says")
    )


def holder_notes(
    statements: pl.DataFrame, parties: pl.DataFrame, links: pl.DataFrame, disputes: pl.DataFrame
) -> pl.DataFrame:
    """Rows of `NOTE`. `parties` are `with_gaps`."""
    return pl.concat(
        [
            _gaps(parties),
            _excesses(parties),
            _unknown_shares(links, parties),
            _disputed_shares(disputes, parties),
            _several_lines(statements, parties),
        ]
    )
