"""Street addresses, and the town, region and postcode around them."""

import numpy as np

from samewise.arrays.texts import Texts
from samewise.arrays.types import Floats
from samewise.arrays.words import HAS_DIGIT, MARKED, UNBROKEN, Words, alphabet
from samewise.fields import keys
from samewise.fields.compare.comparers import EXACT, POSTCODE, WORDS
from samewise.fields.compare.store import FILLER
from samewise.fields.keys import Key
from samewise.fields.kind import (
    PLACE,
    SITE,
    SUPPORTS,
    Kind,
    Odds,
    Prior,
    Sample,
    Separator,
    Slot,
    bits_by_length,
    fixed_bits,
)
from samewise.fields.lexicon import frequencies, lexicon
from samewise.fields.placeholders import without_leading_zeros
from samewise.schema.settings import Column

_PARTS = ("whole", "number", "street", "extra", "unit")
_ALPHABET = alphabet(skip="'`", marks="#")
_DATE = r"(\d\d?[/.]\d\d?[/.]\d{2,4}|\d{4}-\d\d-\d\d)"
_STREET_ENDINGS = r".*\w(strasse|str\.?|weg|platz|allee|straat|laan|gatan|vagen|vej|gade|katu)\b.*"


def _clean_street(cells: Texts, _: Column) -> tuple[Words, ...]:
    words = Words.split(cells, _ALPHABET)
    announces_unit = lexicon("address_terms", "unit").holds(words)
    could_be_unit = words.has(HAS_DIGIT) | (words.size == 1)
    is_unit = could_be_unit & (words.after(announces_unit) | (words.has(MARKED) & ~words.is_first))
    is_unit |= could_be_unit & (words.part == _PARTS.index("unit"))
    unwanted = is_unit | (announces_unit & words.before(is_unit))
    street = words.keep(~(unwanted | lexicon("address_terms", "dropped").holds(words)))
    return lexicon("address_abbreviations").respell(street), words.keep(is_unit)


def _street_bits(words: Words) -> Floats:
    bits = np.minimum(frequencies("family_names").bits(words.hash), 13.0)
    bits = np.where(words.has(HAS_DIGIT), np.minimum(2.5 * words.size + 2, 12), bits)
    return np.where(words.has(FILLER), 1.5, np.minimum(bits, 2.5 * words.size + 2))


def _recognises_street(sample: Sample) -> float:
    words = lexicon("address_abbreviations").respell(sample.words)
    typed = lexicon("address_terms", "street").holds(words) & ~(words.is_first & words.is_last)
    numbered = sample.share_matching(r"\d{1,5}[a-z]?,? [a-z]{2}.*|[a-z][a-z .'-]{5,} \d{1,4}[a-z]?")
    return max(
        sample.share_owning(words, typed), sample.share_matching(_STREET_ENDINGS), numbered * 0.7
    )


def _clean_city(cells: Texts, _: Column) -> tuple[Words, ...]:
    return (lexicon("place_abbreviations").respell(Words.split(cells)),)


def _share_in(sample: Sample, list_name: str) -> float:
    words = Words.split(sample.texts, UNBROKEN)
    listed = frequencies("cities") if list_name == "cities" else lexicon(list_name)
    return sample.share_owning(words, listed.holds(words))


def _recognises_region(sample: Sample) -> float:
    codes = set(lexicon("regions").heads)
    return sample.share(lambda text: text.lower() in codes) + _share_in(sample, "regions")


def _clean_postcode(cells: Texts, _: Column) -> tuple[Words, ...]:
    words = Words.split(cells, UNBROKEN)
    zip_plus_four = words.is_number & (words.size == 9)
    words = without_leading_zeros(
        words.resized(words.start, np.where(zip_plus_four, 5, words.size))
    )
    return (words.keep(words.has(HAS_DIGIT) & (words.size > 1) & (words.size < 11)),)


def _has_letters(sample: Sample) -> float:
    return sample.share_matching(r"[^@]*[a-z][^@]*")


def _place(match: Odds, related: Odds | None = None) -> Prior:
    return Prior(match, related, group=PLACE)


ADDRESS = Kind(
    name="address",
    field="address",
    parts=_PARTS,
    clean=_clean_street,
    accepts=lambda sample: sample.share_matching(rf"(?!{_DATE}$)[^@]+"),
    recognises=_recognises_street,
    separator=Separator.any_of("|"),
    slots=(
        Slot(
            None,
            WORDS,
            _street_bits,
            person=Prior(Odds(0.5, 0.1, 0.05, 0.1, 0.05, 0.2), group=PLACE, max_holders=60),
            company=Prior(
                match=Odds(0.45, 0.08, 0.05, 0.15, 0.05, 0.22),
                related=Odds(0.2, 0.04, 0.03, 0.08, 0.05, 0.6),
                role=SUPPORTS | SITE,
                group=PLACE,
                max_holders=30,
            ),
            keys=(Key(keys.ALL_WORDS), Key(keys.RARE_WORDS, 2, small_jobs_only=True)),
            annotate=lambda words: words.flagged(
                lexicon("address_terms", "filler").holds(words), FILLER
            ),
        ),
        Slot(
            "unit",
            EXACT,
            fixed_bits(3),
            person=_place(Odds(0.8, different=0.2)),
            company=_place(Odds(0.8, different=0.2)),
        ),
    ),
)

_CITY_ODDS = Odds(0.72, 0.05, 0.005, 0.04, 0.02, 0.17)
CITY = Kind(
    name="city",
    field="city",
    clean=_clean_city,
    accepts=_has_letters,
    recognises=lambda sample: _share_in(sample, "cities"),
    separator=Separator.any_of(";|"),
    slots=(
        Slot(
            None,
            WORDS,
            lambda words: np.clip(frequencies("cities").bits(words.hash), 5.0, 9.0),
            person=_place(_CITY_ODDS),
            company=_place(_CITY_ODDS, Odds(0.4, 0.03, 0.005, 0.03, 0.02, 0.52)),
            keys=(Key(keys.ALL_WORDS),),
        ),
    ),
)

REGION = Kind(
    name="region",
    field="region",
    clean=lambda cells, _: (lexicon("regions").respell(Words.split(cells, UNBROKEN)),),
    accepts=_has_letters,
    recognises=_recognises_region,
    slots=(
        Slot(
            None,
            EXACT,
            fixed_bits(3),
            person=_place(Odds(0.9, different=0.1)),
            company=_place(Odds(0.92, different=0.08), Odds(0.6, different=0.4)),
        ),
    ),
)

_POSTCODE_ODDS = Odds(0.72, 0.05, overlap=0.05, different=0.18)
POSTAL_CODE = Kind(
    name="postcode",
    field="postcode",
    clean=_clean_postcode,
    accepts=lambda sample: sample.share_matching(r"(?=.*\d)[a-z\d .-]{3,11}"),
    recognises=lambda sample: sample.share_matching(
        r"[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d|\d{4} ?[a-z]{2}"
        r"|\d{5}-\d{3,4}|\d{2}-\d{3}|\d{4,5}"
    ),
    numeric=True,
    slots=(
        Slot(
            None,
            POSTCODE,
            bits_by_length(2.4, 16),
            person=_place(_POSTCODE_ODDS),
            company=_place(_POSTCODE_ODDS, Odds(0.35, 0.03, overlap=0.07, different=0.55)),
            keys=(Key(keys.FIRST_WORD),),
        ),
    ),
)
