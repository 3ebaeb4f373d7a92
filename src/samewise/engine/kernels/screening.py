"""Loops for looking a few rows up among many: copy values, sketch names, and walk blocks."""

from typing import NamedTuple

import numpy as np

from samewise.arrays.compiled import helper, kernel, prefetch
from samewise.arrays.hashing import mix
from samewise.arrays.types import Bytes, Ints, Longs, Mask, Row, Table
from samewise.fields.compare.store import FILLER, Store

# The rows that have one of a query's keys.
BLOCK = np.dtype(
    [
        ("start", "i8"),
        ("size", "i4"),
        ("sure", "i4"),  # so many of its first rows are candidates, whatever else they share
        ("bits", "i4"),  # how rare the key is
        ("topic", "i4"),  # a mask; of the keys on one topic, only the rarest counts
        ("is_name", "i4"),
    ]
)
MOST_FOUND = 500  # by their keys
NEAREST_NAMES = 8  # found besides, by their spelling
_MOST_WALKED = 2_000  # rows that one block brings in
_MOST_SCANNED = 20_000  # rows of a block that is looked at at all, beyond its sure ones
# The likeness of two names is the percentage of their letter pairs that both have.
_LEAST_AMONG_FEW, _LEAST_IN_BLOCK, _LEAST_AMONG_MANY, _NEAR_ENOUGH = 30, 50, 60, 75
_ALWAYS_SCANNED, _STRETCH = 100_000, 256  # rows
_SURE, _MOST_MERIT = 128, 127
_SINGLING_OUT = 35  # bits of shared keys, which takes several fields


class Holders(NamedTuple):
    entries: Longs  # sorted; a key above a row
    sketches: Longs  # of each row's name
    is_open: Mask  # for each row: it may be found


class Asked(NamedTuple):
    """For each row that is looked up."""

    blocks: Table  # [row, key], the smallest first
    sketches: Longs
    room: Longs  # how many rows its keys may find


class Tally(NamedTuple):
    """Room for one search. `merit` is all zeros before and after it."""

    merit: Bytes
    topics: Ints
    met: Ints
    counts: Ints  # of each merit
    likeness: Ints  # of the nearest names


@kernel
def copy_values(origin: Store, chosen: Ints, target: Store, places: Longs) -> None:
    """The target's values at `places` already say where their words and text go."""
    for index in range(len(chosen)):
        prefetch(origin.values, chosen[min(index + 16, len(chosen) - 1)])
        prefetch(origin.words, origin.values[chosen[min(index + 8, len(chosen) - 1)]]["first"])
        value, copy = origin.values[chosen[index]], target.values[places[index]]
        for step in range(value["size"]):
            target.text[copy["start"] + step] = origin.text[value["start"] + step]
        for step in range(value["count"]):
            target.words[copy["first"] + step] = origin.words[value["first"] + step]
            target.words[copy["first"] + step]["start"] += copy["start"] - value["start"]


@helper
def _sketch(store: Store, value: Row) -> int:
    sketch = 0
    for word in store.words[value["first"] : value["first"] + value["count"]]:
        if not word["flags"] & FILLER:
            before = 0
            for letter in store.text[word["start"] : word["start"] + word["size"]]:
                sketch |= 1 << (mix(before << 8 | letter) & 63)
                before = letter + 0
            sketch |= 1 << (mix(before << 8) & 63)
    return sketch


@kernel
def add_sketches(store: Store, cells: Ints, out: Longs) -> None:
    """Set a bit for each pair of letters in each row's value."""
    for row in range(len(cells)):
        if cells[row] >= 0:
            out[row] |= _sketch(store, store.values[cells[row]])


