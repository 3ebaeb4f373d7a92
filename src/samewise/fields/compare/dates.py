"""Compare dates written as yyyy, yyyymm or yyyymmdd."""

from samewise.arrays.compiled import helper
from samewise.arrays.types import Bytes, Row
from samewise.fields.compare.levels import (
    BIT,
    CLOSE,
    DIFFERENT,
    LEFT,
    NEITHER,
    OVERLAP,
    PART,
    RIGHT,
    SAME,
    VARIANT,
    Match,
)
from samewise.fields.compare.spelling import shared_prefix, slips_between

_ZERO = ord("0")
_YEAR_RARITY = 6 * BIT


@helper
def read_number(text: Bytes, start: int, size: int) -> int:
    number = 0
    for position in range(start, start + size):
        number = number * 10 + text[position] - _ZERO
    return number


@helper
def _known_digits(text: Bytes, date: Row) -> int:
    """1 January often stands for a bare year."""
    if date["size"] == 8 and read_number(text, date["start"] + 4, 4) == 101:
        return 4
    return int(date["size"])


@helper
def _day_and_month_swapped(text: Bytes, a: Row, b: Row) -> bool:
    x, y = read_number(text, a["start"] + 0, 8), read_number(text, b["start"] + 0, 8)
    return x // 10_000 * 10_000 + x % 100 * 100 + x // 100 % 100 == y


@helper
def compare_dates(text: Bytes, a: Row, b: Row) -> Match:
    rarity = min(a["rarity"], b["rarity"]) + 0
    distance = slips_between(text, a, b) if a["size"] == b["size"] else 3
    if distance == 0:
        return SAME, rarity, NEITHER
    a_known, b_known = _known_digits(text, a), _known_digits(text, b)
    known = min(a_known, b_known)
    if shared_prefix(text, a["start"] + 0, b["start"] + 0, known) == known:
        vaguer = LEFT if a_known < b_known else RIGHT if b_known < a_known else NEITHER
        return PART, min(rarity, _YEAR_RARITY), vaguer
    if known == 8 and _day_and_month_swapped(text, a, b):
        return VARIANT, max(rarity - BIT, 0), NEITHER
    if distance == 1 and known == 8:
        return CLOSE, max(rarity - 5 * BIT, 0), NEITHER
    years_apart = abs(read_number(text, a["start"] + 0, 4) - read_number(text, b["start"] + 0, 4))
    if known == 4 and years_apart == 1:
        return CLOSE, min(rarity, 3 * BIT), NEITHER
    if distance == 1 or (distance == 2 and known == 8):
        return OVERLAP, max(rarity - (4 if distance == 1 else 9) * BIT, 0), NEITHER
    return DIFFERENT, 0, NEITHER
