"""What an operation on a workspace did."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import sqlalchemy as sa

from samewise.schema.adjudication import Consultation
from samewise.workspace.reading.feed import ENTITY_KINDS, Event, read_events
from samewise.workspace.store import tables

if TYPE_CHECKING:
    from samewise.workspace.operation import Operation

_CHANGES_REPORTED = 20


@dataclass(frozen=True)
class RelationshipCounts:
    added: int
    updated: int
    removed: int
    unchanged: int


@dataclass(frozen=True)
class SourceReport:
    """Counts of records."""

    name: str
    added: int
    updated: int
    removed: int
    unchanged: int
    erased: int  # left out, because they were erased
    notes: tuple[str, ...]
    relationships: RelationshipCounts | None = None  # if its file can state any


@dataclass(frozen=True)
class ExportSummary:
    records: int
    entities: int
    review_pairs: int


@dataclass(frozen=True)
class Report:
    event: int | None  # its number in the log; None if it changed nothing or was a dry run
    entities: dict[str, int] = field(default_factory=dict)  # created, merged, split and so on
    first_changes: tuple[Event, ...] = ()  # the log has them all
    sources: tuple[SourceReport, ...] = ()
    refitted: bool = False
    dry_run: bool = False
    warnings: tuple[str, ...] = ()
    llm: Consultation | None = None
    stored: dict[str, str] = field(default_factory=dict)  # from `store`: each record's entity

    def of_load(self, sources: list[SourceReport], dry_run: bool) -> Report:
        event = None if dry_run else self.event
        return replace(self, event=event, sources=tuple(sources), dry_run=dry_run)

    def warning(self, message: str) -> Report:
        return replace(self, warnings=(*self.warnings, message))


def report_of(op: Operation, refitted: bool = False) -> Report:
    events = tables.events.c
    if not op.catalog.rows(events.number, [op.number]):
        return Report(None, warnings=tuple(op.warnings))
    caused = events.number > op.number, events.kind.in_(ENTITY_KINDS)
    counts = dict(
        op.db.execute(
            sa.select(events.kind, sa.func.count()).where(*caused).group_by(events.kind)
        ).all()
    )
    return Report(
        op.number,
        {kind: counts[kind] for kind in ENTITY_KINDS if kind in counts},
        tuple(read_events(op.catalog, *caused, after=op.number, limit=_CHANGES_REPORTED)),
        refitted=refitted,
        warnings=tuple(dict.fromkeys(op.warnings)),
    )
