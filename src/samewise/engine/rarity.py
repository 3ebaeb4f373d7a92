"""How rare each word and value is: real-world frequencies, moved by counts in the data."""

from typing import NamedTuple

import numpy as np

from samewise.arrays.hashing import distinct
from samewise.arrays.runs import stable_order
from samewise.arrays.threads import in_parallel
from samewise.arrays.types import Ints
from samewise.engine.kernels.grouping import count_holders
from samewise.engine.kernels.rating import UNSEEN, rate_slot
from samewise.engine.packing import Packed
from samewise.fields.compare.store import Store
from samewise.fields.encoded import EncodedSlot
from samewise.fields.kind import IDENTIFIES, VETO_ONLY, Prior


class Counts(NamedTuple):
    """One slot's statistics over entities."""

    word_holders: Ints  # by word code
    collision: float  # the chance that two strangers have the same value


def _code_words(store: Store, slot: EncodedSlot) -> int:
    first, last = store.values[slot.values[0]], store.values[slot.values[-1]]
    words = store.words[first["first"] : last["first"] + last["count"]]
    numbered = distinct(words["hash"].copy())
    words["code"] = numbered.codes
    return len(numbered.firsts)


def _own_holders(prior: Prior) -> tuple[int, int]:
    """The two being compared; more if it is meant to be unique, as they are likely one."""
    if prior.role & IDENTIFIES:
        return 6, 6
    return 2, 12 if prior.uniqueness else 2


class Rater:
    """Writes rarities into the store. A value counts once per entity, however often it repeats."""

    def __init__(self, packed: Packed) -> None:
        self._packed = packed
        self._vocabulary_sizes = in_parallel(
            lambda slot: 0 if slot.prior.role & VETO_ONLY else _code_words(packed.store, slot),
            packed.slots,
        )

    def rate(self, entity_of_node: Ints) -> list[Counts]:
        packed = self._packed
        entity = entity_of_node.take(packed.node_of_row)
        tallies = np.zeros(2 * len(packed.store.values), np.int32)
        count_holders(packed.cells, stable_order(entity), entity, tallies)
        return in_parallel(lambda at: self._rate_slot(at, tallies[::2]), range(len(packed.slots)))

    def _rate_slot(self, at: int, all_holders: Ints) -> Counts:
        store, slot = self._packed.store, self._packed.slots[at]
        own = slice(slot.values.start, slot.values.stop)
        holders, word_holders = (
            all_holders[own].copy(),
            np.zeros(self._vocabulary_sizes[at], np.int32),
        )
        population = int(holders.sum()) + UNSEEN
        if len(word_holders):
            rate_slot(
                store.words,
                store.values[own],
                holders,
                population,
                slot.prior.uniqueness,
                _own_holders(slot.prior),
                word_holders,
            )
        return Counts(word_holders, int(np.square(holders, dtype=np.int64).sum()) / population**2)
