"""How many entities have each word and value, kept by hash so that it outlasts the records."""

from typing import NamedTuple, Self

import numpy as np

from samewise.arrays.hashing import mixed, places_among, salt_of
from samewise.arrays.types import Ints, Longs
from samewise.fields.encoded import EncodedSlot

FEWEST_KEPT = 2  # fewer holders have no bearing on rarity


def word_hashes(slot: EncodedSlot, vocabulary: Longs) -> Longs:
    return mixed(vocabulary, salt_of(f"words of {slot.key}"))


def value_hashes(slot: EncodedSlot, of_all_values: Longs) -> Longs:
    return mixed(of_all_values[slot.values.start : slot.values.stop], salt_of(slot.key))


class Frequencies(NamedTuple):
    hashes: Longs  # sorted
    counts: Ints

    @classmethod
    def of(cls, parts: list[tuple[Longs, Ints]]) -> Self:
        """Where a hash repeats, its first count stands."""
        kept = [
            (own[counts >= FEWEST_KEPT], counts[counts >= FEWEST_KEPT]) for own, counts in parts
        ]
        hashes = np.concatenate([np.empty(0, np.int64), *(own for own, _ in kept)])
        counts = np.concatenate([np.empty(0, np.int32), *(own for _, own in kept)])
        hashes, firsts = np.unique(hashes, return_index=True)
        return cls(hashes, counts.take(firsts))

    def find(self, hashes: Longs) -> Ints:
        """The count of each, or 0."""
        if not len(self.hashes):
            return np.zeros(len(hashes), np.int32)
        at = places_among(self.hashes, hashes)
        counts: Ints = self.counts.take(at, mode="clip") * (
            self.hashes.take(at, mode="clip") == hashes
        )
        return counts
