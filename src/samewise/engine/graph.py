"""Pairs of nodes, and their connected components."""

import numpy as np

from samewise.arrays.types import Ints, Longs
from samewise.engine.kernels.grouping import connect


def components(size: int, left: Ints, right: Ints) -> Ints:
    """For each node, the lowest node that the edges connect it to."""
    parent = np.arange(size, dtype=np.int32)
    connect(np.ascontiguousarray(left, np.int32), np.ascontiguousarray(right, np.int32), parent)
    return parent


def no_pairs() -> Ints:
    return np.empty((0, 2), np.int32)


def pair_codes(pairs: Ints) -> Longs:
    """One number for each pair of [n, 2], whichever way round it is."""
    low, high = np.minimum(pairs[:, 0], pairs[:, 1]), np.maximum(pairs[:, 0], pairs[:, 1])
    codes: Longs = low.astype(np.int64) << 32 | high
    return codes


def distinct_pairs(pairs: Ints) -> Ints:
    """Each pair of two different nodes once, the lower first and in order."""
    codes = np.unique(pair_codes(pairs[pairs[:, 0] != pairs[:, 1]]))
    return np.column_stack([codes >> 32, codes & 0xFFFFFFFF]).astype(np.int32)
