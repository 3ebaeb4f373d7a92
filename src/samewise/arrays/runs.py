"""Arrays that are divided into runs or groups."""

import numpy as np

from samewise.arrays.compiled import kernel, prefetch
from samewise.arrays.types import Ints, Longs, Mask


def offsets_of(sizes: Longs | Ints) -> Longs:
    """Where runs of these sizes start, followed by where the last one ends."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, out=offsets[1:], dtype=np.int64)
    return offsets


def run_starts(labels: Longs | Ints) -> Mask:
    """True where a label differs from the one before."""
    starts = np.empty(len(labels), np.bool_)
    starts[:1] = True
    np.not_equal(labels[1:], labels[:-1], out=starts[1:])
    return starts


def rank_in_run(labels: Longs | Ints) -> Longs:
    """Each position's distance from the start of its run of equal labels."""
    positions = np.arange(len(labels))
    ranks: Longs = positions - np.maximum.accumulate(positions * run_starts(labels))
    return ranks


def neighbours(labels: Longs | Ints, reach: int) -> Longs:
    """[n, 2]: the positions that are in one run of equal labels, at most `reach` apart."""
    rank, steps = rank_in_run(labels), range(1, reach + 1)
    return np.concatenate([np.flatnonzero(rank >= step)[:, None] - [step, 0] for step in steps])


def ranges(starts: Longs | Ints, sizes: Longs | Ints) -> Longs:
    """The numbers of every `range(start, start + size)`, end to end."""
    offsets = offsets_of(sizes)
    numbers: Longs = np.arange(offsets[-1]) + (starts - offsets[:-1]).repeat(sizes)
    return numbers


@kernel
def _group_by_label(labels: Ints, values: Ints, cursors: Longs, out: Ints) -> None:
    for label in labels:
        cursors[label + 2] += 1
    for label in range(2, len(cursors)):
        cursors[label] += cursors[label - 1]
    for index in range(len(labels)):
        cursor = labels[index] + 1
        out[cursors[cursor]] = values[index]
        cursors[cursor] += 1


def grouped(labels: Ints, values: Ints, label_count: int) -> tuple[Ints, Longs]:
    """The values in order of their labels, otherwise as they were, and each label's offset."""
    cursors, out = np.zeros(label_count + 2, np.int64), np.empty(len(values), np.int32)
    _group_by_label(np.ascontiguousarray(labels, np.int32), values, cursors, out)
    return out, cursors[:-1]


def stable_order(labels: Ints) -> Ints:
    """The stable argsort of small non-negative labels."""
    positions = np.arange(len(labels), dtype=np.int32)
    return grouped(labels, positions, int(labels.max(initial=0)) + 1)[0]


@kernel
def _find_highest(merit: Longs, group: Ints, best: Longs, winners: Longs) -> None:
    for index in range(len(merit)):
        prefetch(best, group[min(index + 16, len(merit) - 1)])
        if merit[index] > best[group[index]]:
            best[group[index]], winners[group[index]] = merit[index], index


def highest(merit: Longs, group: Ints, groups: int) -> Longs:
    """For each group, where its highest merit is; -1 if it has none of 0 or more."""
    best, winners = np.full((2, groups), -1, np.int64)
    _find_highest(merit, group, best, winners)
    return winners
