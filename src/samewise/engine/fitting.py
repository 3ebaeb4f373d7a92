"""Refine the built-in weights on the data, without labels.

Expectation maximisation over a sample of candidate pairs, with three classes: the same, related,
and strangers. The built-in odds act as pairs already seen, so little data moves them little.
"""

from dataclasses import dataclass, replace

import numpy as np

from samewise.arrays.threads import in_parallel
from samewise.arrays.types import Floats, Ints, Longs, Mask, Table
from samewise.engine.kernels.evidence import NOT_DISTINCTIVE, SLOT, VERDICT, Weights
from samewise.engine.kernels.pairs import find_near, reweigh
from samewise.engine.kernels.rating import UNSEEN
from samewise.engine.packing import Packed
from samewise.engine.rarity import Counts
from samewise.engine.scoring import judge, new_findings, probability_of
from samewise.fields.compare.levels import BIT, CLOSE, MISSING, PART, SAME
from samewise.fields.kind import DISTINCTIVE, IDENTIFIES, VETO_ONLY
from samewise.schema.entity_types import TRAITS

_SAMPLE_PAIRS = 25_000
_ROUNDS = 10
_PRIOR_PAIRS = 100
_LEAST_OF_PRIOR = 0.25  # many exact copies must not make every slip look fatal
_NOISE_SHARES = 0.02, 0.3
_NOISE_PAIRS = 30
_UNSHARED = 0.012


@dataclass(frozen=True)
class _Estimate:
    match: Floats  # [slot, level]
    related: Floats
    same_per_related: Floats  # in bits, as Weights.related_priors
    namesakes: Floats  # for each slot, the bits of its uniqueness that the data takes back
    same_pairs: float = 0.0  # among all candidates


def _fixed(bits: Floats | float) -> Ints:
    return np.rint(np.multiply(bits, BIT)).astype(np.int32)


def _slot_table(packed: Packed, counts: list[Counts]) -> Table:
    table = np.zeros(len(packed.slots), SLOT)
    table["group"] = packed.groups
    for row, slot, counted in zip(table, packed.slots, counts, strict=True):
        prior = slot.prior
        row["comparer"], row["role"] = slot.slot.comparer, prior.role
        row["swaps_with_next"] = slot.slot.swaps_with_next
        row["tells_from_related"] = prior.related is not None
        row["miss"] = _fixed(-np.log2(1 - counted.collision))
        if prior.veto:
            row["vetoes"] = sum(1 << level for level in prior.veto.levels)
            row["lifted_by"] = prior.veto.lifted_by
    return table


def _weights(base: Weights, estimate: _Estimate, records: int) -> Weights:
    slots = base.slots.copy()
    slots["match"][:, :MISSING] = _fixed(np.log2(estimate.match))
    slots["related"][:, :MISSING] = _fixed(np.log2(estimate.related))
    for odds in ("match", "related"):
        slots[odds][:, :PART] -= _fixed(estimate.namesakes)[:, None]
    rate = (estimate.same_pairs + UNSEEN / 4) / ((records + UNSEEN) ** 2 / 2)
    # The more the data is seen to repeat itself, the less a namesake from outside it is to be feared.
    closedness = int(_fixed(np.log2(1 + estimate.same_pairs / _PRIOR_PAIRS)))
    return base._replace(
        slots=slots,
        strangers_prior=int(_fixed(np.log2(rate))),
        related_priors=tuple(_fixed(estimate.same_per_related).tolist()),
        needed=base.needed - closedness,
        needed_by_name=base.needed_by_name - closedness // 2,
    )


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
    return np.logical_and(rules < 0, rules != NOT_DISTINCTIVE)


def _teaching_levels(weights: Weights, findings: Table) -> list[Longs]:
    """Each slot's levels, but only for pairs that are no strangers even without its group."""
    groups = weights.slots["group"]

    def vouched_without(group: int) -> Mask:
        slots = weights.slots.copy()
        slots["role"][groups == group] = VETO_ONLY
        return np.greater(_verdicts(weights._replace(slots=slots), findings.copy())["strangers"], 0)

    vouched = in_parallel(vouched_without, range(groups.max(initial=0) + 1))
    return [
        np.where(vouched[group], levels, MISSING).astype(np.int64)
        for group, levels in zip(groups.tolist(), findings["level"].T, strict=True)
    ]


def _tally(levels: list[Longs], chances: Floats) -> Floats:
    return np.array([np.bincount(row, chances, MISSING + 1)[:MISSING] for row in levels]).reshape(
        -1, MISSING
    )


def _blend(prior: Floats, seen: Floats) -> Floats:
    odds = (seen + _PRIOR_PAIRS * prior) / (seen.sum(axis=1, keepdims=True) + _PRIOR_PAIRS)
    return np.maximum(odds, prior * _LEAST_OF_PRIOR)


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
    return float(probability_of(-_verdicts(weights, findings)["strangers"]).sum()) + _PRIOR_PAIRS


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


def fit(
    packed: Packed,
    counts: list[Counts],
    pairs: tuple[Ints, Ints],
    merge_at: int,
) -> Weights:
    """Weights for the rarities now in the store. The pairs' order depends only on their content."""
    traits = TRAITS[packed.entity_type]
    priors = [slot.prior for slot in packed.slots]
    needed = traits.identifying_bits * BIT, traits.identifying_name_bits * BIT
    ungrouped = sum(prior.group is None for prior in priors)
    base = Weights(_slot_table(packed, counts), ungrouped, 0, (0, 0), merge_at, *needed)
    match = np.array([prior.match for prior in priors]).reshape(-1, MISSING)
    related = np.array([prior.related or prior.match for prior in priors]).reshape(match.shape)
    # Names, birth dates and sites define who is related. Only personal numbers and addresses vary.
    shareable = np.array(
        [bool(prior.max_holders and not prior.group) for prior in priors], np.bool_
    )
    estimate = _Estimate(match, related, np.full(2, traits.same_per_related), np.zeros(len(priors)))
    stride = len(pairs[0]) // _SAMPLE_PAIRS + 1
    left, right = (np.ascontiguousarray(side[::stride]) for side in pairs)
    weights = _weights(base, estimate, packed.size)
    findings = new_findings(len(left), weights)
    judge(packed.store, weights, packed.cells, left, right, findings)
    is_near = np.empty(len(findings), np.int32)
    find_near(base.slots, findings, is_near)
    could_be_same = _could_be_same(packed, weights, findings)
    for round_number in range(_ROUNDS):
        if round_number in (0, 2):
            levels = _teaching_levels(weights, findings)
        same, kin = _posteriors(weights, findings, could_be_same)
        all_same, all_kin = (np.bincount(is_near, chances, 2) for chances in (same, kin))
        seen_same, seen_kin = _tally(levels, same), _tally(levels, kin)
        unseen_same = _PRIOR_PAIRS * 2.0**traits.same_per_related
        estimate = _Estimate(
            match=_blend(match, seen_same),
            related=np.where(shareable[:, None], _blend(related, seen_kin), related),
            same_per_related=np.log2((all_same + unseen_same) / (all_kin + _PRIOR_PAIRS)),
            namesakes=_namesakes(packed, weights, findings, estimate.namesakes),
            same_pairs=same.sum() * stride,
        )
        weights = _weights(base, estimate, packed.size)
    bounded = np.clip(estimate.same_per_related, 0, traits.most_same_per_related)
    weights = _weights(base, replace(estimate, same_per_related=bounded), packed.size)
    _drop_noisy_vetoes(packed, weights.slots, seen_same, seen_kin)
    _trust_unshared(packed, weights.slots, estimate.related)
    return weights
