"""Telephone numbers."""

import re
import string

from samewise.arrays.texts import Texts
from samewise.arrays.words import Words, alphabet
from samewise.fields import keys
from samewise.fields.compare.comparers import CODE
from samewise.fields.keys import Key
from samewise.fields.kind import (
    LOCAL,
    PLACE,
    SUPPORTS,
    Kind,
    Odds,
    Prior,
    Separator,
    Slot,
    bits_by_length,
)
from samewise.fields.placeholders import dummy_numbers, without_leading_zeros
from samewise.schema.settings import Column

_DIGITS = alphabet(string.digits, skip=" ()-+./'")
_SEVERAL = Separator(
    (b";", b"|", b",", b"\n", b" / "), re.compile(r"[;|,\n]|(?<=\d{3}) / (?=.{8})")
)
_SHAPE = r"(?=(\D*\d){7,})"


def _clean(cells: Texts, _: Column) -> tuple[Words, ...]:
    """The first run of 6 to 15 digits; letters end it, so extensions fall away."""
    words = without_leading_zeros(Words.split(cells, _DIGITS))
    words = words.keep((words.size >= 6) & (words.size <= 15) & ~dummy_numbers().holds(words))
    return (words.keep(words.is_first),)


PHONE = Kind(
    name="phone",
    field="phone",
    clean=_clean,
    accepts=lambda sample: sample.share_matching(r"(\D*\d){6}.*"),
    recognises=lambda sample: sample.share_matching(
        _SHAPE + r"((\+|\(|0\d+ )[\d ()./-]+|(1[ -])?\d{3}[ .-]\d{3}[ .-]\d{4}|0?[2-9]\d{9})"
        r"( ?(x|ext\.?) ?\d+)?([;|,].*)?"
    ),
    separator=_SEVERAL,
    numeric=True,
    slots=(
        Slot(
            None,
            CODE,
            bits_by_length(2.6, 24),
            person=Prior(
                match=Odds(0.65, 0.03, 0.05, different=0.27),
                related=Odds(0.45, 0.03, 0.04, different=0.48),
                group=PLACE,
                max_holders=25,
            ),
            company=Prior(
                match=Odds(0.72, 0.04, 0.05, different=0.19),
                related=Odds(0.2, 0.04, 0.02, different=0.74),
                role=SUPPORTS | LOCAL,
                group=PLACE,
                max_holders=15,
            ),
            keys=(
                Key(keys.LAST_LETTERS, 8, strong=True),
                Key(keys.LAST_LETTERS, 6, small_jobs_only=True),
            ),
        ),
    ),
)
