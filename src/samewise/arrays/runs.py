"""Arrays that are divided into consecutive runs."""

import numpy as np

from samewise.arrays.types import Ints, Longs, Mask


def offsets_of(sizes: Longs | Ints) -> Longs:
    """Where runs of these sizes start, followed by where the last one ends."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return offsets


def run_starts(labels: Longs | Ints) -> Mask:
    """True where a label differs from the one before."""
    starts = np.ones(len(labels), np.bool_)
    np.not_equal(labels[1:], labels[:-1], out=starts[1:])
    return starts


def rank_in_run(labels: Longs | Ints) -> Longs:
    """Each position's distance from the start of its run of equal labels."""
    positions = np.arange(len(labels))
    ranks: Longs = positions - np.maximum.accumulate(positions * run_starts(labels))
    return ranks


def ranges(starts: Longs | Ints, sizes: Longs | Ints) -> Longs:
    """The numbers of every `range(start, start + size)`, end to end."""
    offsets = offsets_of(sizes)
    numbers: Longs = np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], sizes)
    return numbers


def sorted_distinct(values: Longs) -> Longs:
    """Sort in place and drop repeats. Several times faster than np.unique, which hashes."""
    values.sort()
    return values[run_starts(values)]


def stable_order(labels: Longs | Ints) -> Longs:
    """The stable argsort of labels in 0..2**31, by way of NumPy's much faster plain sort."""
    packed = labels.astype(np.int64) << 32 | np.arange(len(labels))
    packed.sort()
    return packed & 0xFFFFFFFF
