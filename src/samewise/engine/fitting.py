"""Refine the built-in weights on the data, and on labelled pairs if there are any.

Expectation maximisation over a sample of candidate pairs, with three classes: the same, related,
and strangers. The built-in odds act as pairs already seen, so little data moves them little.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from samewise.arrays.threads import in_parallel
from samewise.arrays.types import Floats, Ints, Longs, Mask, Table
from samewise.engine.kernels.evidence import NO_RULE, TOO_COMMON, VERDICT, Weights
from samewise.engine.kernels.pairs import find_near, reweigh
from samewise.engine.packing import Packed
from samewise.engine.rarity import Counts
from samewise.engine.scoring import judge, new_findings, probability_of
from samewise.engine.weights import PRIOR_PAIRS, Estimate, weights_for
from samewise.fields.compare.levels import BIT, CLOSE, MISSING, PART, SAME
from samewise.fields.kind import DISTINCTIVE, IDENTIFIES, VETO_ONLY
from samewise.schema.entity_types import traits_of

_SAMPLE_PAIRS = 25_000
_ROUNDS = 10
_PRIOR_RELATIVES = 50  # related pairs assumed on top of those seen
_LEAST_OF_PRIOR = 0.25  # many exact copies must not make every slip look fatal
_NOISE_SHARES = 0.02, 0.3
_NOISE_PAIRS = 30
_UNSHARED = 0.012


class Examples(NamedTuple):
    """Pairs of rows, in an order that depends only on their content. Labelled ones are [n, 2]."""

    left: Ints
    right: Ints
    same: Ints
    different: Ints


def _verdicts(weights: Weights, findings: Table) -> Table:
    verdicts = np.empty(len(findings), VERDICT)
    reweigh(weights, findings, verdicts)
    return verdicts


def _posteriors(weights: Weights, findings: Table, could_be_same: Mask) -> tuple[Floats, Floats]:
    """Each pair's chance of being the same, and of being related."""
    verdicts = _verdicts(weights, findings)
    strangers, related = (
        np.exp2(np.clip(verdicts[v] / -BIT, -60, 60)) for v in ("strangers", "related")
    )
    total = could_be_same + strangers + related
    return could_be_same / total, related / total


def _could_be_same(packed: Packed, weights: Weights, findings: Table) -> Mask:
    """Pairs that break only vetoes which the data may yet prove noisy."""
    firm = weights.slots.copy()
    yielding = [
        at for at, s in enumerate(packed.slots) if s.prior.veto and s.prior.veto.yields_to_noise
    ]
    firm["vetoes"][yielding] = 0
    rules = _verdicts(weights._replace(slots=firm), findings)["rule"]
    return np.isin(rules, (NO_RULE, TOO_COMMON))


def _teaching_levels(weights: Weights, findings: Table, labelled: Mask) -> list[Longs]:
    """Each slot's levels in the pairs that are labelled, or no strangers without its group."""
    groups = weights.slots["group"]

    def vouched_without(group: int) -> Mask:
        slots = weights.slots.copy()
        slots["role"][groups == group] = VETO_ONLY
        return _verdicts(weights._replace(slots=slots), findings.copy())["strangers"] > 0

    vouched = in_parallel(vouched_without, range(groups.max(initial=0) + 1))
    return [
        np.where(vouched[group] | labelled, levels, MISSING).astype(np.int64)
        for group, levels in zip(groups.tolist(), findings["level"].T, strict=True)
    ]


def _tally(levels: list[Longs], chances: Floats) -> Floats:
    return np.array(
        [np.bincount(row, chances, MISSING + 1)[:MISSING] for row in levels], np.float64
    ).reshape(-1, MISSING)


def _blend(prior: Floats, seen: Floats) -> Floats:
    odds = (seen + PRIOR_PAIRS * prior) / (seen.sum(axis=1, keepdims=True) + PRIOR_PAIRS)
    blended: Floats = np.maximum(odds, prior * _LEAST_OF_PRIOR)
    return blended


def _drop_noisy_vetoes(packed: Packed, slots: Table, same: Floats, related: Floats) -> None:
    """A veto goes if many matches break it, with near misses to show for it and few relatives."""
    for row, slot, seen, relatives in zip(slots, packed.slots, same, related, strict=True):
        veto = slot.prior.veto
        if veto is None or not veto.yields_to_noise:
            continue
        broken = seen[list(veto.levels)].sum()
        excess = broken - relatives.sum() / 4
        often = excess > max(_NOISE_PAIRS, _NOISE_SHARES[0] * seen.sum())
        if (
            often
            and broken < _NOISE_SHARES[1] * seen.sum()
            and seen[CLOSE : PART + 1].sum() > broken / 8
        ):
            row["vetoes"] = 0


