"""Latitude and longitude, in one column or two."""

import re

import numpy as np

from samewise.arrays.words import Words
from samewise.fields import keys
from samewise.fields.compare.comparers import POINT
from samewise.fields.compare.points import DIGITS, STEPS_PER_DEGREE
from samewise.fields.keys import Key
from samewise.fields.kind import LOCAL, PLACE, SITE, SUPPORTS, Kind, Odds, Prior, Sample, Slot

_NUMBER = re.compile(r"-?\d{1,3}(?:\.\d+|,\d+(?![\d.]))?(?:[eE][+-]?\d\d?(?![\d.]))?")
_CELL_STEPS = 300  # about 330 m


def read_point(cell: str) -> tuple[float, float] | None:
    """Latitude and longitude. Well-known text puts longitude first."""
    numbers = [float(number.replace(",", ".")) for number in _NUMBER.findall(cell[:200])]
    if len(numbers) != 2:
        return None
    north, east = numbers[::-1] if cell.lower().startswith("point") else numbers
    return None if abs(north) > 90 or abs(east) > 180 or north == east == 0 else (north, east)


def _point(cell: str) -> str | None:
    """Two words: the grid cell and the point."""
    if (point := read_point(cell)) is None:
        return None
    north, east = point
    y, x = round((north + 90) * STEPS_PER_DEGREE), round((east + 180) * STEPS_PER_DEGREE)
    return f"{y // _CELL_STEPS}x{x // _CELL_STEPS} {y:0{DIGITS}}{x:0{DIGITS}}"


def _recognises(sample: Sample) -> float:
    return sample.share_matching(r"(point ?)?[(\[]?-?\d{1,3}\.\d{3,}[,; ]+-?\d{1,3}\.\d{3,}[)\]]?")


_ODDS = Odds(0.6, 0.2, overlap=0.1, different=0.1)
COORDINATES = Kind(
    name="coordinates",
    field="coordinates",
    parts=("whole", "latitude", "longitude"),
    clean=lambda cells, _: (Words.of(map(_point, cells.strings())),),
    accepts=lambda sample: sample.share(_NUMBER.search),
    recognises=_recognises,
    slots=(
        Slot(
            None,
            POINT,
            lambda words: np.where(words.is_first, 15.0, 0.0),
            person=Prior(_ODDS, group=PLACE),
            company=Prior(
                _ODDS, Odds(0.2, 0.1, overlap=0.1, different=0.6), SUPPORTS | SITE | LOCAL, PLACE
            ),
            keys=(Key(keys.FIRST_WORD),),
        ),
    ),
)
