"""Refuse an answer to a question that someone else has settled since it was shown."""

import sqlalchemy as sa

from samewise.schema.adjudication import KEPT
from samewise.schema.errors import DecisionError
from samewise.workspace.catalog import Catalog, Row
from samewise.workspace.deciding.ledger import standing_decisions
from samewise.workspace.store import tables


def already(catalog: Catalog, event: int, did: str) -> DecisionError:
    events = tables.events.c.number
    (cause,) = catalog.rows(events, [row.cause for row in catalog.rows(events, [event])])
    return DecisionError(f"{cause.who} has already {did} (event {event})")


def check_task_is_open(catalog: Catalog, a: int, b: int) -> None:
    """Any task between their entities will do, as the pair that stands for it can change."""
    entities = catalog.entities_of([a, b])
    members = catalog.live_members(entities.values())
    left, right = ({*members[entities[record]]} for record in (a, b))
    tasks = catalog.rows(tables.tasks.c.left_record, left | right)
    faced = ({task.left_record, task.right_record} for task in tasks if task.state != KEPT)
    if left != right and any(ends & left and ends & right for ends in faced):
        return
    for decision in reversed(standing_decisions(catalog.db)):
        holds = [(a in side, b in side) for side in decision.sides]
        if (True, False) in holds and (False, True) in holds:
            raise already(catalog, decision.event, f"decided on this pair: {decision.verdict}")
    raise DecisionError("this pair no longer waits for review, as its entities have changed")


def check_conflict_is_open(catalog: Catalog, record: Row, field: str) -> None:
    entity = catalog.entities_of([record.number])[record.number]
    conflicts = tables.conflicts.c
    query = sa.select(conflicts.settled_by).where(
        conflicts.entity == entity, conflicts.field == field
    )
    if event := catalog.db.scalar(query):
        raise already(catalog, event, f"picked a value for {field}")
