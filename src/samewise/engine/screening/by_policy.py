"""Judge queries against entities by the rules of a policy."""

import math
from functools import cache

import numpy as np

from samewise.arrays.runs import highest
from samewise.arrays.types import Ints, Longs, Table
from samewise.engine.clustering import ends_of
from samewise.engine.graph import no_pairs
from samewise.engine.kernels.evidence import NO_RULE, Weights
from samewise.engine.policy.guards import guards_of
from samewise.engine.policy.inspecting import AGREEMENTS
from samewise.engine.policy.judging import MERGE, SCALE, SEPARATE, Pairs
from samewise.engine.policy.obstacles import Barriers, Gathering
from samewise.engine.policy.reasons import describe_rulings, waiting
from samewise.engine.policy.rulebook import Rulebook
from samewise.engine.screening.by_evidence import compare_rows
from samewise.engine.screening.meetings import (
    LEAST_NAME_SCORE,
    MATCH,
    NAME_ONLY,
    REVIEW,
    VETOED,
    Explained,
    FieldMatch,
    Judged,
    Meetings,
)


def _note_obstacles(book: Rulebook, entity: Ints, rulings: Table) -> None:
    """Another member of the entity may stand in the way."""
    nodes, barriers = np.arange(len(entity), dtype=np.int32), Barriers(no_pairs(), no_pairs(), None)
    is_open = (rulings["action"] > SEPARATE) & (rulings["rule"] == NO_RULE)
    for fired in np.unique(rulings["pair_rule"][is_open]).tolist():
        own = (is_open & (rulings["pair_rule"] == fired)).nonzero()[0]
        ends, guards = ends_of(rulings.take(own)), guards_of(book.policy, fired)
        gathering = Gathering(book, guards, barriers, entity, nodes, ends.ravel())
        rulings["rule"][own] = gathering.obstacles(gathering.number_of(ends))


def _explain(book: Rulebook, rulings: Table) -> Explained:
    reasons, reason_of = describe_rulings(book, rulings)
    explained: Explained = [(reasons[at], []) for at in reason_of.tolist()]
    pairs, field = Pairs(book, rulings["left"].copy(), rulings["right"].copy()), cache(FieldMatch)
    for name in book.policy.values:
        agreement = pairs.agreement(name)
        is_known = ~np.isnan(agreement)
        similarity = pairs.similarity(name, is_known).round(4).tolist()
        for at in is_known.nonzero()[0].tolist():
            alike = None if math.isnan(similarity[at]) else similarity[at]
            explained[at][1].append(field(name, AGREEMENTS[agreement[at]], None, alike))
    return explained


def judge_by_policy(met: Meetings, weights: Weights, book: Rulebook) -> Judged:
    """The weights only say how alike the names are."""
    of_pairs, rules = Pairs(book, met.query, met.member).rulings(), book.policy.rules
    merit = of_pairs["action"].astype(np.int64) * 2 + met.is_preferred << 16 | of_pairs["score"]
    rulings = of_pairs.take(best := highest(merit, met.meeting, met.size))
    _note_obstacles(book, met.entity, rulings)
    outcome = np.where(waiting(book.policy, rulings) > SEPARATE, REVIEW, NAME_ONLY)
    outcome[(rulings["action"] == MERGE) & (rulings["rule"] == NO_RULE)] = MATCH
    outcome[np.isin(rulings["rule"], [at for at, r in enumerate(rules) if r.then == "apart"])] = (
        VETOED
    )
    name_score = compare_rows(met, weights).name_score
    shown: Longs = ((name_score >= LEAST_NAME_SCORE) | (outcome <= REVIEW)).nonzero()[0]
    return Judged(
        best.take(shown),
        outcome.take(shown),
        (rulings["score"] / SCALE * (outcome != VETOED)).take(shown),
        name_score.take(shown),
        rulings["score"].take(shown),
        lambda chosen: _explain(book, rulings.take(shown.take(chosen))),
    )
