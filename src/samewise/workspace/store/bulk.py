"""Move whole frames in and out, through the driver: SQLAlchemy's rows are several times slower."""

from typing import Any

import polars as pl
import sqlalchemy as sa

from samewise.workspace.store.queries import among

_ROWS_PER_CHUNK = 50_000
_TYPES: dict[type, Any] = {int: pl.Int64, str: pl.String, float: pl.Float64, bool: pl.Boolean}


def fetch(db: sa.Connection, query: sa.Select[*tuple[Any, ...]]) -> pl.DataFrame:
    schema = {name: _TYPES[c.type.python_type] for name, c in query.selected_columns.items()}
    chunks = [pl.DataFrame(schema=schema)]
    with db.execute(query) as result:
        while rows := result.cursor.fetchmany(_ROWS_PER_CHUNK):
            columns = zip(schema.items(), zip(*rows, strict=True), strict=True)
            chunks.append(
                pl.DataFrame(pl.Series(n, cells, t, strict=False) for (n, t), cells in columns)
            )
    return pl.concat(chunks, rechunk=True)


def insert(db: sa.Connection, table: sa.Table, frame: pl.DataFrame) -> None:
    """Columns that the frame lacks are null, and those that the table lacks are left out."""
    frame = frame.select(column.name for column in table.c if column.name in frame.columns)
    names = ", ".join(map(db.dialect.identifier_preparer.quote, frame.columns))
    cursor: Any = db.connection.cursor()
    for chunk in frame.iter_slices(_ROWS_PER_CHUNK):
        if db.dialect.name == "sqlite":
            marks = ", ".join("?" * frame.width)
            rows = zip(*(column.to_list() for column in chunk), strict=True)
            cursor.executemany(f"INSERT INTO {table.name} ({names}) VALUES ({marks})", rows)
        else:
            with cursor.copy(f"COPY {table.name} ({names}) FROM STDIN (FORMAT csv)") as copy:
                copy.write(chunk.write_csv(include_header=False, quote_style="non_numeric"))
    cursor.close()


def delete(db: sa.Connection, column: sa.Column[Any], values: Any) -> None:
    if len(values):
        db.execute(sa.delete(column.table).where(among(db, column, values)))


def overwrite(db: sa.Connection, table: sa.Table, frame: pl.DataFrame) -> None:
    """Put these rows in place of those that have the same first key."""
    key = next(iter(table.primary_key))
    delete(db, key, frame[key.name])
    insert(db, table, frame)
