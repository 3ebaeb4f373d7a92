"""CSV and its relatives.

Polars parses the rows when they are plainly regular. It guesses at anything else, so the standard
library's strict parser takes those files, and names the line of a fault.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
import polars as pl

from samewise.arrays.threads import in_parallel
from samewise.formats.headers import is_known_header
from samewise.formats.readers.layout import HEAD_ROWS, Layout, filled, find_layout
from samewise.formats.table import Table, Wanted, check_width, counted, every_column, kept_columns
from samewise.schema.errors import InputError
from samewise.schema.limits import MAX_CELL_BYTES

_DELIMITERS = ",;\t|"
_DECLARED_DELIMITER = re.compile(rb"sep=([ -~\t])\r?\n", re.IGNORECASE)
_REST_OF_QUOTED_ROW = re.compile(rb'[^"]*+"(?:[^"\n]++|"[^"]*+")*+\n')
_BLOCK_BYTES = 4_000_000
_ROWS_PER_CHUNK = 50_000
_FAST_PATH_COLUMNS = 300


def _lines(text: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(text), encoding="utf-8", newline="")


def _rows(text: bytes, delimiter: str, origin: str) -> Iterator[tuple[int, list[str]]]:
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


def _delimiter(text: bytes) -> str:
    """The one that gives the most rows the same number of cells, and the likeliest header."""

    def merit(delimiter: str) -> tuple[float, int]:
        reader = csv.reader(_lines(text), delimiter=delimiter, skipinitialspace=True)
        try:
            rows = [row for row in islice(reader, HEAD_ROWS) if filled(row)]
        except csv.Error:
            return 0, 0
        widths = Counter(len(row) for row in rows if len(row) > 1)
        width, count = max(widths.items(), key=lambda entry: entry[::-1], default=(1, 0))
        named = any(is_known_header(cell) for row in rows[:9] if len(row) > 1 for cell in row[:50])
        return count / max(len(rows), 1) + named * bool(count) / 2, width

    return max(_DELIMITERS, key=merit)


def _blocks(text: bytes, start: int) -> Iterator[slice]:
    """Spans of a few megabytes that end with a row, if the quotes are regular."""
    data = np.frombuffer(text, np.uint8)
    while start < len(text):
        end = text.find(b"\n", start + _BLOCK_BYTES) + 1 or len(text)
        if text.find(b'"', start, end) >= 0 and np.count_nonzero(data[start:end] == ord('"')) % 2:
            rest_of_row = _REST_OF_QUOTED_ROW.match(text, end)
            end = rest_of_row.end() if rest_of_row else len(text)
        yield slice(start, end)
        start = end


def _is_full(block: bytes, delimiter: str, frame: pl.DataFrame) -> bool:
    """Polars refuses long rows, so without quotes the count of delimiters rules out short ones."""
    data = np.frombuffer(block, np.uint8)
    delimiters, returns = (np.count_nonzero(data == ord(mark)) for mark in (delimiter, "\r"))
    return delimiters == frame.height * (frame.width - 1) and returns in (0, frame.height)


def _parse_regular(
    text: bytes, start: int, delimiter: str, names: list[str], kept: list[str]
) -> pl.DataFrame | None:
    """None unless every row has as many cells as there are names, all quoted by the book."""
    gap = rf"\x{ord(delimiter):02x}"
    cell = rf'(?:"(?:[^"]|"")*"|[^"\r\n{gap}]*)'
    row = rf"(?:{cell}(?:{gap}{cell}){{{len(names) - 1}}})?"
    schema = dict.fromkeys(names, pl.String)

    read = partial(pl.read_csv, has_header=False, separator=delimiter, schema=schema)
    chosen = None if kept == names else list(map(names.index, kept))

    def parse(span: slice) -> pl.DataFrame | None:
        block = text[span]
        if b'"' not in block and _is_full(block, delimiter, frame := read(block)):
            return frame[kept]
        is_regular = pl.Series([block]).cast(pl.String).str.contains(rf"\A(?:{row}\r?\n)*{row}\z")
        return read(block, columns=chosen) if is_regular.item() else None

    try:
        frames = in_parallel(parse, _blocks(text, start))
    except pl.exceptions.PolarsError:
        return None
    regular = [frame for frame in frames if frame is not None]
    return pl.concat(regular) if len(regular) == len(frames) else None


def _parse_strictly(
    rows: Iterator[tuple[int, list[str]]], layout: Layout, kept: list[str], origin: str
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
    chunks = [pl.DataFrame(schema=schema)[kept]]
    while chunk := [fitted(*row) for row in islice(rows, _ROWS_PER_CHUNK)]:
        chunks.append(pl.DataFrame(chunk, schema=schema, orient="row")[kept])
    return pl.concat(chunks).select(pl.all().replace("", None))


def _places(text: bytes, delimiter: str, first: int, rows: Sequence[int]) -> list[str]:
    """The lines of these rows, which are counted without the blank ones."""
    below = islice(_rows(text, delimiter, ""), first, None)
    lines = list(islice((line for line, row in below if filled(row)), max(rows) + 1))
    return [f"line {lines[row]:,}" for row in rows]


def read_delimited(text: bytes, origin: str, wanted: Wanted = every_column) -> Table:
    declared = _DECLARED_DELIMITER.match(text)
    if declared:
        text = b"\n" + text[declared.end() :]
    delimiter = declared[1].decode() if declared else _delimiter(text)
    head = list(islice(_rows(text, delimiter, origin), HEAD_ROWS))
    check_width(max((len(row) for _, row in head), default=0), origin)
    if not any(filled(row) for _, row in head):
        raise InputError(f"{origin} is empty: it has no header")
    layout = find_layout([row for _, row in head])
    frame, kept = None, kept_columns(layout.names, wanted)
    if layout.first_data_row < len(head) and len(layout.names) <= _FAST_PATH_COLUMNS:
        lines_above = islice(_lines(text), head[layout.first_data_row][0] - 1)
        start = len("".join(lines_above).encode())
        frame = _parse_regular(text, start, delimiter, layout.names, kept)
    if frame is None:
        rows = islice(_rows(text, delimiter, origin), layout.first_data_row, None)
        frame = _parse_strictly(rows, layout, kept, origin)
    places = partial(_places, text, delimiter, layout.first_data_row)
    return replace(layout.table(frame), places=places)
