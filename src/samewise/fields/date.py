"""Birth dates and other dates."""

import datetime as dt
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from samewise.arrays.texts import Texts
from samewise.arrays.types import Floats
from samewise.arrays.words import Words
from samewise.fields import keys
from samewise.fields.compare.comparers import DATE
from samewise.fields.compare.levels import DIFFERENT, OVERLAP
from samewise.fields.date_parsing import Order, numbers_of, parse_date, parse_parts, pieces_of
from samewise.fields.keys import Key
from samewise.fields.kind import (
    DISTINCTIVE,
    IDENTIFIES,
    OTHER,
    Kind,
    Odds,
    Prior,
    Sample,
    Separator,
    Slot,
    Veto,
)
from samewise.schema.settings import Column

_PARTS = ("whole", "year", "month", "day")
_SYSTEM_DEFAULTS = {(1900, 1, 1), (1899, 12, 30), (1899, 12, 31), (1753, 1, 1), (1111, 11, 11)}
_YEARS_AHEAD = 30


def _latest(kind: str) -> dt.date:
    today = dt.date.today()
    return today if kind == "birth_date" else dt.date(today.year + _YEARS_AHEAD, 12, 31)


def _digits(cell: str, order: Order, latest: dt.date) -> str | None:
    whole, *parts = cell.split("\t")
    if parts:
        year, month, day = [*parts, "", ""][:3]
        date = parse_parts(year, month, day, latest)
    else:
        date = parse_date(whole, order, latest)
    if date is None or date in _SYSTEM_DEFAULTS:
        return None
    return "".join(f"{number:02}" for number in date if number)


def _clean(cells: Texts, column: Column) -> tuple[Words, ...]:
    order, latest = column.order or "dmy", _latest(column.kind)
    return (Words.of(_digits(cell, order, latest) for cell in cells.strings()),)


class OrderVotes(NamedTuple):
    """How many cells can only be day first, only month first, or either."""

    day_first: int
    month_first: int
    either: int

    @property
    def order(self) -> Order:
        return "mdy" if self.month_first > self.day_first else "dmy"

    @property
    def is_unsure(self) -> bool:
        fewer, more = sorted([self.day_first, self.month_first])
        return self.either > 0 and fewer * 10 >= more


def order_votes(cells: Iterable[str]) -> OrderVotes:
    day_first = month_first = either = 0
    for cell in cells:
        numbers = numbers_of(pieces_of(cell))
        if numbers and len(numbers[0]) < 4:
            first, second = int(numbers[0]), int(numbers[1])
            day_first += first > 12 >= second
            month_first += second > 12 >= first
            either += first != second and max(first, second) <= 12
    return OrderVotes(day_first, month_first, either)


def years_of(sample: Sample) -> list[int]:
    dates = (parse_date(text, "dmy", _latest("birth_date")) for text in sample.values)
    return sorted(date[0] for date in dates if date)


def _accepts(sample: Sample) -> float:
    latest = _latest("date")
    return sample.share(lambda text: parse_date(text.partition(";")[0], "dmy", latest))


def _recognises(sample: Sample) -> float:
    """Short numbers could be anything."""
    return min(_accepts(sample), 1 - sample.share_matching(r"[\d.]{1,7}"))


def _birth_bits(words: Words) -> Floats:
    day_and_month = words.start[:, None] + np.arange(4, 8)
    new_year = (words.text.take(day_and_month, mode="clip") == list(b"0101")).all(axis=1)
    return np.where(words.size == 8, np.where(new_year, 8.0, 14.5), 1.6 * words.size)


BIRTH_DATE = Kind(
    name="birth_date",
    field="birth_date",
    parts=_PARTS,
    clean=_clean,
    accepts=_accepts,
    separator=Separator.any_of(";|"),
    numeric=True,
    slots=(
        Slot(
            None,
            DATE,
            _birth_bits,
            person=Prior(
                match=Odds(0.88, 0.05, 0.015, 0.04, 0.005, 0.008),
                related=Odds(0.03, 0.004, 0.002, 0.004, 0.03, 0.93),
                role=DISTINCTIVE,
                veto=Veto("birth dates differ", (OVERLAP, DIFFERENT), IDENTIFIES, True),
            ),
            keys=(Key(keys.FIRST_WORD),),
        ),
    ),
)

_WEAK = Prior(Odds(0.4, 0.05, 0.01, 0.05, 0.05, 0.5), group=OTHER)
OTHER_DATE = Kind(
    name="date",
    field=None,
    parts=_PARTS,
    clean=_clean,
    accepts=_accepts,
    recognises=_recognises,
    numeric=True,
    slots=(Slot(None, DATE, lambda words: 0.75 * words.size, _WEAK, _WEAK),),
)
