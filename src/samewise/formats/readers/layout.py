"""Find the header among the first rows of a sheet or file."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import polars as pl

from samewise.fields.word_lists import read_groups, read_table
from samewise.formats.headers import is_known_header
from samewise.formats.table import Table, counted, distinct_names

HEAD_ROWS = 200
_MAX_ROWS_ABOVE = 30
_COMMON_GIVEN_NAMES = 1000
_PLAINLY_DATA = re.compile(r"\S+@\S+\.\w+|https?://.+|\d{1,4}([-/.])\d\d?\1\d{2,4}|\+?[\d ()-]{7,}")

Cells = Sequence[str | None]


class Layout(NamedTuple):
    names: list[str]
    unnamed: list[str]  # names that were made up for blank headers
    first_data_row: int
    notes: tuple[str, ...]

    def table(self, rows: pl.DataFrame) -> Table:
        """The data rows, less the columns that have neither a header nor a value."""
        empty = {c.name for c in rows if c.name in self.unnamed and c.null_count() == rows.height}
        return Table(rows[[name for name in rows.columns if name not in empty]], notes=self.notes)


def filled(row: Cells) -> list[str]:
    return [cell.strip() for cell in row if cell and cell.strip()]


def _known_share(row: Cells) -> float:
    cells = filled(row)
    return sum(map(is_known_header, cells)) / max(len(cells), 1)


def _header_position(rows: Sequence[Cells]) -> int:
    """The first row that is about as full as the table, unless a later one has the usual names."""
    counts = sorted(count for row in rows if (count := len(filled(row))))
    fullest = counts[len(counts) * 3 // 4]
    top = rows[:_MAX_ROWS_ABOVE]
    full = [at for at, row in enumerate(top) if len(filled(row)) >= 0.75 * fullest]
    named = [
        at
        for at, row in enumerate(top)
        if _known_share(row) > 0.5 and 2 * len(filled(row)) >= fullest
    ]
    first = min([*full, *named], default=next(at for at, row in enumerate(rows) if filled(row)))
    if named and len(filled(rows[named[0]])) > len(filled(rows[first])):
        return named[0]
    set_apart = named and not filled(rows[named[0] - 1]) and not _known_share(rows[first])
    return named[0] if set_apart else first


def _is_a_name(cell: str) -> bool:
    first, *rest = cell.lower().replace(".", "").split()
    forms = read_groups("legal_forms")
    has_form = bool(rest) and len(rest[-1]) > 2 and rest[-1] in forms
    return has_form or (0 < len(rest) < 3 and cell.istitle() and first in _given_names())


@cache
def _given_names() -> frozenset[str]:
    return frozenset(read_table("given_names")["word"].head(_COMMON_GIVEN_NAMES))


def _is_data(row: Cells, below: Sequence[Cells]) -> bool:
    """Whether a would-be header holds a name, an email or the like, or a value of its column."""
    repeats = any(
        a and a == b for other in below if other != row for a, b in zip(row, other, strict=False)
    )
    return repeats or any(_PLAINLY_DATA.fullmatch(cell) or _is_a_name(cell) for cell in filled(row))


def find_layout(rows: Sequence[Cells]) -> Layout:
    """`rows` must hold something."""
    at = _header_position(rows)
    header, notes = rows[at], []
    if above := sum(bool(filled(row)) for row in rows[:at]):
        notes.append(f"skipped {counted(above, 'row')} above the header")
    if not _known_share(header) and _is_data(header, rows[at + 1 :]):
        notes.append("the first row holds data, so columns are named by position")
        header, at = [None] * len(header), at - 1
    names = distinct_names(header)
    unnamed = [name for name, cell in zip(names, header, strict=True) if not filled([cell])]
    return Layout(names, unnamed, at + 1, tuple(notes))
