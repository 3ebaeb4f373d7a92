"""Pick the pairs that a person should look at."""

from typing import NamedTuple

import numpy as np

from samewise.arrays.hashing import distinct, mixed
from samewise.arrays.runs import stable_order
from samewise.arrays.types import Floats, Ints, Longs, Table
from samewise.engine.clustering import ends_of
from samewise.engine.graph import pair_codes
from samewise.engine.kernels.evidence import (
    AMBIGUOUS,
    ELSEWHERE,
    NO_RULE,
    NOT_DISTINCTIVE,
    TOO_COMMON,
)
from samewise.engine.policy.judging import ASK, REVIEW, SCALE, SEPARATE
from samewise.engine.policy.reasons import describe_rulings, waiting
from samewise.engine.reasons import describe_edges
from samewise.engine.resolution import Resolution
from samewise.engine.scoring import probability_of


class ReviewPairs(NamedTuple):
    left: Longs  # records
    right: Longs
    score: Floats
    action: Ints  # KEEP as a candidate, REVIEW, or ASK the LLM first if there is one
    reasons: list[str]
    reason_of_pair: Ints


def _actions(resolution: Resolution, edges: Table) -> Ints:
    if resolution.rulebook:
        return waiting(resolution.rulebook.policy, edges)
    actions = np.full(len(edges), SEPARATE, np.int32)
    actions[np.isin(edges["rule"], (NO_RULE, NOT_DISTINCTIVE, TOO_COMMON, ELSEWHERE))] = ASK
    actions[edges["rule"] == AMBIGUOUS] = REVIEW
    actions[edges["score"] < resolution.review_at] = SEPARATE
    return actions


def open_edges(resolution: Resolution, edges: Table) -> tuple[Table, Ints]:
    """The strongest edge between each two entities that nothing has settled, and its action."""
    entity, constraints = resolution.clusters.entity, resolution.constraints
    edges = edges.compress(entity.take(edges["left"]) != entity.take(edges["right"]))
    actions, faced = _actions(resolution, edges), pair_codes(entity.take(ends_of(edges)))
    at = np.flatnonzero(actions != SEPARATE)
    at = at.take(distinct(mixed(faced.take(at))).firsts)
    is_dismissed = np.isin(faced.take(at), pair_codes(entity.take(constraints.dismissed)))
    at = at[~is_dismissed | (actions.take(at) == REVIEW)]
    return edges.take(at), actions.take(at)


def review_pairs(resolution: Resolution) -> ReviewPairs:
    """Best first."""
    (edges, actions), book = open_edges(resolution, resolution.clusters.edges), resolution.rulebook
    scores = edges["score"].astype(np.int32)
    if not book:  # at best one of the two entities that an ambiguous record fits is its own
        scores[edges["rule"] == AMBIGUOUS] = 0
    order = stable_order(scores.max(initial=0) - scores)
    edges, scores = edges.take(order), scores.take(order)
    left, right = (resolution.packed.record_of_node.take(edges[end]) for end in ("left", "right"))
    shown = scores / SCALE if book else probability_of(scores).round(3)
    reasons = describe_rulings(book, edges) if book else describe_edges(resolution, edges)
    return ReviewPairs(left, right, shown, actions.take(order), *reasons)
