"""A few hashes for each row: enough to find the records that a change bears on, without them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from samewise.arrays.hashing import distinct
from samewise.arrays.threads import in_parallel
from samewise.arrays.types import Ints, Longs, Mask
from samewise.engine.branches import chain_rows, site_hashes
from samewise.engine.frequencies import FEWEST_KEPT, word_hashes
from samewise.engine.kernels.keys import value_keys
from samewise.engine.lookups import WHOLE_NAME, Lookup, lookups_of
from samewise.engine.model import Model
from samewise.engine.packing import Common, content_hashes, name_hashes, value_marks
from samewise.engine.policy.keys import policy_keys
from samewise.engine.rarity import code_words
from samewise.engine.shared_values import can_be_shared, holder_limit, sharing
from samewise.fields.encoded import Encoded, EncodedSlot
from samewise.fields.keys import RARE_WORDS, Key
from samewise.fields.kind import NAME, SITE


@dataclass(frozen=True)
class Fingerprints:
    """Rows are the last axis of every array, and 0 stands for no value."""

    record: Ints
    name: Longs
    order: Longs  # equal names come together, and within them equal records
    keys: dict[Lookup, Ints]  # [column, row]
    marks: dict[str, Ints]  # of the values that could become too common, by slot key
    sites: dict[str, Ints]
    limits: dict[str, int]  # for each slot of `marks`

    def keep(self, mask: Mask) -> Fingerprints:
        def cut[Name](columns: dict[Name, Ints]) -> dict[Name, Ints]:
            return {name: column.compress(mask, axis=-1) for name, column in columns.items()}

        own = self.record[mask], self.name[mask], self.order[mask]
        return Fingerprints(*own, cut(self.keys), cut(self.marks), cut(self.sites), self.limits)

    @classmethod
    def joined(cls, parts: Sequence[Fingerprints]) -> Self:
        def join[Name](columns_of: Callable[[Fingerprints], dict[Name, Ints]]) -> dict[Name, Ints]:
            shapes = {n: c.shape[:-1] for part in parts for n, c in columns_of(part).items()}

            def column(name: Name) -> Ints:
                pieces = [
                    columns_of(part).get(name, np.zeros((*shapes[name], len(part.name)), np.int32))
                    for part in parts
                ]
                return np.concatenate(pieces, axis=-1)

            return dict(zip(shapes, in_parallel(column, shapes), strict=True))

        return cls(
            np.concatenate([part.record for part in parts]),
            np.concatenate([part.name for part in parts]),
            np.concatenate([part.order for part in parts]),
            join(lambda part: part.keys),
            join(lambda part: part.marks),
            join(lambda part: part.sites),
            {key: limit for part in reversed(parts) for key, limit in part.limits.items()},
        )


def _by_row(slot: EncodedSlot, cells: Ints, of_value: Ints | Longs) -> Ints:
    """Values are the last axis of `of_value`."""
    found = of_value.astype(np.int32).take(cells - slot.values.start, axis=-1, mode="clip")
    found *= cells >= 0
    return found


def _slot_keys(
    encoded: Encoded, slot: EncodedSlot, cells: Ints, model: Model, lookups: Mapping[Lookup, Key]
) -> dict[Lookup, Ints]:
    """A word that only one record has is a key too, since the next record may bring it again."""
    found = {}
    for lookup, key in lookups.items() if slot.values else ():
        sizes, holders = [key.size], None
        if key.method == RARE_WORDS:
            vocabulary = word_hashes(slot, code_words(encoded.store, slot))
            sizes = list(range(key.size + 1))
            holders = np.maximum(model.holders(vocabulary), FEWEST_KEPT)
        keys = [value_keys(encoded.store, slot.values, key.method, n, holders) for n in sizes]
        found[lookup] = _by_row(slot, cells, np.array(keys) >> 32)
    return found


def row_keys(
    encoded: Encoded, names: Longs, model: Model, *, screening: bool = False
) -> dict[Lookup, Ints]:
    """[column, row] for each lookup. For `screening`, names have their loose keys at any size."""

    def of_slot(column: tuple[EncodedSlot, Ints]) -> dict[Lookup, Ints]:
        size = 0 if screening and column[0].prior.role & NAME else model.size
        return _slot_keys(encoded, *column, model, lookups_of(column[0], size))

    found = in_parallel(of_slot, zip(encoded.slots, encoded.columns, strict=True))
    keys = {lookup: own for part in found for lookup, own in part.items()}
    if encoded.entity_type == "person" and any(s.prior.role & NAME for s in encoded.slots):
        keys[WHOLE_NAME] = (names >> 32).astype(np.int32)[None]
    if ruled := encoded.ruled:
        keys = keys if ruled.policy.own_candidates or screening else {}
        for lookup, hashes in policy_keys(ruled, model.size).items():
            keys[lookup] = (hashes >> 32).astype(np.int32)[None]
    return keys


def fingerprints_of(encoded: Encoded, numbers: Ints, model: Model) -> Fingerprints:
    """`numbers` names each record. `encoded` must still have its common values."""
    names, columns = name_hashes(encoded), list(zip(encoded.slots, encoded.columns, strict=True))
    contents = content_hashes(encoded, [True] * len(columns)).take(encoded.record_of_row)
    keys = row_keys(encoded, names, model)
    marks, sites, limits = {}, {}, {}
    for slot, cells in columns:
        if can_be_shared(slot.prior):
            marks[slot.key] = _by_row(slot, cells, value_marks(encoded, slot))
            limits[slot.key] = holder_limit(slot.prior, np.bincount(cells[cells >= 0]))
        if slot.prior.role & SITE:
            of_value = site_hashes(encoded.store, np.array(slot.values, np.int32))
            sites[slot.key] = _by_row(slot, cells, of_value | 1)
    order = names >> 32 << 32 | contents & 0xFFFFFFFF
    return Fingerprints(
        numbers.take(encoded.record_of_row), names, order, keys, marks, sites, limits
    )


def _holding(column: Ints | Longs, sought: Ints | Longs) -> tuple[Longs, Longs]:
    """The rows that have one of the `sought` hashes, and a number for the hash of each."""
    known = distinct(
        sought[sought != 0].astype(np.int64) >> 1, spare=8 if 8 * len(sought) < len(column) else 1
    )
    codes = known.find(np.right_shift(column, 1, dtype=np.int64))
    rows = np.flatnonzero(codes >= 0)
    return rows, codes.take(rows).astype(np.int64)


def _recounted[Hashes: (Ints, Longs)](earlier: Hashes, counted: Hashes, now: Hashes) -> Hashes:
    """`earlier`, in which those that were `counted` again give way to `now`."""
    kept = np.setdiff1d(earlier, counted.take(_holding(counted, earlier)[0]))
    return np.union1d(kept, now)


def _recount_values(
    prints: Fingerprints, changed: Ints, key: str, earlier: Ints
) -> tuple[Ints, Longs]:
    """One slot's common values, and the rows whose value has become one or stopped being one."""
    rows, codes = _holding(prints.marks[key], changed)
    found = sharing(codes, prints.name.take(rows), np.bincount(codes), prints.limits[key])
    marks, is_shared = prints.marks[key].take(rows), found.is_shared.take(codes)
    return _recounted(earlier, changed, marks[is_shared]), rows[
        is_shared != np.isin(marks, earlier)
    ]


