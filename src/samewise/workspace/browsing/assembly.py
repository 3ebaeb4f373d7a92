"""The merges that hold an entity together, and the decisions that name its records."""

from dataclasses import dataclass

import numpy as np
import sqlalchemy as sa

from samewise.arrays.types import Ints
from samewise.engine.clustering import ends_of
from samewise.engine.reasons import describe_edges, describe_merges, is_vouched
from samewise.engine.scoring import probability_of
from samewise.pipeline.population import Population
from samewise.workspace.browsing.narration import Entry, narrate
from samewise.workspace.catalog import Catalog
from samewise.workspace.contents import Opened
from samewise.workspace.deciding.ledger import standing_decisions
from samewise.workspace.resolving.few import resolve_few
from samewise.workspace.resolving.index_storage import IndexStorage
from samewise.workspace.store import tables

MOST_TRACED = 300  # records
_MOST_SHOWN = 20
_EVENTS = tables.events.c


@dataclass(frozen=True)
class Joint:
    left: str
    right: str
    made_by: str  # evidence, rule, llm or decision
    probability: float | None  # only of evidence
    reason: str


@dataclass(frozen=True)
class Assembly:
    merges: list[Joint]  # the weakest of them, weakest first
    merge_count: int
    untraced: int  # further merges that its records must have had
    logged_reason: str | None  # if there are any: what the log gave for the last merge
    decisions: list[Entry]  # the latest that stand
    decision_count: int


def _needed(ends: Ints) -> list[int]:
    """Of merges in rising strength, those that join what no stronger ones do.

    A policy merges every pair that a rule fits, so five records can have ten.
    """
    group, needed = np.arange(ends.max() + 1), []
    for at, (left, right) in reversed(list(enumerate(ends.tolist()))):
        if group[left] != group[right]:
            group[group == group[left]] = group[right]
            needed.append(at)
    return needed[::-1]


def _joints(opened: Opened, population: Population) -> tuple[list[Joint], int]:
    resolution = population.resolution
    edges = resolution.clusters.edges[resolution.clusters.edges["merged"]]
    if not len(edges):
        return [], 0
    # A policy lists its surest rules first.
    lateness = edges["pair_rule"] * bool(resolution.rulebook)
    edges = edges.take(np.lexsort((edges["score"], -lateness, edges["decided"])))
    needed = _needed(ends_of(edges))
    edges, count = edges.take(needed[:_MOST_SHOWN]), len(needed)
    weighed, of_edge = describe_edges(resolution, edges[:0] if resolution.rulebook else edges)
    stated, vouched = describe_merges(resolution, edges), is_vouched(resolution, edges)
    joints = []
    for at, (edge, ends) in enumerate(zip(edges, ends_of(edges), strict=True)):
        left, right = map(opened.records.reference, sorted(map(population.record_of, ends)))
        if edge["decided"] or vouched[at] or resolution.rulebook:
            made_by = "decision" if edge["decided"] else "llm" if vouched[at] else "rule"
            joints.append(Joint(left, right, made_by, None, stated[at]))
        else:
            probability = float(probability_of(edges["score"])[at])
            joints.append(Joint(left, right, "evidence", probability, weighed[of_edge[at]]))
    return joints, count


def _logged_reason(catalog: Catalog, entity: int) -> str | None:
    query = sa.select(_EVENTS.why).where(
        _EVENTS.entity == entity, _EVENTS.why.is_not(None), _EVENTS.kind != "split"
    )
    why: str | None = catalog.db.scalar(query.order_by(_EVENTS.number.desc()).limit(1))
    return why


def assembly_of(
    catalog: Catalog, storage: IndexStorage, entity: int, records: list[int]
) -> Assembly:
    """`records` are its live ones. Merges are not stored, so they are worked out again."""
    joints, count, own = list[Joint](), 0, set(records)
    if 1 < len(records) <= MOST_TRACED:
        outcome = resolve_few(catalog, storage, records)
        joints, count = _joints(outcome.opened, outcome.populations[0])
    untraced = max(len(records) - 1 - count, 0)
    decided = [d.event for d in standing_decisions(catalog.db) if not own.isdisjoint(d.records)]
    return Assembly(
        joints,
        count,
        untraced,
        _logged_reason(catalog, entity) if untraced else None,
        narrate(catalog, catalog.rows(_EVENTS.number, decided[-_MOST_SHOWN:])[::-1]),
        len(decided),
    )
