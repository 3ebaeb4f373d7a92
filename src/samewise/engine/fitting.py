"""Refine the built-in weights on the data, without labels.

Expectation maximisation over a sample of candidate pairs, with three classes: the same, related,
and strangers. The built-in odds act as pairs already seen, so little data moves them little.
"""

from dataclasses import dataclass

import numpy as np

from samewise.arrays.types import Floats, Ints, Mask, Table
from samewise.engine.kernels.evidence import SLOT, VERDICT, Weights
from samewise.engine.kernels.pairs import reweigh
from samewise.engine.packing import Packed
from samewise.engine.rarity import UNSEEN, Counts
from samewise.engine.scoring import judge, new_findings
from samewise.fields.compare.levels import BIT, CLOSE, MISSING, PART
from samewise.fields.kind import NAME
from samewise.schema.entity_types import EntityTraits

_SAMPLE_PAIRS = 30_000
_ROUNDS = 8
_PRIOR_PAIRS = 100
_LEAST_OF_PRIOR = 0.25  # many exact copies must not make every slip look fatal
_NOISE_SHARES = 0.02, 0.3
_NOISE_PAIRS = 30


@dataclass
class _Estimate:
    match: Floats  # [slot, level]
    related: Floats
    same_pairs: float = 0.0  # among all candidates
    same_per_related: float = 0.0  # in bits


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
    rate = (estimate.same_pairs + UNSEEN / 4) / ((records + UNSEEN) ** 2 / 2)
    strangers_prior, related_prior = _fixed(
        np.array([np.log2(rate), estimate.same_per_related])
    ).tolist()
    return base._replace(slots=slots, strangers_prior=strangers_prior, related_prior=related_prior)


def _verdicts(weights: Weights, findings: Table) -> Table:
    verdicts = np.empty(len(findings), VERDICT)
    reweigh(weights, findings, verdicts)
    return verdicts


def _posteriors(weights: Weights, findings: Table) -> tuple[Floats, Floats]:
    """Each pair's chance of being the same, and of being related."""
    verdicts = _verdicts(weights, findings)
    strangers, related = (
        np.exp2(np.clip(verdicts[v] / -BIT, -60, 60)) for v in ("strangers", "related")
    )
    return 1 / (1 + strangers + related), related / (1 + strangers + related)


def _vouched_for(weights: Weights, findings: Table) -> list[Mask]:
    """For each slot, the pairs that are no strangers even without its group. Only those teach it."""
    groups, masks = weights.slots["group"], {}
    for group in set(groups.tolist()):
        hidden = findings.copy()
        hidden["level"][:, groups == group] = MISSING
        masks[group] = _verdicts(weights, hidden)["strangers"] > 0
    return [masks[group] for group in groups.tolist()]


def _tally(levels: list[Ints], chances: Floats) -> Floats:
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
            and seen[CLOSE : PART + 1].sum() > broken / 4
        ):
            row["vetoes"] = 0


def fit(
    packed: Packed,
    counts: list[Counts],
    pairs: tuple[Ints, Ints],
    traits: EntityTraits,
    merge_at: int,
) -> Weights:
    """Weights for the rarities now in the store. The pairs' order depends only on their content."""
    needed = traits.identifying_bits * BIT, traits.identifying_name_bits * BIT
    ungrouped = sum(slot.prior.group is None for slot in packed.slots)
    base = Weights(_slot_table(packed, counts), ungrouped, 0, 0, merge_at, *needed)
    match = np.array([slot.prior.match for slot in packed.slots]).reshape(-1, MISSING)
    related = np.array([slot.prior.related or slot.prior.match for slot in packed.slots]).reshape(
        match.shape
    )
    estimate = _Estimate(match, related, same_per_related=traits.same_per_related)
    stride = len(pairs[0]) // _SAMPLE_PAIRS + 1
    left, right = (np.ascontiguousarray(side[::stride]) for side in pairs)
    weights = _weights(base, estimate, packed.size)
    findings = new_findings(len(left), weights)
    judge(packed.store, weights, packed.cells, left, right, findings)
    is_name = (base.slots["role"] & NAME).astype(np.bool_)[:, None]
    for round_number in range(_ROUNDS):
        if round_number in (0, 2):
            vouched = _vouched_for(weights, findings)
            levels = [
                np.where(mask, findings["level"][:, at], MISSING).astype(np.int64)
                for at, mask in enumerate(vouched)
            ]
        same, kin = _posteriors(weights, findings)
        seen_same, seen_kin = _tally(levels, same), _tally(levels, kin)
        pseudo = _PRIOR_PAIRS * 2.0**traits.same_per_related
        estimate = _Estimate(
            _blend(match, seen_same),
            np.where(is_name, related, _blend(related, seen_kin)),
            same_pairs=same.sum() * stride,
            same_per_related=np.log2((same.sum() + pseudo) / (kin.sum() + _PRIOR_PAIRS)),
        )
        weights = _weights(base, estimate, packed.size)
    estimate.same_per_related = np.clip(estimate.same_per_related, *traits.same_per_related_range)
    weights = _weights(base, estimate, packed.size)
    _drop_noisy_vetoes(packed, weights.slots, seen_same, seen_kin)
    return weights
