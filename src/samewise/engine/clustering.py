"""Turn plausible pairs into entities, one connected component at a time."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from samewise.arrays.runs import offsets_of, run_starts, stable_order
from samewise.arrays.threads import in_parallel
from samewise.arrays.types import Ints, Longs, Table
from samewise.engine.constraints import Constraints
from samewise.engine.graph import components
from samewise.engine.kernels.ambiguity import cluster_components
from samewise.engine.kernels.evidence import FINDING, VOUCHED, Weights
from samewise.engine.kernels.merging import EDGE, NODE, Batch
from samewise.engine.packing import PROFILE_DEPTH, Packed

_NODES_PER_BATCH = 10_000


@dataclass(frozen=True)
class Clusters:
    entity: Ints  # for each node, the lowest node of its entity
    edges: Table  # EDGE records between nodes


def new_edges(left: Ints, right: Ints) -> Table:
    edges = np.zeros(len(left), EDGE)
    edges["left"], edges["right"] = left, right
    return edges


def ends_of(edges: Table) -> Ints:
    """The edges as [n, 2] pairs of nodes."""
    return np.column_stack([edges["left"], edges["right"]])


def _node_table(sources: Ints, apart: Ints, pinned: Ints) -> tuple[Table, Ints]:
    """Nodes in batch order, and the list that their `apart` spans point into."""
    nodes = np.zeros(len(sources), NODE)
    nodes["source"] = sources
    nodes["pinned"][pinned] = True
    both_ways = np.concatenate([apart, apart[:, ::-1]])
    if len(both_ways):
        spans = offsets_of(np.bincount(both_ways[:, 0], minlength=len(nodes)))
        nodes["apart_from"], nodes["apart_to"] = spans[:-1], spans[1:]
    return nodes, both_ways[np.argsort(both_ways[:, 0]), 1]


def _batch_bounds(node_starts: Longs) -> list[tuple[int, int]]:
    cuts = np.flatnonzero(run_starts(node_starts[:-1] // _NODES_PER_BATCH)).tolist()
    return list(pairwise([*cuts, len(node_starts) - 1]))


def merge_by_evidence(
    packed: Packed, weights: Weights, edges: Table, constraints: Constraints
) -> Clusters:
    """`edges` come strongest first."""
    decided, vouched = new_edges(*constraints.same.T), new_edges(*constraints.vouched.T)
    decided["decided"] = True
    vouched["pair_rule"], vouched["pair_score"] = VOUCHED, -1
    if len(decided) or len(vouched):
        edges = np.concatenate([decided, edges, vouched])
    component = components(packed.size, edges["left"], edges["right"])
    sizes = np.bincount(component, minlength=packed.size)
    linked = np.flatnonzero(sizes.take(component) > 1)
    members = linked.take(stable_order(component.take(linked))).astype(np.int32)
    position = np.full(packed.size, -1, np.int32)
    position[members] = np.arange(len(members))
    edge_component = component.take(edges["left"])
    edges = edges.take(stable_order(edge_component))
    node_starts = offsets_of(sizes[sizes > 1])
    edge_starts = offsets_of(np.bincount(edge_component, minlength=packed.size)[sizes > 1])
    apart = constraints.apart
    apart = apart[component.take(apart[:, 0]) == component.take(apart[:, 1])]
    own_sources = (
        packed.source.take(members) if constraints.link else np.full(len(members), -1, np.int32)
    )
    nodes, apart_list = _node_table(
        own_sources, position.take(apart), position.take(constraints.same)
    )
    entity = np.arange(packed.size, dtype=np.int32)

    def run(bounds: tuple[int, int]) -> None:
        own_nodes, own_edges = (
            node_starts[bounds[0] : bounds[1] + 1],
            edge_starts[bounds[0] : bounds[1] + 1],
        )
        first = int(own_nodes[0])
        originals, links = members[first : own_nodes[-1]], edges[own_edges[0] : own_edges[-1]]
        for end in ("left", "right"):
            links[end] = position.take(links[end]) - first
        own = packed.profiles(weights.slots, originals)
        shape = len(own) + 1, own.shape[1], max(own.shape[2], PROFILE_DEPTH)
        found = np.zeros(len(weights.slots), FINDING)
        batch = Batch(
            nodes[first : own_nodes[-1]],
            links,
            own,
            np.empty(shape, np.int32),
            apart_list - first,
            found,
        )
        cluster_components(
            packed.store, weights, batch, own_nodes - first, own_edges - own_edges[0]
        )
        for end in ("left", "right"):
            links[end] = originals.take(links[end])
        roots = batch.nodes["root"]
        entity[originals] = originals.take(
            components(len(roots), np.arange(len(roots), dtype=np.int32), roots)
        )

    in_parallel(run, _batch_bounds(node_starts))
    return Clusters(entity, edges)
