"""Move whole frames in and out, through the driver: SQLAlchemy's rows are several times slower."""

from contextlib import closing
from typing import Any

import polars as pl
import sqlalchemy as sa

from samewise.workspace.store.queries import Query, among

_ROWS_PER_CHUNK = 50_000
_ROWS_PER_FETCH = 250  # so few at once never wake the garbage collector
_ROWS_PER_STATEMENT = 80  # the oldest SQLite takes 999 parameters
_TYPES: dict[type, Any] = {int: pl.Int64, str: pl.String, float: pl.Float64, bool: pl.Boolean}


def _next_chunk(cursor: Any, schema: dict[str, Any]) -> pl.DataFrame:
    columns: list[list[Any]] = [[] for _ in schema]
    while len(columns[0]) < _ROWS_PER_CHUNK and (rows := cursor.fetchmany(_ROWS_PER_FETCH)):
        for column, cells in zip(columns, zip(*rows, strict=True), strict=True):
            column += cells
    named = zip(schema.items(), columns, strict=True)
    return pl.DataFrame(
        [pl.Series(name, cells, kind, strict=False) for (name, kind), cells in named]
    )


def fetch(
    db: sa.Connection, query: Query, parameters: dict[str, Any] | None = None
) -> pl.DataFrame:
    schema = {name: _TYPES[c.type.python_type] for name, c in query.selected_columns.items()}
    with db.execute(query, parameters) as result:
        chunks = [_next_chunk(result.cursor, schema)]
        while chunks[-1].height >= _ROWS_PER_CHUNK:
            chunks.append(_next_chunk(result.cursor, schema))
    return pl.concat(chunks, rechunk=True) if chunks[1:] else chunks[0]


def _insert_sqlite(cursor: Any, target: str, frame: pl.DataFrame) -> None:
    """Many rows in each statement take half the time of one statement for each."""
    cells: list[Any] = [None] * (frame.height * frame.width)
    for at, column in enumerate(frame):
        cells[at :: frame.width] = column.to_list()
    step, marks = _ROWS_PER_STATEMENT * frame.width, f"({','.join('?' * frame.width)})"
    for start in range(0, len(cells), step):
        own = cells[start : start + step]
        values = ",".join([marks] * (len(own) // frame.width))
        # Any failure rolls the transaction back, so a journal for each statement is wasted.
        cursor.execute(f"INSERT OR FAIL INTO {target} VALUES {values}", own)


def _insert_postgres(cursor: Any, target: str, frame: pl.DataFrame) -> None:
    with cursor.copy(f"COPY {target} FROM STDIN (FORMAT csv)") as copy:
        copy.write(frame.write_csv(include_header=False, quote_style="non_numeric"))


def insert(db: sa.Connection, table: sa.Table, frame: pl.DataFrame) -> None:
    """Columns that the frame lacks are null, and those that the table lacks are left out."""
    frame = pl.DataFrame([own for own in frame if own.name in table.c and own.count()])
    names = ", ".join(map(db.dialect.identifier_preparer.quote, frame.columns))
    write = _insert_sqlite if db.dialect.name == "sqlite" else _insert_postgres
    with closing(db.connection.cursor()) as cursor:
        for chunk in frame.iter_slices(_ROWS_PER_CHUNK):
            write(cursor, f"{table.name} ({names})", chunk)


def delete(db: sa.Connection, column: sa.Column[Any], values: Any) -> None:
    if len(values):
        db.execute(sa.delete(column.table).where(among(db, column, values)))


def overwrite(db: sa.Connection, table: sa.Table, frame: pl.DataFrame) -> None:
    """Put these rows in place of those that have the same first key."""
    key = next(iter(table.primary_key))
    delete(db, key, frame[key.name])
    insert(db, table, frame)
