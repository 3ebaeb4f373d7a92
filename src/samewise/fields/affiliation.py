"""Columns that name someone else: an employer or parent, or officers and relatives."""

from dataclasses import replace

from samewise.arrays.texts import Texts
from samewise.arrays.words import HAS_DIGIT, Words
from samewise.fields import keys
from samewise.fields.company_name import COMPANY_NAME
from samewise.fields.compare.comparers import WORDS
from samewise.fields.keys import Key
from samewise.fields.kind import ONLY_HELPS, Kind, Odds, Prior, Separator, Slot, fixed_bits
from samewise.fields.lexicon import lexicon
from samewise.schema.settings import Column

_TIES = "ties"
_KEYS = (Key(keys.ALL_WORDS, small_jobs_only=True),)
_EMPLOYER = Prior(Odds(0.5, 0.04, 0.06, 0.08, 0.04, 0.28), group=_TIES)
_OFFICER = Prior(Odds(0.5, 0.04, 0.01, 0.08, 0.04, 0.33), group=_TIES)


def _clean_officer(cells: Texts, _: Column) -> tuple[Words, ...]:
    words = Words.split(cells)
    titles = lexicon("person_terms", "title", "honour").holds(words)
    return (words.drop_unless_all(titles | words.has(HAS_DIGIT) | (words.size == 1)),)


EMPLOYER = replace(
    COMPANY_NAME,
    name="employer",
    field=None,
    clean=lambda cells, column: COMPANY_NAME.clean(cells, column)[:1],
    slots=(
        replace(
            COMPANY_NAME.slots[0],
            word_bits=lambda words: COMPANY_NAME.slots[0].word_bits(words) / 2,
            person=_EMPLOYER,
            company=_EMPLOYER,
            keys=_KEYS,
        ),
    ),
)

OFFICER = Kind(
    name="officer",
    field=None,
    clean=_clean_officer,
    accepts=COMPANY_NAME.accepts,
    separator=Separator.any_of(";|\n"),
    slots=(Slot(None, WORDS, fixed_bits(7), _OFFICER, _OFFICER, _KEYS),),
)


def _from_relationships(kind: Kind, name: str) -> Kind:
    prior = replace(_OFFICER if kind is OFFICER else _EMPLOYER, role=ONLY_HELPS)
    slot = replace(kind.slots[0], person=prior, company=prior, keys=())
    return replace(kind, name=name, slots=(slot,))


RELATED_COMPANY = _from_relationships(EMPLOYER, "related_company")
RELATED_PERSON = _from_relationships(OFFICER, "related_person")
