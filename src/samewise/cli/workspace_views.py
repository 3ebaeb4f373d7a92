"""Present a workspace's reports, entities, log and queue."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from samewise.api.workspace import Workspace
from samewise.cli.llm_views import print_consultation
from samewise.cli.printing import print_section, print_table, print_warnings, say, short
from samewise.workspace.reading.claims import Claim
from samewise.workspace.reading.entity import Entity
from samewise.workspace.reading.feed import Event
from samewise.workspace.reading.queue import Mutation, Queue
from samewise.workspace.reading.wording import count_words, loaded_words, terms_of
from samewise.workspace.reports import ExportSummary, Report

_PAGE = 5_000
_LISTED = 4
_ROWS_SHOWN = 100
_HISTORY_SHOWN = 10


def _some(items: Sequence[object]) -> str:
    more = f" and {len(items) - _LISTED:,} more" if len(items) > _LISTED else ""
    return ", ".join(map(str, items[:_LISTED])) + more


def _time(moment: str) -> str:
    return moment[:19].replace("T", " ")


def _what(event: Event) -> str:
    parts = [_some(event.records)]
    for name, value in event.detail.items():
        if name == "same":
            parts.append("same" if value else "different")
        elif name == "sources":
            parts += [f"{own['name']}: {loaded_words(own)}" for own in value]
        elif value and isinstance(value, list | dict):
            parts.append(f"{name} {_some(list(value))}")
        elif value:
            parts.append(name.replace("_", " ") if value is True else f"{name} {value}")
    return "; ".join(filter(None, parts))


def print_events(events: Sequence[Event]) -> None:
    rows = (
        (str(e.event), _time(e.at), e.who, e.kind, e.entity or "", _what(e), e.why or "")
        for e in events
    )
    print_table(["event", "when (UTC)", "who", "kind", "entity", "what", "why"], rows)


def print_feed(
    workspace: Workspace, after: int, limit: int | None, entity: str | None, as_json: bool
) -> None:
    """A page at a time, since a log may have millions of events."""
    opening = "["
    while events := workspace.log(
        after, _PAGE if limit is None else min(limit, _PAGE), entity=entity
    ):
        if as_json:
            print(
                opening, ",\n".join(json.dumps(vars(event)) for event in events), sep="\n", end=""
            )
        else:
            print_events(events)
        after, opening = events[-1].event, ","
        limit = None if limit is None else limit - len(events)
    if as_json:
        print("[]" if opening == "[" else "\n]")


def print_report(report: Report) -> None:
    for source in report.sources:
        say(f"{source.name}: {'; '.join([loaded_words(asdict(source)), *source.notes])}")
    if report.first_changes and (report.dry_run or sum(report.entities.values()) <= _HISTORY_SHOWN):
        rows = ((str(e.event), e.kind, e.entity or "", _what(e)) for e in report.first_changes)
        skipped = int(report.dry_run)  # those numbers were not kept
        print_table(["event", "kind", "entity", "what"][skipped:], (row[skipped:] for row in rows))
    print_warnings(report.warnings)
    if report.llm:
        print_consultation(report.llm)
    entities = (
        f"Entities: {count_words(report.entities)}." if report.entities else "No entity changed."
    )
    if report.dry_run:
        say(f"{entities} This was a dry run, and nothing was stored.", "bold")
    else:
        say(
            f"{entities} Logged as event {report.event}." if report.event else "Nothing changed.",
            "bold",
        )


def print_export(summary: ExportSummary, folder: Path) -> None:
    say(
        f"Records: {summary.records:,}. Entities: {summary.entities:,}. "
        f"Pairs to review: {summary.review_pairs:,}. Results are in {folder}",
        "bold",
    )


def _section(title: str, headers: list[str], rows: Sequence[Sequence[str]], total: int = 0) -> None:
    print_section(title, headers, rows if total else rows[:_ROWS_SHOWN], total or len(rows))


def _print_mutations(title: str, mutations: list[Mutation], total: int = 0) -> None:
    rows = [
        (str(m.mutation), m.entity, m.field, short(m.old or ""), short(m.new or ""), m.record or "")
        for m in mutations
    ]
    _section(title, ["mutation", "entity", "field", "from", "to", "record"], rows, total)


def _claim_row(claim: Claim) -> tuple[str, ...]:
    times = _time(claim.first_seen), _time(claim.last_seen)
    return (
        claim.field,
        short(claim.value, 60),
        claim.record,
        *times,
        "" if claim.current else "past",
    )


def print_entity(entity: Entity) -> None:
    if entity.redirected_from:
        say(f"{entity.redirected_from} was merged into {entity.entity}")
    state = (
        f"removed {_time(entity.removed_at)} UTC" if entity.removed_at else _some(entity.records)
    )
    say(f"{entity.entity} ({entity.type}): {state}", "bold")
    golden = [
        (field, short(v.value, 80), v.record, f"{v.trust:.2f}", "disputed" if v.disputed else "")
        for field, v in entity.golden.items()
    ]
    _section("Golden record", ["field", "value", "from", "trust", ""], golden)
    members = [
        (
            m.record,
            "canonical" if m.record == entity.canonical else m.state,
            _time(m.joined_at),
            m.former_entity or "",
        )
        for m in entity.members
    ]
    _section("Records", ["record", "state", "joined", "from"], members)
    claims = [_claim_row(claim) for claim in sorted(entity.claims, key=lambda claim: claim.field)]
    _section("Claims", ["field", "value", "record", "first seen", "last seen", ""], claims)
    links = [
        (
            r.record,
            r.role,
            r.target,
            r.target_entity or "not found",
            ", ".join(filter(None, [terms_of(r), r.statement])),
        )
        for r in entity.relationships
    ]
    _section("Relationships", ["record", "role", "target", "its entity", ""], links)
    _section("Gaps", ["record", "field"], [(gap.record, gap.field) for gap in entity.gaps])
    _print_mutations("Held for approval", [m for m in entity.mutations if m.state == "held"])
    say("")
    say("Latest history", "bold")
    print_events(entity.history[-_HISTORY_SHOWN:])


def print_queue(queue: Queue) -> None:
    counts = queue.counts
    say(", ".join(f"{name}: {count:,}" for name, count in counts.items()).capitalize(), "bold")
    tasks = [(t.left, t.right, f"{t.score:.3f}", t.reason) for t in queue.tasks]
    _section("Tasks, for `decide`", ["left", "right", "score", "reason"], tasks, counts["tasks"])
    claims = [
        (
            conflict.entity,
            conflict.field,
            short(claim.value, 60) + (f"% held by {conflict.holder}" if conflict.holder else ""),
            claim.record,
            f"{claim.trust:.2f}",
        )
        for conflict in queue.conflicts
        for claim in conflict.claims
    ]
    _section("Conflicts, for `pick`", ["entity", "field", "value", "record", "trust"], claims)
    _print_mutations("Held, for `approve` or `reject`", queue.mutations, counts["mutations"])
    _section("Gaps", ["record", "field"], [(g.record, g.field) for g in queue.gaps], counts["gaps"])
