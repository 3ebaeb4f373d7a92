"""After records or decisions have changed: resolve what is affected, and store the result."""

from dataclasses import replace

import polars as pl

from samewise.engine.constraints import Constraints
from samewise.pipeline.summary import policy_warnings
from samewise.workspace.changes import Changes
from samewise.workspace.contents import fetch_live, open_records
from samewise.workspace.deciding.adjudicating import renew_verdicts
from samewise.workspace.deciding.binding import constraints_of, lift_marks
from samewise.workspace.deciding.ledger import Standing, standing_decisions
from samewise.workspace.entities.saving import save_outcome
from samewise.workspace.loading.links import update_links
from samewise.workspace.operation import Operation
from samewise.workspace.relating.connecting import partners_of, with_connections
from samewise.workspace.relating.disputes import follow_changes
from samewise.workspace.relating.ends import find_ends
from samewise.workspace.resolving.index_storage import IndexStorage
from samewise.workspace.resolving.neighbourhood import REFIT_SHARE, RefitNeededError, revise
from samewise.workspace.resolving.outcome import Outcome
from samewise.workspace.resolving.refit import empty_index, refit
from samewise.workspace.resolving.source_reading import save_readings, update_readings
from samewise.workspace.store import tables
from samewise.workspace.store.migrating import finish_bulk_writes
from samewise.workspace.store.queries import has_rows


def _widen(op: Operation, changes: Changes, decisions: list[Standing]) -> None:
    """Take in whole entities, and the records that a changed one shares a decision with."""
    changed = {*changes.removed, *changes.returned, *changes.updated, *changes.relinked}
    changes.touched += [
        r for d in decisions if not changed.isdisjoint(d.records) for r in d.records
    ]
    entities = op.catalog.entities_of([*changes.touched, *changes.removed, *changes.returned])
    members = op.catalog.live_members(set(entities.values())).values()
    changes.touched += [record for own in members for record in own]


def _revise(
    op: Operation,
    storage: IndexStorage,
    changes: Changes,
    decisions: list[Standing],
    decided: Constraints,
) -> Outcome | None:
    size = sum(source.size for source in op.catalog.sources.values())
    if changes.needs_refit or changes.count > REFIT_SHARE * size:
        raise RefitNeededError
    if changes.arrivals and not has_rows(op.db, tables.relationships):
        raise RefitNeededError  # the first relationships may change how sources are read
    index = storage.read(op.db)
    settled = update_readings(op, changes, index.settled) if index else None
    if index is None or settled is None:
        raise RefitNeededError
    find_ends(op, changes)
    if changes.count:
        changes.touched += update_links(op, changes, anew=False)
        changes.relinked += partners_of(
            op.catalog, [*changes.updated, *changes.removed, *changes.returned]
        )
    if len(changes.reread) > REFIT_SHARE * size:
        raise RefitNeededError
    _widen(op, changes, decisions)
    outcome, index = revise(
        op.catalog, op.reading, replace(index, settled=settled), changes, decided
    )
    if changes.count or changes.relinked:
        storage.write(op.db, index)
    return outcome


def _refit(
    op: Operation, storage: IndexStorage, changes: Changes, decided: Constraints
) -> Outcome | None:
    stored = [changes.at_hand.pop(number) for number in list(changes.at_hand)]
    others = op.catalog.sources.keys() - {part["source"][0] for part in stored}
    if others or not stored:
        stored.append(fetch_live(op.db, tables.records.c.source.in_(others)))
    are_related = bool(changes.arrivals) or has_rows(op.db, tables.relationships)
    opened, outcome, index = None, None, empty_index()
    if any(part.height for part in stored):
        opened = open_records(
            op.catalog, pl.concat(stored), op.given, infer=True, are_related=are_related
        )
        stored.clear()
    save_readings(op, opened.settings.sources if opened else {})
    find_ends(op, changes)
    if opened:
        outcome, index = refit(with_connections(op.catalog, opened), decided, op.progress)
        op.warnings += [
            *opened.warnings,
            *(w for p in outcome.populations for w in policy_warnings(p)),
        ]
    storage.write_new(op.db, index)
    return outcome


def settle(op: Operation, storage: IndexStorage, changes: Changes) -> bool:
    """True if that took a refit."""
    decisions, refitted = standing_decisions(op.db), False
    renew_verdicts(op, [*changes.updated, *changes.returned])
    changes.needs_refit |= lift_marks(op.db)
    decided = constraints_of(op.db, decisions, op.given.llm)
    try:
        outcome = _revise(op, storage, changes, decisions, decided)
    except RefitNeededError:
        outcome, refitted = _refit(op, storage, changes, decided), True
        update_links(op, changes, anew=True)
    op.save_settings()
    op.progress("Saving entities")
    save_outcome(op, outcome, changes)
    if refitted:
        finish_bulk_writes(op.db)
    follow_changes(op, changes, everything=refitted)
    return refitted
