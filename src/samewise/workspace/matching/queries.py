"""Clean queries as if they were the rows of a source."""

from collections.abc import Callable, Mapping
from itertools import islice, product

import numpy as np

from samewise.arrays.texts import Texts
from samewise.engine.screening.pooling import as_stock, every_row, pooled
from samewise.fields.encoded import Encoded
from samewise.fields.placeholders import is_placeholder
from samewise.formats.bare_rows import Plan, encode_rows
from samewise.schema.errors import InputError
from samewise.schema.limits import MAX_VALUES_PER_FIELD
from samewise.schema.settings import Column
from samewise.workspace.matching.headers import Reading
from samewise.workspace.matching.results import Query

Values = dict[str, list[str]]
Planner = Callable[[tuple[tuple[str, Column], ...]], Plan]


def values_of(query: Query) -> Values:
    """Without the blank ones. Numbers and dates count as their text."""
    if not isinstance(query, Mapping):
        raise InputError(f"a record maps headers to values; this is a {type(query).__name__}")
    found = {}
    for header, value in query.items():
        if isinstance(value, list | tuple):
            if len(value) > MAX_VALUES_PER_FIELD:
                raise InputError(f"{header!r} may have at most {MAX_VALUES_PER_FIELD} values")
            if texts := [str(own) for own in value if own]:
                found[header] = texts
        elif value:
            found[header] = [str(value)]
    return found


def without_placeholders(queries: list[Values]) -> list[Values]:
    """Without the headers whose one value stands for none."""
    firsts = Texts.of([values[0] for query in queries for values in query.values()])
    is_void = iter(is_placeholder(firsts)[0].tolist())
    return [{h: own for h, own in q.items() if not next(is_void) or own[1:]} for q in queries]


def rows_for(query: Query) -> int:
    """About how many rows it takes: one for each value of its longest list or fullest cell."""
    most = 0
    for value in filter(None, query.values()):
        text = value if isinstance(value, str) else "|".join(value)
        if "|" in text or ";" in text:
            most = max(most, text.count("|") + text.count(";"))
    return min(most + 1, MAX_VALUES_PER_FIELD)


def _with_each_whole_name(query: Values, reading: Reading) -> Values:
    """Any given name may go with any family name."""
    if len(listed := [header for header in reading.name_parts if query[header][1:]]) < 2:
        return query
    names = islice(product(*map(query.__getitem__, listed)), MAX_VALUES_PER_FIELD + 1)
    return query | values_of(dict(zip(listed, zip(*names, strict=True), strict=True)))


def _encode_family(queries: list[Values], readings: list[Reading], planner: Planner) -> Encoded:
    """A query takes a row for each of its values. A shorter list repeats its first one."""
    queries = list(map(_with_each_whole_name, queries, readings, strict=True))
    distinct = {id(reading): reading.columns for reading in readings}.values()
    columns = {header: column for own in distinct for header, column in own.items()}
    heights = [max(map(len, query.values())) for query in queries]
    cells = {
        header: [
            own[row if row < len(own) else 0] if own else None
            for query, height in zip(queries, heights, strict=True)
            for own in [query.get(header)]
            for row in range(height)
        ]
        for header in columns
    }
    record_of_row = np.arange(len(queries), dtype=np.int32).repeat(heights)
    return encode_rows(planner(tuple(columns.items())), cells, record_of_row)


def encode_queries(queries: list[Values], readings: list[Reading], planner: Planner) -> Encoded:
    """Each query is the record with its number. Each reading must have a column."""
    families: dict[object, list[int]] = {}
    for at, reading in enumerate(readings):
        families.setdefault(reading.family, []).append(at)
    if len(families) == 1:
        return _encode_family(queries, readings, planner)
    parts = []
    for members in families.values():
        own = [queries[at] for at in members], [readings[at] for at in members]
        parts.append(
            every_row(as_stock(_encode_family(*own, planner), np.array(members, np.int32)))
        )
    return pooled(parts)
