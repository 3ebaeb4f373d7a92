"""Result documents as lines of JSON, and back."""

import json
from collections.abc import Iterator
from typing import Any

import polars as pl

from samewise.arrays.threads import in_parallel, slices
from samewise.schema.errors import InputError

SIDES = "predecessor", "successor"
_VALUE: dict[str, Any] = {
    **dict.fromkeys((*SIDES, "predecessor_field", "successor_field"), pl.String),
    **dict.fromkeys(("predecessor_last_seen", "successor_first_seen"), pl.String),
    "holders": pl.Int64,
    "note": pl.String,
}
_SIGNAL: dict[str, Any] = {
    **dict.fromkeys(("signal_type", "signal_name"), pl.String),
    **dict.fromkeys(("weight", "score", "contribution"), pl.Float64),
    "values": pl.List(pl.Struct(_VALUE)),
}
PARTY = dict.fromkeys(("entity_key", "entity_name", "entity_started"), pl.String)
# The two sides also have the fields of their own register.
DOCUMENT: dict[str, Any] = {
    "id": pl.String,
    "predecessor": PARTY | dict.fromkeys(("shutdown_date", "shutdown_reason"), pl.String),
    "successor": PARTY,
    "total_score": pl.Float64,
    "gap_days": pl.Int64,
    "matched_on": pl.List(pl.String),
    "signals_present": pl.Int64,
    "signals": pl.List(pl.Struct(_SIGNAL)),
    "chain": pl.List(pl.String),
    "method": pl.String,
    "notice": pl.String,
}
_LEAVES = {int: pl.Int64, bool: pl.Boolean}
_JSON_VALUE = r':\s*("(?:[^"\\]|\\.)*"|[\w.-]+)'
_LINES_PER_PIECE = 20_000


def _with_fields_of(document: dict[str, Any], fields: dict[str, Any]) -> dict[str, Any]:
    """A register's own fields are text, apart from the counts in a record."""
    own: dict[str, Any] = {
        name: _with_fields_of(value, fields.get(name, {}))
        if isinstance(value, dict)
        else _LEAVES.get(type(value), pl.String)
        for name, value in document.items()
    }
    nested = {name: kind for name, kind in own.items() if isinstance(kind, dict)}
    return own | fields | nested


def _as_type(fields: Any) -> Any:
    return (
        pl.Struct({n: _as_type(own) for n, own in fields.items()})
        if isinstance(fields, dict)
        else fields
    )


def _parsed(lines: pl.Series) -> pl.DataFrame:
    """Polars would take far longer to infer the types than to parse, so one of each shape tells."""
    shapes = lines.str.split(',"total_score":').list.first().str.replace_all(_JSON_VALUE, "")
    fields = DOCUMENT
    for line in lines.filter(shapes.is_first_distinct()):
        document = json.loads(line)
        if not all(key in document[side] for side in SIDES for key in PARTY):
            raise ValueError("a side has no entity_key")
        fields = _with_fields_of(document, fields)
    kind = _as_type(fields)
    pieces = in_parallel(
        lambda span: lines[span].str.json_decode(kind), slices(len(lines), _LINES_PER_PIECE)
    )
    return pl.concat(pieces).struct.unnest()


def parse_documents(lines: pl.Series, origin: str) -> pl.DataFrame:
    try:
        return _parsed(lines)
    except (pl.exceptions.PolarsError, ValueError, KeyError, TypeError, RecursionError) as error:
        cause = str(error).partition("\n")[0][:200]
        raise InputError(f"{origin} holds no results of `successors`: {cause}") from error


def without_signals(lines: pl.Series) -> pl.Series:
    """The start of each document, which is all that filters need, and much quicker to parse."""
    line = pl.first()
    start = line.str.head(line.str.find(',"signals_present":', literal=True)) + "}"
    as_written = pl.when(line.str.starts_with('{"id":')).then(start)
    return lines.to_frame().select(pl.coalesce(as_written, line)).to_series()


def as_lines(pairs: pl.DataFrame) -> Iterator[str]:
    return (piece.write_ndjson() for piece in pairs.iter_slices(_LINES_PER_PIECE))
