"""Find values that so many different entities share that they identify nobody."""

from typing import NamedTuple

import numpy as np

from samewise.arrays.hashing import distinct, mixed
from samewise.arrays.types import Ints, Longs, Mask
from samewise.fields.compare.store import Store
from samewise.fields.encoded import EncodedSlot
from samewise.fields.kind import DISTINCTIVE, NAME, Prior

_SPIKE_FACTOR = 8  # times as common as the tenth commonest value
_SPIKE_MINIMUM = 12
_OWNER_SHARE = 0.3  # a name with this share of a value's rows owns it; the rest are misspellings


class SharedValue(NamedTuple):
    field: str
    value: str
    records: int
    names: int


class Sharing(NamedTuple):
    """For each value of a slot."""

    is_shared: Mask
    names: Longs  # counted only where the rows exceed the limit


def can_be_shared(prior: Prior) -> bool:
    return not prior.role & NAME and bool(prior.max_holders or prior.role & DISTINCTIVE)


def holder_limit(prior: Prior, rows: Longs) -> int:
    """Birth dates are shared by many as a rule, so there only a spike is suspect."""
    if prior.max_holders:
        return prior.max_holders
    usual = np.sort(rows)[-10] if len(rows) >= 10 else 1
    return max(_SPIKE_MINIMUM, _SPIKE_FACTOR * int(usual))


def sharing(values: Longs, names: Longs, rows: Longs, limit: int) -> Sharing:
    """`values` and `names` are those of some rows, and `rows` counts each value among them."""
    suspects = np.flatnonzero((rows > limit).take(values))
    values = values.take(suspects)
    holders = distinct(mixed(mixed(values) + names.take(suspects)))
    held = values.take(holders.firsts)
    name_counts, top_name = np.bincount(held, minlength=len(rows)), np.zeros_like(rows)
    np.maximum.at(top_name, held, np.bincount(holders.codes))
    return Sharing((name_counts > limit) & (top_name < _OWNER_SHARE * rows), name_counts)


def drop_values(slot: EncodedSlot, cells: Ints, is_dropped: Mask) -> None:
    if is_dropped.any():
        filled = np.flatnonzero(cells >= 0)
        cells[filled[is_dropped.take(cells.take(filled) - slot.values.start)]] = -1


def drop_shared_values(
    store: Store, slot: EncodedSlot, cells: Ints, names: Longs
) -> list[SharedValue]:
    """Empty the cells that hold such a value. `names` has a hash of each row's name."""
    if not can_be_shared(slot.prior):
        return []
    filled = np.flatnonzero(cells >= 0)
    values = cells.take(filled) - np.int64(slot.values.start)
    rows = np.bincount(values, minlength=len(slot.values))
    found = sharing(values, names.take(filled), rows, holder_limit(slot.prior, rows))
    drop_values(slot, cells, found.is_shared)
    shared = np.flatnonzero(found.is_shared)
    spelled = slot.slot.spell(store.words_of(shared + slot.values.start))
    return [
        SharedValue(slot.field, text or "", int(rows[value]), int(found.names[value]))
        for value, text in zip(shared, spelled, strict=True)
    ]
