"""Reverse a merge or a decision."""

import json
from itertools import combinations

import sqlalchemy as sa

from samewise.schema.errors import DecisionError
from samewise.workspace.catalog import Row, as_number
from samewise.workspace.changes import Changes
from samewise.workspace.deciding.ledger import Ledger, Standing
from samewise.workspace.deciding.pairs import contradiction, open_ledger, revoke
from samewise.workspace.deciding.values import reopen_mutation
from samewise.workspace.operation import Operation
from samewise.workspace.store import tables

_MOST_SIDES = 300


def _revoke_all(op: Operation, decisions: list[Standing]) -> Changes:
    revoke(op, [decision.event for decision in decisions])
    restored = {
        entity: side
        for decision in reversed(decisions)
        for entity, side in zip(decision.entities, decision.sides, strict=True)
        if entity and decision.joins
    }
    return Changes(
        touched=[r for decision in decisions for r in decision.records], restored=restored
    )


def _decisions_made_by(op: Operation, event: int) -> list[Standing]:
    """Those that still stand: its own, or for an import all that it brought."""
    decisions, events = tables.decisions.c, tables.events.c
    query = sa.select(tables.decisions).where(
        decisions.undone_by.is_(None),
        events.number == decisions.event,
        sa.or_(events.number == event, events.cause == event),
    )
    return [Standing.of(row) for row in op.db.execute(query.order_by(decisions.event))]


def _merged_sides(event: Row) -> list[tuple[int | None, list[int]]]:
    """The groups of records that an event brought together, and the entity that each was."""
    detail, records = json.loads(event.detail or "{}"), json.loads(event.records or "[]")
    added = set(detail.get("added", ()))
    sides = detail.get("sides", [])
    if event.kind == "created":
        return [(None, [record]) for record in records]
    if sides[1:]:
        return [(entity, own) for entity, own in sides]
    if event.kind in ("updated", "merged") and 0 < len(added) < len(records):
        return [(event.entity, [r for r in records if r not in added]), (None, sorted(added))]
    return []


def _joins_across(ledger: Ledger, sides: list[list[int]]) -> list[Standing]:
    """The decisions that alone hold two sides together."""
    held = [{ledger.declared.of(record)[0]: record for record in side} for side in sides]
    chains = (
        ledger.chain(a[g], b[g]) for a, b in combinations(held, 2) for g in a.keys() & b.keys()
    )
    return list({decision.event: decision for chain in chains for decision in chain}.values())


def _undo_merge(op: Operation, event: Row) -> Changes:
    merged = _merged_sides(event)
    entities, sides = [entity for entity, _ in merged], [side for _, side in merged]
    if not sides[1:]:
        raise DecisionError(
            f"event {event.number} ({event.kind}) is neither a merge nor a decision"
        )
    if len(sides) > _MOST_SIDES:
        raise DecisionError(
            f"event {event.number} joined too many records to part them all at once"
        )
    parted = Standing(op.number, "parted", sides, entities)
    joins = _joins_across(open_ledger(op, parted.records)[0], sides)
    own = {decision.event for decision in _decisions_made_by(op, event.cause)}
    if others := [decision for decision in joins if decision.event not in own]:
        raise contradiction(op, f"undoing event {event.number} would part its records", others)
    changes = _revoke_all(op, joins)
    if not joins:  # the evidence made this merge, and would make it again
        op.db.execute(sa.insert(tables.decisions), parted.stored())
    changes.touched += parted.records
    changes.restored |= {entity: side for entity, side in merged if entity}
    return changes


def _earlier_undo(op: Operation, event: Row) -> int | None:
    """The undo of this event, unless that was undone in turn."""
    events = tables.events.c
    query = sa.select(events.number, events.detail).where(
        events.number > event.number, events.kind == "undo"
    )
    undoes = {
        json.loads(row.detail)["event"]: row.number
        for row in op.db.execute(query.order_by(events.number))
    }
    undo = undoes.get(event.number)
    return None if undo in undoes else undo


def undo(op: Operation, number: int) -> Changes:
    found = op.catalog.rows(tables.events.c.number, [as_number(number) or 0])
    if not found:
        raise DecisionError(f"there is no event {number}; `log` lists them")
    (event,) = found
    if earlier := _earlier_undo(op, event):
        raise DecisionError(f"event {number} was already undone, by event {earlier}")
    if event.kind in ("decide", "rekey", "import", "undo"):
        if not (decisions := _decisions_made_by(op, number)):
            raise DecisionError(
                f"no decision of event {number} stands; make it again if you want it"
            )
        changes = _revoke_all(op, decisions)
    elif event.kind == "pick":
        op.db.execute(
            sa.update(tables.picks)
            .where(tables.picks.c.event == number)
            .values(undone_by=op.number)
        )
        changes = Changes(touched=json.loads(event.records))
    elif event.kind in ("approve", "reject"):
        changes = reopen_mutation(op, json.loads(event.detail)["mutation"])
    else:
        changes = _undo_merge(op, event)
    op.log("undo", event=number)
    return changes
