"""Present sweeps, leads, downloads and suggestions."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from samewise.api.leads import Leads
from samewise.cli.llm_views import print_failures
from samewise.cli.printing import print_section, print_table, print_warnings, say, say_lines, short
from samewise.formats.table import counted
from samewise.succession.summary import NOTICE, remarks
from samewise.succession.table import explanations

if TYPE_CHECKING:
    from samewise.connectors.socrata import Fetched
    from samewise.succession.suggestions import Suggested

_AFTER_A_SWEEP, _LISTED = 5, 20


def _print_leads(found: Leads, most: int) -> None:
    pairs = found.pairs.head(most)
    if pairs.height:
        say("")
        say(
            "Leads" if pairs.height == len(found) else f"Leads ({most:,} of {len(found):,})", "bold"
        )
    lines = []
    for lead, why in zip(pairs.iter_rows(named=True), explanations(pairs), strict=True):
        before, after = (
            f"{side['entity_key']} {short(side['entity_name'] or '')}"
            for side in (lead["predecessor"], lead["successor"])
        )
        facts = [
            "gap unknown"
            if lead["gap_days"] is None
            else f"gap {counted(lead['gap_days'], 'day')}",
            f"chain {' > '.join(lead['chain'])}" if lead["chain"] else "",
            lead.get("verdict", "").replace("open", ""),
            lead.get("verdict_why"),
            "" if lead.get("is_current", True) else "not in the latest sweep",
        ]
        lines.append(
            f"  {lead['total_score']:.3f}  {before} > {after} ({'; '.join(filter(None, facts))})"
        )
        lines += [f"         {short(own, 150)}" for own in why]
    say_lines(lines)


def _print_ending(counts: str, out: Path | None) -> None:
    say("")
    say(counts + (f" Results are in {out}" if out else ""), "bold")
    say(NOTICE)


def print_sweep(found: Leads, out: Path | None, as_json: bool) -> None:
    """A check of one company prints all its leads."""
    summary = found.summary
    assert summary
    if as_json:
        pairs = {} if summary.only is None else {"pairs": found.pairs.to_dicts()}
        print(json.dumps(asdict(summary) | pairs, indent=2))
        return
    rows = (
        (j.file, j.to, *(f"{n:,}" for n in (j.rows, j.matched, j.without_id, j.unmatched)))
        for j in summary.joins
    )
    print_table(["file", "joins", "rows", "matched", "without an id", "unmatched"], rows)
    say_lines(["", *remarks(summary)])
    _print_leads(found, _AFTER_A_SWEEP if summary.only is None else len(found))
    print_warnings(summary.warnings)
    _print_ending(
        f"Shut down: {summary.predecessors:,} of {summary.companies:,}. Leads: {summary.leads:,}. "
        f"Chains: {summary.chains:,}.",
        out,
    )


def print_saved(found: Leads, out: Path | None, limit: int | None, as_json: bool) -> None:
    if as_json:
        sys.stdout.buffer.write(found.pairs.write_json().encode() + b"\n")
        return
    _print_leads(found, _LISTED if limit is None else limit)
    _print_ending(f"Leads: {len(found):,}.", out)


def print_fetched(files: list[Fetched], as_json: bool) -> None:
    if as_json:
        print(json.dumps(list(map(asdict, files)), indent=2))
        return
    kept = "already there; --refresh downloads it again"
    print_table(
        ["file", "rows"], ((f.file, kept if f.rows is None else f"{f.rows:,}") for f in files)
    )


def print_suggested(found: Suggested, file: Path) -> None:
    calls = found.llm
    if calls.dry_run:
        say_lines(
            f"{own.field}: {json.dumps(own.counts, ensure_ascii=False)}" for own in found.sent
        )
        say(
            f"Calls to make: {calls.calls:,}. Answered before: {calls.cached:,}. "
            f"Past the budget: {calls.unasked:,}.",
            "bold",
        )
        return
    rows = [(s.field, short(s.ignore or ", ".join(s.formats)), s.reason) for s in found.added]
    print_section("New suggestions", ["field", "value or formats", "reason"], rows, len(rows))
    print_failures(calls, "their values were not judged")
    say(
        f"Calls: {calls.calls:,}. Answered before: {calls.cached:,}. Not asked: {calls.unasked:,}. "
        f"New suggestions: {len(rows):,}. None applies until you approve it in {file}",
        "bold",
    )
