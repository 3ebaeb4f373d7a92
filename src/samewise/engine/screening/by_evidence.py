"""Judge queries against entities by the weights of a model."""

from functools import cache, partial
from typing import NamedTuple

import numpy as np

from samewise.arrays.runs import highest
from samewise.arrays.types import Floats, Ints, Longs, Mask, Table
from samewise.engine.kernels.evidence import Weights
from samewise.engine.reasons import summarise
from samewise.engine.resolution import REACH
from samewise.engine.scoring import judge, new_findings, probability_of
from samewise.engine.screening.meetings import (
    LEAST_NAME_SCORE,
    MATCH,
    NAME_ONLY,
    REVIEW,
    SAME_NAME_SCORE,
    VETOED,
    Explained,
    FieldMatch,
    Judged,
    Meetings,
)
from samewise.engine.similarity import similarity_of
from samewise.fields.compare.levels import BIT, LEVELS, MISSING
from samewise.fields.encoded import EncodedSlot
from samewise.fields.kind import NAME

_TORN, _TORN_SCORE = "one of its records fits, but another brings a ", 0.5


class RowsCompared(NamedTuple):
    pair: Longs  # of each two rows
    verdicts: Table
    name_score: Floats  # of each meeting


def compare_rows(met: Meetings, weights: Weights) -> RowsCompared:
    packed, row_counts = met.packed, np.diff(met.packed.row_starts)
    left, right = packed.row_pairs(met.query, met.member)
    pair = np.arange(len(met.query)).repeat(
        row_counts.take(met.query) * row_counts.take(met.member)
    )
    findings = new_findings(len(left), weights)
    verdicts = judge(packed.store, weights, packed.cells, left, right, findings)
    naming = {slot.field for slot in packed.slots if slot.prior.role & NAME}
    of_name = np.array([slot.field in naming for slot in packed.slots], np.bool_)
    is_name, name_score = weights.slots["role"][of_name] & NAME > 0, np.zeros(met.size)
    alike = similarity_of(packed.entity_type, is_name, findings["level"][:, of_name])
    sketch = met.sketches.take(left)
    alike = np.maximum(
        alike, SAME_NAME_SCORE * ((sketch == met.sketches.take(right)) & (sketch != 0))
    )
    np.maximum.at(name_score, met.meeting.take(pair), alike)
    return RowsCompared(pair, verdicts, name_score)


def _compare_entities(met: Meetings, weights: Weights, kept: Longs) -> tuple[Table, Table]:
    """As clustering does: on the best evidence in each field, over all the members."""
    place = np.full(met.size, -1, np.int32)
    place[kept] = np.arange(len(kept))
    pairs = (place.take(met.meeting) >= 0).nonzero()[0]
    own, query = place.take(met.meeting.take(pairs)), np.empty(len(kept), np.int32)
    query[own] = met.query.take(pairs)
    left = np.arange(len(kept), dtype=np.int32)
    nodes, groups = np.concatenate(
        [[query, left], [met.member.take(pairs), own + len(kept)]], axis=1
    )
    profiles = met.packed.profiles(weights.slots, nodes, groups) if len(kept) else met.packed.cells
    findings = new_findings(len(kept), weights)
    return findings, judge(met.packed.store, weights, profiles, left, left + len(kept), findings)


def _explain(
    slots: list[EncodedSlot], findings: Table, rules: Ints, is_torn: Mask, chosen: Longs
) -> Explained:
    reason, labels = cache(partial(summarise, slots)), [slot.label for slot in slots]
    field = cache(lambda at, level, bits: FieldMatch(labels[at], LEVELS[level], bits / BIT, None))
    found, places = findings.take(chosen, axis=0), range(len(slots))
    return [
        (
            _TORN * torn + reason(tuple(levels), rule),
            [field(at, levels[at], bits[at]) for at in places if levels[at] != MISSING],
        )
        for levels, bits, rule, torn in zip(
            found["level"].tolist(),
            found["bits"].tolist(),
            rules.take(chosen).tolist(),
            is_torn.take(chosen).tolist(),
            strict=True,
        )
    ]


def judge_by_evidence(met: Meetings, weights: Weights, review_at: int) -> Judged:
    pair, of_rows, name_score = compare_rows(met, weights)
    meeting, is_open = met.meeting.take(pair), of_rows["rule"] < 0
    is_plausible = np.zeros(met.size, np.bool_)
    is_plausible[meeting[is_open & (of_rows["score"] >= review_at - REACH)]] = True
    is_named = name_score >= LEAST_NAME_SCORE
    kept = (is_plausible | is_named).nonzero()[0]
    findings, verdicts = _compare_entities(met, weights, kept)
    scores, rules = verdicts["score"], verdicts["rule"]
    outcome = np.full(len(kept), NAME_ONLY, np.int32)
    outcome[is_plausible.take(kept) & (scores >= review_at)] = REVIEW
    # A load would not even compare two records that share no key.
    outcome[(is_plausible & met.is_keyed).take(kept) & (scores >= weights.merge_at)] = MATCH
    # A load forms the entity anew, so it may side with the record that fits.
    fits_one = np.zeros(met.size, np.bool_)
    fits_one[meeting[is_open & (of_rows["score"] >= weights.merge_at)]] = True
    is_torn = (rules >= 0) & fits_one.take(kept)
    outcome[rules >= 0], outcome[is_torn] = VETOED, REVIEW
    shown = (is_named.take(kept) | (outcome <= REVIEW)).nonzero()[0]
    merit = (met.is_preferred.take(pair) * 2 + is_open + 1 << 16) + of_rows["strangers"]
    kept = kept.take(shown)
    return Judged(
        pair.take(highest(merit, meeting, met.size).take(kept)),
        outcome.take(shown),
        np.where(is_torn, _TORN_SCORE, probability_of(scores) * (rules < 0)).take(shown),
        name_score.take(kept),
        verdicts["strangers"].take(shown),
        lambda chosen: _explain(met.packed.slots, findings, rules, is_torn, shown.take(chosen)),
    )
