"""From statements to the owners of companies, as frames of positions and figures."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from samewise.ownership.holdings import disputes_among, holdings_of
from samewise.ownership.kernels import layout
from samewise.ownership.links import links_of
from samewise.ownership.notes import holder_notes, with_gaps
from samewise.ownership.searching import Results, as_frame, graph_of, positions, search_all
from samewise.schema.ownership import OwnershipRules
from samewise.schema.relationships import DIRECTORSHIP

QUALIFIES, POSSIBLY, FALLBACK = "qualifies", "possibly", "fallback"
_BASES = {
    layout.BY_SHARE: "ownership",
    layout.BY_CONTROL: "control",
    layout.BY_CONTROLLED_HOLDER: "control of a holder",
    layout.BY_CONTROLLER: "stake in a controller",
    layout.BY_DECLARATION: "declaration",
}


class Facts(NamedTuple):
    """All that is known about some companies and the parties above them."""

    companies: pl.Series  # the entities in question
    statements: pl.DataFrame  # those in force
    # `entity, id, name, type, label`, and for a holder who is not on record, the `absence`
    parties: pl.DataFrame
    notes: pl.DataFrame  # of `NOTE`: listings, and faults of fields


@dataclass(frozen=True)
class Analysis:
    """`company` and `party` are positions in `parties`."""

    companies: pl.DataFrame  # company
    statements: pl.DataFrame
    parties: pl.DataFrame
    links: pl.DataFrame
    notes: pl.DataFrame  # party, flag, note
    directors: pl.DataFrame  # company, party, subject, holder, role
    owners: (
        pl.DataFrame
    )  # company, party, low, high, basis, status; `found` is its row in `results`
    results: Results


def _found_owners(results: Results) -> pl.DataFrame:
    is_sure = pl.col("sure") > 0
    tests = pl.when(is_sure).then("sure").otherwise("possible")
    basis = pl.coalesce(pl.when(tests & bit > 0).then(pl.lit(name)) for bit, name in _BASES.items())
    basis = (
        pl.when(pl.col("by_rights") > 0)
        .then(pl.lit("ownership of votes or profits"))
        .otherwise(basis)
    )
    return as_frame(results.owners).select(
        pl.col("company", "party").cast(pl.Int64),
        pl.col("low", "high") * 100,
        basis=pl.when(is_sure).then(basis).otherwise(POSSIBLY + " " + basis),
        status=pl.when(is_sure).then(pl.lit(QUALIFIES)).otherwise(pl.lit(POSSIBLY)),
        found=pl.int_range(pl.len()),
    )


def _with_fallback(owners: pl.DataFrame, directors: pl.DataFrame) -> pl.DataFrame:
    """A director who is possibly an owner is listed as that."""
    fallback = directors.join(owners.filter(status=QUALIFIES), on="company", how="anti")
    fallback = fallback.join(owners, on=["company", "party"], how="anti")
    fallback = fallback.select(
        "company", "party", basis=pl.lit("director"), status=pl.lit(FALLBACK)
    )
    rank = pl.col("status").replace_strict(
        {QUALIFIES: 0, POSSIBLY: 1, FALLBACK: 2}, return_dtype=pl.Int8
    )
    return pl.concat([owners, fallback], how="diagonal").sort(
        "company", rank, -pl.col("low").round(9), "party"
    )


def analyse(facts: Facts, rules: OwnershipRules, threshold: float, paths: int) -> Analysis:
    holdings = holdings_of(facts.statements)
    links = links_of(holdings)
    parties = with_gaps(facts.parties.sort("entity"), links, facts.notes)
    disputes = disputes_among(facts.statements, holdings)
    notes = pl.concat([facts.notes, holder_notes(parties, links, disputes)])
    companies = np.sort(positions(parties, facts.companies))
    results = search_all(
        graph_of(parties, links, notes),
        companies,
        layout.Rules(threshold / 100, rules.depth, paths),
    )
    board = holdings.filter(
        pl.col("kind") == DIRECTORSHIP, pl.col("subject").is_in(facts.companies.implode())
    )
    directors = board.unique(["subject", "holder"]).select("subject", "holder", "role")
    directors = directors.with_columns(
        company=positions(parties, directors["subject"]),
        party=positions(parties, directors["holder"]),
    )
    return Analysis(
        pl.DataFrame({"company": companies}),
        facts.statements,
        parties,
        links,
        notes.select("flag", "note", party=positions(parties, notes["entity"])),
        directors,
        _with_fallback(_found_owners(results), directors),
        results,
    )
