"""How rare each word and value is: real-world frequencies, moved by counts in the data."""

from typing import NamedTuple

import numpy as np

from samewise.arrays.hashing import distinct
from samewise.arrays.runs import stable_order
from samewise.arrays.threads import in_parallel
from samewise.arrays.types import Ints, Longs, Mask
from samewise.engine.kernels.grouping import count_holders
from samewise.engine.kernels.rating import UNSEEN, count_word_holders, rate_slot
from samewise.engine.packing import Packed
from samewise.fields.compare.store import Store
from samewise.fields.encoded import EncodedSlot
from samewise.fields.kind import IDENTIFIES, VETO_ONLY, Prior


class Counts(NamedTuple):
    """How many entities have each value and word of one slot."""

    holders: Ints
    word_holders: Ints  # by word code
    population: int

    @property
    def collision(self) -> float:
        """The chance that two strangers have the same value."""
        return int(np.square(self.holders, dtype=np.int64).sum()) / self.population**2


def code_words(store: Store, slot: EncodedSlot) -> Longs:
    """Number the slot's distinct words in the store, and return the hash of each."""
    if slot.prior.role & VETO_ONLY or not slot.values:
        return np.empty(0, np.int64)
    first, last = store.values[slot.values[0]], store.values[slot.values[-1]]
    words = store.words[first["first"] : last["first"] + last["count"]]
    numbered = distinct(words["hash"].copy())
    words["code"] = numbered.codes
    return numbered.hashes.copy()


def count_words(store: Store, slot: EncodedSlot, word_count: int, holders: Ints) -> Counts:
    """From the holders of each of the slot's values, once `code_words` has numbered the words."""
    word_holders = np.zeros(word_count, np.int32)
    if word_count:
        values = store.values[slot.values.start : slot.values.stop]
        count_word_holders(store.words, values, holders, word_holders)
    return Counts(holders, word_holders, int(holders.sum()) + UNSEEN)


def rate_values(
    store: Store, slot: EncodedSlot, counts: Counts, uniqueness: int, own: tuple[int, int]
) -> None:
    if len(counts.word_holders):
        values = store.values[slot.values.start : slot.values.stop]
        rate_slot(
            store.words, values, counts.holders, counts.population, uniqueness, own,
            counts.word_holders,
        )  # fmt: skip


def _own_holders(prior: Prior) -> tuple[int, int]:
    """The two being compared; more if it is meant to be unique, as they are likely one."""
    if prior.role & IDENTIFIES:
        return 6, 6
    return 2, 12 if prior.uniqueness else 2


class Rater:
    """Writes rarities into the store. A value counts once per entity, however often it repeats."""

    def __init__(self, packed: Packed) -> None:
        self._packed = packed
        self.vocabularies = in_parallel(lambda slot: code_words(packed.store, slot), packed.slots)

    def rate(self, entity_of_node: Ints) -> list[Counts]:
        """Rate by the counts in these records alone."""
        counts = self.count(entity_of_node)
        self.rate_by(counts)
        return counts

    def count(self, entity_of_node: Ints, among: Mask | None = None) -> list[Counts]:
        """Each slot's counts, over all nodes or some."""
        packed = self._packed
        entity = entity_of_node.take(packed.node_of_row)
        rows = stable_order(entity)
        if among is not None:
            rows = rows[among.take(packed.node_of_row.take(rows))]
        tallies = np.zeros(2 * len(packed.store.values), np.int32)
        count_holders(packed.cells, rows, entity, tallies)
        return in_parallel(lambda at: self._count_slot(at, tallies[::2]), range(len(packed.slots)))

    def rate_by(self, counts: list[Counts]) -> None:
        in_parallel(lambda at: self._rate_slot(at, counts[at]), range(len(counts)))

    def _count_slot(self, at: int, all_holders: Ints) -> Counts:
        slot = self._packed.slots[at]
        holders = all_holders[slot.values.start : slot.values.stop].copy()
        return count_words(self._packed.store, slot, len(self.vocabularies[at]), holders)

    def _rate_slot(self, at: int, counts: Counts) -> None:
        slot = self._packed.slots[at]
        rate_values(
            self._packed.store, slot, counts, slot.prior.uniqueness, _own_holders(slot.prior)
        )
