"""What `ubo` returns."""

import datetime as dt
from functools import cached_property

import numpy as np
import polars as pl

from samewise.arrays.runs import offsets_of, ranges
from samewise.arrays.types import Longs
from samewise.ownership.analysis import FALLBACK, Analysis
from samewise.ownership.holdings import sources_of
from samewise.ownership.links import LINK
from samewise.ownership.risks import flags_of
from samewise.ownership.searching import as_frame, positions
from samewise.schema.ownership import OwnershipRules
from samewise.schema.relationships import DECIMALS, DIRECTORSHIP, OWNERSHIP
from samewise.schema.shares import percent_words

_LOW, _HIGH = pl.col("low"), pl.col("high")
_SHARES = {
    "share": pl.when(_LOW > 0).then(_LOW.round(DECIMALS)),
    "share_max": pl.when(_HIGH > 0).then(_HIGH.round(DECIMALS)),
}
_HAS_SHARES = pl.col("has_figure") & ((_HIGH > 0) | (pl.col("rights_high") == 0))
_HAS_RIGHTS = pl.col("has_figure") & (
    (pl.col("rights_low") != _LOW) | (pl.col("rights_high") != _HIGH)
)
_LINK_TRAITS = (
    pl.when(~pl.col("has_figure") & pl.col("is_unknown")).then(pl.lit("unknown share")),
    pl.when("controls").then(pl.lit("control")),
    pl.when("is_indirect").then(pl.lit("declared indirect")),
    pl.col("role"),
)


def _in_lists(items: pl.Series, sizes: Longs) -> pl.Series:
    """Consecutive items, so many to each list."""
    owner = pl.Series("owner", np.repeat(np.arange(len(sizes)), sizes)).set_sorted()
    lists = pl.DataFrame([owner, items]).group_by("owner", maintain_order=True).agg(items.name)
    filled = lists[items.name]
    if len(filled) == len(sizes):
        return filled
    at = np.where(sizes > 0, np.cumsum(sizes > 0) - 1, len(filled))
    return filled.append(pl.Series([[]], dtype=filled.dtype)).gather(at)


def _link_words(links: pl.DataFrame) -> pl.Expr:
    shares, rights = (
        pl.lit(percent_words(links[f"{of}low"], links[f"{of}high"])) for of in ("", "rights_")
    )
    parts = [
        pl.when(_HAS_SHARES).then(shares),
        pl.when(_HAS_RIGHTS).then(rights + " of votes or profits"),
        *_LINK_TRAITS,
    ]
    return pl.concat_str(parts, separator=", ", ignore_nulls=True)


