"""Find values that so many different entities share that they identify nobody."""

from typing import NamedTuple

import numpy as np

from samewise.arrays.hashing import distinct, mixed
from samewise.arrays.types import Ints, Longs
from samewise.fields.compare.store import Store
from samewise.fields.encoded import EncodedSlot
from samewise.fields.kind import DISTINCTIVE, NAME

_SPIKE_FACTOR = 8  # times as common as the tenth commonest value
_SPIKE_MINIMUM = 12
_OWNER_SHARE = 0.3  # a name with this share of a value's rows owns it; the rest are misspellings


class SharedValue(NamedTuple):
    field: str
    value: str
    records: int
    names: int


def _spike_limit(rows: Longs) -> int:
    """Birth dates are shared by many as a rule, so there only a spike is suspect."""
    usual = np.sort(rows)[-10] if len(rows) >= 10 else 1
    return max(_SPIKE_MINIMUM, _SPIKE_FACTOR * int(usual))


def drop_shared_values(
    store: Store, slot: EncodedSlot, cells: Ints, names: Longs
) -> list[SharedValue]:
    """Empty the cells that hold such a value. `names` has a hash of each row's name."""
    if slot.prior.role & NAME or not (slot.prior.max_holders or slot.prior.role & DISTINCTIVE):
        return []
    filled = np.flatnonzero(cells >= 0)
    values = cells.take(filled) - np.int64(slot.values.start)
    rows = np.bincount(values, minlength=len(slot.values))
    limit = slot.prior.max_holders or _spike_limit(rows)
    suspects = np.flatnonzero((rows > limit).take(values))
    filled, values = filled.take(suspects), values.take(suspects)
    holders = distinct(mixed(mixed(values) + names.take(filled)))
    held = values.take(holders.firsts)
    name_counts, top_name = np.bincount(held, minlength=len(rows)), np.zeros_like(rows)
    np.maximum.at(top_name, held, np.bincount(holders.codes))
    is_shared = (name_counts > limit) & (top_name < _OWNER_SHARE * rows)
    cells[filled[is_shared.take(values)]] = -1
    shared = np.flatnonzero(is_shared)
    spelled = slot.slot.spell(store.words_of(shared + slot.values.start))
    return [
        SharedValue(slot.field, text or "", int(rows[value]), int(name_counts[value]))
        for value, text in zip(shared, spelled, strict=True)
    ]
