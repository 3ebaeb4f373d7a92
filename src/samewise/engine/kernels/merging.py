"""Merge the records of one component, strongest pair first, judging whole entities each time."""

from typing import NamedTuple

import numpy as np

from samewise.arrays.compiled import helper, inlined
from samewise.arrays.types import Ints, Table
from samewise.engine.kernels.evidence import (
    AMBIGUOUS,
    DECIDED_APART,
    NO_RULE,
    SAME_SOURCE,
    VOUCHED,
    Verdict,
    Weights,
    compare_slots,
    doublings,
    weigh,
)
from samewise.engine.kernels.profiles import absorb, copy_profile, fetch_values
from samewise.fields.compare.levels import BIT
from samewise.fields.compare.store import Store

NODE = np.dtype(
    [
        ("root", "i4"),  # the node that stands for this one's entity
        ("next", "i4"),  # an entity's nodes form a ring
        ("size", "i4"),
        ("source", "i4"),  # -1 unless this source is declared free of duplicates
        ("apart_from", "i4"),  # this node's span of Batch.apart
        ("apart_to", "i4"),
        ("rival", "i4"),
        ("constrained", "?"),  # true of a root if any of its nodes has a source or a span
        ("pinned", "?"),  # a decision placed it
        ("held", "?"),  # it fits two entities
        ("anchored", "?"),
    ]
)
EDGE = np.dtype(
    [
        ("left", "i4"),
        ("right", "i4"),
        ("judged_at", "i4"),  # the two entities' joint size when they were last judged
        ("pair_score", "i2"),  # between the two records alone
        ("pair_rule", "i2"),
        ("score", "i2"),  # between their entities
        ("rule", "i2"),
        ("pair_swapped", "?"),
        ("pair_is_whole", "?"),  # both records have one row, so the pair's verdict is theirs
        ("decided", "?"),
        ("merged", "?"),
    ],
    align=True,
)

_MAX_PASSES = 20
_LOOK_AHEAD = 16
_COSTLIEST_SIZE = 16  # a profile holds no more values beyond this
_SIZE_COST = 2 * BIT  # for each doubling of the smaller entity: more values, more chance agreement


class Batch(NamedTuple):
    """Whole components. Nodes are records; a component's edges come strongest first."""

    nodes: Table
    edges: Table
    own: Ints  # each node's own profile
    profiles: Ints  # each root's entity, and one spare at the end
    apart: Ints  # nodes that a decision keeps away
    found: Table


@inlined
def judge(
    store: Store, weights: Weights, a: Ints, b: Ints, found: Table, penalty: int
) -> tuple[Verdict, bool]:
    swapped = compare_slots(store, weights.slots, a, b, found, 0, len(found))
    return weigh(weights, found, penalty), swapped


@helper
def node_barrier(batch: Batch, node: int, root: int) -> int:
    """The declaration or decision that keeps a node out of an entity, or NO_RULE."""
    nodes = batch.nodes
    for index in range(nodes[node]["apart_from"], nodes[node]["apart_to"]):
        if nodes[batch.apart[index]]["root"] == root:
            return DECIDED_APART
    if nodes[node]["source"] >= 0:
        member = root
        for _ in range(nodes[root]["size"]):
            if nodes[member]["source"] == nodes[node]["source"]:
                return SAME_SOURCE
            member = nodes[member]["next"]
    return NO_RULE


@helper
def _barrier(batch: Batch, large: int, small: int) -> int:
    nodes = batch.nodes
    if nodes[large]["constrained"] and nodes[small]["constrained"]:
        member = small
        for _ in range(nodes[small]["size"]):
            rule = node_barrier(batch, member, large)
            if rule != NO_RULE:
                return rule
            member = nodes[member]["next"]
    return NO_RULE


@helper
def _join(nodes: Table, large: int, small: int) -> None:
    member = small
    for _ in range(nodes[small]["size"]):
        nodes[member]["root"] = large
        member = nodes[member]["next"]
    nodes[large]["next"], nodes[small]["next"] = nodes[small]["next"], nodes[large]["next"]
    nodes[large]["size"] += nodes[small]["size"]
    nodes[large]["constrained"] |= nodes[small]["constrained"]


@inlined
def _try_edge(store: Store, weights: Weights, batch: Batch, index: int) -> bool:
    nodes, edge = batch.nodes, batch.edges[index]
    large, small = nodes[edge["left"]]["root"] + 0, nodes[edge["right"]]["root"] + 0
    joint_size = nodes[large]["size"] + nodes[small]["size"]
    if large == small or edge["judged_at"] == joint_size:
        return False
    if nodes[small]["size"] > nodes[large]["size"]:
        large, small = small, large
    a, b = batch.profiles[large], batch.profiles[small]
    score, rule, swapped = edge["pair_score"] + 0, edge["pair_rule"] + 0, edge["pair_swapped"]
    if joint_size > 2 or not edge["pair_is_whole"]:
        penalty = _SIZE_COST * doublings(min(nodes[small]["size"], _COSTLIEST_SIZE))
        (score, _, _, rule), swapped = judge(store, weights, a, b, batch.found, penalty)
    barrier = _barrier(batch, large, small)
    if barrier != NO_RULE:
        rule = barrier
    elif (
        rule == NO_RULE
        and score >= weights.merge_at
        and nodes[large]["held"] != nodes[small]["held"]
    ):
        rule = AMBIGUOUS
    edge["judged_at"], edge["score"], edge["rule"] = joint_size, score, rule
    is_vouched = edge["pair_rule"] == VOUCHED and rule < 0 and barrier == NO_RULE
    is_vouched &= nodes[large]["held"] == nodes[small]["held"]
    if not (edge["decided"] or is_vouched or (rule == NO_RULE and score >= weights.merge_at)):
        return False
    absorb(store, weights.slots, a, b, swapped)
    _join(nodes, large, small)
    edge["merged"] = True
    return True


@inlined
def merge_component(
    store: Store, weights: Weights, batch: Batch, nodes: tuple[int, int], edges: tuple[int, int]
) -> None:
    """Start from single records, and go over the edges until no more merge."""
    for index in range(nodes[0], nodes[1]):
        if index + _LOOK_AHEAD < len(batch.nodes):
            fetch_values(store, batch.own[index + _LOOK_AHEAD], batch.own[index + _LOOK_AHEAD // 2])
        node = batch.nodes[index]
        node["root"], node["next"], node["size"] = index, index, 1
        node["constrained"] = node["source"] >= 0 or node["apart_to"] > node["apart_from"]
        copy_profile(batch.profiles[index], batch.own[index])
    for index in range(edges[0], edges[1]):
        batch.edges[index]["judged_at"], batch.edges[index]["merged"] = 0, False
    for _ in range(_MAX_PASSES):
        merged = False
        for index in range(edges[0], edges[1]):
            merged |= _try_edge(store, weights, batch, index)
        if not merged:
            break
