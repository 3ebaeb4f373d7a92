"""Present beneficial owners and risk flags."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from samewise.cli.printing import print_section, say, say_lines
from samewise.cli.terminal import printable
from samewise.ownership.analysis import FALLBACK, QUALIFIES
from samewise.ownership.result import Ownership
from samewise.schema.shares import percent_words

_ROWS_SHOWN = 50
_TREE_LINES = 200
_ROWS_PER_WRITE = 20_000

Links = dict[str, list[dict[str, Any]]]


def _in_words(owners: pl.DataFrame) -> pl.DataFrame:
    return owners.with_columns(
        share=percent_words(owners["share"].fill_null(0), owners["share_max"])
    )


def _write_list(rows: pl.DataFrame) -> None:
    opening = b"[\n"
    for part in rows.iter_slices(_ROWS_PER_WRITE):
        objects = part.select(
            pl.struct(pl.all()).struct.json_encode().str.join(",\n").cast(pl.Binary)
        )
        sys.stdout.buffer.writelines([opening, objects.item()])
        opening = b",\n"
    sys.stdout.buffer.write(b"\n]\n" if rows.height else b"[]\n")
    sys.stdout.buffer.flush()


def _by_company(found: Ownership) -> pl.DataFrame:
    companies = found.companies.drop("flags")
    for name, rows in (("owners", found.owners), ("flags", found.flags)):
        lists = rows.group_by("company").agg(
            pl.struct(pl.exclude("company", "company_name")).alias(name)
        )
        companies = companies.join(lists, on="company", how="left", maintain_order="left")
    return companies.with_columns(pl.col("owners", "flags").fill_null([]))


def _flag_counts(found: Ownership) -> pl.DataFrame:
    flags = found.companies["flags"].explode().drop_nulls()
    return flags.value_counts().sort("count", "flags", descending=[True, False])


def print_as_json(found: Ownership, by_company: bool) -> None:
    """A list of owners has no place for flags, so they go to standard error."""
    _write_list(_by_company(found) if by_company else found.owners)
    if by_company:
        return
    if found.companies.height == 1:
        lines = found.flags.select("flag", "evidence").rows()
    else:
        lines = [
            (flag, f"{count:,} of the companies; see --risk")
            for flag, count in _flag_counts(found).rows()
        ]
    sys.stderr.writelines(printable(f"{flag}: {evidence}") + "\n" for flag, evidence in lines)


def _tree(links: Links, company: str) -> Iterator[str]:
    """Each company's holders are listed once, where it first appears."""
    shown = {company}
    stack: list[tuple[dict[str, Any], str, bool, tuple[str, ...]]] = [
        (link, "", link is links[company][-1], (company,))
        for link in reversed(links.get(company, []))
    ]
    while stack:
        link, indent, is_last, below = stack.pop()
        owner, holders = link["owner"], links.get(link["owner"], [])
        remark = (
            " (cycle)" if owner in below else " (see above)" if holders and owner in shown else ""
        )
        sources = ", ".join(link["sources"])
        branch = indent + ("└─" if is_last else "├─")
        yield f"{branch} {link['owner_name']}: {link['interest']} [{sources}]{remark}"
        if not remark:
            shown.add(owner)
            indent += "   " if is_last else "│  "
            stack += [
                (own, indent, own is holders[-1], (*below, owner)) for own in reversed(holders)
            ]


def _print_tree(found: Ownership, company: str) -> None:
    links: Links = {}
    for link in found.holdings.sort(
        "share_max", descending=True, nulls_last=True, maintain_order=True
    ).to_dicts():
        links.setdefault(link["asset"], []).append(link)
    lines = list(_tree(links, company))
    say_lines(lines[:_TREE_LINES])
    if len(lines) > _TREE_LINES:
        say(f"... and {len(lines) - _TREE_LINES:,} more holdings")


def _print_rows(title: str, rows: pl.DataFrame) -> None:
    shown = rows.head(_ROWS_SHOWN).cast(pl.String).fill_null("").rows()
    print_section(title, rows.columns, shown, rows.height)


def print_company(found: Ownership) -> None:
    company, name, score, _ = found.companies.row(0)
    say(f"{name} ({company}), as of {found.as_of}", "bold")
    _print_tree(found, company)
    is_fallback = pl.col("status") == FALLBACK
    owners = _in_words(found.shares.filter(~is_fallback))["name", "entity", "share", "basis"]
    _print_rows(f"Beneficial owners, at {found.threshold:g}% or more or by control", owners)
    if QUALIFIES not in found.shares["status"]:
        say("")
        say("Nobody is known to qualify as a beneficial owner; the flags say why.", "bold")
        if found.flags.filter(pl.col("entity") != company, flag="unexplained").height:
            say("If a holder here is a person, give its list a column `type` that says so.")
    _print_rows(
        "Directors, as the fallback", found.shares.filter(is_fallback).select("name", "entity")
    )
    weight = pl.when(pl.col("flag").is_first_distinct()).then(
        pl.col("weight").map_elements("{:g}".format, pl.String)
    )
    _print_rows(f"Risk score: {score:g}", found.flags.select("flag", weight, "evidence"))
    if found.flags.is_empty():
        say("")
        say("Risk score: 0", "bold")


def print_overview(found: Ownership, out: Path | None) -> None:
    companies = found.companies.sort("score", descending=True, maintain_order=True)
    shown = found.shares.join(
        companies.head(_ROWS_SHOWN), on="company", how="semi", maintain_order="left"
    )
    words = pl.concat_str(
        "name",
        "share",
        pl.format("({})", "basis"),
        separator=" ",
        ignore_nulls=True,
    )
    named = _in_words(shown).group_by("company").agg(owners=words.head(5).str.join(", "))
    rows = companies.join(named, on="company", how="left", maintain_order="left")
    rows = rows.select(
        "company",
        name="company_name",
        owners="owners",
        score=pl.col("score").cast(pl.String).str.strip_suffix(".0"),
        flags=pl.col("flags").list.join(", "),
    )
    _print_rows("Companies, by risk score", rows)
    _print_rows("Flags", _flag_counts(found).rename({"flags": "flag", "count": "companies"}))
    with_owner = found.shares.filter(status=QUALIFIES)["company"].n_unique()
    where = f"Results are in {out}" if out else "Add -o OUT for all of them."
    say("")
    say(
        f"Companies: {companies.height:,}. With a beneficial owner: {with_owner:,}. {where}", "bold"
    )
