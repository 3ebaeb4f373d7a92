"""Turn counts into the rarity of words and values."""

import math

import numpy as np

from samewise.arrays.compiled import helper, kernel, prefetch
from samewise.arrays.types import Ints, Row, Table
from samewise.fields.compare.alignment import pooled
from samewise.fields.compare.levels import BIT

UNSEEN = 1000  # the data is read as if this many typical entities stood beside it
_FRACTIONS = np.exp2(-np.arange(BIT) / BIT)
_MOST_BITS = 45


@helper
def _word_rarity(word: Row, others: int, data_bits: float) -> int:
    """A word that nobody else has is as rare as its prior says, or as this much data can show."""
    if not word["prior"]:
        return 0
    prior = word["prior"] / BIT
    unseen = UNSEEN * _FRACTIONS[word["prior"] % BIT] / (1 << word["prior"] // BIT)
    rarity = data_bits - math.log2(np.float32(max(others, 0) + unseen))
    return int(max(min(rarity, max(prior, data_bits)), 0.0) * BIT)


@kernel
def count_word_holders(words: Table, values: Table, holders: Ints, word_holders: Ints) -> None:
    """`holders` counts the entities with each value. Fills the zeroed `word_holders` likewise."""
    for index, value in enumerate(values):
        for at in range(value["first"], value["first"] + value["count"]):
            prefetch(word_holders, words[min(at + 16, len(words) - 1)]["code"])
            word_holders[words[at]["code"]] += holders[index]


@kernel
def rate_slot(
    words: Table,
    values: Table,
    holders: Ints,
    population: int,
    uniqueness: int,
    own: tuple[int, int],
    word_holders: Ints,
) -> None:
    """`own` is how many holders of a word, and of a value, say nothing about how common it is."""
    data_bits = math.log2(population)
    for index, value in enumerate(values):
        rarest = total = 0
        for word in words[value["first"] : value["first"] + value["count"]]:
            rarity = _word_rarity(word, word_holders[word["code"]] - own[0], data_bits)
            word["rarity"], rarest, total = rarity, max(rarest, rarity), total + rarity
        others = holders[index] - own[1]
        as_a_whole = math.log2(population / others) if others > 0 else _MOST_BITS
        value["rarity"] = min(pooled(rarest, total) + uniqueness * BIT, int(as_a_whole * BIT))
