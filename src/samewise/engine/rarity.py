"""How rare each word and value is: real-world frequencies, moved by counts in the data."""

from typing import NamedTuple

import numpy as np

from samewise.arrays.hashing import distinct
from samewise.arrays.runs import stable_order
from samewise.arrays.threads import in_parallel
from samewise.arrays.types import Floats, Ints, Longs
from samewise.engine.kernels.grouping import count_holders
from samewise.engine.packing import Packed
from samewise.fields.compare.alignment import pooled
from samewise.fields.compare.levels import BIT
from samewise.fields.encoded import EncodedSlot

UNSEEN = 1000  # the data is read as if this many typical entities stood beside it
_MOST_BITS = 45
_NAME_REPEATS = 12  # a name meant to be unique is more likely repeated this often than shared


class Vocabulary(NamedTuple):
    """What counting needs to know about a slot's words."""

    codes: Ints
    firsts: Longs  # each value's first word
    prior_bits: Floats

    @classmethod
    def of(cls, slot: EncodedSlot) -> "Vocabulary":
        words = slot.values
        bits = slot.slot.word_bits(words).astype(np.float32)
        return cls(distinct(words.hash).codes, np.flatnonzero(words.is_first), bits)


class Counts(NamedTuple):
    """One slot's statistics over entities."""

    word_holders: Ints
    collision: float  # the chance that two strangers have the same value


def _others(holders: Floats | Ints, own: int = 2) -> Floats:
    """The entities being compared say nothing about how common their value is."""
    return np.maximum(holders - own, 0, dtype=np.float32)


def _rate_slot(packed: Packed, at: int, vocabulary: Vocabulary, holders: Ints) -> Counts:
    (codes, firsts, prior), slot = vocabulary, packed.slots[at]
    population = np.float32(holders.sum() + UNSEEN)
    word_holders = np.bincount(codes, holders.take(slot.values.owner))
    expected = _others(word_holders).take(codes) + UNSEEN * np.exp2(-prior)
    bits = np.minimum(-np.log2(expected / population), np.maximum(prior, np.log2(population)))
    words = (np.maximum(bits, 0) * (prior > 0) * BIT).astype(np.int32)
    values = pooled(np.maximum.reduceat(words, firsts), np.add.reduceat(words, firsts))  # type: ignore[arg-type]
    values += slot.prior.uniqueness * BIT
    others = _others(holders, _NAME_REPEATS if slot.prior.uniqueness else 2)
    as_a_whole = -np.log2(others / population + np.float32(2.0**-_MOST_BITS)) * BIT
    store = packed.store
    store.words["rarity"][packed.word_starts[at] : packed.word_starts[at + 1]] = words
    own_values = slice(packed.value_starts[at], packed.value_starts[at + 1])
    store.values["rarity"][own_values] = np.minimum(values, as_a_whole)
    collision = int(np.square(holders, dtype=np.int64).sum()) / float(population) ** 2
    return Counts(word_holders.astype(np.int32).take(codes), collision)


def rate_values(
    packed: Packed, vocabularies: list[Vocabulary], entity_of_node: Ints
) -> list[Counts]:
    """Write rarities into the store. A value counts once per entity, however often it repeats."""
    entity = entity_of_node.take(packed.node_of_row)
    tallies = np.zeros(2 * len(packed.store.values), np.int32)
    count_holders(packed.cells, stable_order(entity), entity, tallies)
    by_slot = np.split(tallies[::2].copy(), packed.value_starts[1:-1])
    return in_parallel(
        lambda at: _rate_slot(packed, at, vocabularies[at], by_slot[at]), range(len(packed.slots))
    )
