"""Countries, by name in many languages or by ISO code."""

from functools import cache

import numpy as np

from samewise.arrays.texts import Texts
from samewise.arrays.words import UNBROKEN, Words, alphabet
from samewise.fields.compare.comparers import EXACT
from samewise.fields.compare.levels import DIFFERENT
from samewise.fields.kind import (
    IDENTIFIES,
    PLACE,
    SUPPORTS,
    Kind,
    Odds,
    Prior,
    Sample,
    Separator,
    Slot,
    Veto,
    fixed_bits,
)
from samewise.fields.lexicon import Lexicon, lexicon
from samewise.fields.word_lists import read_groups, read_table
from samewise.schema.settings import Column

_SEGMENTS = alphabet(skip=" .'&")


@cache
def countries() -> Lexicon:
    """Every known spelling, with its two-letter code as its head."""
    pairs = [
        (code, name) for code, names in read_groups("country_aliases").items() for name in names
    ]
    pairs += read_table("countries").rows()
    return Lexicon(Texts.of(name for _, name in pairs), [code for code, _ in pairs])


def _clean(cells: Texts, _: Column) -> tuple[Words, ...]:
    """The whole cell, or else its first piece that names a country, as in "US-DE"."""
    rows = np.full(len(cells), -1, np.int32)
    for table in (_SEGMENTS, UNBROKEN):
        pieces = Words.split(cells, table)
        listed = pieces.keep(countries().holds(pieces))
        listed = listed.keep(listed.is_first)
        rows[listed.owner] = countries().find(listed.hash)
    return (countries().spellings.values_at(rows),)


def _accepts(sample: Sample) -> float:
    return sample.share_owning(_clean(sample.texts, Column(kind="country"))[0])


def _recognises(sample: Sample) -> float:
    words = Words.split(sample.texts, UNBROKEN)
    return sample.share_owning(words, countries().holds(words))


def jurisdiction_codes(words: Words) -> Words:
    """Respell the names of countries and states, each one word, as their codes."""
    return lexicon("regions").respell(countries().respell(words))


COUNTRY = Kind(
    name="country",
    field="country",
    clean=_clean,
    accepts=_accepts,
    recognises=_recognises,
    separator=Separator.any_of(";|/"),
    slots=(
        Slot(
            None,
            EXACT,
            fixed_bits(2),
            person=Prior(Odds(0.93, different=0.07), group=PLACE),
            company=Prior(
                match=Odds(0.95, different=0.05),
                related=Odds(0.7, different=0.3),
                group=PLACE,
                veto=Veto(
                    "countries differ and only the name agrees", (DIFFERENT,), SUPPORTS | IDENTIFIES
                ),
            ),
        ),
    ),
)
