"""Clean queries as if they were the rows of a source."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from samewise.fields.encoded import Encoded
from samewise.formats.columns import Sheet
from samewise.formats.records import Records
from samewise.formats.table import Table
from samewise.pipeline.population import clean_and_encode
from samewise.schema.errors import InputError
from samewise.schema.limits import MAX_VALUES_PER_FIELD
from samewise.schema.settings import Column, EntityType, Settings, Source
from samewise.workspace.matching.headers import Reading
from samewise.workspace.matching.results import Query

Values = dict[str, list[str]]


def values_of(query: Query) -> Values:
    """Without the blank ones. Numbers and dates count as their text."""
    if not isinstance(query, Mapping):
        raise InputError(f"a record maps headers to values; this is a {type(query).__name__}")
    found = {}
    for header, value in query.items():
        if isinstance(value, list | tuple):
            if texts := [str(own) for own in value if own][:MAX_VALUES_PER_FIELD]:
                found[header] = texts
        elif value:
            found[header] = [str(value)]
    return found


def _table(name: str, queries: list[Values], columns: dict[str, Column]) -> tuple[Table, list[int]]:
    """Also returns how many rows each query takes. A shorter list repeats its first value."""
    heights = [max(map(len, query.values()), default=1) for query in queries]
    cells = {
        header: [
            own and own[row if row < len(own) else 0]
            for query, height in zip(queries, heights, strict=True)
            for own in [query.get(header)]
            for row in range(height)
        ]
        for header in columns
    }
    try:
        return Table(pl.DataFrame(cells, dict.fromkeys(cells, pl.String)), name), heights
    except UnicodeEncodeError as error:
        raise InputError(f"{error.object[:60]!r} is not valid text") from error


def encode_queries(
    queries: Sequence[Values], readings: Sequence[Reading], settings: Settings,
    entity_type: EntityType,
) -> Encoded:  # fmt: skip
    """Each query is the record with its number. Each reading must have a column."""
    families: dict[object, list[int]] = {}
    for at, reading in enumerate(readings):
        families.setdefault(reading.family, []).append(at)
    sheets, of_row, sources = [], [], {}
    for number, members in enumerate(families.values()):
        distinct = {id(readings[at]): readings[at].columns for at in members}.values()
        columns = {header: column for own in distinct for header, column in own.items()}
        table, heights = _table(str(number), [queries[at] for at in members], columns)
        sheets.append(Sheet.of(table, None))
        of_row.append(np.array(members, np.int32).repeat(heights))
        sources[table.name] = Source(columns=columns)
    zeros = np.zeros(len(queries), np.int32)
    records = Records(
        sheets, of_row, zeros, pl.Series(), zeros.astype(np.int64), (entity_type,), zeros
    )
    settings = settings.model_copy(update={"sources": sources})
    return clean_and_encode(records, settings, entity_type, np.arange(len(queries)))[1]
