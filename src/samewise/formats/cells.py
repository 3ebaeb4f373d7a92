"""Keep text from running as a formula when a spreadsheet opens it."""

import numpy as np
import polars as pl

from samewise.arrays.threads import in_parallel
from samewise.formats.table import distinct_names

_STARTS_FORMULA = r"^(?:[\t\r]|\s*[=+@\-＝＋＠－])"
COULD_START_FORMULA = np.isin(np.arange(256), list(b"=+@- \t\r\n\x0b\x0c\xc2\xe1\xe2\xe3\xef"))
_PHONE_OR_NUMBER = r"(?i)^\s*[+-][\d\s()./,;+-]*(?:(?:x|ext\.?|e[+-]?)\s?\d+)?\s*$"
_PLAIN_ID = r"^[+@-][\w.@+-]*$"  # without brackets, bars or spaces it can call nothing
PAIR_COLUMNS = ("left_source", "left_id", "right_source", "right_id")
_ID_COLUMNS = ("source", "id", *PAIR_COLUMNS)


def formula_suspects(column: pl.Series) -> pl.Series:
    """Looking at one byte is much faster than matching, and rules out nearly every cell."""
    first_bytes = column.cast(pl.Binary).bin.get(0, null_on_oob=True).fill_null(0).to_numpy()
    return pl.Series(np.flatnonzero(COULD_START_FORMULA.take(first_bytes)))


def _guarded(column: pl.Series) -> pl.Series:
    suspects = formula_suspects(column)
    if suspects.is_empty():
        return column
    cells = column.gather(suspects)
    risky = cells.str.contains(_STARTS_FORMULA) & ~cells.str.contains(_PHONE_OR_NUMBER)
    if column.name in _ID_COLUMNS:
        risky &= ~cells.str.contains(_PLAIN_ID)
    if not risky.any():
        return column
    return column.clone().scatter(suspects.filter(risky), "'" + cells.filter(risky))


def as_plain_text(frame: pl.DataFrame, guard_cells: bool) -> pl.DataFrame:
    """Put an apostrophe before each cell and header that would be taken for a formula."""
    headers = distinct_names(_guarded(pl.Series(frame.columns)).to_list())
    columns = in_parallel(
        lambda c: _guarded(c) if guard_cells and c.dtype == pl.String else c, frame
    )
    return pl.DataFrame(dict(zip(headers, columns, strict=True)))


def without_guards(column: pl.Series) -> pl.Series:
    """Take off the apostrophes that `as_plain_text` put on."""
    bare = column.str.strip_prefix("'")
    return bare.zip_with(bare.str.contains(_STARTS_FORMULA).fill_null(False), column)
