"""Trace why two nodes ended up together or apart."""

from collections import defaultdict, deque
from typing import Literal, NamedTuple

import numpy as np

from samewise.arrays.types import Ints, Mask, Row, Table
from samewise.engine.clustering import ends_of
from samewise.engine.graph import pair_codes
from samewise.engine.kernels.evidence import DECIDED_APART, NO_RULE, SAME_SOURCE
from samewise.engine.obstacle_words import OBSTACLES
from samewise.engine.policy.judging import KEEP, SEPARATE, Pairs
from samewise.engine.policy.reasons import describe_ruling, rule_name
from samewise.engine.policy.rulebook import Rulebook
from samewise.engine.reasons import (
    DECLARED_SAME,
    VOUCHED_FOR,
    compare_nodes,
    describe_rule,
    is_vouched,
)
from samewise.engine.resolution import Resolution
from samewise.engine.review import open_edges
from samewise.fields.compare.levels import PART

Outcome = Literal["merge", "review", "separate"]
_TOO_WEAK = "the evidence is too weak"
_UNDECIDED = f"{_TOO_WEAK} to merge and too strong to dismiss"


class Link(NamedTuple):
    """One merge: the pair of nodes that brought two entities together, and their score then."""

    left: int
    right: int
    score: int
    decided: bool
    vouched: bool


class Trace(NamedTuple):
    outcome: Outcome
    reason: str
    compared: bool
    path: list[Link]
    rule: str | None = None  # of a policy, that settled it


def _were_compared(resolution: Resolution, a: int, b: int) -> bool:
    low, high = np.sort([a, b])
    starts, (left, right) = resolution.packed.row_starts, resolution.candidates
    first, last = np.searchsorted(left, starts[low : low + 2].astype(np.int32))
    return bool(np.any(resolution.packed.node_of_row.take(right[first:last]) == high))


def _merge_path(resolution: Resolution, a: int, b: int) -> list[Link]:
    entity, edges = resolution.clusters.entity, resolution.clusters.edges
    edges = edges[edges["merged"] & (entity.take(edges["left"]) == entity[a])]
    links = defaultdict(list)
    by_llm = is_vouched(resolution, edges)
    found = edges[["left", "right", "score", "decided"]].tolist()
    for (left, right, score, decided), vouched in zip(found, by_llm.tolist(), strict=True):
        links[left].append(Link(left, right, score, decided, vouched and not decided))
        links[right].append(Link(right, left, score, decided, vouched and not decided))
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


def ruling_on(book: Rulebook, a: int, b: int) -> Row:
    """For two nodes alone."""
    return Pairs(book, *np.array([[a], [b]], np.int32)).rulings()[0]


def rule_behind(book: Rulebook | None, link: Link) -> str | None:
    if book is None or link.decided:
        return None
    return rule_name(book.policy, int(ruling_on(book, link.left, link.right)["pair_rule"]))


def _why_merged(book: Rulebook | None, path: list[Link]) -> str:
    if not path:
        return "they are one record"
    if len(path) > 1:
        return f"a chain of {len(path)} merges joins them"
    (link,) = path
    if link.decided:
        return DECLARED_SAME
    ruled = describe_ruling(book.policy, ruling_on(book, link.left, link.right)) if book else None
    if link.vouched:
        return "; ".join(filter(None, [ruled, VOUCHED_FOR]))
    return ruled or "their evidence is strong enough"


def _barrier(resolution: Resolution, a: Ints, b: Ints) -> int:
    constraints = resolution.constraints
    apart = np.concatenate([constraints.apart, constraints.unsure])
    if (np.isin(apart, a).any(axis=1) & np.isin(apart, b).any(axis=1)).any():
        return DECIDED_APART
    shares_source = np.isin(
        resolution.packed.source.take(a), resolution.packed.source.take(b)
    ).any()
    return SAME_SOURCE if constraints.link and shares_source else NO_RULE


