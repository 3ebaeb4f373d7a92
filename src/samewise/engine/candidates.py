"""Choose the pairs of rows to compare, a bounded number for each row.

Rows that share a key are compared if few enough share it. Rows whose keys are all common are
compared when they share two. Where even that leaves too many, each meets only its neighbours.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from samewise.arrays.hashing import distinct, mixed
from samewise.arrays.runs import grouped
from samewise.arrays.threads import in_parallel
from samewise.arrays.types import Ints, Longs, Mask
from samewise.engine.kernels.grouping import drop_repeats, pairs_in_blocks
from samewise.engine.packing import Packed, per_row
from samewise.engine.rarity import Counts
from samewise.fields.keys import Key
from samewise.fields.kind import NAME, OTHER, PLACE

_PAIR_BUDGET = 1_500_000
_BLOCK_LIMITS = 3, 100
_TELLING_BLOCK = 8  # the limit for a strong key, or for two keys together, is at least this
_SMALL_JOB = 150_000
_NEIGHBOURS = 2
_MAX_COMBINED = 12  # keys that are tried in pairs

_Pairs = tuple[Ints, Ints]


class _Column(NamedTuple):
    keys: Longs  # of each row; 0 for none
    sharers: Ints  # how many rows have the same key
    common: Mask


class _Index(NamedTuple):
    columns: list[_Column]
    strong: bool
    topic: str  # two keys on one topic are little more selective than either


def _columns(keys_by_value: list[Longs], cells: Ints, limit: int) -> list[_Column]:
    if not keys_by_value:
        return []
    numbered = distinct(np.concatenate(keys_by_value))
    rows = np.bincount(cells + 1, minlength=len(keys_by_value[0]) + 1)[1:]
    sharers = np.bincount(numbered.codes, np.tile(rows, len(keys_by_value))).astype(np.int32)
    sharers[numbered.hashes == 0] = 0
    columns = []
    for keys, codes in zip(
        keys_by_value, np.split(numbered.codes, len(keys_by_value)), strict=True
    ):
        shared_by = np.append(sharers.take(codes), np.int32(0)).take(cells)
        columns.append(_Column(per_row(keys, cells), shared_by, shared_by > limit))
    return columns


def _slot_index(packed: Packed, counts: list[Counts], limit: int, job: tuple[int, Key]) -> _Index:
    at, key = job
    slot = packed.slots[at]
    keys = key.hashes(slot.values, counts[at].word_holders)
    columns = _columns(keys, slot.cells, max(limit, _TELLING_BLOCK * key.strong))
    return _Index(columns, key.strong, slot.prior.group or slot.label)


def _indexes(packed: Packed, counts: list[Counts], limit: int) -> list[_Index]:
    jobs = [
        (at, key)
        for at, slot in enumerate(packed.slots)
        for key in slot.slot.keys
        if packed.size <= _SMALL_JOB or not key.small_jobs_only
    ]
    indexes = in_parallel(partial(_slot_index, packed, counts, limit), jobs)
    if sum(bool(slot.prior.role & NAME) for slot in packed.slots) > 1:
        every_row = np.arange(len(packed.name_hash), dtype=np.int32)
        whole_name = _columns([packed.name_hash], every_row, limit)
        indexes.append(
            _Index(
                [whole_name[0]._replace(common=np.zeros(len(every_row), np.bool_))], True, "name"
            )
        )
    return indexes


def _pairs(blocks: list[tuple[Longs, Longs]], row_count: int, limit: int) -> _Pairs:
    row_bits, limit = row_count.bit_length(), max(limit, _TELLING_BLOCK)
    entries = np.concatenate([keys >> row_bits << row_bits | rows for keys, rows in blocks])
    entries.sort()
    nowhere = np.empty(0, np.int32)
    left, right = np.empty(
        (2, pairs_in_blocks(entries, row_bits, limit, _NEIGHBOURS, nowhere, nowhere)), np.int32
    )
    pairs_in_blocks(entries, row_bits, limit, _NEIGHBOURS, left, right)
    return left, right


def _sharing_one(index: _Index, limit: int) -> _Pairs:
    blocks = []
    for keys, sharers, common in index.columns:
        rows = np.flatnonzero(sharers > 1 if index.strong else (sharers > 1) & ~common)
        blocks.append((keys.take(rows), rows))
    return _pairs(blocks, len(index.columns[0].keys), limit)


def _sharing_two(combined: list[tuple[_Column, _Column]], limit: int) -> _Pairs:
    row_count, blocks = len(combined[0][0].keys), []
    for a, b in combined:
        rows = np.flatnonzero(a.common & b.common)
        by_chance = a.sharers.take(rows).astype(np.int64) * b.sharers.take(rows)
        rows = rows[by_chance <= limit * row_count // 3]
        blocks.append((mixed(a.keys.take(rows) + b.keys.take(rows)), rows))
    return _pairs(blocks, row_count, limit)


def _passes(indexes: list[_Index], limit: int) -> Iterator[Callable[[], _Pairs]]:
    indexes = [index for index in indexes if index.columns]
    for index in indexes:
        yield partial(_sharing_one, index, limit)
        if len(index.columns) > 1:
            yield partial(_sharing_two, list(combinations(index.columns, 2)), limit)
    crowded = [i for i in indexes if any(column.common.any() for column in i.columns)]
    crowded = sorted(crowded, key=lambda index: index.topic == OTHER)[:_MAX_COMBINED]
    for a, b in combinations(crowded, 2):
        if a.topic != b.topic and {a.topic, b.topic} != {PLACE, OTHER}:
            yield partial(_sharing_two, list(product(a.columns, b.columns)), limit)


def candidate_pairs(packed: Packed, counts: list[Counts]) -> tuple[Ints, Ints]:
    """Distinct pairs of rows of different nodes, the lower row first and in order."""
    limit = int(np.clip(_PAIR_BUDGET // max(len(packed.cells), 1), *_BLOCK_LIMITS))
    found = in_parallel(lambda run: run(), _passes(_indexes(packed, counts, limit), limit))
    left, right = (
        np.concatenate([np.empty(0, np.int32), *(f[side] for f in found)]) for side in (0, 1)
    )
    del found
    right, starts = grouped(left, right, len(packed.cells))
    count = drop_repeats(
        right, starts, packed.node_of_row, np.full(len(packed.cells), -1, np.int32), left
    )
    return left[:count].copy(), right[:count].copy()
