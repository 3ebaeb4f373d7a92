"""The values that are too common to count. The index has only their hashes, so records are read."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from samewise.arrays.types import Ints
from samewise.engine.packing import pack, value_marks
from samewise.engine.policy.rulebook import Rulebook
from samewise.fields.encoded import Encoded
from samewise.pipeline.population import clean_and_encode, members_by_type
from samewise.pipeline.summary import IgnoredValue
from samewise.schema.settings import Settings
from samewise.workspace.browsing.marks import holders_of, repeated_marks
from samewise.workspace.catalog import Catalog
from samewise.workspace.deciding.binding import constraints_of
from samewise.workspace.resolving.index import Index, Shelf
from samewise.workspace.resolving.neighbourhood import open_some
from samewise.workspace.store import tables
from samewise.workspace.store.queries import next_number

_MOST_SHOWN = 25
_MOST_READ_FOR_A_POLICY = 2_000  # records
_TOO_COMMON = "too many different names share it"


@dataclass(frozen=True)
class Ignored:
    values: list[IgnoredValue]  # the commonest
    count: int
    is_complete: bool  # if not, there may be more values, and more records of each


def _encoded(catalog: Catalog, reading: Settings, name: str, records: Ints) -> Encoded | None:
    opened = open_some(catalog, records, reading) if len(records) else None
    if opened is None or (members := members_by_type(opened.records).get(name)) is None:
        return None
    return clean_and_encode(opened.records, opened.settings, name, members)[1]


def _commonest(shelf: Shelf) -> list[tuple[int, str, int, int]]:
    """Each with its count, its slot's key, its mark and a record that has it."""
    found: list[tuple[int, str, int, int]] = []
    for key, common in shelf.common.values.items():
        records, marks = holders_of(shelf, key, common)
        # A record with several rows, such as one for each alias, counts once.
        held = records.astype(np.int64) << 32 | marks.view(np.uint32)
        once = np.unique(held, return_index=True)[1]
        records, marks = records.take(once), marks.take(once)
        marks, firsts, counts = np.unique(marks, return_index=True, return_counts=True)
        columns = counts.tolist(), [key] * len(marks), marks.tolist(), records[firsts].tolist()
        found += zip(*columns, strict=True)
    return sorted(found, reverse=True)


def _spelled(encoded: Encoded, counts: dict[tuple[str, int], int]) -> Iterator[IgnoredValue]:
    for slot in encoded.slots:
        for at, mark in enumerate(value_marks(encoded, slot).tolist()):
            if count := counts.pop((slot.key, mark), 0):
                (text,) = slot.slot.spell(encoded.store.words_of(np.array([slot.values[at]])))
                yield IgnoredValue(slot.field, text or "", count, _TOO_COMMON)


def _by_evidence(catalog: Catalog, reading: Settings, name: str, shelf: Shelf) -> Ignored:
    commonest = _commonest(shelf)
    shown = commonest[:_MOST_SHOWN]
    encoded = _encoded(catalog, reading, name, np.array([own[3] for own in shown], np.int32))
    counts = {(key, mark): count for count, key, mark, _ in shown}
    return Ignored(list(_spelled(encoded, counts)) if encoded else [], len(commonest), True)


def _by_policy(catalog: Catalog, reading: Settings, name: str, shelf: Shelf) -> Ignored:
    """Its rules are applied to every record, or else to those of the most repeated values."""
    records = np.flatnonzero(shelf.holds(next_number(catalog.db, tables.records))).astype(np.int32)
    if not (is_complete := len(records) <= _MOST_READ_FOR_A_POLICY):
        records = repeated_marks(shelf, _MOST_READ_FOR_A_POLICY)
    if not (encoded := _encoded(catalog, reading, name, records)):
        return Ignored([], 0, is_complete)
    packed = pack(encoded, shelf.common)
    assert packed.ruled
    marked = [
        own for own in constraints_of(catalog.db, [], reading.llm).shared if own.entity_type == name
    ]
    forms = Rulebook.of(packed.ruled, packed.node_of_row, marked).shared_forms()
    return Ignored([IgnoredValue(*form) for form in forms], len(forms), is_complete)


def ignored_values(catalog: Catalog, reading: Settings, index: Index) -> Ignored:
    parts = [
        (_by_policy if policy else _by_evidence)(catalog, reading, name, shelf)
        for name, shelf in index.shelves.items()
        for policy in [reading.policy_for(name)]
        if not policy or any(value.can_be_shared for value in policy.values.values())
    ]
    values = sorted((v for own in parts for v in own.values), key=lambda v: (-v.records, v.value))
    count, is_complete = sum(own.count for own in parts), all(own.is_complete for own in parts)
    return Ignored(values[:_MOST_SHOWN], count, is_complete)