def _trust_unshared(packed: Packed, slots: Table, related: Floats) -> None:
    """An email or number that relatives in this data prove not to share identifies its holder."""
    for row, slot, odds in zip(slots, packed.slots, related, strict=True):
        if slot.prior.role & DISTINCTIVE and slot.prior.max_holders and odds[SAME] < _UNSHARED:
            row["role"] |= IDENTIFIES


def _expected_strangers(weights: Weights, findings: Table) -> float:
    return float(probability_of(-_verdicts(weights, findings)["strangers"]).sum()) + PRIOR_PAIRS


def _namesakes(packed: Packed, weights: Weights, findings: Table, now: Floats) -> Floats:
    """Move each uniqueness towards what the other fields say of pairs that agree in that slot."""
    moved = now.copy()
    for at, slot in enumerate(packed.slots):
        if slot.prior.uniqueness:
            agreeing = findings.take(np.flatnonzero(findings["level"][:, at] < PART), axis=0)
            seen = _expected_strangers(weights, agreeing)
            agreeing["level"][:, np.arange(len(now)) != at] = MISSING
            step = 3 * np.log2(seen / _expected_strangers(weights, agreeing))
            moved[at] = np.clip(now[at] + step, 0, slot.prior.uniqueness)
    return moved


def _sample(examples: Examples) -> tuple[Ints, Ints, Floats, int]:
    """Pairs to learn from, their labels (NaN for none), and how many an unlabelled one is."""
    stride = len(examples.left) // _SAMPLE_PAIRS + 1
    unlabelled = np.column_stack([examples.left[::stride], examples.right[::stride]])
    parts = unlabelled, examples.same, examples.different
    left, right = np.ascontiguousarray(np.concatenate(parts, dtype=np.int32).T)
    return left, right, np.repeat([np.nan, 1, 0], [len(part) for part in parts]), stride


def _has_settled(earlier: Weights, later: Weights) -> bool:
    moves = [
        *(later.slots["match"] - earlier.slots["match"]).flat,
        *np.subtract(later.related_priors, earlier.related_priors),
    ]
    return bool(np.abs(moves).max() <= 1)


def fit(packed: Packed, counts: list[Counts], examples: Examples, merge_at: int) -> Weights:
    """Weights for the rarities now in the store."""
    built_in = estimate = Estimate.built_in(packed)
    weights = weights_for(packed, counts, estimate, merge_at)
    left, right, labels, stride = _sample(examples)
    findings, is_near = new_findings(len(left), weights), np.empty(len(left), np.int32)
    judge(packed.store, weights, packed.cells, left, right, findings)
    find_near(weights.slots, findings, is_near)
    unlabelled = np.isnan(labels)
    could_be_same = _could_be_same(packed, weights, findings) & (labels != 0)
    # Names, birth dates and sites define who is related. Only personal numbers and addresses vary.
    varies = np.array(
        [bool(s.prior.max_holders and not s.prior.group) for s in packed.slots], np.bool_
    )
    for round_number in range(_ROUNDS):
        if round_number in (0, 2):
            levels = _teaching_levels(weights, findings, ~unlabelled)
        same, kin = _posteriors(weights, findings, could_be_same)
        same[labels == 1], kin[labels == 1] = 1, 0
        seen_same, seen_kin = _tally(levels, same), _tally(levels, kin)
        all_same = np.bincount(is_near, same, 2) + _PRIOR_RELATIVES * np.exp2(
            built_in.same_per_related
        )
        estimate = Estimate(
            match=_blend(built_in.match, seen_same),
            related=np.where(varies[:, None], _blend(built_in.related, seen_kin), built_in.related),
            same_per_related=np.log2(all_same / (np.bincount(is_near, kin, 2) + _PRIOR_RELATIVES)),
            namesakes=_namesakes(packed, weights, findings, estimate.namesakes),
            same_pairs=float(same[unlabelled].sum() * stride),
        )
        earlier, weights = weights, weights_for(packed, counts, estimate, merge_at)
        if round_number > 2 and _has_settled(earlier, weights):
            break
    bounded = np.clip(
        estimate.same_per_related, 0, traits_of(packed.entity_type).most_same_per_related
    )
    weights = weights_for(packed, counts, replace(estimate, same_per_related=bounded), merge_at)
    _drop_noisy_vetoes(packed, weights.slots, seen_same, seen_kin)
    _trust_unshared(packed, weights.slots, estimate.related)
    return weights
