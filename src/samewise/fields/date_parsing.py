"""Read one date, however it is spelled."""

import datetime as dt
import re
from functools import cache
from typing import Literal

from samewise.fields.word_lists import read_groups

Order = Literal["dmy", "mdy"]
Date = tuple[int, int, int]  # year, month and day; 0 where unknown

_EARLIEST_YEAR = 1300
_SPREADSHEET_EPOCH = dt.date(1899, 12, 30)
_TIME = re.compile(r"[t\s]+\d{1,2}:\d\d.*|(?<=^\d{8}) \d{3,6}$")
_PIECE = re.compile(r"\d+|[a-z]{3,}|(?<![a-z])[x?]{2}")


@cache
def _months() -> dict[str, int]:
    fitting: dict[str, set[int]] = {}
    for number, names in read_groups("months").items():
        for name in names:
            for size in range(3, len(name) + 1):
                fitting.setdefault(name[:size], set()).add(int(number))
    return {start: min(numbers) for start, numbers in fitting.items() if len(numbers) == 1}


def pieces_of(text: str) -> list[str]:
    """The numbers and words of a date, without its time of day."""
    pieces = _PIECE.findall(_TIME.sub("", text[:80].lower()))
    return ["0" if piece in ("xx", "??") else piece for piece in pieces if piece != "del"]


def _unpacked(digits: str) -> list[str]:
    """The pieces of yyyy, yyyymm, yyyymmdd, ddmmyyyy or mmddyyyy."""
    if len(digits) == 4:
        return [digits, "0", "0"]
    if len(digits) == 6:
        return [digits[:4], digits[4:], "0"]
    if len(digits) not in (7, 8):
        return []
    if len(digits) == 8 and "13" <= digits[:2] <= "20" and digits[4:6] <= "12":
        return [digits[:4], digits[4:6], digits[6:]]
    digits = digits.zfill(8)
    return [digits[:2], digits[2:4], digits[4:]] if digits[4:6] in ("18", "19", "20") else []


def numbers_of(pieces: list[str]) -> list[str]:
    """Three numbers in the order written, or none."""
    if not all(map(str.isdigit, pieces)):
        return []
    if len(pieces) == 1:
        return _unpacked(pieces[0])
    if len(pieces) == 2 and 4 in map(len, pieces):
        return [*sorted(pieces, key=len, reverse=True), "0"]
    return pieces if len(pieces) == 3 else []


def _year_month_day(pieces: list[str], order: Order) -> list[str]:
    words = [piece for piece in pieces if not piece.isdigit()]
    if len(words) == 1 and words[0] in _months() and len(pieces) in (2, 3):
        numbers = [piece for piece in pieces if piece.isdigit()]
        year, *day = numbers if len(numbers[0]) == 4 else numbers[::-1]
        return [year, str(_months()[words[0]]), *(day or ["0"])]
    numbers = numbers_of(pieces)
    if not numbers or len(numbers[0]) == 4:
        return numbers
    first, second, year = numbers
    day_first = int(first) > 12 or (order == "dmy" and int(second) <= 12)
    return [year, second, first] if day_first else [year, first, second]


def checked(year_digits: str, month: int, day: int, latest: dt.date) -> Date | None:
    """None for an impossible date or one after `latest`, which also settles the century."""
    year, limit = int(year_digits), (latest.year, latest.month, latest.day)
    if len(year_digits) <= 2:
        year += latest.year // 100 * 100
        year -= 100 * ((year, month, day) > limit)
    if year < _EARLIEST_YEAR or (year, month, day) > limit:
        return None
    try:
        dt.date(year, month or 1, day or 1)
    except ValueError, OverflowError:
        return None
    return year, month, day if month else 0


def parse_date(text: str, order: Order, latest: dt.date) -> Date | None:
    """`order` decides only where both readings are possible."""
    pieces = pieces_of(text)
    if len(pieces) == 1 and len(pieces[0]) == 5 and pieces[0].isdigit():
        serial = _SPREADSHEET_EPOCH + dt.timedelta(int(pieces[0]))
        return checked(str(serial.year), serial.month, serial.day, latest)
    numbers = _year_month_day(pieces, order)
    return checked(numbers[0], int(numbers[1]), int(numbers[2]), latest) if numbers else None


def parse_parts(year: str, month: str, day: str, latest: dt.date) -> Date | None:
    """A date from three columns, of which only the year must be usable."""
    year, month, day = (next(iter(pieces_of(part)), "") for part in (year, month, day))
    month_number = int(month) if month.isdigit() else _months().get(month, 0)
    if not year.isdigit():
        return None
    whole = checked(year, month_number, int(day) if day.isdigit() else 0, latest)
    return whole or checked(year, 0, 0, latest)
