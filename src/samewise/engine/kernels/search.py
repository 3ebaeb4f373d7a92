"""Loops for searching one row against all: walk keys' holders, and meet two sorted lists."""

from samewise.arrays.compiled import helper, kernel
from samewise.arrays.types import Ints, Longs, Mask
from samewise.fields.compare.dispatch import compare_unequal
from samewise.fields.compare.levels import NEITHER, SAME
from samewise.fields.compare.store import Store

MAX_MERIT = 4095


@helper
def _first_from(items: Ints, start: int, end: int, item: int) -> int:
    """Where `item` is, or would be, in the sorted `items[start:end]`."""
    while start < end:
        middle = (start + end) >> 1
        if items[middle] < item:
            start = middle + 1
        else:
            end = middle
    return start


@helper
def _meet(holders: Ints, asker: int, worth: int, merit: Ints, met: Ints, count: int) -> int:
    """Credit these holders, and list the new ones in `met` while it has room."""
    for holder in holders:
        if holder != asker:
            if not merit[holder]:
                if count == len(met):
                    break
                met[count] = holder
                count += 1
            merit[holder] = min(merit[holder] + worth, MAX_MERIT)
    return count


@helper
def _keep_best(met: Ints, merit: Ints, tally: Ints, out: Ints) -> int:
    """Fill `out` with the highest merits, the earliest met among equals. Clears `merit`."""
    floor, ties = 0, 0
    if len(met) > len(out):
        tally[:] = 0
        for row in met:
            tally[merit[row]] += 1
        floor, ties = MAX_MERIT, len(out)
        while tally[floor] < ties:
            floor, ties = floor - 1, ties - tally[floor]
    count = 0
    for row in met:
        if merit[row] > floor or (merit[row] == floor and ties):
            out[count] = row
            count, ties = count + 1, ties - (merit[row] == floor)
        merit[row] = 0
    return count


@kernel
def search_holders(
    searches: Longs, key_starts: Longs, keys: Ints, holder_starts: Longs, holders: Ints,
    worth: Ints, always: int, merit: Ints, met: Ints, tally: Ints,
    out: Ints, counts: Ints, is_cut: Mask,
) -> None:  # fmt: skip
    """Each search is a row, and the span of rows that it may find besides the first `always`."""
    for search in range(len(searches)):
        asker, low, high = searches[search, 0], searches[search, 1], searches[search, 2]
        count = 0
        for key in keys[key_starts[asker] : key_starts[asker + 1]]:
            start, end = holder_starts[key], holder_starts[key + 1]
            first = _first_from(holders, start, end, low)
            last = _first_from(holders, first, end, high)
            count = _meet(holders[first:last], asker, worth[key] + 0, merit, met, count)
            last = _first_from(holders, start, first, always)
            count = _meet(holders[start:last], asker, worth[key] + 0, merit, met, count)
        counts[search] = _keep_best(met[:count], merit, tally, out[search])
        is_cut[search] = count > out.shape[1]


@kernel
def find_shared(starts: Longs, items: Ints, left: Ints, right: Ints, out: Ints) -> int:
    """For pairs of sorted lists, write the pair and the two places of each item that both have.

    Returns how many there are, which may be more than fit.
    """
    count = 0
    for pair in range(len(left)):
        a, b = left[pair], right[pair]
        swapped = starts[a + 1] - starts[a] > starts[b + 1] - starts[b]
        short, long = (b, a) if swapped else (a, b)
        there, end = starts[long], starts[long + 1]
        for here in range(starts[short], starts[short + 1]):
            there = _first_from(items, there, end, items[here] + 0)
            if there < end and items[there] == items[here]:
                if count < out.shape[1]:
                    out[0, count] = pair
                    out[1 + swapped, count], out[2 - swapped, count] = here, there
                count += 1
    return count


@kernel
def compare_values(store: Store, comparer: int, left: Ints, right: Ints, out: Ints) -> None:
    """Write the level, the rarity and the vaguer side for each pair of values."""
    for pair in range(len(left)):
        a, b = left[pair] + 0, right[pair] + 0
        if a == b:
            level, rarity, vaguer = SAME, store.values[a]["rarity"] + 0, NEITHER
        else:
            level, rarity, vaguer = compare_unequal(store, comparer, a, b)
        out[0, pair], out[1, pair], out[2, pair] = level, rarity, vaguer
