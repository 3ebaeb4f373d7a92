"""What a fit learnt about one entity type, in a form that applies to any few of its records."""

from dataclasses import dataclass, replace
from itertools import accumulate, chain, pairwise
from typing import Self

import numpy as np

from samewise.arrays.types import Ints, Longs
from samewise.engine.frequencies import Frequencies, value_hashes, word_hashes
from samewise.engine.kernels.evidence import Weights
from samewise.engine.kernels.rating import UNSEEN
from samewise.engine.packing import Packed
from samewise.engine.rarity import Counts, Rater
from samewise.engine.resolution import Resolution
from samewise.engine.weights import Estimate, weights_for
from samewise.fields.encoded import EncodedSlot

_LEARNT = ("role", "vetoes", "miss", "match", "related")

SlotHashes = list[tuple[Longs, Longs]]  # for each slot, those of its values and of its words


def slot_hashes(packed: Packed, rater: Rater, of_all_values: Longs) -> SlotHashes:
    return [
        (value_hashes(slot, of_all_values), word_hashes(slot, vocabulary))
        for slot, vocabulary in zip(packed.slots, rater.vocabularies, strict=True)
    ]


def _by_hash(hashes: SlotHashes, counts: list[Counts]) -> list[tuple[Longs, Ints]]:
    return [
        part
        for (values, words), own in zip(hashes, counts, strict=True)
        for part in ((values, own.holders), (words, own.word_holders))
    ]


@dataclass(frozen=True)
class Model:
    size: int  # records at the fit
    weights: Weights
    populations: dict[str, int]  # by slot key, in the order of the weights' slots
    fitted: Frequencies
    risen: Frequencies  # counts that have grown since

    @classmethod
    def of(cls, resolution: Resolution, of_all_values: Longs) -> Self:
        packed, counts = resolution.packed, resolution.counts
        hashes = slot_hashes(packed, Rater(packed), of_all_values)
        return cls(
            packed.size,
            resolution.weights,
            {slot.key: own.population for slot, own in zip(packed.slots, counts, strict=True)},
            Frequencies.of(_by_hash(hashes, counts)),
            Frequencies.of([]),
        )

    def holders(self, hashes: Longs) -> Ints:
        return np.maximum(self.fitted.find(hashes), self.risen.find(hashes))

    def counts(
        self, slots: list[EncodedSlot], hashes: SlotHashes, own: list[Counts] | None = None
    ) -> list[Counts]:
        """The counts in all the data. A slot that the fit never saw keeps its `own` population."""
        parts = [np.empty(0, np.int64), *chain(*hashes)]
        holders, ends = self.holders(np.concatenate(parts)), accumulate(map(len, parts))
        found = [holders[start:end] for start, end in pairwise(ends)]
        local = [counts.population for counts in own] if own else [UNSEEN] * len(slots)
        return [
            Counts(values, words, self.populations.get(slot.key, population))
            for slot, values, words, population in zip(
                slots, found[::2], found[1::2], local, strict=True
            )
        ]

    def with_counts(self, hashes: SlotHashes, counts: list[Counts]) -> Self:
        risen = [
            (own[is_higher], holders[is_higher])
            for own, holders in _by_hash(hashes, counts)
            if (is_higher := holders > self.holders(own)).any()
        ]
        return replace(self, risen=Frequencies.of([*risen, self.risen])) if risen else self

    def weights_for(self, packed: Packed, counts: list[Counts]) -> Weights:
        """The learnt weights, laid out for these slots. New slots get the built-in ones."""
        built_in = weights_for(packed, counts, Estimate.built_in(packed), self.weights.merge_at)
        learnt = dict(zip(self.populations, self.weights.slots, strict=True))
        for row, slot in zip(built_in.slots, packed.slots, strict=True):
            for column in _LEARNT if slot.key in learnt else ():
                row[column] = learnt[slot.key][column]
        return self.weights._replace(slots=built_in.slots, ungrouped=built_in.ungrouped)
