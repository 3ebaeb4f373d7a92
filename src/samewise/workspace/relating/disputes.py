"""After a change, find the holdings that sources disagree on, and tell the log what moved."""

import datetime as dt
import json

import polars as pl
import sqlalchemy as sa

from samewise.ownership.holdings import disputes_among, holdings_of, in_force
from samewise.schema.errors import DecisionError
from samewise.schema.references import readings_of
from samewise.schema.relationships import OWNERSHIP
from samewise.workspace.changes import Changes
from samewise.workspace.entities.events import log_updates
from samewise.workspace.operation import Operation
from samewise.workspace.relating.graph import Graph
from samewise.workspace.store import bulk, tables
from samewise.workspace.store.queries import among, has_rows

_DISPUTES, _STORED = tables.disputes.c, tables.relationships.c


def _renew(op: Operation, graph: Graph, subjects: set[int] | None) -> pl.Series:
    """Returns the entities whose disputes changed."""
    concerned = sa.true() if subjects is None else among(op.db, _DISPUTES.subject, subjects)
    earlier = bulk.fetch(op.db, sa.select(tables.disputes).where(concerned))
    op.db.execute(sa.delete(tables.disputes).where(concerned))
    statements = in_force(graph.statements(subjects, (OWNERSHIP,)), dt.date.today())
    found = disputes_among(statements, holdings_of(statements)).rename({"number": "relationship"})
    found = found.select(earlier.columns)
    bulk.overwrite(op.db, tables.disputes, found)
    both = pl.concat([earlier, found])
    return both.filter(both.is_unique())["subject"]


def follow_changes(op: Operation, changes: Changes, everything: bool) -> None:
    if not (changes.subjects or changes.erased or has_rows(op.db, tables.relationships)):
        return
    events, members, graph = tables.events.c, tables.members.c, Graph(op.catalog, op.given)
    query = sa.select(events.entity).where(events.number > op.number, events.entity.is_not(None))
    logged = set(bulk.fetch(op.db, query)["entity"])
    query = sa.select(members.entity).where(among(op.db, members.record, set(changes.subjects)))
    stirred = graph.current(set(bulk.fetch(op.db, query)["entity"]))
    if changes.restored:  # an undo also takes back records that are no longer live, unlogged
        left = graph.current(set(op.catalog.entities_of(changes.touched).values()))
        stirred |= left | graph.subjects_of(left)
    subjects = None
    if not everything:
        retired = (row.number for row in op.catalog.merged_into(logged))
        subjects = {*logged, *retired, *stirred, *graph.subjects_of(logged)}
    stirred |= graph.current(set(_renew(op, graph, subjects)))
    log_updates(op, stirred - logged, json.dumps({"relationships": True}))


def pick_share(op: Operation, reference: str) -> Changes | None:
    """Settle a dispute in favour of this statement. None if `reference` is no statement."""
    names = {source.name: number for number, source in op.catalog.sources.items()}
    addresses = {(names[name], id_) for name, id_ in readings_of(reference, names)[0]}
    rows = op.catalog.rows(_STORED.id, (id_ for _, id_ in addresses if "\0" not in id_))
    if not (rows := [row for row in rows if (row.source, row.id) in addresses]):
        return None
    graph, subjects = Graph(op.catalog, op.given), sorted({r.subject for r in rows if r.subject})
    entities = graph.current(set(op.catalog.entities_of(subjects).values()))
    _renew(op, graph, entities)  # a rival statement may have come into force since
    disputed = op.catalog.rows(_DISPUTES.relationship, (row.number for row in rows))
    if not disputed:
        raise DecisionError(f"the share of {reference} is not in dispute")
    chosen = among(op.db, _STORED.number, [row.relationship for row in disputed])
    op.db.execute(sa.update(tables.relationships).where(chosen).values(picked_by=op.number))
    op.log("pick", subjects, field="share")
    return Changes(subjects=subjects)
