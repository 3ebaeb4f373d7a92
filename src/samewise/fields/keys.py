"""Keys that bring records together for comparison."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from samewise.arrays.hashing import hash_spans
from samewise.arrays.runs import offsets_of, run_starts
from samewise.arrays.types import Ints, Longs
from samewise.arrays.words import Words
from samewise.fields.compare.store import FILLER


class Key(NamedTuple):
    """`hashes` maps values, and how many entities use each word, to arrays of keys (0 for none).

    The words lie end to end. Keys from different arrays of one Key can match each other.
    """

    hashes: Callable[[Words, Ints], list[Longs]]
    strong: bool = False  # worth following even when many records share it
    small_jobs_only: bool = False


def _per_value(words: Words, chosen: Longs, hashes: Longs) -> Longs:
    keys = np.zeros(words.count, np.int64)
    keys[words.owner.take(chosen)] = hashes
    return keys


def whole(words: Words, _: Ints) -> list[Longs]:
    """All words but fillers, in any order."""
    sums = offsets_of(words.hash * ~words.has(FILLER))
    firsts = np.flatnonzero(words.is_first)
    return [_per_value(words, firsts, np.diff(sums[np.append(firsts, len(words))]))]


def first_word(words: Words, _: Ints) -> list[Longs]:
    firsts = np.flatnonzero(words.is_first)
    return [_per_value(words, firsts, words.hash.take(firsts))]


def rare_words(how_many: int) -> Callable[[Words, Ints], list[Longs]]:
    """Each value's rarest words among those that something else has too."""

    def hashes(words: Words, counts: Ints) -> list[Longs]:
        free, keys = np.flatnonzero((counts > 1) & ~words.has(FILLER)), []
        for _ in range(how_many):
            if not len(free):
                break
            rank = counts.take(free).astype(np.int64) << 32 | words.hash.take(free) & 0xFFFFFFFF
            starts = np.flatnonzero(run_starts(words.owner.take(free)))
            best = np.repeat(np.minimum.reduceat(rank, starts), np.diff(starts, append=len(free)))
            chosen = free[rank == best]
            keys.append(_per_value(words, chosen, words.hash.take(chosen)))
            free = free[rank != best]
        return keys

    return hashes


def first_letters(size: int) -> Callable[[Words, Ints], list[Longs]]:
    """The start of each value, spaces aside."""

    def hashes(words: Words, _: Ints) -> list[Longs]:
        firsts, ends = np.flatnonzero(words.is_first), (words.start + words.size)[words.is_last]
        starts = words.start.take(firsts)
        keys = hash_spans(words.text, starts, np.minimum(starts + size, ends))
        return [_per_value(words, firsts, keys)]

    return hashes


def last_letters(size: int) -> Callable[[Words, Ints], list[Longs]]:
    """The end of each value's first word."""

    def hashes(words: Words, _: Ints) -> list[Longs]:
        firsts = np.flatnonzero(words.is_first)
        starts = words.start.take(firsts)
        ends = starts + words.size.take(firsts)
        keys = hash_spans(words.text, np.maximum(starts, ends - size), ends)
        return [_per_value(words, firsts, keys)]

    return hashes
