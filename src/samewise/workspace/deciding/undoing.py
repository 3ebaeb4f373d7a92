"""Reverse a merge, a decision or a verdict."""

import json
from itertools import combinations

import sqlalchemy as sa

from samewise.schema.errors import DecisionError
from samewise.workspace.catalog import Row, as_number
from samewise.workspace.changes import Changes
from samewise.workspace.deciding.ledger import Ledger, Standing, standing_decisions
from samewise.workspace.deciding.pairs import contradiction, revoke
from samewise.workspace.deciding.values import reopen_mutation
from samewise.workspace.deciding.verdicts import VERDICTS
from samewise.workspace.operation import Operation
from samewise.workspace.store import tables
from samewise.workspace.store.queries import among

_MOST_SIDES = 300
_EVENTS, _DECISIONS = tables.events.c, tables.decisions.c


def _caused_by(op: Operation, cause: int) -> sa.ColumnElement[bool]:
    """An operation's events end where the next operation's begin."""
    later = sa.select(_EVENTS.number).where(_EVENTS.number > cause, _EVENTS.cause > cause)
    end = op.db.scalar(later.order_by(_EVENTS.number).limit(1)) or op.number
    return _EVENTS.number.between(cause, end - 1)


def _entities_before(events: list[Row]) -> dict[int, list[int]]:
    """The records that each entity had before these events."""
    before: dict[int, list[int]] = {}
    for event in (event for event in events if event.kind in ("merged", "updated")):
        detail = json.loads(event.detail)
        kept = set(json.loads(event.records)) - set(detail.get("added", ()))
        before[event.entity] = sorted(kept | set(detail.get("dropped", ())))
        retired = detail.get("retired", ())
        before |= {entity: own for entity, own in detail.get("sides", ()) if entity in retired}
    return before


def _withdraw(op: Operation, decisions: list[Standing]) -> Changes:
    """An unsure decision that one of them replaced stands again, if no other contradicts it."""
    events = [decision.event for decision in decisions]
    query = sa.select(tables.decisions).where(among(op.db, _DECISIONS.undone_by, events))
    replaced = [Standing.of(row) for row in op.db.execute(query) if row.verdict == "unsure"]
    revoke(op, events, by=op.number)
    ledger = Ledger(standing_decisions(op.db) if replaced else [])
    back = [d for d in replaced if not _joins_across(ledger, d.sides)]
    reinstate = sa.update(tables.decisions).where(
        among(op.db, _DECISIONS.event, (d.event for d in back))
    )
    op.db.execute(reinstate.values(undone_by=None))
    return Changes(touched=[record for decision in decisions + back for record in decision.records])


def _decisions_of(op: Operation, cause: int) -> list[Standing]:
    made = sa.select(_EVENTS.number).where(_caused_by(op, cause))
    return standing_decisions(op.db, _DECISIONS.event.in_(made))


def _undo_decisions(op: Operation, event: Row) -> Changes:
    decisions = [
        d for d in _decisions_of(op, event.cause) if event.number in (event.cause, d.event)
    ]
    if not decisions:
        raise DecisionError(
            f"no decision of event {event.number} stands; make it again if you want it"
        )
    return _restoring(op, event, _withdraw(op, decisions))


def _undo_verdicts(op: Operation, event: Row) -> Changes:
    """Their pairs go back to review, and the LLM is not asked about them again."""
    made = sa.select(_EVENTS.number).where(_caused_by(op, event.cause))
    own = VERDICTS.event == event.number if event.kind == "verdict" else VERDICTS.event.in_(made)
    update = (
        sa.update(tables.verdicts)
        .where(own, VERDICTS.undone_by.is_(None))
        .values(undone_by=op.number)
    )
    pairs = op.db.execute(update.returning(VERDICTS.left_record, VERDICTS.right_record)).all()
    if not pairs:
        raise DecisionError(f"no verdict of event {event.number} stands")
    return _restoring(op, event, Changes(touched=[record for pair in pairs for record in pair]))