class Ownership:
    """The beneficial owners of one company or of all. Shares are percentages.

    `share` is what is sure, and null if that is nothing; `share_max` is what is possible.
    Each table is built when it is first used.
    """

    def __init__(
        self, analysis: Analysis, rules: OwnershipRules, threshold: float, as_of: dt.date
    ) -> None:
        self._analysis, self._rules = analysis, rules
        self.threshold, self.depth, self.as_of = threshold, rules.depth, as_of

    def _named(self, parties: pl.Series | Longs, entity: str, name: str) -> dict[str, pl.Series]:
        known = self._analysis.parties
        return {entity: known["id"].gather(parties), name: known["label"].gather(parties)}

    def _cited(self, links: pl.DataFrame, kind: str, key: list[str]) -> pl.DataFrame:
        statements = self._analysis.statements
        is_near = np.isin(statements["holder"].to_numpy(), links["holder"].to_numpy())
        sources = sources_of(
            statements.filter(is_near & (statements["kind"] == kind).to_numpy()), key
        )
        links = links.join(sources, on=key, how="left", maintain_order="left")
        holders, subjects = (
            positions(self._analysis.parties, links[end]) for end in ("holder", "subject")
        )
        return links.select(
            **self._named(holders, "owner", "owner_name"),
            **self._named(subjects, "asset", "asset_name"),
            **_SHARES,
            interest="interest",
            sources="sources",
            statements="statements",
        )

    def _described(self, links: pl.DataFrame) -> pl.DataFrame:
        return self._cited(links.with_columns(interest=_link_words(links)), OWNERSHIP, LINK)

    @cached_property
    def holdings(self) -> pl.DataFrame:
        """Each link from an `owner` to an `asset` above the companies, with its sources."""
        return self._described(self._analysis.links)

    @cached_property
    def _steps(self) -> tuple[pl.DataFrame, Longs, pl.DataFrame, Longs]:
        """The links; the link of each step; the paths; and how many paths each owner has.

        A director's path is the directorship.
        """
        analysis, results = self._analysis, self._analysis.results
        used, steps = np.unique(results.steps, return_inverse=True)
        links, paths = self._described(analysis.links[used]), as_frame(results.paths)
        counts, rows = results.owners["paths"], analysis.owners["found"]
        if rows.has_nulls():
            seats = analysis.owners.filter(status=FALLBACK)
            seats = seats.join(analysis.directors, on=["company", "party"], maintain_order="left")
            seats = seats.with_columns(interest=pl.col("role").fill_null("director"))
            steps = np.append(steps, np.arange(seats.height) + links.height)
            links = pl.concat([links, self._cited(seats, DIRECTORSHIP, LINK[:2])])
            paths = pl.concat([paths, seats.select("low", "high", steps=pl.lit(1, pl.Int64))])
            rows = rows.fill_null(rows.is_null().cast(pl.Int64).cum_sum() + (len(counts) - 1))
            counts = np.append(counts, np.ones(seats.height, counts.dtype))
        sizes = counts.take(rows.to_numpy()).astype(np.int64)
        chosen = ranges(offsets_of(counts).take(rows.to_numpy()), sizes)
        lengths = paths["steps"].to_numpy()
        # The search went up from the company; a path reads down from its owner.
        at = -ranges(1 - offsets_of(lengths)[1:].take(chosen), lengths.take(chosen))
        return links, steps.take(at), paths[chosen].with_columns(pl.col("low", "high") * 100), sizes

    @cached_property
    def shares(self) -> pl.DataFrame:
        """`owners` without their paths, which is quicker."""
        owners = self._analysis.owners
        return owners.select(
            **self._named(owners["party"], "entity", "name"),
            **_SHARES,
            basis="basis",
            status="status",
            **self._named(owners["company"], "company", "company_name"),
        )

    @cached_property
    def owners(self) -> pl.DataFrame:
        """Each owner with `share`, `basis` and `paths`; or the directors, if nobody qualifies."""
        links, steps, paths, sizes = self._steps
        chains = _in_lists(links[steps].to_struct("links"), paths["steps"].to_numpy())
        nested = paths.select(**_SHARES, links=chains).to_struct("paths")
        return self.shares.with_columns(_in_lists(nested, sizes))

    @cached_property
    def owner_table(self) -> pl.DataFrame:
        """`owners` for a spreadsheet, with the paths as text."""
        links, steps, paths, sizes = self._steps
        words = pl.format(
            " -({}; {})-> {}", "interest", pl.col("sources").list.join(", "), "asset_name"
        )
        chains = _in_lists(links.select(words).to_series().gather(steps), paths["steps"].to_numpy())
        lines = self.shares["name"].gather(
            np.repeat(np.arange(len(sizes)), sizes)
        ) + chains.list.join("")
        table = self.shares.with_columns(paths=_in_lists(lines, sizes).list.join(" | "))
        return table.select("company", "company_name", pl.exclude("company", "company_name"))

    @cached_property
    def _flags(self) -> pl.DataFrame:
        return flags_of(self._analysis, self._rules, self.threshold)

    @cached_property
    def flags(self) -> pl.DataFrame:
        """A row for each piece of `evidence` for a risk `flag`, with the `entity` it is about."""
        flags = self._flags
        return flags.select(
            **self._named(flags["company"], "company", "company_name"),
            flag="flag",
            weight="weight",
            evidence="evidence",
            **self._named(flags["party"], "entity", "name"),
            **_SHARES,
        )

    @cached_property
    def companies(self) -> pl.DataFrame:
        """A row for each company, with its `flags`, and as its `score` the sum of their weights."""
        raised = self._flags.filter(pl.struct("company", "flag").is_first_distinct())
        raised = raised.group_by("company").agg(score=pl.col("weight").sum(), flags="flag")
        found = self._analysis.companies.join(
            raised, on="company", how="left", maintain_order="left"
        )
        return found.select(
            **self._named(found["company"], "company", "company_name"),
            score=pl.col("score").fill_null(0),
            flags=pl.col("flags").fill_null([]),
        )