def _between(resolution: Resolution, pairs: Ints, a: int, b: int) -> Mask:
    entity = resolution.clusters.entity
    return np.equal(pair_codes(entity.take(pairs)), pair_codes(entity.take([[a, b]])))


def _apart_by_policy(
    book: Rulebook, a: int, b: int, between: Table, barrier: int
) -> tuple[str, str | None]:
    """The reason, and the rule."""
    ruling = ruling_on(book, a, b)
    if barrier != NO_RULE:
        return OBSTACLES[barrier], None
    if ruling["rule"] < 0:
        ruling = next(iter(between[between["action"] > SEPARATE]), ruling)
    fired = int(ruling["rule"] if ruling["rule"] >= 0 else ruling["pair_rule"])
    has_fired = fired < len(book.policy.rules) or ruling["band"] >= 0
    rule = rule_name(book.policy, fired) if has_fired else None
    return describe_ruling(book.policy, ruling), rule


def _apart_by_evidence(resolution: Resolution, sides: list[Ints], barrier: int) -> str:
    groups = np.repeat(np.arange(2, dtype=np.int32), [len(side) for side in sides])
    verdict = compare_nodes(resolution, np.concatenate(sides), groups)[1][0]
    if barrier != NO_RULE or verdict["rule"] >= 0:
        rule = describe_rule(resolution, verdict["rule"] if barrier == NO_RULE else barrier)
        return f"{rule}{' (between their entities)' if len(groups) > 2 else ''}"
    if (
        verdict["related"] < min(verdict["strangers"], resolution.weights.merge_at)
        and verdict["strangers"] > 0
    ):
        return "they look related, as in one household or group, but not the same"
    return _TOO_WEAK


def _why_apart(resolution: Resolution, a: int, b: int) -> tuple[Outcome, str, str | None]:
    entity, edges, book = resolution.clusters.entity, resolution.clusters.edges, resolution.rulebook
    between = edges[_between(resolution, ends_of(edges), a, b)]
    tasks, actions = open_edges(resolution, between)
    if len(tasks) and book:
        reason, rule = describe_ruling(book.policy, tasks[0]), tasks[0]["pair_rule"]
        return "separate" if actions[0] == KEEP else "review", reason, rule_name(book.policy, rule)
    if len(tasks):
        return "review", describe_rule(resolution, tasks[0]["rule"]) or _UNDECIDED, None
    sides = [np.flatnonzero(entity == entity[node]).astype(np.int32) for node in (a, b)]
    barrier = _barrier(resolution, *sides)
    reason, fired = (
        _apart_by_policy(book, a, b, between, barrier)
        if book
        else (_apart_by_evidence(resolution, sides, barrier), None)
    )
    if barrier == NO_RULE and _between(resolution, resolution.constraints.dismissed, a, b).any():
        reason = f"{reason}; " * (reason != _TOO_WEAK) + "the LLM holds them to be different"
    return "separate", reason, fired


def trace(resolution: Resolution, a: int, b: int) -> Trace:
    compared, book = _were_compared(resolution, a, b), resolution.rulebook
    if resolution.clusters.entity[a] == resolution.clusters.entity[b]:
        path = _merge_path(resolution, a, b)
        rule = rule_behind(book, path[0]) if len(path) == 1 else None
        return Trace("merge", _why_merged(book, path), compared, path, rule)
    outcome, reason, rule = _why_apart(resolution, a, b)
    if not compared and outcome == "separate" and not book:
        findings = compare_nodes(resolution, np.array([a, b], np.int32))[0]
        alike = (findings["level"] <= PART).any()
        cause = (
            "what they share is too common or too loose a key" if alike else "they share no value"
        )
        reason = f"never compared: {cause}" + f"; besides, {reason}" * (reason != _TOO_WEAK)
    elif book and not compared and outcome == "separate":
        reason = f"never compared, as no key brings them together; if they were: {reason}"
    return Trace(outcome, reason, compared, [], rule)
