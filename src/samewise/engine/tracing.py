"""Trace why two nodes ended up together or apart."""

from collections import defaultdict, deque
from typing import Literal, NamedTuple

import numpy as np

from samewise.arrays.types import Ints, Table
from samewise.engine.kernels.evidence import DECIDED_APART, NO_RULE, SAME_SOURCE
from samewise.engine.reasons import DECLARED_SAME, compare_nodes, describe_rule
from samewise.engine.resolution import Resolution
from samewise.engine.review import is_undecided
from samewise.fields.compare.levels import PART

Outcome = Literal["merge", "review", "separate"]


class Link(NamedTuple):
    """One merge: the pair of nodes that brought two entities together, and their score then."""

    left: int
    right: int
    score: int
    decided: bool


class Trace(NamedTuple):
    outcome: Outcome
    reason: str
    compared: bool
    findings: Table  # between the two nodes alone
    verdict: Table
    path: list[Link]


def _were_compared(resolution: Resolution, a: int, b: int) -> bool:
    low, high = np.sort([a, b])
    starts, (left, right) = resolution.packed.row_starts, resolution.candidates
    first, last = np.searchsorted(left, starts[low : low + 2].astype(np.int32))
    return bool(np.any(resolution.packed.node_of_row.take(right[first:last]) == high))


def _merge_path(resolution: Resolution, a: int, b: int) -> list[Link]:
    entity, edges = resolution.clusters.entity, resolution.clusters.edges
    edges = edges[edges["merged"] & (entity.take(edges["left"]) == entity[a])]
    links = defaultdict(list)
    for left, right, score, decided in edges[["left", "right", "score", "decided"]].tolist():
        links[left].append(Link(left, right, score, decided))
        links[right].append(Link(right, left, score, decided))
    reached_by: dict[int, Link | None] = {a: None}
    queue = deque([a])
    while queue:
        for link in links[queue.popleft()]:
            if link.right not in reached_by:
                reached_by[link.right] = link
                queue.append(link.right)
    path = []
    while step := reached_by[b]:
        path.append(step)
        b = step.left
    return path[::-1]


def _why_merged(path: list[Link]) -> str:
    if not path:
        return "they are one record"
    if len(path) > 1:
        return f"a chain of {len(path)} merges joins them"
    return DECLARED_SAME if path[0].decided else "their evidence is strong enough"


def _barrier(resolution: Resolution, a: Ints, b: Ints) -> int:
    constraints = resolution.constraints
    apart = np.concatenate([constraints.apart, constraints.unsure])
    if (np.isin(apart, a).any(axis=1) & np.isin(apart, b).any(axis=1)).any():
        return DECIDED_APART
    shares_source = np.isin(
        resolution.packed.source.take(a), resolution.packed.source.take(b)
    ).any()
    return SAME_SOURCE if constraints.link and shares_source else NO_RULE


def _why_apart(resolution: Resolution, a: int, b: int) -> tuple[Outcome, str]:
    entity, edges = resolution.clusters.entity, resolution.clusters.edges
    left, right = entity.take(edges["left"]), entity.take(edges["right"])
    between = edges[
        ((left == entity[a]) & (right == entity[b])) | ((left == entity[b]) & (right == entity[a]))
    ]
    if is_undecided(resolution, between).any():
        rule = describe_rule(resolution, between["rule"][0])
        return "review", rule or "the evidence is too weak to merge and too strong to dismiss"
    sides = [np.flatnonzero(entity == entity[node]).astype(np.int32) for node in (a, b)]
    groups = np.repeat(np.arange(2, dtype=np.int32), [len(side) for side in sides])
    verdict = compare_nodes(resolution, np.concatenate(sides), groups)[1][0]
    barrier = _barrier(resolution, *sides)
    if barrier != NO_RULE or verdict["rule"] >= 0:
        rule = describe_rule(resolution, verdict["rule"] if barrier == NO_RULE else barrier)
        return "separate", f"{rule}{' (between their entities)' if len(groups) > 2 else ''}"
    if (
        verdict["related"] < min(verdict["strangers"], resolution.weights.merge_at)
        and verdict["strangers"] > 0
    ):
        return "separate", "they look related, as in one household or group, but not the same"
    return "separate", "the evidence is too weak"


def trace(resolution: Resolution, a: int, b: int) -> Trace:
    findings, verdicts = compare_nodes(resolution, np.array([a, b], np.int32))
    compared = _were_compared(resolution, a, b)
    if resolution.clusters.entity[a] == resolution.clusters.entity[b]:
        path = _merge_path(resolution, a, b)
        return Trace("merge", _why_merged(path), compared, findings[0], verdicts[0], path)
    outcome, reason = _why_apart(resolution, a, b)
    if not compared and outcome == "separate":
        alike = (findings["level"] <= PART).any()
        cause = (
            "what they share is too common or too loose a key" if alike else "they share no value"
        )
        is_weak = reason == "the evidence is too weak"
        reason = f"never compared: {cause}" + ("" if is_weak else f"; besides, {reason}")
    return Trace(outcome, reason, compared, findings[0], verdicts[0], [])
