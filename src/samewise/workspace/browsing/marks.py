"""Go between records and the hashes that the stored index has of their values."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from samewise.arrays.hashing import distinct
from samewise.arrays.runs import rank_in_run
from samewise.arrays.types import Ints, Longs
from samewise.engine.fingerprints import Fingerprints
from samewise.workspace.resolving.index import Shelf

_SUSPECTS = 50
_NAMING_KINDS = ("website", "linkedin", "unique_number", "register_number", "identifier")


def _parts(shelf: Shelf) -> Iterator[tuple[Fingerprints, Ints]]:
    """Each with the records whose rows in it no longer count."""
    yield shelf.fitted_prints, shelf.outdated
    yield shelf.later_prints, np.empty(0, np.int32)


def marks_of(shelf: Shelf, records: Ints) -> dict[str, Ints]:
    """By the key of their slot."""
    found = defaultdict(list)
    for prints, outdated in _parts(shelf):
        rows = np.flatnonzero(np.isin(prints.record, np.setdiff1d(records, outdated)))
        for key, column in prints.marks.items():
            found[key].append(column.take(rows))
    return {key: np.setdiff1d(np.concatenate(own), [0]) for key, own in found.items()}


def holders_of(shelf: Shelf, key: str, marks: Ints) -> tuple[Ints, Ints]:
    """A record and its mark, for each time that one of these marks occurs."""
    records, held = [np.empty(0, np.int32)], [np.empty(0, np.int32)]
    for prints, outdated in _parts(shelf):
        if len(marks) and key in prints.marks:
            rows = _rows_with(prints.marks[key], marks)
            rows = rows[~np.isin(prints.record.take(rows), outdated)]
            records.append(prints.record.take(rows))
            held.append(prints.marks[key].take(rows))
    return np.concatenate(records), np.concatenate(held)


def _rows_with(column: Ints, marks: Ints) -> Longs:
    """NumPy compares with a few values quickly, but sorts the column for more."""
    if len(marks) < 20:
        return np.flatnonzero(np.isin(column, marks))
    known = distinct(marks.astype(np.int64) >> 1, spare=8)
    return np.flatnonzero(known.find(np.right_shift(column, 1, dtype=np.int64)) >= 0)


def repeated_marks(shelf: Shelf, most: int) -> Ints:
    """At most so many records, which have the values that most different names have."""
    suspects = []
    for key, column in shelf.fitted_prints.marks.items():
        if key.partition(":")[0] in _NAMING_KINDS:
            rows = np.flatnonzero(column)
            named = np.unique(
                column.take(rows).astype(np.int64) << 32
                | shelf.fitted_prints.name.take(rows) & 0xFFFFFFFF
            )
            marks, names = np.unique(named >> 32, return_counts=True)
            suspects += [
                (names[at], key, marks[at])
                for at in np.argsort(-names)[:_SUSPECTS]
                if names[at] > 1
            ]
    suspects = sorted(suspects, reverse=True)[:_SUSPECTS]
    found = [np.empty(0, np.int32)]
    for key in {key for _, key, _ in suspects}:
        records, marks = holders_of(
            shelf, key, np.array([m for _, k, m in suspects if k == key], np.int32)
        )
        order = np.argsort(marks, kind="stable")
        found.append(records.take(order)[rank_in_run(marks.take(order)) < most // len(suspects)])
    return np.unique(np.concatenate(found))
