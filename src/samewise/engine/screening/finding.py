"""The keys of many rows in sorted order, so that one row's candidates cost a few block walks."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from samewise.arrays.hashing import places_among, salt_of
from samewise.arrays.types import Ints, Longs, Mask, Table
from samewise.engine.candidates import TELLING_BLOCK, block_limit
from samewise.engine.fingerprints import row_keys
from samewise.engine.kernels.screening import (
    BLOCK,
    MOST_FOUND,
    NEAREST_NAMES,
    Asked,
    Holders,
    Tally,
    add_sketches,
    find_rows,
)
from samewise.engine.lookups import WHOLE_NAME, Lookup, lookups_of
from samewise.engine.model import Model
from samewise.engine.packing import name_hashes
from samewise.fields.encoded import Encoded
from samewise.fields.kind import NAME

_SURE_OF_STRONG = 50  # holders of an email or a number; with more, it identifies nobody
_TOPIC_BITS = 31


def name_sketches(encoded: Encoded) -> Longs:
    """For each row. The order of a name's words has no bearing on it."""
    sketches = np.zeros(len(encoded.record_of_row), np.int64)
    for slot, cells in zip(encoded.slots, encoded.columns, strict=True):
        if slot.prior.role & NAME:
            add_sketches(encoded.store, cells, sketches)
    return sketches


@lru_cache(256)
def _traits(lookups: tuple[tuple[Lookup, int], ...], of_names: frozenset[Lookup]) -> Ints:
    """A salt, and then `Keyed.columns`. Each lookup comes with its number of columns."""
    topics = list(dict.fromkeys(by.topic for by, _ in lookups))
    columns = [
        (
            salt_of(by.name) >> 32,
            by.strong * (MOST_FOUND if by in of_names or by == WHOLE_NAME else _SURE_OF_STRONG),
            1 << topics.index(by.topic) % _TOPIC_BITS,
            by in of_names and not by.strong,
        )
        for by, count in lookups
        for _ in range(count)
    ]
    return np.array(columns, np.int32).reshape(-1, 4).T


class Keyed(NamedTuple):
    """Rows as a search sees them."""

    keys: Ints  # [column, row]; 0 for none
    columns: Ints  # [trait, column]: how many holders are sure, the topic, whether it is a name's
    sketches: Longs

    @classmethod
    def of(cls, encoded: Encoded, model: Model) -> Keyed:
        sketches = name_sketches(encoded)
        found = row_keys(encoded, name_hashes(encoded), model, screening=True)
        names = (slot for slot in encoded.slots if slot.prior.role & NAME)
        of_names = frozenset(by for slot in names for by in lookups_of(slot, 0))
        traits = _traits(tuple((by, len(own)) for by, own in found.items()), of_names)
        keys = np.concatenate([np.empty((0, len(sketches)), np.int32), *found.values()])
        keys ^= traits[0, :, None] * (keys != 0)
        return cls(keys, traits[1:], sketches)


class KeyIndex:
    """Several threads may search one."""

    def __init__(self, stock: Encoded, model: Model) -> None:
        keys, _, self._sketches = Keyed.of(stock, model)
        self._entries, count = np.empty(np.count_nonzero(keys), np.int64), 0
        for column in keys:
            rows = column.nonzero()[0]
            self._entries[count : (count := count + len(rows))] = rows
            self._entries[count - len(rows) : count] |= column.take(rows).astype(np.int64) << 32
        self._entries.sort()
        self._size, self._spare_tallies = model.size + 1, list[Tally]()
        self._limit = max(block_limit(model.size), TELLING_BLOCK)

    def _blocks(self, keyed: Keyed) -> Table:
        keys = keyed.keys.T.astype(np.int64) << 32
        starts = places_among(self._entries, keys)
        sizes = (places_among(self._entries, keys | 0xFFFFFFFF) - starts) * (keys != 0)
        blocks = np.empty(keys.shape, BLOCK)
        sure, blocks["topic"], is_name = keyed.columns
        blocks["is_name"] = is_name * (keys != 0)
        blocks["start"], blocks["size"] = starts, sizes
        blocks["sure"] = np.where(sizes <= self._limit, sizes, np.minimum(sure, sizes))
        blocks["bits"] = np.maximum(np.log2(self._size / (sizes + 1)), 1)
        first_of_row = np.arange(len(keys))[:, None] * keys.shape[1]
        ordered: Table = blocks.take(first_of_row + sizes.argsort(kind="stable"))
        return ordered

    def _tally(self) -> Tally:
        try:
            return self._spare_tallies.pop()
        except IndexError:
            sizes = len(self._sketches), len(self._sketches), 128, NEAREST_NAMES
            return Tally(np.zeros(sizes[0], np.uint8), *(np.empty(n, np.int32) for n in sizes))

    def find(self, keyed: Keyed, rows_of_query: Longs, is_open: Mask) -> tuple[Longs, Ints, Mask]:
        """Pairs of a row of `keyed` and an open row of the stock, and whether keys found them.

        They share a rare or strong key, or keys that are rare together, or have alike names.
        The rows of one query share its room, since each is compared with all that are found.
        """
        found = np.full((len(keyed.sketches), MOST_FOUND + NEAREST_NAMES), -1, np.int32)
        needed, tally = max(round(math.log2(self._size / self._limit)), 1), self._tally()
        holders = Holders(self._entries, self._sketches, is_open)
        asked = Asked(self._blocks(keyed), keyed.sketches, MOST_FOUND // rows_of_query)
        find_rows(holders, asked, needed, tally, found)
        self._spare_tallies.append(tally)
        places = (found >= 0).ravel().nonzero()[0]
        asking, column = np.divmod(places, found.shape[1])
        return asking, found.take(places), column >= NEAREST_NAMES
