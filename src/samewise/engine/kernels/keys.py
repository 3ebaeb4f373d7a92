"""Compute keys for values, and block entries for rows."""

import numpy as np

from samewise.arrays.compiled import helper, kernel, prefetch
from samewise.arrays.hashing import FNV_PRIME, mix
from samewise.arrays.types import Ints, Longs, Row
from samewise.fields.compare.store import FILLER, Store
from samewise.fields.keys import ALL_WORDS, FIRST_LETTERS, FIRST_WORD, RARE_WORDS, Key

_NO_RANK = 1 << 62


@helper
def _rare_word(store: Store, value: Row, word_holders: Ints, skipped: int) -> int:
    """The hash of the rarest shared word after `skipped` rarer ones, or 0."""
    floor, chosen = -1, 0
    for _ in range(skipped + 1):
        best, chosen = _NO_RANK, 0
        for word in store.words[value["first"] : value["first"] + value["count"]]:
            holders = word_holders[word["code"]] + 0
            rank = holders << 32 | word["hash"] & 0xFFFFFFFF
            if holders > 1 and floor < rank < best and not word["flags"] & FILLER:
                best, chosen = rank, word["hash"]
        floor = best
    return chosen


@helper
def _key(store: Store, value: Row, method: int, size: int) -> int:
    first, key = store.words[value["first"]], 0
    if method == FIRST_WORD:
        return int(first["hash"])
    if method == ALL_WORDS:
        for word in store.words[value["first"] : value["first"] + value["count"]]:
            key += 0 if word["flags"] & FILLER else word["hash"]
        return key
    start, end = value["start"] + 0, value["start"] + min(size, value["size"])
    if method != FIRST_LETTERS:
        start, end = start + max(first["size"] - size, 0), start + first["size"]
    for letter in store.text[start:end]:
        key = key * FNV_PRIME + letter
    return mix(key)


@kernel
def _fill_keys(
    store: Store, first: int, method: int, size: int, word_holders: Ints, out: Longs
) -> None:
    for index in range(len(out)):
        value = store.values[first + index]
        if method == RARE_WORDS:
            out[index] = _rare_word(store, value, word_holders, size)
        else:
            out[index] = _key(store, value, method, size)


def value_keys(
    store: Store, values: range, method: int, size: int = 0, word_holders: Ints | None = None
) -> Longs:
    """A key for each value, or 0. For RARE_WORDS, `size` counts the rarer words to pass over."""
    out = np.empty(len(values), np.int64)
    holders = np.empty(0, np.int32) if word_holders is None else word_holders
    _fill_keys(store, values.start, method, size, holders, out)
    return out


def all_keys(store: Store, values: range, key: Key, word_holders: Ints | None) -> list[Longs]:
    """As `value_keys`. RARE_WORDS gives several for each value, the rarest word's first."""
    sizes = range(key.size) if key.method == RARE_WORDS else [key.size]
    return [value_keys(store, values, key.method, size, word_holders) for size in sizes]


@kernel
def add_hashes(hashes: Longs, first: int, cells: Ints, salt: int, out: Longs) -> None:
    """Add the hash of each filled cell's value to `out`. `hashes` starts at value `first`."""
    for row in range(len(cells)):
        prefetch(hashes, cells[min(row + 16, len(cells) - 1)] - first)
        if cells[row] >= 0:
            out[row] += mix(hashes[cells[row] - first] + salt)


@kernel
def joint_entries(
    a: Ints, b: Ints, limits: tuple[int, int], most_by_chance: int, row_bits: int, out: Longs
) -> int:
    """Block entries for the rows whose keys are both too common. Returns how many there are.

    `a` and `b` hold each row's key and how many rows share it.
    """
    count = 0
    for row in range(len(a)):
        x, y = a[row, 0] + 0, b[row, 0] + 0
        out[count] = mix(x * y + x + y) >> row_bits << row_bits | row
        are_common = (a[row, 1] > limits[0]) & (b[row, 1] > limits[1])
        count += are_common & (a[row, 1] * (b[row, 1] + 0) <= most_by_chance)
    return count
