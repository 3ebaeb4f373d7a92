"""JSON Lines, and JSON files that hold one list of objects."""

import io
import json
from array import array
from collections.abc import Iterator
from itertools import islice
from typing import Any

import polars as pl

from samewise.formats.table import Table, check_width, distinct_names
from samewise.schema.errors import InputError
from samewise.schema.limits import MAX_JSON_DEPTH

Placed = tuple[int, dict[str, Any]]  # an object with its line, or minus its position in a list

_FLAT = {str, type(None)}
_ROWS_PER_CHUNK = 50_000
# Numbers stay as written, so that nothing is rounded.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)


def _flattened(value: Any, key: str, row: dict[str, str], depth: int) -> None:
    """Nested objects give dotted columns, and lists give cells with several values."""
    if depth > MAX_JSON_DEPTH:
        raise RecursionError
    if isinstance(value, dict):
        for name, member in value.items():
            _flattened(member, f"{key}.{name}" if key else name, row, depth + 1)
    elif isinstance(value, list):
        for member in value:
            _flattened(member, key, row, depth + 1)
    elif value is not None:
        text = value if isinstance(value, str) else json.dumps(value)
        row[key] = f"{row[key]} | {text}" if key in row else text


def _flat_row(item: dict[str, Any]) -> dict[str, str]:
    row: dict[str, str] = {}
    _flattened(item, "", row, 0)
    return row


def too_deep(origin: str, line: int) -> InputError:
    return InputError(f"{origin}, line {line:,}: nested more than {MAX_JSON_DEPTH} levels deep")


def objects_in(text: str, origin: str) -> Iterator[Placed]:
    is_list = text.lstrip()[:1] == "["
    for number, line in enumerate([text] if is_list else io.StringIO(text, newline=None), 1):
        if not line or line.isspace():
            continue
        try:
            content = _DECODER.decode(line.rstrip())
        except json.JSONDecodeError as error:
            line_number = number + error.lineno - 1
            raise InputError(
                f"{origin}, line {line_number:,}: invalid JSON: {error.msg}"
            ) from error
        except RecursionError as error:
            raise too_deep(origin, number) from error
        for position, item in enumerate(content if is_list else [content], 1):
            if not isinstance(item, dict):
                raise InputError(f"{origin}, line {number:,}: expected a JSON object")
            yield -position if is_list else number, item


def place_text(place: int) -> str:
    return f"line {place:,}" if place > 0 else f"item {-place:,}"


def _rows(objects: Iterator[Placed], origin: str, places: array[int]) -> Iterator[dict[str, str]]:
    for place, item in objects:
        try:
            row = item if set(map(type, item.values())) <= _FLAT else _flat_row(item)
        except RecursionError as error:
            raise too_deep(origin, max(place, 1)) from error
        if any(cell and not cell.isspace() for cell in row.values()):
            places.append(place)
        yield row


def read_objects(objects: Iterator[Placed], origin: str) -> Table:
    places = array("i")
    rows, chunks = _rows(objects, origin, places), [pl.DataFrame()]
    keys: dict[str, Any] = {}
    while chunk := list(islice(rows, _ROWS_PER_CHUNK)):
        for row in chunk:
            keys.update(row)
        check_width(len(keys), origin)
        try:
            columns = {
                key: pl.Series([row.get(key) for row in chunk], dtype=pl.String) for key in keys
            }
            chunks.append(pl.DataFrame(columns))
        except UnicodeEncodeError as error:
            raise InputError(f"{origin}: {error.object[:40]!r} holds half a character") from error
    frame = pl.concat(chunks, how="diagonal")
    frame.columns = distinct_names(frame.columns)
    return Table(frame, places=lambda wanted: [place_text(places[row]) for row in wanted])
