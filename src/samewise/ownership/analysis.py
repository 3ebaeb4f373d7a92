"""From statements to the owners of companies, as frames of positions and figures."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from samewise.arrays.types import Longs
from samewise.ownership.holdings import disputes_among, holdings_of
from samewise.ownership.kernels import layout
from samewise.ownership.links import links_of
from samewise.ownership.notes import holder_notes, with_gaps
from samewise.ownership.searching import Results, graph_of, positions, search_all
from samewise.schema.ownership import OwnershipRules
from samewise.schema.relationships import DIRECTORSHIP

QUALIFIES, POSSIBLY, FALLBACK = "qualifies", "possibly", "fallback"
# After the first, in the order of the tests' bits.
_BASES = (
    "ownership of votes or profits", "ownership", "control", "control of a holder",
    "stake in a controller", "declaration",
)  # fmt: skip
_BASIS_WORDS = pl.Series([*_BASES, *(f"{POSSIBLY} {basis}" for basis in _BASES)])
_STATUSES = pl.Series([QUALIFIES, POSSIBLY])


class Facts(NamedTuple):
    """All that is known about some companies and the parties above them."""

    companies: pl.Series  # the entities in question
    statements: pl.DataFrame  # those in force
    # `entity, id, name, type, label`, and for a holder who is not on record, the `absence`
    # People with an undecided match share a `twin`.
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
    """By company; those who qualify first, and then by share."""
    owners = results.owners
    order = np.lexsort(
        (owners["party"], -owners["low"].round(11), owners["sure"] == 0, owners["company"])
    )
    owners, is_open = owners.take(order), owners["sure"].take(order) == 0
    tests = np.where(is_open, owners["possible"], owners["sure"])
    first_test = np.where(owners["by_rights"], 0, np.log2(tests & -tests).astype(np.int64) + 1)
    found = {name: owners[name].astype(np.int64) for name in ("company", "party")}
    return pl.DataFrame(
        {
            **found,
            "low": owners["low"] * 100,
            "high": owners["high"] * 100,
            "basis": _BASIS_WORDS.gather(first_test + is_open * len(_BASES)),
            "status": _STATUSES.gather(is_open.astype(np.int64)),
            "found": order,
        }
    )


def _with_fallback(owners: pl.DataFrame, directors: pl.DataFrame) -> pl.DataFrame:
    """A director who is possibly an owner is listed as that."""
    if directors.is_empty():
        return owners
    fallback = directors.join(owners.filter(status=QUALIFIES), on="company", how="anti")
    fallback = fallback.join(owners, on=["company", "party"], how="anti").sort("party")
    fallback = fallback.select(
        "company", "party", basis=pl.lit("director"), status=pl.lit(FALLBACK)
    )
    return pl.concat([owners, fallback], how="diagonal").sort("company", maintain_order=True)


def _directors(holdings: pl.DataFrame, parties: pl.DataFrame, companies: Longs) -> pl.DataFrame:
    board = holdings.filter(kind=DIRECTORSHIP)["subject", "holder", "role"]
    ends = {
        "company": positions(parties, board["subject"]),
        "party": positions(parties, board["holder"]),
    }
    return board.hstack(pl.DataFrame(ends)).filter(np.isin(ends["company"], companies))


def analyse(facts: Facts, rules: OwnershipRules, threshold: float, paths: int) -> Analysis:
    holdings = holdings_of(facts.statements)
    links = links_of(holdings)
    parties = with_gaps(facts.parties.sort("entity"), links, facts.notes)
    disputes = disputes_among(facts.statements, holdings)
    notes = pl.concat([facts.notes, holder_notes(facts.statements, parties, links, disputes)])
    companies = np.sort(positions(parties, facts.companies))
    results = search_all(
        graph_of(parties, links, notes),
        companies,
        layout.Rules(threshold / 100, rules.depth, paths),
    )
    directors = _directors(holdings, parties, companies)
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