@helper
def _ones(bits: int) -> int:
    bits -= bits >> 1 & 0x5555555555555555
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333)
    return ((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56 & 127


@helper
def _likeness(a: int, b: int) -> int:
    return 100 * _ones(a & b) // max(_ones(a | b), 1)


@helper
def _margin(a: int, b: int, to_beat: int) -> int:
    """Positive if their likeness is above `to_beat`. It spares the division."""
    return 100 * _ones(a & b) - (to_beat + 1) * max(_ones(a | b), 1) + 1


@helper
def _credit(holders: Holders, block: Row, tally: Tally, met: int) -> int:
    """Add the block's worth to its rows. Returns how many rows have been met so far."""
    size = block["size"] if block["size"] <= _MOST_SCANNED else block["sure"]
    walked = size if size <= _MOST_WALKED else block["sure"]
    for place in range(size):
        row = holders.entries[block["start"] + place] & 0xFFFFFFFF
        merit = tally.merit[row] + 0
        if not merit:
            if place >= walked or not holders.is_open[row]:
                continue
            tally.met[met], tally.topics[row] = row, 0
            met += 1
        gain = 0 if tally.topics[row] & block["topic"] else block["bits"]
        is_sure = merit >= _SURE or place < block["sure"]
        tally.topics[row] |= block["topic"]
        tally.merit[row] = min((merit & _MOST_MERIT) + gain, _MOST_MERIT) + _SURE * is_sure
    return met


@helper
def _keep_best(tally: Tally, met: int, needed: int, out: Ints) -> int:
    """Fill `out` with the rows that are sure or have the `needed` merit, or the best of those."""
    tally.counts[:] = 0
    for row in tally.met[:met]:
        tally.counts[tally.merit[row] & _MOST_MERIT] += tally.merit[row] >= needed
    floor, ties = _MOST_MERIT, len(out)
    while floor and tally.counts[floor] < ties:
        floor, ties = floor - 1, ties - tally.counts[floor]
    count = 0
    for row in tally.met[:met]:
        merit = tally.merit[row] & _MOST_MERIT
        if tally.merit[row] >= needed and (merit > floor or (merit == floor and ties)):
            out[count] = row
            count, ties = count + 1, ties - (merit == floor)
        else:
            tally.merit[row] = 0
    return count


@helper
def _to_beat(tally: Tally) -> int:
    return int(tally.likeness[tally.likeness.argmin()])


@helper
def _note_if_nearer(holders: Holders, row: int, sketch: int, tally: Tally, nearest: Ints) -> int:
    """Returns the likeness to beat. Rows that have been chosen have merit, and are passed over."""
    worst = tally.likeness.argmin()
    if holders.is_open[row] and not tally.merit[row]:
        tally.merit[row] = 1
        if nearest[worst] >= 0:
            tally.merit[nearest[worst]] = 0
        nearest[worst], tally.likeness[worst] = row, _likeness(sketch, holders.sketches[row])
    return _to_beat(tally)


@helper
def _nearest_in(holders: Holders, block: Row, sketch: int, tally: Tally, nearest: Ints) -> None:
    to_beat, end = _to_beat(tally), block["start"] + block["size"]
    for place in range(block["start"], end):
        prefetch(holders.sketches, holders.entries[min(place + 16, end - 1)] & 0xFFFFFFFF)
        row = holders.entries[place] & 0xFFFFFFFF
        if _margin(sketch, holders.sketches[row], to_beat) > 0:
            to_beat = _note_if_nearer(holders, row, sketch, tally, nearest)


@helper
def _nearest_of_all(holders: Holders, sketch: int, tally: Tally, nearest: Ints, floor: int) -> None:
    """Most stretches have no nearer row, and a loop without branches finds that out."""
    to_beat = max(_to_beat(tally), floor)
    for start in range(0, len(holders.sketches), _STRETCH):
        stretch, is_any_nearer = holders.sketches[start : start + _STRETCH], False
        farthest = _ones(sketch) * (100 - to_beat) // to_beat  # in bits that differ
        for place in range(len(stretch)):
            is_any_nearer |= _ones(sketch ^ stretch[place]) <= farthest
        for place in range(len(stretch) * is_any_nearer):
            if _margin(sketch, stretch[place], to_beat) > 0:
                to_beat = max(
                    _note_if_nearer(holders, start + place, sketch, tally, nearest), floor
                )


@helper
def _closest(holders: Holders, sketch: int, tally: Tally, rows: Ints, least_merit: int) -> int:
    """The likeness of the nearest name among those of these rows that have such merit."""
    likeness = 0
    for row in rows:
        if row >= 0 and tally.merit[row] & _MOST_MERIT >= least_merit:
            likeness = max(likeness, _likeness(sketch, holders.sketches[row]))
    return likeness


@helper
def _has_two_ways_in(blocks: Table) -> bool:
    """Each key of the name has holders, and those of two of its parts are looked through."""
    topics = 0
    for block in blocks:
        if block["is_name"] and not block["size"]:
            return False
        topics |= block["topic"] * block["is_name"] * (block["size"] <= _MOST_SCANNED)
    return _ones(topics) > 1


@helper
def _add_nearest(holders: Holders, blocks: Table, sketch: int, tally: Tally, found: Ints) -> None:
    """A slip can spoil every key of a name. In a large stock, only a miss is worth a full pass."""
    if len(holders.sketches) <= _ALWAYS_SCANNED:
        tally.likeness[:] = _LEAST_AMONG_FEW - 1
        _nearest_of_all(holders, sketch, tally, found, 0)
        return
    tally.likeness[:] = _LEAST_IN_BLOCK - 1
    is_singled_out = _closest(holders, sketch, tally, found, _SINGLING_OUT) >= _LEAST_AMONG_FEW
    for block in blocks:
        if block["is_name"] and block["size"] <= (
            _MOST_WALKED if is_singled_out else _MOST_SCANNED
        ):
            _nearest_in(holders, block, sketch, tally, found)
    is_near = _closest(holders, sketch, tally, found, 0) >= _NEAR_ENOUGH
    if not (is_singled_out or is_near or _has_two_ways_in(blocks)):
        _nearest_of_all(holders, sketch, tally, found, _LEAST_AMONG_MANY)


@kernel
def find_rows(holders: Holders, asked: Asked, needed: int, tally: Tally, out: Ints) -> None:
    """Fills `out` [query, found], which is -1: first the nearest names, and then by keys."""
    for query in range(len(out)):
        met, sketch = 0, asked.sketches[query] + 0
        for block in asked.blocks[query]:
            met = _credit(holders, block, tally, met)
        by_keys = out[query, NEAREST_NAMES : NEAREST_NAMES + asked.room[query]]
        found = out[query, : NEAREST_NAMES + _keep_best(tally, met, needed, by_keys)]
        if sketch:
            _add_nearest(holders, asked.blocks[query], sketch, tally, found)
        for row in found:
            if row >= 0:
                tally.merit[row] = 0
