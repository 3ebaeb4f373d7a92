"""Each company's risk flags, with their evidence."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from samewise.ownership.analysis import FALLBACK, QUALIFIES, Analysis
from samewise.ownership.kernels.layout import CYCLE, FIRST_LISTING, MARKS, SELF_OWNED, UNEXPLAINED
from samewise.ownership.searching import positions
from samewise.schema.ownership import OwnershipRules
from samewise.schema.shares import figure, percent_words

_OF_FIELDS = ["disputed_field", "missing_field"]
_ABOUT = ["company", "party"]
_MORE = pl.when(pl.col("unlisted") > 0).then(pl.format(" ({} more are not listed)", "unlisted"))
_WHOLE_NOTE = pl.concat_str("note", "own", _MORE, ignore_nulls=True)
_EVIDENCE = pl.concat_str(
    "label", pl.format(" ({})", "standing"), pl.lit(": "), "note", ignore_nulls=True
)
_LARGEST_FIRST = -pl.col("high").round(9)


def _of_structure(analysis: Analysis, depth: int) -> pl.DataFrame:
    findings = analysis.results.findings
    marks, is_other = 1 << findings["mark"], findings["party"] != findings["company"]
    has_share = (marks & (CYCLE | SELF_OWNED) == 0) & (findings["high"] > 0) & is_other
    low, high = (
        pl.Series(
            np.where(has_share | (marks == UNEXPLAINED), findings[n] * 100, np.nan),
            nan_to_null=True,
        )
        for n in ("low", "high")
    )
    own_notes = {
        "depth": f"the chain is cut here, at the depth limit of {depth}",
        "undecided_owner": "would be an owner if a match that waits for review were confirmed",
        "cycle": "it is in a cycle of holdings",
        "self_owned": "it is in a group that wholly owns itself",
    }
    found = pl.DataFrame(
        {
            **{name: findings[name].astype(np.int64) for name in (*_ABOUT, "unlisted")},
            "flag": pl.Series(MARKS).gather(findings["mark"]),
            "low": low,
            "high": high,
            "own": pl.Series(list(map(own_notes.get, MARKS))).gather(findings["mark"]),
            "standing": percent_words(low, high).scatter(np.flatnonzero(~has_share), None),
        }
    )
    found = found.join(analysis.notes, on=["party", "flag"], how="left")
    return found.select(*_ABOUT, "flag", "low", "high", "standing", note=_WHOLE_NOTE)


def _declared_but_short(analysis: Analysis) -> pl.DataFrame:
    links, parties = analysis.links.filter("is_declared"), analysis.parties
    ends = [positions(parties, links[end]) for end in ("subject", "holder")]
    declared = pl.DataFrame(dict(zip(_ABOUT, ends, strict=True))).filter(
        parties["is_person"].gather(ends[1])
    )
    owners = analysis.owners.filter(pl.col("status") != FALLBACK)
    short = declared.join(analysis.companies, on="company").join(owners, on=_ABOUT, how="anti")
    note = "is declared a beneficial owner, but passes no test"
    return short.unique().with_columns(flag=pl.lit("declared_owner"), note=pl.lit(note))


def _of_people(analysis: Analysis, threshold: float) -> Iterator[pl.DataFrame]:
    """About directors, the owners' own records, and the lack of an owner."""
    notes, owners, raised = analysis.notes, analysis.owners, set(analysis.notes["flag"].unique())
    companies = analysis.companies["company"].to_numpy()
    itself = pl.DataFrame(dict.fromkeys(_ABOUT, companies))
    named = owners.filter(owners["status"] != FALLBACK)[_ABOUT]
    if analysis.directors.height:
        listings = notes.filter(pl.col("flag").is_in(MARKS[FIRST_LISTING:]))
        yield (
            analysis.directors[_ABOUT]
            .join(listings, on="party")
            .with_columns(standing=pl.lit("director"))
        )
    if not raised.isdisjoint(_OF_FIELDS):
        yield pl.concat([itself, named]).join(
            notes.filter(pl.col("flag").is_in(_OF_FIELDS)), on="party"
        )
    if analysis.links["is_declared"].any():
        yield _declared_but_short(analysis)
    owned = owners["company"].filter(owners["status"] == QUALIFIES).to_numpy()
    if (is_unowned := ~np.isin(companies, owned)).any():
        note = f"no person is known to hold {figure(threshold)}% or to control it"
        yield itself.filter(is_unowned).with_columns(flag=pl.lit("no_owner"), note=pl.lit(note))
    if (is_unnamed := analysis.parties["name"].gather(named["party"]).is_null()).any():
        note = "the owner's name is not known"
        yield named.filter(is_unnamed).with_columns(flag=pl.lit("unnamed_owner"), note=pl.lit(note))


def flags_of(analysis: Analysis, rules: OwnershipRules, threshold: float) -> pl.DataFrame:
    """`company, party, flag, weight, low, high, evidence`, the weightiest first."""
    flags = pl.concat(
        [_of_structure(analysis, rules.depth), *_of_people(analysis, threshold)], how="diagonal"
    )
    weights = sorted(rules.weights.model_dump().items(), key=lambda item: -item[1])
    rank = flags["flag"].cast(pl.Enum([name for name, _ in weights])).to_physical()
    flags = flags.with_columns(
        rank=rank,
        weight=pl.Series([weight for _, weight in weights], dtype=pl.Float64).gather(rank),
        label=analysis.parties["label"].gather(flags["party"]),
    )
    flags = flags.sort("company", "rank", _LARGEST_FIRST, "party", "note", nulls_last=True)
    return flags.select(*_ABOUT, "flag", "low", "high", "weight", evidence=_EVIDENCE)
