"""Find values that so many different entities share that they identify nobody."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from samewise.arrays.hashing import distinct, mixed
from samewise.arrays.types import Longs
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


def _limit(slot: EncodedSlot, rows: Longs) -> int | None:
    """Birth dates are shared by many as a rule, so there only a spike is suspect."""
    if slot.prior.max_holders or slot.prior.role & (DISTINCTIVE | NAME) != DISTINCTIVE:
        return slot.prior.max_holders
    usual = np.sort(rows)[-10] if len(rows) >= 10 else 1
    return max(_SPIKE_MINIMUM, _SPIKE_FACTOR * int(usual))


def without_shared_values(slot: EncodedSlot, names: Longs) -> tuple[EncodedSlot, list[SharedValue]]:
    """Empty the cells that hold such a value. `names` has a hash of each row's name."""
    rows = np.bincount(slot.cells + 1, minlength=slot.values.count + 1)[1:]
    limit = _limit(slot, rows)
    if limit is None or rows.max(initial=0) <= limit:
        return slot, []
    suspects = np.flatnonzero(np.append(rows > limit, False).take(slot.cells))
    values = slot.cells.take(suspects)
    holders = distinct(mixed(mixed(values) + names.take(suspects)))
    held = values.take(holders.firsts)
    name_counts, top_name = np.bincount(held, minlength=len(rows)), np.zeros_like(rows)
    np.maximum.at(top_name, held, np.bincount(holders.codes))
    is_shared = (name_counts > limit) & (top_name < _OWNER_SHARE * rows)
    shared = np.flatnonzero(is_shared)
    report = [
        SharedValue(slot.field, text or "", int(rows[value]), int(name_counts[value]))
        for value, text in zip(shared, slot.spelled(shared), strict=True)
    ]
    cells = np.where(np.append(is_shared, False).take(slot.cells), -1, slot.cells)
    return replace(slot, cells=cells), report
