"""Present what a policy saw in two records, and the counts of editions."""

from samewise.cli.printing import print_table, say, say_lines, short
from samewise.engine.policy.inspecting import Inspection, Keys
from samewise.pipeline.editions import Editions


def _figure(similarity: float | None) -> str:
    return "-" if similarity is None else f"{similarity:.3f}"


def _print_keys(record: str, keys: Keys) -> None:
    confidence = f" (confidence {keys.confidence})" if keys.confidence else ""
    shown = {
        "blocking": ", ".join(keys.blocking),
        "matching": keys.matching and keys.matching + confidence,
    }
    if any(shown.values()):
        say(
            f"Keys of {record}: "
            + "; ".join(f"{kind} by {key}" for kind, key in shown.items() if key)
        )


def print_inspection(found: Inspection, left: str, right: str) -> None:
    rows = (
        (
            v.value,
            short(" | ".join(v.left), 60),
            short(" | ".join(v.right), 60),
            v.agreement,
            _figure(v.similarity),
        )
        for v in found.values
    )
    print_table(["value", left, right, "agreement", "similarity"], rows)
    if found.parts:
        rows_of_parts = ((p.part, f"{p.weight:g}", _figure(p.similarity)) for p in found.parts)
        print_table(["part of the score", "weight", "similarity"], rows_of_parts)
    for note in found.shared:
        say(f"Does not match: {note}")
    _print_keys(left, found.left_keys)
    _print_keys(right, found.right_keys)
    say(f"These two alone: score {found.score:.3f}; {found.ruling}.")


def print_editions(found: Editions) -> None:
    totals = ((c.edition, f"{c.records:,}", f"{c.entities:,}") for c in found.editions)
    print_table(["edition", "records", "distinct"], totals)
    say(f"Distinct in all editions: {found.entities:,}", "bold")
    if found.review_pairs:
        say(f"Pairs that wait for review, and count as two meanwhile: {found.review_pairs:,}")
    if found.column:
        rows = (
            (c.edition, c.value or "(blank)", f"{c.records:,}", f"{c.entities:,}")
            for c in found.by_column
        )
        print_table(["edition", found.column, "records", "distinct"], rows)
    if (turnover := found.turnover) is None:
        return
    groups = {
        f"New in {turnover.later}": turnover.new,
        f"Returning from {turnover.earlier}": turnover.returning,
        f"Gone since {turnover.earlier}": turnover.gone,
    }
    for title, members in groups.items():
        say(f"{title}: {len(members):,}", "bold")
        say_lines(f"  {member.name or '(no name)'} ({member.entity})" for member in members)
