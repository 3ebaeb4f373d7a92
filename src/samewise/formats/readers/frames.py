"""Polars, pandas and Arrow frames, and Parquet files."""

import io
from collections.abc import Iterator
from typing import Any

import polars as pl

from samewise.formats.table import Table, Wanted, check_width, distinct_names, kept_columns
from samewise.schema.errors import InputError

_LARGEST_EXACT_FLOAT = 2**53


def _text_columns(column: pl.Series) -> Iterator[pl.Series]:
    """Structs become several columns, and lists cells with several values."""
    dtype, cell = column.dtype, pl.first()
    if isinstance(dtype, pl.Struct):
        for member in column.struct.unnest():
            yield from _text_columns(member.alias(f"{column.name}.{member.name}"))
        return
    if isinstance(dtype, pl.List | pl.Array):
        item = pl.element()
        item = (
            item.struct.json_encode()
            if isinstance(dtype.inner, pl.Struct)
            else item.cast(pl.String)
        )
        text = cell.cast(pl.List(dtype.inner)).list.eval(item).list.join(" | ")
    elif dtype.is_float():
        whole = (cell == cell.round()) & (cell.abs() < _LARGEST_EXACT_FLOAT)
        digits = cell.cast(pl.Int64, strict=False).cast(pl.String)
        text = pl.when(whole).then(digits).otherwise(cell.fill_nan(None).cast(pl.String))
    elif isinstance(dtype, pl.Datetime):
        text = cell.dt.to_string("%Y-%m-%d %H:%M:%S").str.strip_suffix(" 00:00:00")
    elif isinstance(dtype, pl.Duration):
        text = cell.dt.to_string()
    elif dtype == pl.Binary:
        text = cell.bin.encode("hex")
    else:
        text = cell.cast(pl.String)
    yield column.to_frame().select(text).to_series().alias(column.name)


def as_text(frame: pl.DataFrame, origin: str) -> Table:
    check_width(frame.width, origin)
    columns: list[pl.Series] = []
    for column in frame:
        try:
            columns += _text_columns(column)
        except pl.exceptions.PolarsError as error:
            cause = f"column {column.name!r} ({column.dtype}) cannot be read as text"
            raise InputError(f"{origin}: {cause}") from error
    names = distinct_names([column.name for column in columns])
    return Table(pl.DataFrame(dict(zip(names, columns, strict=True))))


def _from_pandas(frame: Any) -> pl.DataFrame:
    """Column by column, because Polars refuses columns of mixed types."""
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns = []
    for _, column in frame.items():
        values = column.astype(object).where(column.notna(), None).tolist()
        if column.dtype.kind not in "fM":
            values = [None if value is None else _cell_text(value) for value in values]
        columns.append(pl.Series(values))
    return pl.DataFrame(
        dict(zip(distinct_names(list(map(str, frame.columns))), columns, strict=True))
    )


def _cell_text(value: object) -> str:
    return " | ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def read_frame(frame: Any, origin: str) -> Table:
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    elif type(frame).__module__.partition(".")[0] == "pandas" and frame.ndim == 2:
        frame = _from_pandas(frame)
    elif not hasattr(frame, "__arrow_c_stream__"):
        raise InputError(
            f"expected a path or a Polars, pandas or Arrow frame, not {type(frame).__name__}"
        )
    return as_text(pl.DataFrame(frame), origin)


def read_parquet(content: bytes, origin: str, wanted: Wanted) -> Table:
    try:
        names = list(pl.read_parquet_schema(io.BytesIO(content)))
        check_width(len(names), origin)
        kept = kept_columns(names, wanted)
        frame = pl.read_parquet(io.BytesIO(content), columns=None if kept == names else kept)
        return as_text(frame, origin)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"{origin} is not a readable Parquet file: {error}") from error
