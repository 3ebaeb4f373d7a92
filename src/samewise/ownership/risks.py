"""Each company's risk flags, with their evidence."""

import polars as pl

from samewise.ownership.analysis import FALLBACK, QUALIFIES, Analysis
from samewise.ownership.kernels.layout import FIRST_LISTING, MARKS
from samewise.ownership.searching import as_frame
from samewise.schema.ownership import OwnershipRules
from samewise.schema.shares import figure, percent_words

_OF_FIELDS = ["disputed_field", "missing_field"]
_ABOUT = ["company", "party"]


def _of_structure(analysis: Analysis, depth: int) -> pl.DataFrame:
    found = as_frame(analysis.results.findings).with_columns(pl.col(_ABOUT).cast(pl.Int64))
    found = found.with_columns(
        pl.col("low", "high") * 100, flag=pl.Series(MARKS).gather(found["mark"])
    )
    notes = {
        "depth": f"the chain is cut here, at the depth limit of {depth}",
        "cycle": "it is in a cycle of holdings",
        "self_owned": "it is in a group that wholly owns itself",
    }
    found = found.join(analysis.notes, on=["party", "flag"], how="left", maintain_order="left")
    note = pl.col("note").fill_null(pl.col("flag").replace(notes))
    more = pl.when(pl.col("unlisted") > 0).then(pl.format(" ({} more are not listed)", "unlisted"))
    has_share = ~pl.col("flag").is_in(["cycle", "self_owned"]) & (pl.col("high") > 0)
    has_share &= pl.col("party") != pl.col("company")
    return found.select(
        *_ABOUT,
        "flag",
        pl.when(has_share | (pl.col("flag") == "unexplained"))
        .then(pl.col("low", "high"))
        .name.keep(),
        note=note + more.fill_null(""),
        standing=pl.when(has_share).then(percent_words(pl.col("low"), pl.col("high"))),
    )


def _of_people(analysis: Analysis, threshold: float) -> list[pl.DataFrame]:
    """About directors, the owners' own records, and the lack of an owner."""
    notes, owners = analysis.notes, analysis.owners
    listings = notes.filter(pl.col("flag").is_in(MARKS[FIRST_LISTING:]))
    itself = analysis.companies.with_columns(party="company")
    named = owners.filter(pl.col("status") != FALLBACK).select(_ABOUT)
    without = itself.join(owners.filter(status=QUALIFIES), on="company", how="anti")
    no_owner = pl.format(
        "no person is known to hold {}% or to control it", figure(pl.lit(float(threshold)))
    )
    return [
        analysis.directors.select(_ABOUT)
        .join(listings, on="party")
        .with_columns(standing=pl.lit("director")),
        pl.concat([itself, named]).join(notes.filter(pl.col("flag").is_in(_OF_FIELDS)), on="party"),
        without.with_columns(flag=pl.lit("no_owner"), note=no_owner),
        named.filter(analysis.parties["name"].gather(named["party"]).is_null()).with_columns(
            flag=pl.lit("unnamed_owner"), note=pl.lit("the owner's name is not known")
        ),
    ]


def flags_of(analysis: Analysis, rules: OwnershipRules, threshold: float) -> pl.DataFrame:
    """`company, party, flag, weight, low, high, evidence`, the weightiest first."""
    flags = pl.concat(
        [_of_structure(analysis, rules.depth), *_of_people(analysis, threshold)], how="diagonal"
    )
    weights = rules.weights.model_dump()
    flag = pl.col("flag").cast(pl.Enum(sorted(weights, key=lambda name: -weights[name])))
    flags = flags.sort("company", flag, -pl.col("high").round(9), "party", "note")
    label = pl.lit(analysis.parties["label"].gather(flags["party"]))
    return flags.select(
        *_ABOUT,
        "flag",
        "low",
        "high",
        weight=pl.col("flag").replace_strict(weights, return_dtype=pl.Float64),
        evidence=pl.concat_str(
            label, pl.format(" ({})", "standing"), pl.lit(": "), "note", ignore_nulls=True
        ),
    )
