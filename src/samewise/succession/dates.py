"""Read a column of dates, and count them in days."""

import datetime as dt
from contextlib import suppress
from pathlib import Path

import numpy as np
import polars as pl

from samewise.arrays.types import Ints, Longs
from samewise.fields.date import order_votes
from samewise.fields.date_parsing import Order, parse_date
from samewise.schema.errors import InputError
from samewise.schema.sweep import SweepSettings

NO_DAY = np.iinfo(np.int32).min
_LAST_SHORT_YEAR = 2030  # "31" is 1931


def _order(texts: list[str], column: str, path: Path, settings: SweepSettings) -> Order:
    votes = order_votes(texts)
    if column in settings.date_orders or not votes.is_unsure:
        return settings.date_orders.get(column, votes.order)
    if settings.date_order and not (votes.day_first or votes.month_first):
        return settings.date_order
    example = next(text for text in texts if order_votes([text]).either)
    raise InputError(
        f"{path}, column {column}: {example!r} may be day first or month first, and the other "
        f'dates do not settle it. Put {column} = "dmy" or "mdy" under [date_orders] in the settings'
    )


def _day(text: str, order: Order) -> dt.date | None:
    latest = dt.date(max(_LAST_SHORT_YEAR, dt.date.today().year + 1), 12, 31)
    with suppress(ValueError):  # a bare year or month is too vague to count days from
        return (
            dt.date(*date) if (date := parse_date(text.removesuffix(".0"), order, latest)) else None
        )
    return None


def read_dates(cells: pl.Series, path: Path, settings: SweepSettings) -> pl.Series:
    """Null for an impossible or ignored date."""
    day_part = cells.str.replace(r"[T ]\d\d?:\d\d.*", "")  # times would make every cell distinct
    texts = day_part.drop_nulls().unique().sort().to_list()
    order = _order(texts, cells.name, path, settings)
    ignored = {_day(text, order) for text in settings.ignore.get(cells.name, ())}
    days = [None if (day := _day(text, order)) in ignored else day for text in texts]
    if not any(days):
        return pl.Series(cells.name, dtype=pl.Date).extend_constant(None, len(cells))
    return day_part.replace_strict(texts, days, default=None, return_dtype=pl.Date)


def day_numbers(dates: pl.Series) -> Ints:
    return dates.cast(pl.Int32).fill_null(NO_DAY).to_numpy()


def as_dates(days: Ints) -> pl.Series:
    return pl.Series(days).replace(NO_DAY, None).cast(pl.Date)


def earliest_days(group: Ints | Longs, days: Ints, groups: int) -> Ints:
    """For each group; NO_DAY if it has no day."""
    never = np.iinfo(np.int32).max
    earliest = np.full(groups, never, np.int32)
    np.minimum.at(earliest, group, np.where(days == NO_DAY, never, days))
    earliest[earliest == never] = NO_DAY
    return earliest
