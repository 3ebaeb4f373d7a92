"""Keep text from running as a formula when a spreadsheet opens it."""

import polars as pl

from samewise.arrays.threads import in_parallel
from samewise.formats.table import distinct_names

_STARTS_FORMULA = r"^(?:[\t\r]|\s*[=+@\-＝＋＠－])"
_PHONE_OR_NUMBER = r"(?i)^\s*[+-][\d\s()./,;+-]*(?:(?:x|ext\.?|e[+-]?)\s?\d+)?\s*$"
_PLAIN_ID = r"^[+@-][\w.@+-]*$"  # without brackets, bars or spaces it can call nothing
_ID_COLUMNS = ("source", "id", "left_source", "left_id", "right_source", "right_id")


def _guarded(column: pl.Series) -> pl.Series:
    # Comparing is much faster than matching, and rules out nearly every cell.
    cell = pl.first()
    could_start = (cell < ".") | cell.is_between(pl.lit("="), pl.lit("A"), "left") | (cell >= "＋")
    suspects = column.to_frame().select(could_start.arg_true()).to_series()
    cells = column.gather(suspects)
    risky = cells.str.contains(_STARTS_FORMULA) & ~cells.str.contains(_PHONE_OR_NUMBER)
    if column.name in _ID_COLUMNS:
        risky &= ~cells.str.contains(_PLAIN_ID)
    if not risky.any():
        return column
    return column.clone().scatter(suspects.filter(risky), "'" + cells.filter(risky))


def as_plain_text(frame: pl.DataFrame) -> pl.DataFrame:
    """Put an apostrophe before each cell and header that would be taken for a formula."""
    headers = distinct_names(_guarded(pl.Series(frame.columns)).to_list())
    columns = in_parallel(lambda c: _guarded(c) if c.dtype == pl.String else c, frame)
    return pl.DataFrame(dict(zip(headers, columns, strict=True)))


def without_guards(column: pl.Series) -> pl.Series:
    """Take off the apostrophes that `as_plain_text` put on."""
    bare = column.str.strip_prefix("'")
    return bare.zip_with(bare.str.contains(_STARTS_FORMULA).fill_null(False), column)
