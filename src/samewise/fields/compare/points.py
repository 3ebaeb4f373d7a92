"""Compare coordinates, written as a grid cell followed by the point itself."""

import math

from samewise.arrays.compiled import helper
from samewise.arrays.types import Row
from samewise.fields.compare.dates import read_number
from samewise.fields.compare.levels import BIT, CLOSE, DIFFERENT, NEITHER, OVERLAP, SAME, Match
from samewise.fields.compare.store import Store

STEPS_PER_DEGREE = 100_000
DIGITS = 8  # for each of latitude + 90 and longitude + 180
_METRES_PER_STEP = 111_195 / STEPS_PER_DEGREE


@helper
def compare_points(store: Store, a: Row, b: Row) -> Match:
    x, y = store.words[a["first"] + 1]["start"] + 0, store.words[b["first"] + 1]["start"] + 0
    x_north, y_north = read_number(store.text, x, DIGITS), read_number(store.text, y, DIGITS)
    east = read_number(store.text, x + DIGITS, DIGITS) - read_number(store.text, y + DIGITS, DIGITS)
    latitude = math.radians((x_north + y_north) / 2 / STEPS_PER_DEGREE - 90)
    metres = math.hypot(x_north - y_north + 0.0, east * math.cos(latitude)) * _METRES_PER_STEP
    rarity = min(a["rarity"], b["rarity"]) + 0
    if metres < 50:
        return SAME, rarity, NEITHER
    if metres < 250:
        return CLOSE, max(rarity - 2 * BIT, 0), NEITHER
    if metres < 2000:
        return OVERLAP, max(rarity - 7 * BIT, 0), NEITHER
    return DIFFERENT, 0, NEITHER
