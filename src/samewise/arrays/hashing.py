"""64-bit hashes that are the same on every machine and run, and a table keyed by them."""

import hashlib
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from samewise.arrays.compiled import helper, kernel, prefetch
from samewise.arrays.types import Bytes, Ints, Longs, Mask

FNV_START = 0x4BF29CE484222325
FNV_PRIME = 0x100000001B3
_SPREAD = 0x2545F4914F6CDD1D


@helper
def mix(value: int) -> int:
    """Spread a number's bits over the whole word."""
    value = (value ^ ((value >> 32) & 0xFFFFFFFF)) * _SPREAD
    value = (value ^ ((value >> 29) & 0x7FFFFFFFF)) * _SPREAD
    return value ^ ((value >> 32) & 0xFFFFFFFF)


@kernel
def _hash_spans(data: Bytes, starts: Longs, ends: Longs, out: Longs) -> None:
    for span in range(len(starts)):
        state = FNV_START
        for byte in data[starts[span] : ends[span]]:
            state = (state ^ byte) * FNV_PRIME
        out[span] = mix(state)


@kernel
def _mix_all(values: Longs, salt: int, out: Longs) -> None:
    for index in range(len(values)):
        out[index] = mix(values[index] + salt)


@kernel
def _number_keys(keys: Longs, slots: Ints, known: Longs, firsts: Ints, codes: Ints) -> int:
    last_slot, count = len(slots) - 1, 0
    for index in range(len(keys)):
        key = keys[index]
        prefetch(slots, keys[min(index + 16, len(keys) - 1)] & last_slot)
        prefetch(known, slots[keys[min(index + 8, len(keys) - 1)] & last_slot] - 1)
        slot = key & last_slot
        while slots[slot] and known[slots[slot] - 1] != key:
            slot = (slot + 1) & last_slot
        if not slots[slot]:
            known[count], firsts[count] = key, index
            count += 1
            slots[slot] = count
        codes[index] = slots[slot] - 1
    return count


@kernel
def _find_keys(keys: Longs, slots: Ints, known: Longs, codes: Ints) -> None:
    last_slot = len(slots) - 1
    for index in range(len(keys)):
        slot = keys[index] & last_slot
        while slots[slot] and known[slots[slot] - 1] != keys[index]:
            slot = (slot + 1) & last_slot
        codes[index] = slots[slot] - 1


@kernel
def _bisect_together(known: Longs, keys: Longs, places: Longs) -> None:
    """Each step is taken for all the keys, so that their waits for memory overlap."""
    span = len(known)
    while span:
        step = (span + 1) >> 1
        for index in range(len(keys)):
            places[index] += (known[places[index] + step - 1] < keys[index]) * step
        span >>= 1


def places_among(known: Longs, keys: Longs) -> Longs:
    """As `known.searchsorted(keys)`, and several times faster if `known` is large."""
    places = np.zeros(keys.shape, np.int64)
    _bisect_together(known, keys.ravel(), places.ravel())
    return places


def are_among(known: Longs | Ints, keys: Longs | Ints) -> Mask:
    """`known` is sorted. `np.isin` would sort it anew for each few keys."""
    if not len(known):
        return np.zeros(len(keys), np.bool_)
    places = places_among(np.asarray(known, np.int64), np.asarray(keys, np.int64))
    found: Mask = known.take(places, mode="clip") == keys
    return found


def hash_spans(data: Bytes, starts: Longs, ends: Longs) -> Longs:
    """The hash of each `data[start:end]`."""
    out = np.empty(len(starts), np.int64)
    _hash_spans(data, starts, ends, out)
    return out


def mixed(values: Longs | Ints, salt: int = 0) -> Longs:
    """Hash numbers. Sums of results with different salts hash tuples."""
    out = np.empty(len(values), np.int64)
    _mix_all(np.ascontiguousarray(values, np.int64), salt, out)
    return out


@lru_cache(4096)
def salt_of(label: str) -> int:
    """A salt for `mixed` that stands for a name."""
    return int.from_bytes(hashlib.blake2b(label.encode(), digest_size=8).digest(), signed=True)


class Distinct(NamedTuple):
    """The distinct hashes of an array, numbered in order of first appearance."""

    codes: Ints  # for each input, its number
    firsts: Ints  # for each number, where it first appears
    hashes: Longs  # for each number, the hash
    slots: Ints

    def find(self, hashes: Longs) -> Ints:
        """The number of each hash, or -1."""
        codes = np.empty(len(hashes), np.int32)
        _find_keys(hashes, self.slots, self.hashes, codes)
        return codes


def distinct(hashes: Longs, spare: float = 0.5) -> Distinct:
    """Number the distinct values among well-mixed hashes. `spare` room makes `find` faster."""
    size = len(hashes)
    slots = np.zeros(1 << int(size * (1 + spare) + 64).bit_length(), np.int32)
    known, firsts = np.empty(size, np.int64), np.empty(size, np.int32)
    codes = np.empty(size, np.int32)
    count = _number_keys(hashes, slots, known, firsts, codes)
    return Distinct(codes, firsts[:count], known[:count], slots)
