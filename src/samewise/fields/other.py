"""Gender, and columns of no known meaning. Those prove little until the data shows more."""

from samewise.arrays.texts import Texts
from samewise.arrays.words import UNBROKEN, Words
from samewise.fields import keys
from samewise.fields.compare.comparers import EXACT, WORDS
from samewise.fields.keys import Key
from samewise.fields.kind import OTHER, Kind, Odds, Prior, Sample, Slot, fixed_bits
from samewise.fields.lexicon import lexicon
from samewise.schema.settings import Column


def _clean_gender(cells: Texts, _: Column) -> tuple[Words, ...]:
    words = Words.split(cells, UNBROKEN)
    return (lexicon("genders").respell(words.keep(lexicon("genders").holds(words))),)


def _recognises_gender(sample: Sample) -> float:
    return sample.share_owning(_clean_gender(sample.texts, Column(kind="gender"))[0])


GENDER = Kind(
    name="gender",
    field="gender",
    clean=_clean_gender,
    accepts=_recognises_gender,
    recognises=_recognises_gender,
    slots=(
        Slot(
            None,
            EXACT,
            fixed_bits(1),
            person=Prior(Odds(0.99, different=0.007), Odds(0.5, different=0.5)),
        ),
    ),
)

_CATEGORY = Prior(Odds(0.5, different=0.5), group=OTHER)
CATEGORY = Kind(
    name="category",
    field=None,
    clean=lambda cells, _: (Words.split(cells, UNBROKEN),),
    accepts=lambda sample: 1.0,
    numeric=True,
    slots=(Slot(None, EXACT, fixed_bits(4), _CATEGORY, _CATEGORY),),
)

_TEXT = Prior(Odds(0.4, 0.03, 0.01, 0.08, 0.08, 0.4), group=OTHER)
TEXT = Kind(
    name="text",
    field=None,
    clean=lambda cells, _: (Words.split(cells),),
    accepts=lambda sample: 1.0,
    slots=(
        Slot(
            None, WORDS, fixed_bits(5), _TEXT, _TEXT, (Key(keys.ALL_WORDS, small_jobs_only=True),)
        ),
    ),
)
