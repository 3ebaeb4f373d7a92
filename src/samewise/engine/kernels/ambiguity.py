"""Hold back records that fit two incompatible entities about equally well."""

from samewise.arrays.compiled import helper, inlined, kernel
from samewise.arrays.types import Longs
from samewise.engine.kernels.evidence import DECIDED_APART, NO_RULE, SAME_SOURCE, Weights
from samewise.engine.kernels.merging import Batch, judge, merge_component, node_barrier
from samewise.engine.kernels.profiles import absorb, copy_profile
from samewise.fields.compare.levels import BIT
from samewise.fields.compare.store import Store

_CLEAR_LEAD = 7 * BIT
_NO_FIT, _EXCLUDED = -20_000, -30_000
_PLAINLY_RELATED = -2 * BIT
_MAX_SEARCHED = 64  # members of an entity, counting from the record on the edge


@helper
def _keeps_apart(rule: int, related: int) -> bool:
    """A veto, a declaration, or evidence that the two are plainly just related."""
    return rule >= 0 or rule in (SAME_SOURCE, DECIDED_APART) or related < _PLAINLY_RELATED


@helper
def _fit(store: Store, weights: Weights, batch: Batch, node: int, profile: int) -> int:
    """How well one record fits a profile, if well enough to merge."""
    own, other = batch.own[node], batch.profiles[profile]
    (score, strangers, related, rule), _ = judge(store, weights, own, other, batch.found, 0)
    if _keeps_apart(rule, related):
        return _EXCLUDED
    return strangers if score >= weights.merge_at else _NO_FIT


@inlined
def _anchor(store: Store, weights: Weights, batch: Batch, node: int, is_first: bool) -> None:
    core = batch.profiles[len(batch.nodes)]
    if is_first:
        copy_profile(core, batch.own[node])
    else:
        absorb(store, weights.slots, core, batch.own[node], False)
    batch.nodes[node]["anchored"] = True


@inlined
def _find_core(store: Store, weights: Weights, batch: Batch, start: int, rival: int) -> bool:
    """Gather the members that cannot belong to the rival into the spare profile."""
    nodes, member, found_any = batch.nodes, start, False
    for _ in range(min(nodes[nodes[start]["root"]]["size"], _MAX_SEARCHED)):
        node = nodes[member]
        barred = node["pinned"] or node_barrier(batch, member, rival) != NO_RULE
        node["rival"] = _EXCLUDED if barred else _fit(store, weights, batch, member, rival)
        node["anchored"] = False
        if node["rival"] == _EXCLUDED:
            _anchor(store, weights, batch, member, not found_any)
            found_any = True
        member = node["next"]
    return found_any


@inlined
def _hold_torn(store: Store, weights: Weights, batch: Batch, start: int, rival: int) -> bool:
    """Grow the core by the members that clearly prefer it, and hold those that do not."""
    nodes = batch.nodes
    size = min(nodes[nodes[start]["root"]]["size"], _MAX_SEARCHED)
    grew, held_any = True, False
    while grew:
        member, grew = start, False
        for _ in range(size):
            if not nodes[member]["anchored"]:
                fit = _fit(store, weights, batch, member, len(nodes))
                if fit > max(nodes[member]["rival"], _NO_FIT) + _CLEAR_LEAD:
                    _anchor(store, weights, batch, member, False)
                    grew = True
            member = nodes[member]["next"]
    member = start
    for _ in range(size):
        if not nodes[member]["anchored"] and nodes[member]["rival"] > _NO_FIT:
            nodes[member]["held"] = held_any = True
        member = nodes[member]["next"]
    return held_any


@inlined
def _hold_ambiguous(store: Store, weights: Weights, batch: Batch, edges: tuple[int, int]) -> bool:
    nodes, held_any = batch.nodes, False
    for index in range(edges[0], edges[1]):
        edge = batch.edges[index]
        left, right = edge["left"] + 0, edge["right"] + 0
        if edge["pair_score"] < 0:
            continue
        if nodes[left]["root"] == nodes[right]["root"] or not _keeps_apart(
            edge["rule"] + 0, edge["score"] + 0
        ):
            continue
        for node, other in ((left, right), (right, left)):
            rival = nodes[other]["root"] + 0
            if (
                not nodes[node]["held"]
                and _fit(store, weights, batch, node, rival) > _NO_FIT
                and _find_core(store, weights, batch, node, rival)
            ):
                held_any |= _hold_torn(store, weights, batch, node, rival)
    return held_any


@kernel
def cluster_components(
    store: Store, weights: Weights, batch: Batch, node_starts: Longs, edge_starts: Longs
) -> None:
    """Merge each component, and merge it again without any records that turn out ambiguous."""
    for component in range(len(node_starts) - 1):
        nodes = node_starts[component], node_starts[component + 1]
        edges = edge_starts[component], edge_starts[component + 1]
        for attempt in range(2):
            merge_component(store, weights, batch, nodes, edges)
            if attempt or not _hold_ambiguous(store, weights, batch, edges):
                break
