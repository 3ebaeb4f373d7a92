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
from samewise.engine.kernels.keys import all_keys, joint_entries
from samewise.engine.lookups import WHOLE_NAME, Lookup, lookups_of
from samewise.engine.packing import Packed
from samewise.engine.policy.keys import policy_keys
from samewise.engine.rarity import Counts
from samewise.fields.keys import Key
from samewise.fields.kind import NAME, OTHER, PLACE

_PAIR_BUDGET = 1_500_000
_BLOCK_LIMITS = 3, 100
TELLING_BLOCK = 8  # the limit for a strong key, or for two keys together, is at least this
_NEIGHBOURS = 2
_MAX_COMBINED = 12  # keys that are tried in pairs

_Pairs = tuple[Ints, Ints]
_PairUp = Callable[[Longs, int, int], _Pairs]  # as `_pairs`


class _Index(NamedTuple):
    columns: list[Ints]  # each [row, 2]: the row's key, and how many rows share it (0 for no key)
    limit: int  # a key that more rows share is common
    lookup: Lookup


def block_limit(rows: int) -> int:
    return int(np.clip(_PAIR_BUDGET // max(rows, 1), *_BLOCK_LIMITS))


def _index(columns: list[Ints], lookup: Lookup, limit: int) -> _Index:
    is_telling = lookup.strong and lookup != WHOLE_NAME
    return _Index(columns, max(limit, TELLING_BLOCK * is_telling), lookup)


def _columns(keys_by_value: list[Longs], values: Longs) -> list[Ints]:
    """`values` says which value each row has; one past the last for none."""
    keys = np.concatenate([np.append(own, 0) for own in keys_by_value])
    codes, rows = distinct(keys).codes, np.bincount(values, minlength=len(keys_by_value[0]) + 1)
    table = np.empty((len(keys), 2), np.int32)
    table[:, 0] = keys >> 32
    table[:, 1] = np.bincount(codes, np.tile(rows, len(keys_by_value))).take(codes) * (keys != 0)
    return [part.take(values, axis=0) for part in np.split(table, len(keys_by_value))]


def _slot_index(
    packed: Packed, at: int, lookup: Lookup, key: Key, counts: Counts, limit: int
) -> _Index:
    slot, cells = packed.slots[at], packed.cells[:, at, 0].astype(np.int64)
    keys = all_keys(packed.store, slot.values, key, counts.word_holders)
    values = np.where(cells < 0, len(slot.values), cells - slot.values.start)
    columns = _columns([own for own in keys if own is keys[0] or own.any()], values)
    return _index(columns, lookup, limit)


def _row_index(hashes: Longs, lookup: Lookup, limit: int) -> _Index:
    return _index(_columns([hashes], np.arange(len(hashes))), lookup, limit)


def _indexes(packed: Packed, counts: list[Counts], limit: int) -> list[_Index]:
    jobs = [
        partial(_slot_index, packed, at, lookup, key, counts[at], limit)
        for at, slot in enumerate(packed.slots)
        for lookup, key in lookups_of(slot, packed.size).items()
    ]
    if sum(bool(slot.prior.role & NAME) for slot in packed.slots) > 1:
        jobs.append(partial(_row_index, packed.name_hash, WHOLE_NAME, limit))
    return in_parallel(lambda job: job(), jobs)


def _pairs(entries: Longs, row_bits: int, limit: int) -> _Pairs:
    entries.sort()
    blocks, nowhere = (
        (entries, row_bits, max(limit, TELLING_BLOCK), _NEIGHBOURS),
        np.empty(0, np.int32),
    )
    left, right = np.empty((2, pairs_in_blocks(*blocks, nowhere, nowhere)), np.int32)
    pairs_in_blocks(*blocks, left, right)
    return left, right


def _sharing_one(pair_up: _PairUp, index: _Index) -> _Pairs:
    entries = []
    for keys, sharers in (column.T for column in index.columns):
        rows = np.flatnonzero((sharers > 1) & (index.lookup.strong | (sharers <= index.limit)))
        entries.append(keys[rows].astype(np.int64) << 32 | rows)
    return pair_up(np.concatenate(entries), 32, index.limit)


def _sharing_two(pair_up: _PairUp, a: _Index, b: _Index) -> _Pairs:
    combined = list(combinations(a.columns, 2) if a is b else product(a.columns, b.columns))
    row_count, limit = len(a.columns[0]), min(a.limit, b.limit)
    entries, count = np.empty(row_count * len(combined) + 1, np.int64), 0
    bounds = (a.limit, b.limit), limit * row_count // 3, row_count.bit_length()
    for x, y in combined:
        count += joint_entries(x, y, *bounds, entries[count:])
    return pair_up(entries[:count], row_count.bit_length(), limit)


def _passes(indexes: list[_Index], pair_up: _PairUp) -> Iterator[Callable[[], _Pairs]]:
    for index in indexes:
        yield partial(_sharing_one, pair_up, index)
        if len(index.columns) > 1 and index.limit > _BLOCK_LIMITS[0]:
            yield partial(_sharing_two, pair_up, index, index)
    crowded = [
        i for i in indexes if i.lookup.topic and any(c[:, 1].max() > i.limit for c in i.columns)
    ]
    crowded = sorted(crowded, key=lambda index: index.lookup.topic == OTHER)[:_MAX_COMBINED]
    for a, b in combinations(crowded, 2):
        topics = {a.lookup.topic, b.lookup.topic}
        if len(topics) == 2 and topics != {PLACE, OTHER}:
            yield partial(_sharing_two, pair_up, a, b)


def _run_passes(indexes: list[_Index], pair_up: _PairUp) -> _Pairs:
    found = in_parallel(lambda run: run(), _passes(indexes, pair_up))
    left, right = (
        np.concatenate([np.empty(0, np.int32), *(f[side] for f in found)]) for side in (0, 1)
    )
    return left, right


def _each_once(keys: dict[Lookup, Longs]) -> list[tuple[Longs, Lookup]]:
    return list({id(hashes): (hashes, lookup) for lookup, hashes in keys.items()}.values())


def _distinct_pairs(indexes: list[_Index], node_of_row: Ints) -> _Pairs:
    left, right = _run_passes(indexes, _pairs)
    right, starts = grouped(left, right, len(node_of_row))
    count = drop_repeats(right, starts, node_of_row, np.full(len(node_of_row), -1, np.int32), left)
    return left[:count].copy(), right[:count].copy()


def candidate_pairs(packed: Packed, counts: list[Counts]) -> tuple[Ints, Ints]:
    """Distinct pairs of rows of different nodes, the lower row first and in order."""
    limit, ruled = block_limit(len(packed.cells)), packed.ruled
    indexes = _indexes(packed, counts, limit) if not ruled or ruled.policy.own_candidates else []
    keys = _each_once(policy_keys(ruled, packed.size)) if ruled else []
    indexes += in_parallel(lambda key: _row_index(*key, limit), keys)
    return _distinct_pairs(indexes, packed.node_of_row)


def pairs_within(keys: dict[Lookup, Longs], group: Ints) -> tuple[Ints, Ints]:
    """The same for single rows that have these keys, and meet only others of their group."""

    def index(hashes: Longs, lookup: Lookup) -> _Index:
        return _row_index(mixed(hashes + group) * (hashes != 0), lookup, _BLOCK_LIMITS[1])

    indexes = in_parallel(lambda key: index(*key), _each_once(keys))
    left, right = _distinct_pairs(indexes, np.arange(len(group), dtype=np.int32))
    is_within = group.take(left) == group.take(right)
    return left[is_within], right[is_within]


def _focused_columns(keys: Ints, focus: Longs) -> list[Ints]:
    """As `_columns`, from keys [column, row]. Keys that no row in focus has count as none."""
    sought = keys[:, focus].ravel()
    known = distinct(sought[sought != 0].astype(np.int64), spare=8)
    codes = known.find(keys.ravel().astype(np.int64)) + 1
    sharers = np.bincount(codes, minlength=len(known.hashes) + 1).astype(np.int32)
    sharers[0] = 0
    table = np.column_stack([np.append(0, known.hashes).astype(np.int32), sharers])
    return [table.take(own, axis=0) for own in codes.reshape(keys.shape)]


def _focused_pairs(
    in_focus: Mask, order: Longs, entries: Longs, row_bits: int, limit: int
) -> _Pairs:
    rows, blocks = entries & (1 << row_bits) - 1, entries >> row_bits
    block = distinct(blocks[in_focus.take(rows)], spare=8).find(blocks)
    rows, block = rows[block >= 0].astype(np.int32), block[block >= 0]
    ranked = np.lexsort((order.take(rows), block))
    places = _pairs(block.take(ranked).astype(np.int64) << 32 | np.arange(len(rows)), 32, limit)
    left, right = (rows.take(ranked.take(side)) for side in places)
    kept = in_focus.take(left) | in_focus.take(right)
    return left[kept], right[kept]


def pairs_in_focus(keys: dict[Lookup, Ints], order: Longs, focus: Longs) -> tuple[Ints, Ints]:
    """The candidates of a few rows among many, with repeats.

    `keys` are [column, row], 0 for none. Rows with a near `order` are neighbours.
    """
    in_focus, limit = np.zeros(len(order), np.bool_), block_limit(len(order))
    in_focus[focus] = True
    indexes = in_parallel(lambda by: _index(_focused_columns(keys[by], focus), by, limit), keys)
    return _run_passes(indexes, partial(_focused_pairs, in_focus, order))
