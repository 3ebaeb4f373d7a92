"""CSV and its relatives.

Polars parses the rows when they are plainly regular. It guesses at anything else, so the standard
library's strict parser takes those files, and names the line of a fault.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import polars as pl

from samewise.arrays.threads import both
from samewise.formats.headers import is_known_header
from samewise.formats.readers.layout import HEAD_ROWS, Layout, filled, find_layout
from samewise.formats.table import Table, check_width, counted
from samewise.schema.errors import InputError
from samewise.schema.limits import MAX_CELL_BYTES

_DELIMITERS = ",;\t|"
_DECLARED_DELIMITER = re.compile(r"sep=(.)\r?\n", re.IGNORECASE)
_HEAD_CHARACTERS = 4_000_000
_ROWS_PER_CHUNK = 50_000
_FAST_PATH_COLUMNS = 300


def _lines(text: str) -> Iterator[str]:
    return (line[0] for line in re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text))


def _rows(text: str, delimiter: str, origin: str) -> Iterator[tuple[int, list[str]]]:
    """Each row with the line it starts on."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_BYTES))
    reader = csv.reader(_lines(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        cause = "a quoted cell is not closed properly"
        if "field limit" in str(error):
            cause = (
                f"a cell is over the limit of {MAX_CELL_BYTES:,} bytes, or its quote is not closed"
            )
        raise InputError(f"{origin}, line {line:,}: {cause}") from error


def _delimiter(head: str) -> str:
    """The one that gives the most rows the same number of cells, and the likeliest header."""

    def merit(delimiter: str) -> tuple[float, int]:
        reader = csv.reader(_lines(head), delimiter=delimiter, skipinitialspace=True)
        try:
            rows = [row for row in islice(reader, HEAD_ROWS) if filled(row)]
        except csv.Error:
            return 0, 0
        widths = Counter(len(row) for row in rows if len(row) > 1)
        width, count = max(widths.items(), key=lambda entry: entry[::-1], default=(1, 0))
        named = any(is_known_header(cell) for row in rows[:9] if len(row) > 1 for cell in row[:50])
        return count / max(len(rows), 1) + named * bool(count) / 2, width

    return max(_DELIMITERS, key=merit)


def _parse_regular(body: bytes, delimiter: str, names: list[str]) -> pl.DataFrame | None:
    """None unless every row has as many cells as there are names, all quoted by the book."""
    if not body or len(names) > _FAST_PATH_COLUMNS:
        return None
    gap = rf"\x{ord(delimiter):02x}"
    cell = rf'(?:"(?:[^"]|"")*"|[^"\r\n{gap}]*)'
    row = rf"(?:{cell}(?:{gap}{cell}){{{len(names) - 1}}})?"
    schema = dict.fromkeys(names, pl.String)

    def check() -> bool:
        text = pl.Series([body]).cast(pl.String)
        return bool(text.str.contains(rf"\A(?:{row}\r?\n)*{row}\z").item())

    def parse() -> pl.DataFrame:
        return pl.read_csv(body, has_header=False, separator=delimiter, schema=schema).rechunk()

    try:
        is_regular, frame = both(check, parse)
    except pl.exceptions.PolarsError:
        return None
    return frame if is_regular else None


def _parse_strictly(
    rows: Iterator[tuple[int, list[str]]], layout: Layout, origin: str
) -> pl.DataFrame:
    width = len(layout.names)
    named = max(
        (at + 1 for at, n in enumerate(layout.names) if n not in layout.unnamed), default=width
    )

    def fitted(line: int, row: list[str]) -> list[str]:
        if len(row) == width:
            return row
        if filled(row[width:]) or (len(row) < named and filled(row)):
            cells = f"{counted(len(row), 'cell')} where the header has {width}"
            raise InputError(f"{origin}, line {line:,}: {cells}")
        return (row + [""] * width)[:width]

    schema = dict.fromkeys(layout.names, pl.String)
    chunks = [pl.DataFrame(schema=schema)]
    while chunk := [fitted(*row) for row in islice(rows, _ROWS_PER_CHUNK)]:
        chunks.append(pl.DataFrame(chunk, schema=schema, orient="row"))
    return pl.concat(chunks).select(pl.all().replace("", None))


def read_delimited(text: str, origin: str) -> Table:
    declared = _DECLARED_DELIMITER.match(text)
    if declared:
        text = "\n" + text[declared.end() :]
    delimiter = declared[1] if declared else _delimiter(text[:_HEAD_CHARACTERS])
    head = list(islice(_rows(text, delimiter, origin), HEAD_ROWS))
    check_width(max((len(row) for _, row in head), default=0), origin)
    if not any(filled(row) for _, row in head):
        raise InputError(f"{origin} is empty: it has no header")
    layout = find_layout([row for _, row in head])
    frame = None
    if layout.first_data_row < len(head):
        lines_above = islice(_lines(text), head[layout.first_data_row][0] - 1)
        frame = _parse_regular(text[sum(map(len, lines_above)) :].encode(), delimiter, layout.names)
    if frame is None:
        rows = islice(_rows(text, delimiter, origin), layout.first_data_row, None)
        frame = _parse_strictly(rows, layout, origin)
    return layout.table(frame)
