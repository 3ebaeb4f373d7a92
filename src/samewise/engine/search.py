"""Candidates for some rows among all, rarest key first, and the items that two rows share."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from samewise.arrays.hashing import distinct, mixed
from samewise.arrays.runs import offsets_of, ranges, run_starts
from samewise.arrays.types import Ints, Longs, Mask
from samewise.engine.kernels.search import MAX_MERIT, find_shared, search_holders

_CROWDED = 100  # a key that more rows have is narrowed down


class Lists(NamedTuple):
    """A list of numbers for each owner."""

    starts: Longs
    items: Ints

    @classmethod
    def of(cls, owners: Ints | Longs, items: Ints | Longs, owner_count: int) -> Lists:
        """Each list sorted, and without repeats."""
        entries = owners.astype(np.int64) << 32 | items
        entries.sort()
        entries = entries[run_starts(entries)]
        sizes = np.bincount(entries >> 32, minlength=owner_count)
        return cls(offsets_of(sizes), entries.astype(np.int32))

    def sizes(self, owners: Ints | Longs | None = None) -> Longs:
        if owners is None:
            return np.diff(self.starts)
        sizes: Longs = self.starts[1:].take(owners) - self.starts.take(owners)
        return sizes

    def places(self, owners: Ints | Longs) -> tuple[Longs, Longs]:
        """For each item of these owners: which of them has it, and where it is."""
        sizes = self.sizes(owners)
        return np.repeat(np.arange(len(owners)), sizes), ranges(self.starts.take(owners), sizes)

    def shared(self, left: Ints, right: Ints) -> Ints:
        """[3, n]: the pair and both places, for each item in both of its sorted lists."""
        room = len(left)
        while True:
            out = np.empty((3, room), np.int32)
            count = find_shared(self.starts, self.items, left, right, out)
            if count <= room:
                return out[:, :count]
            room = count

    def crossed(self, left: Ints, right: Ints, most: int) -> Ints:
        """As `shared`, for each of the first `most` left items with as many right ones."""
        heights, widths = (np.minimum(self.sizes(side), most) for side in (left, right))
        pair = np.repeat(np.arange(len(left)), heights * widths)
        down, across = np.divmod(ranges(np.zeros_like(left), heights * widths), widths.take(pair))
        starts = self.starts.take(left).take(pair), self.starts.take(right).take(pair)
        return np.array([pair, starts[0] + down, starts[1] + across], np.int32)


class Keyed(NamedTuple):
    rows: Ints
    keys: Longs  # 0 for none


def _sought(keyed: Keyed, is_asker: Mask) -> tuple[Keyed, Ints]:
    """The entries with a key that an asker has, and a number for each one's key."""
    known = distinct(keyed.keys[is_asker.take(keyed.rows) & (keyed.keys != 0)], spare=8)
    codes = known.find(keyed.keys)
    kept = np.flatnonzero(codes >= 0)
    return Keyed(keyed.rows.take(kept), keyed.keys.take(kept)), codes.take(kept)


def _narrowed(keyed: Keyed, is_asker: Mask, refinements: Sequence[Longs]) -> Keyed:
    keyed, codes = _sought(keyed, is_asker)
    for refinement in refinements:
        crowded = np.flatnonzero(np.bincount(codes).take(codes) > _CROWDED)
        keyed.keys[crowded] = mixed(keyed.keys[crowded] + refinement.take(keyed.rows[crowded]))
        keyed, codes = _sought(keyed, is_asker)
    return keyed


class Found(NamedTuple):
    search: Ints
    row: Ints
    is_cut: Mask  # for each search: more rows share a key with it than it could take


class SearchIndex:
    """The holders of the askers' keys. A crowded key is joined with each refinement in turn."""

    def __init__(
        self, entries: Iterable[Keyed], is_asker: Mask, refinements: Sequence[Longs] = ()
    ) -> None:
        self._size = len(is_asker)
        parts = [Keyed(np.empty(0, np.int32), np.empty(0, np.int64))]
        parts += [_narrowed(keyed, is_asker, refinements) for keyed in entries]
        rows, hashes = map(np.concatenate, zip(*parts, strict=True))
        keys = distinct(hashes)
        holders = Lists.of(keys.codes, rows, len(keys.hashes))
        rank = np.empty(len(keys.hashes), np.int32)
        rank[order := np.lexsort((keys.hashes, holders.sizes()))] = np.arange(len(rank))
        asked = is_asker.take(rows)
        starts, ranks = Lists.of(rows[asked], rank.take(keys.codes[asked]), self._size)
        self._keys, self._holders = Lists(starts, order.take(ranks).astype(np.int32)), holders
        # So steep that no number of common keys outweighs a rare one.
        self._worth = (MAX_MERIT // holders.sizes() + 1).astype(np.int32)

    def search(self, searches: Longs, always: int, limit: int, *, exhaustive: bool) -> Found:
        """Each search is an asker and the span of rows to look in, besides the first `always`.

        It takes the first `limit` rows it meets, or if `exhaustive` those that share the most.
        """
        merit, tally = np.zeros(self._size, np.int32), np.empty(MAX_MERIT + 1, np.int32)
        met = np.empty(self._size if exhaustive else limit + 1, np.int32)
        out = np.empty((len(searches), limit), np.int32)
        counts, is_cut = np.empty(len(searches), np.int32), np.empty(len(searches), np.bool_)
        search_holders(
            searches, *self._keys, *self._holders, self._worth, always, merit, met, tally,
            out, counts, is_cut,
        )  # fmt: skip
        search = np.repeat(np.arange(len(searches), dtype=np.int32), counts)
        return Found(search, out[np.arange(limit) < counts[:, None]], is_cut)
