"""Make a way of merging obey what people have declared."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from samewise.arrays.types import Ints, Table
from samewise.engine.clustering import Clusters, ends_of
from samewise.engine.constraints import Constraints
from samewise.engine.graph import components, pair_codes
from samewise.engine.kernels.evidence import DECIDED_APART

# Takes edges, strongest first. It joins the `same` pairs and never those that are `apart`.
Merge = Callable[[Table, Constraints], Clusters]


def _merges_around(
    merge: Merge, size: int, edges: Table, constraints: Constraints, nodes: Ints
) -> Ints:
    """The pairs that evidence alone merges to form the entities of these nodes."""
    component = components(size, edges["left"], edges["right"])
    near = edges[np.isin(component.take(edges["left"]), component.take(nodes))]
    alone = merge(near, replace(constraints, same=constraints.same[:0]))
    made = alone.edges[alone.edges["merged"]]
    made = made[np.isin(alone.entity.take(made["left"]), alone.entity.take(nodes))]
    return ends_of(made)


def _merge_as_declared(merge: Merge, size: int, edges: Table, constraints: Constraints) -> Clusters:
    """Two nodes declared the same bring their entities along."""
    declared = constraints.declared
    if not len(declared):
        return merge(edges, constraints)
    carried = _merges_around(merge, size, edges, constraints, declared.ravel())
    forced = constraints.joinable(
        np.concatenate([constraints.same_id, carried, constraints.alongside]), size
    )
    clusters = merge(edges, replace(constraints, same=forced))
    flagged = np.flatnonzero(clusters.edges["decided"])
    ends = ends_of(clusters.edges.take(flagged))
    by_evidence = np.setdiff1d(pair_codes(carried), pair_codes(constraints.same))
    clusters.edges["decided"][flagged] = ~np.isin(pair_codes(ends), by_evidence)
    return clusters


def cluster(merge: Merge, size: int, edges: Table, constraints: Constraints) -> Clusters:
    """`edges` come strongest first.

    An unsure pair is parted only if it would merge. Were it parted beforehand, a record that is
    torn between two entities would fall to the other one.
    """
    unsure = constraints.unsure
    while True:
        clusters = _merge_as_declared(merge, size, edges, constraints)
        has_merged = np.equal(*clusters.entity.take(unsure).T)
        if not has_merged.any():
            break
        also_apart = np.concatenate([constraints.also_apart, unsure[has_merged]])
        constraints, unsure = replace(constraints, also_apart=also_apart), unsure[~has_merged]
    if len(unsure):
        ends = ends_of(clusters.edges)
        faced, decided = (pair_codes(clusters.entity.take(pairs)) for pairs in (ends, unsure))
        clusters.edges["rule"][np.isin(faced, decided)] = DECIDED_APART
    return clusters
