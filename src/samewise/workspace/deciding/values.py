"""Settle a conflict, and approve or reject a change to a golden value."""

import json

import sqlalchemy as sa

from samewise.schema.errors import DecisionError
from samewise.workspace.catalog import Row, as_number
from samewise.workspace.changes import Changes
from samewise.workspace.entities.mutations import as_stored
from samewise.workspace.operation import Operation
from samewise.workspace.store import tables


def _conflict(op: Operation, record: Row, field: str) -> Row | None:
    entity = op.catalog.entities_of([record.number])[record.number]
    rows = op.catalog.rows(tables.conflicts.c.entity, [entity])
    return next((row for row in rows if row.field == field), None)


def pick_value(op: Operation, record: Row, field: str) -> Changes:
    if (conflict := _conflict(op, record, field)) is None:
        raise DecisionError(
            f"the entity of {op.catalog.reference(record)} has no conflict on {field!r}"
        )
    pick = {"event": op.number, "record": record.number, "field": field, "hashes": conflict.hashes}
    op.db.execute(sa.insert(tables.picks), pick)
    op.log("pick", [record.number], field=field)
    return Changes(touched=[record.number])


def check_picked(op: Operation, record: Row, field: str) -> None:
    """Only cleaning tells whether a record has a usable value, so this comes afterwards."""
    conflict = _conflict(op, record, field)
    if conflict is None or conflict.settled_by != op.number:
        raise DecisionError(f"{op.catalog.reference(record)} has no usable value for {field!r}")


def _set_state(op: Operation, mutation: Row, state: str) -> None:
    update = sa.update(tables.mutations).where(tables.mutations.c.number == mutation.number)
    op.db.execute(update.values(state=state))


def _set_value(op: Operation, mutation: Row, value: str, record: int | None) -> None:
    (entity,) = op.catalog.rows(tables.entities.c.number, [mutation.entity])
    golden = json.loads(entity.golden) | {mutation.field: json.loads(value)}
    origins = json.loads(entity.origins) | {mutation.field: record}
    update = sa.update(tables.entities).where(tables.entities.c.number == entity.number)
    op.db.execute(update.values(golden=as_stored(golden), origins=as_stored(origins)))
    members = op.catalog.live_members([entity.number])[entity.number]
    event = op.event(op.reserve(1), "updated", members, fields=[mutation.field])
    op.db.execute(sa.insert(tables.events), event | {"entity": entity.number})


def answer_mutation(op: Operation, number: int, approve: bool) -> None:
    found = op.catalog.rows(tables.mutations.c.number, [as_number(number) or 0])
    if not found or found[0].state != "held":
        state = f"is already {found[0].state}" if found else "does not exist"
        raise DecisionError(f"mutation {number} {state}; `queue` lists those that are held")
    (mutation,) = found
    _set_state(op, mutation, "approved" if approve else "rejected")
    op.log(
        "approve" if approve else "reject",
        filter(None, [mutation.old_record, mutation.new_record]),
        mutation=mutation.number,
        field=mutation.field,
    )
    if approve:
        _set_value(op, mutation, mutation.new_value, mutation.new_record)


def reopen_mutation(op: Operation, number: int) -> Changes:
    """Take back an approval or a rejection, unless the value has moved on since."""
    found = op.catalog.rows(tables.mutations.c.number, [number])
    entities = op.catalog.rows(tables.entities.c.number, [row.entity for row in found])
    for mutation, entity in zip(found, entities, strict=True):
        value = json.dumps(json.loads(entity.golden or "{}").get(mutation.field))
        expected = {"approved": mutation.new_value, "rejected": mutation.old_value}
        if entity.state == "live" and value == expected.get(mutation.state):
            _set_state(op, mutation, "held")
            if mutation.state == "approved":
                _set_value(op, mutation, mutation.old_value, mutation.old_record)
            return Changes(touched=[entity.canonical])
    raise DecisionError(f"the value of mutation {number} has changed again since")
