"""Make a way of merging obey what people have declared."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from samewise.arrays.types import Ints, Mask, Table
from samewise.engine.clustering import Clusters, ends_of
from samewise.engine.constraints import Constraints
from samewise.engine.graph import components, no_pairs, pair_codes
from samewise.engine.kernels.evidence import DECIDED_APART

# Takes edges, strongest first. It joins the `same` pairs and never those that are `apart`.
Merge = Callable[[Table, Constraints], Clusters]


def _merges_around(
    merge: Merge, size: int, edges: Table, constraints: Constraints, nodes: Ints
) -> Ints:
    """The pairs that evidence alone merges to form the entities of these nodes."""
    component = components(size, edges["left"], edges["right"])
    near = edges[np.isin(component.take(edges["left"]), component.take(nodes))]
    alone = merge(near, replace(constraints, same=no_pairs(), vouched=no_pairs()))
    made = alone.edges[alone.edges["merged"]]
    made = made[np.isin(alone.entity.take(made["left"]), alone.entity.take(nodes))]
    return ends_of(made)


def _merge_as_declared(
    merge: Merge, size: int, edges: Table, constraints: Constraints, carries: bool
) -> Clusters:
    declared = constraints.declared
    if not len(declared):
        return merge(edges, constraints)
    carried = no_pairs()
    if carries:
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


def _contradicted(clusters: Clusters, constraints: Constraints) -> Mask:
    """The vouched pairs in an entity that also holds a pair which the LLM dismissed."""
    a, b = clusters.entity.take(constraints.dismissed).T
    return np.asarray(np.isin(clusters.entity.take(constraints.vouched), a[a == b]).all(axis=1))


def cluster(
    merge: Merge, size: int, edges: Table, constraints: Constraints, *, carries: bool
) -> Clusters:
    """If it `carries`, two nodes declared the same bring their entities along, past any veto.

    An unsure pair is parted only if it would merge. Were it parted beforehand, a record that is
    torn between two entities would fall to the other one.
    """
    unsure = constraints.unsure
    while True:
        clusters = _merge_as_declared(merge, size, edges, constraints, carries)
        has_merged = np.equal(*clusters.entity.take(unsure).T)
        is_void = _contradicted(clusters, constraints)
        if not (has_merged.any() or is_void.any()):
            break
        also_apart = np.concatenate([constraints.also_apart, unsure[has_merged]])
        constraints = replace(
            constraints, also_apart=also_apart, vouched=constraints.vouched[~is_void]
        )
        unsure = unsure[~has_merged]
    if len(unsure):
        ends = ends_of(clusters.edges)
        faced, decided = (pair_codes(clusters.entity.take(pairs)) for pairs in (ends, unsure))
        clusters.edges["rule"][np.isin(faced, decided)] = DECIDED_APART
    return clusters
