"""Sort one type's compared pairs by what became of them. Pairs are edges between nodes."""

from typing import NamedTuple

import numpy as np

from samewise.arrays.hashing import mixed
from samewise.arrays.types import Ints, Mask, Table
from samewise.engine.clustering import new_edges
from samewise.engine.graph import distinct_pairs, no_pairs, pair_codes
from samewise.engine.kernels.evidence import NO_RULE
from samewise.engine.packing import Packed
from samewise.engine.policy.judging import Pairs
from samewise.engine.reasons import compare_nodes, is_vouched
from samewise.engine.resolution import Resolution
from samewise.engine.rough_entities import shared_bits
from samewise.formats.columns import lowest

_MOST_SAMPLED, _FEWEST_SAMPLED, _SLOTS_SAMPLED = 3000, 100, 60_000


class Outcomes(NamedTuple):
    merges: Table  # by evidence or by rules
    by_llm: Table
    by_decision: int
    near_misses: Table  # those that the engine kept, and that join two entities
    apart: int  # all compared pairs that ended in two entities
    sample: Table  # of those, judged again, as the engine forgets the poor and the vetoed
    most_alike: Table  # likewise, if the sample is not all of them: those with most in common


def sample_size(packed: Packed) -> int:
    """Fewer pairs where each has many slots to compare."""
    return max(min(_MOST_SAMPLED, _SLOTS_SAMPLED // max(len(packed.slots), 1)), _FEWEST_SAMPLED)


def is_vetoed(resolution: Resolution, edges: Table) -> Mask:
    if book := resolution.rulebook:
        vetoes = [at for at, rule in enumerate(book.policy.rules) if rule.then == "apart"]
        return np.isin(edges["rule"], vetoes)
    return np.asarray(edges["rule"] >= 0)


def _judged(resolution: Resolution, pairs: Ints) -> Table:
    """Under learnt weights, `pair_score` is the evidence against being strangers."""
    if not len(pairs):
        return resolution.clusters.edges[:0]
    left, right = np.ascontiguousarray(pairs.T)
    if book := resolution.rulebook:
        return Pairs(book, left, right).rulings()
    edges, verdicts = new_edges(left, right), compare_nodes(resolution, pairs.ravel())[1]
    edges["score"], edges["rule"] = verdicts["score"], verdicts["rule"]
    edges["pair_score"] = verdicts["strangers"]
    return edges


def _most_alike(packed: Packed, rows: tuple[Ints, Ints], most: int) -> Ints:
    """Ties at the cut are all left out, so that the order of the rows does not matter."""
    bits = shared_bits(packed, rows, packed.size)
    above = np.flatnonzero(bits > np.partition(bits, -most)[-most])
    return distinct_pairs(packed.node_of_row.take(np.column_stack([own[above] for own in rows])))


def _compared_and_apart(resolution: Resolution) -> tuple[int, Table, Table]:
    packed, (left, right) = resolution.packed, resolution.candidates
    entity, size = resolution.clusters.entity.take(packed.node_of_row), sample_size(packed)
    at = np.flatnonzero(entity.take(left) != entity.take(right))
    rows = left.take(at), right.take(at)
    pairs = np.stack(packed.node_pairs(rows)).T
    sample = distinct_pairs(pairs[lowest(mixed(pair_codes(pairs)), size)])
    alike = _most_alike(packed, rows, size // 3) if len(pairs) > size else no_pairs()
    judged = _judged(resolution, np.concatenate([sample, alike]))
    return len(pairs), judged[: len(sample)], judged[len(sample) :]


def outcomes_of(resolution: Resolution) -> Outcomes:
    entity, edges = resolution.clusters.entity, resolution.clusters.edges
    merges = edges.compress(edges["merged"])
    by_llm, by_decision = merges[:0], merges["decided"]
    if len(resolution.constraints.vouched):
        vouched = is_vouched(resolution, merges) & ~by_decision
        by_llm, merges, by_decision = merges[vouched], merges[~vouched], by_decision[~vouched]
    if by_decision.any():
        if not resolution.rulebook:  # a decision carries whole entities past what stops them
            is_short = merges["score"] < resolution.weights.merge_at
            by_decision = by_decision | is_short | (merges["rule"] != NO_RULE)
        merges = merges.compress(~by_decision)
    near_misses = edges.compress(entity.take(edges["left"]) != entity.take(edges["right"]))
    return Outcomes(
        merges, by_llm, int(by_decision.sum()), near_misses, *_compared_and_apart(resolution)
    )
