"""Excel and OpenDocument workbooks."""

from collections.abc import Sequence
from dataclasses import replace

import fastexcel
import polars as pl

from samewise.formats.headers import is_known_header
from samewise.formats.readers.layout import HEAD_ROWS, filled, find_layout
from samewise.formats.relationships.recognising import with_relationships
from samewise.formats.table import Table, check_width
from samewise.schema.errors import InputError

_MIDNIGHT = r"^(\d{4}-\d\d-\d\d) 00:00:00$"


def _read_sheet(sheet: fastexcel.ExcelSheet, origin: str) -> Table | None:
    check_width(sheet.width, origin)
    cells = sheet.to_polars()
    head = cells.head(HEAD_ROWS).rows()
    if not any(map(filled, head)):
        return None
    layout = find_layout(head)
    rows = cells.slice(layout.first_data_row).select(pl.all().str.replace(_MIDNIGHT, "$1"))
    rows.columns = layout.names

    def places(wanted: Sequence[int]) -> list[str]:
        numbered = enumerate(rows.iter_rows(), layout.first_data_row + 1)
        numbers = [number for number, row in numbered if filled(row)]
        return [f"sheet {sheet.name!r}, row {numbers[row]:,}" for row in wanted]

    return replace(layout.table(rows), name=sheet.name, is_spreadsheet=True, places=places)


def read_workbook(content: bytes, origin: str) -> list[Table]:
    """Each visible sheet that looks like a list of records; failing that, the largest."""
    try:
        book = fastexcel.read_excel(content)
        sheets = [
            book.load_sheet(n, header_row=None, skip_rows=0, dtypes="string")
            for n in book.sheet_names
        ]
        tables = [(s.visible, table) for s in sheets if (table := _read_sheet(s, origin))]
    except fastexcel.FastExcelError as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{origin} is not a readable workbook: {cause}") from error
    if not tables:
        raise InputError(f"{origin} is empty: it has no header")
    visible = [table for state, table in tables if state == "visible"] or [t for _, t in tables]
    largest = max(visible, key=lambda table: table.frame.height * table.frame.width)
    chosen = [
        table
        for table in visible
        if table is largest
        or table.frame.columns == largest.frame.columns
        or with_relationships(table, origin).relationships
        or (
            table.frame.height
            and sum(map(is_known_header, table.frame.columns)) >= min(2, table.frame.width)
        )
    ]
    skipped = [table.name for _, table in tables if all(table is not other for other in chosen)]
    for name in skipped:
        chosen[0] = chosen[0].noting(f"skipped sheet {name!r}: hidden, or no list of records")
    return chosen
