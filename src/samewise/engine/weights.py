"""Turn odds into the integer weights that the kernels use."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from samewise.arrays.types import Floats, Ints, Table
from samewise.engine.kernels.evidence import SLOT, Weights
from samewise.engine.kernels.rating import UNSEEN
from samewise.engine.packing import Packed
from samewise.engine.rarity import Counts
from samewise.fields.compare.levels import BIT, MISSING, PART
from samewise.fields.kind import DISTINCTIVE, NAME, SUPPORTS
from samewise.schema.entity_types import traits_of

PRIOR_PAIRS = 100  # the built-in odds weigh as much as this many pairs in the data
_MOST_NAME_DISCOUNT = 6 * BIT  # a common name is never enough


@dataclass(frozen=True)
class Estimate:
    match: Floats  # [slot, level]
    related: Floats
    same_per_related: Floats  # in bits, as Weights.related_priors
    namesakes: Floats  # for each slot, the bits of its uniqueness that the data takes back
    same_pairs: float = 0.0  # among all candidates

    @classmethod
    def built_in(cls, packed: Packed) -> Estimate:
        priors = [slot.prior for slot in packed.slots]
        return cls(
            np.array([prior.match for prior in priors]).reshape(-1, MISSING),
            np.array([prior.related or prior.match for prior in priors]).reshape(-1, MISSING),
            np.full(2, traits_of(packed.entity_type).same_per_related),
            np.zeros(len(priors)),
        )


def _fixed(bits: Floats | float) -> Ints:
    return np.rint(np.multiply(bits, BIT)).astype(np.int32)


def _slot_table(packed: Packed, counts: list[Counts]) -> Table:
    table = np.zeros(len(packed.slots), SLOT)
    table["group"] = packed.groups
    for row, slot, counted in zip(table, packed.slots, counts, strict=True):
        prior = slot.prior
        row["comparer"], row["role"] = slot.slot.comparer, prior.role
        row["tells_from_related"] = prior.related is not None
        row["miss"] = _fixed(-np.log2(1 - counted.collision))
        if prior.veto:
            row["vetoes"] = sum(1 << level for level in prior.veto.levels)
            row["lifted_by"] = prior.veto.lifted_by
    for at, (slot, following) in enumerate(pairwise(packed.slots)):
        # Where no record has a family name, its slot is absent and there is nothing to swap with.
        is_paired = following.field == slot.field and following.prior.role & NAME > 0
        table["swaps_with_next"][at] = slot.slot.swaps_with_next and is_paired
    if not (table["role"] & NAME).any():  # a nameless company is known by its site and contacts
        table["role"][table["role"] & SUPPORTS > 0] |= DISTINCTIVE
    return table


def weights_for(packed: Packed, counts: list[Counts], estimate: Estimate, merge_at: int) -> Weights:
    slots, traits = _slot_table(packed, counts), traits_of(packed.entity_type)
    for column, odds in (("match", estimate.match), ("related", estimate.related)):
        slots[column][:, :MISSING] = _fixed(np.log2(odds))
        slots[column][:, :PART] -= _fixed(estimate.namesakes)[:, None]
    rate = (estimate.same_pairs + UNSEEN / 4) / ((packed.size + UNSEEN) ** 2 / 2)
    # The more the data repeats itself, the less a namesake from outside it is to be feared.
    closedness = int(_fixed(np.log2(1 + estimate.same_pairs / PRIOR_PAIRS)))
    apart, near = _fixed(estimate.same_per_related).tolist()
    return Weights(
        slots=slots,
        ungrouped=sum(slot.prior.group is None for slot in packed.slots),
        strangers_prior=int(_fixed(np.log2(rate))),
        related_priors=(apart, near),
        merge_at=merge_at,
        needed=traits.identifying_bits * BIT - closedness,
        needed_by_name=traits.identifying_name_bits * BIT - min(closedness, _MOST_NAME_DISCOUNT),
    )
