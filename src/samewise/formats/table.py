"""One source's rows, as text."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from samewise.formats.relationships.statements import Written
from samewise.schema.errors import InputError
from samewise.schema.limits import MAX_CELL_BYTES, MAX_COLUMNS
from samewise.schema.settings import Source

Wanted = Callable[[str], bool]  # whether to keep the column with this header


def every_column(header: str) -> bool:
    return True


def kept_columns(names: list[str], wanted: Wanted) -> list[str]:
    """All of them if none is wanted, so that the caller can say what the file has."""
    return list(filter(wanted, names)) or names


def row_places(rows: Sequence[int]) -> list[str]:
    return [f"row {row + 1:,}" for row in rows]


@dataclass(frozen=True)
class Table:
    frame: pl.DataFrame  # every column is text
    name: str = ""  # the source's name; until it has one, the sheet's
    notes: tuple[str, ...] = ()  # whatever was not read as a row
    source: Source = field(default_factory=Source)  # what its maker says about reading it
    relationships: tuple[Written, ...] = ()  # a table of nothing else has no columns
    is_spreadsheet: bool = False
    places: Callable[[Sequence[int]], list[str]] = row_places  # where rows are in the file

    def noting(self, note: str) -> Table:
        return replace(self, notes=(*self.notes, note))


def counted(number: int, noun: str) -> str:
    """ "1 row", "2,500 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def check_width(columns: int, origin: str) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"{origin} has {columns:,} columns; the limit is {MAX_COLUMNS:,}")


def distinct_names(names: Sequence[str | None]) -> list[str]:
    """Trim headers, name the blank ones after their position, and number repeats."""
    seen: Counter[str] = Counter()
    result = []
    for position, header in enumerate(names, 1):
        name = base = " ".join((header or "").split()) or f"column_{position}"
        if name == "*" or (name.startswith("^") and name.endswith("$")):
            name = base = f"{name}_"  # Polars would take it for a pattern
        while name in seen:
            seen[base] += 1
            name = f"{base}_{seen[base]}"
        seen[name] = 1
        result.append(name)
    return result


def checked(table: Table, origin: str) -> Table:
    """Refuse oversized cells, and leave out rows that hold nothing at all."""
    check_width(table.frame.width, origin)
    frame = table.frame
    if not frame.width and table.relationships:
        return table
    if not frame.width:
        raise InputError(f"{origin} is empty: it has no header")
    for name, size in frame.select(pl.all().str.len_bytes().max()).row(0, named=True).items():
        if (size or 0) > MAX_CELL_BYTES:
            row = (frame.get_column(name).str.len_bytes().arg_max() or 0) + 1
            raise InputError(
                f"{origin}, row {row:,}: the cell in column {name!r} has {size:,} bytes; "
                f"the limit is {MAX_CELL_BYTES:,}"
            )
    blank = frame.with_row_index("\0")
    for position in range(1, frame.width + 1):
        if blank.height:
            blank = blank.filter(pl.nth(position).str.strip_chars().fill_null("") == "")
    if not blank.height:
        return table
    frame = frame.filter(~pl.int_range(pl.len()).is_in(blank.to_series().implode()))
    return replace(table, frame=frame).noting(f"skipped {counted(blank.height, 'blank row')}")
