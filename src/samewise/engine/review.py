"""Pick the pairs that a person should look at."""

from typing import NamedTuple

import numpy as np

from samewise.arrays.hashing import distinct, mixed
from samewise.arrays.runs import stable_order
from samewise.arrays.types import Floats, Ints, Longs, Mask, Table
from samewise.engine.kernels.evidence import (
    AMBIGUOUS,
    ELSEWHERE,
    NO_RULE,
    NOT_DISTINCTIVE,
    TOO_COMMON,
)
from samewise.engine.reasons import describe_edges
from samewise.engine.resolution import Resolution
from samewise.engine.scoring import probability_of


class ReviewPairs(NamedTuple):
    left: Longs  # records
    right: Longs
    probability: Floats
    reasons: list[str]
    reason_of_pair: Ints


def is_undecided(resolution: Resolution, edges: Table) -> Mask:
    """Of edges between two entities: nothing rules them out, and they are likely enough."""
    open_rules = NO_RULE, NOT_DISTINCTIVE, TOO_COMMON, AMBIGUOUS, ELSEWHERE
    return np.logical_and(
        np.isin(edges["rule"], open_rules), edges["score"] >= resolution.review_at
    )


def review_pairs(resolution: Resolution) -> ReviewPairs:
    """The strongest pair of records between each two undecided entities, best first."""
    entity, edges = resolution.clusters.entity, resolution.clusters.edges
    edges = edges.take(np.flatnonzero(entity.take(edges["left"]) != entity.take(edges["right"])))
    edges = edges[is_undecided(resolution, edges)]
    ends = mixed(entity.take(edges["left"])) + mixed(entity.take(edges["right"]))
    edges = edges.take(distinct(ends).firsts)
    # At best one of the two entities that an ambiguous record fits is its own.
    scores = np.where(edges["rule"] == AMBIGUOUS, 0, edges["score"]).astype(np.int32)
    order = stable_order(scores.max(initial=0) - scores)
    edges, scores = edges.take(order), scores.take(order)
    reasons, reason_of_pair = describe_edges(resolution, edges)
    left, right = (resolution.packed.record_of_node.take(edges[end]) for end in ("left", "right"))
    return ReviewPairs(left, right, probability_of(scores), reasons, reason_of_pair)