def _recount_chains(
    prints: Fingerprints, names: Longs, key: str, earlier: Longs, common: dict[str, Ints]
) -> tuple[Longs, Longs]:
    """The same for the names that are found at many sites."""
    rows, sites = _holding(prints.name, names)[0], prints.sites[key].astype(np.int64)
    rows = rows[sites.take(rows) != 0]
    if key in common:
        rows = rows[~np.isin(prints.marks[key].take(rows), common[key])]
    chains = _recounted(earlier, names, prints.name.take(chain_rows(rows, prints.name, sites.take)))
    return chains, rows.take(_holding(prints.name.take(rows), np.setxor1d(earlier, chains))[0])


def recount_common(
    prints: Fingerprints, changed: Fingerprints, before: Common
) -> tuple[Common, Ints]:
    """What is too common now, and the records for which that differs from before.

    Only the values and names in `changed`, the rows that came or went, are counted again.
    """
    keys, none = sorted(changed.marks.keys() & prints.marks.keys()), np.empty(0, np.int64)
    found = in_parallel(
        lambda key: _recount_values(
            prints, changed.marks[key], key, before.values.get(key, none.astype(np.int32))
        ),
        keys,
    )
    values = before.values | {key: marks for key, (marks, _) in zip(keys, found, strict=True)}
    flipped, chains = np.concatenate([none, *(rows for _, rows in found)]), dict(before.chains)
    names = np.append(changed.name, prints.name.take(flipped))
    for key in prints.sites:
        chains[key], rows = _recount_chains(prints, names, key, chains.get(key, none), values)
        flipped = np.append(flipped, rows)
    return Common(values, chains), np.unique(prints.record.take(flipped))