def _restoring(op: Operation, event: Row, changes: Changes) -> Changes:
    caused = op.db.execute(sa.select(tables.events).where(_caused_by(op, event.cause))).all()
    if event.number != event.cause:  # the other decisions of its import stay
        caused = [
            e for e in caused if not {*json.loads(e.records or "[]")}.isdisjoint(changes.touched)
        ]
    changes.restored = _entities_before(list(caused))
    return changes


def _merged_sides(event: Row) -> list[list[int]]:
    """The groups of records that an event brought together."""
    detail, records = json.loads(event.detail or "{}"), json.loads(event.records or "[]")
    added, sides = set(detail.get("added", ())), [own for _, own in detail.get("sides", [])]
    if event.kind == "created":
        return [[record] for record in records]
    if not sides[1:] and 0 < len(added) < len(records):
        return [[record for record in records if record not in added], sorted(added)]
    return sides


def _joins_across(ledger: Ledger, sides: list[list[int]]) -> list[Standing]:
    """The decisions that alone hold two sides together."""
    held = [{ledger.declared.of(record)[0]: record for record in side} for side in sides]
    chains = (
        ledger.chain(a[g], b[g]) for a, b in combinations(held, 2) for g in a.keys() & b.keys()
    )
    return list({decision.event: decision for chain in chains for decision in chain}.values())


def _undo_merge(op: Operation, event: Row) -> Changes:
    sides = _merged_sides(event)
    if not sides[1:]:
        raise DecisionError(
            f"event {event.number} ({event.kind}) is neither a merge nor a decision"
        )
    if len(sides) > _MOST_SIDES:
        raise DecisionError(
            f"event {event.number} joined too many records to part them all at once"
        )
    parted = Standing(op.number, "parted", sides, op.now)
    joins = _joins_across(Ledger(standing_decisions(op.db)), sides)
    own = {decision.event for decision in _decisions_of(op, event.cause)} if joins else set()
    if others := [decision for decision in joins if decision.event not in own]:
        raise contradiction(op, f"undoing event {event.number} would part its records", others)
    changes = _withdraw(op, joins)
    if not joins:  # the evidence made this merge, and would make it again
        op.db.execute(sa.insert(tables.decisions), parted.stored())
    changes.touched += parted.records
    changes.restored = _entities_before([event])
    return changes


def _earlier_undo(op: Operation, event: Row) -> int | None:
    """The undo of this event, unless that was undone in turn."""
    query = sa.select(tables.events).where(_EVENTS.number > event.number, _EVENTS.kind == "undo")
    rows = op.db.execute(query.order_by(_EVENTS.number))
    undoes = {json.loads(row.detail)["event"]: row.number for row in rows}
    undo = undoes.get(event.number)
    return None if undo in undoes else undo


def undo(op: Operation, number: int) -> Changes | None:
    found = op.catalog.rows(_EVENTS.number, [as_number(number) or 0])
    if not found:
        raise DecisionError(f"there is no event {number}; `log` lists them")
    (event,) = found
    if earlier := _earlier_undo(op, event):
        raise DecisionError(f"event {number} was already undone, by event {earlier}")
    if event.kind in ("decide", "rekey", "import", "undo"):
        changes = _undo_decisions(op, event)
    elif event.kind in ("verdict", "adjudicate"):
        changes = _undo_verdicts(op, event)
    elif event.kind == "pick":
        update = sa.update(tables.picks).where(tables.picks.c.event == event.number)
        op.db.execute(update.values(undone_by=op.number))
        picked = tables.relationships.c.picked_by == event.number
        of_share = op.db.execute(
            sa.update(tables.relationships).where(picked).values(picked_by=None)
        )
        records = json.loads(event.records)
        changes = Changes(subjects=records) if of_share.rowcount else Changes(touched=records)
    elif event.kind == "judge":
        update = sa.update(tables.lead_verdicts).where(tables.lead_verdicts.c.event == event.number)
        op.db.execute(update.values(undone_by=op.number))
        op.log("undo", event=event.number)
        return None
    elif event.kind in ("approve", "reject"):
        changes = reopen_mutation(op, json.loads(event.detail)["mutation"])
    else:
        changes = _undo_merge(op, event)
    changes.touched += [record for own in changes.restored.values() for record in own]
    op.log("undo", json.loads(event.records or "[]"), event=event.number)
    return changes
