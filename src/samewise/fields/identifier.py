"""Numbers that an authority or a system gave to someone, with their scheme and jurisdiction."""

import re
from dataclasses import replace

import numpy as np

from samewise.arrays.texts import Texts
from samewise.arrays.types import Floats
from samewise.arrays.words import HAS_DIGIT, UNBROKEN, Words
from samewise.fields import keys
from samewise.fields.compare.comparers import IDENTIFIER
from samewise.fields.compare.levels import CLOSE, DIFFERENT, OVERLAP
from samewise.fields.compare.store import JURISDICTION, SCHEME
from samewise.fields.country import jurisdiction_codes
from samewise.fields.keys import Key
from samewise.fields.kind import (
    DISTINCTIVE,
    IDENTIFIES,
    SUPPORTS,
    Kind,
    Odds,
    Prior,
    Separator,
    Slot,
    Veto,
)
from samewise.fields.lexicon import Lexicon
from samewise.fields.placeholders import dummy_numbers, without_leading_zeros
from samewise.fields.text_form import visible_except
from samewise.schema.settings import Column

_PARTS = ("whole", "jurisdiction", "scheme")
_NO_CODE = re.compile(r"0*|-\d")
_CODES = visible_except(" ")


def read_numbers(cells: Texts, dummies: Lexicon) -> Words:
    """Up to three words: the number, its jurisdiction and its scheme."""
    words = without_leading_zeros(Words.split(cells, UNBROKEN))
    usable = np.equal(words.part, 0) & words.has(HAS_DIGIT) & ~dummies.holds(words)
    words = jurisdiction_codes(words.keep(words.beside(usable)))
    return words.flagged(words.part == 1, JURISDICTION).flagged(words.part == 2, SCHEME)


def _clean_code(cells: Texts, column: Column) -> tuple[Words, ...]:
    """Two words: the code and its scheme. Beside a column of schemes, a code needs one."""

    def both(cell: str) -> str | None:
        code, *schemes = (part.strip() for part in cell.split("\t"))
        unnamed = "unnamed" if column.scheme is None else ""
        scheme = column.scheme or (schemes[-1] if schemes else unnamed)
        name = "".join(filter(str.isalnum, scheme))
        return f"{code}\n{name}" if name and not _NO_CODE.fullmatch(code) else None

    words = Words.of(map(both, cells.strings()), _CODES)
    return (words.flagged(~words.is_first, SCHEME),)


def _word_bits(words: Words) -> Floats:
    return np.where(words.is_first, np.minimum(3.2 * words.size, 28), 0.0)


def _kind(name: str, person: Prior, company: Prior) -> Kind:
    lookups = Key(keys.FIRST_WORD, strong=True), Key(keys.LAST_LETTERS, 5, small_jobs_only=True)
    return Kind(
        name=name,
        field=None,
        parts=_PARTS,
        clean=lambda cells, _: (read_numbers(cells, dummy_numbers()),),
        accepts=lambda sample: sample.share_matching(r"(?=.*\d)(?!.*[a-z]{6} )[^@]{3,80}"),
        recognises=lambda sample: sample.share_matching(r"(?=(\D*\d){4})[a-z\d/ -]{6,40}"),
        separator=Separator.any_of(";|"),
        numeric=True,
        slots=(Slot(None, IDENTIFIER, _word_bits, person, company, lookups),),
    )


_OFFICIAL = DISTINCTIVE | IDENTIFIES
_ONE_EACH = Prior(
    match=Odds(0.95, 0.02, 0.01, overlap=0.01, different=0.01),
    related=Odds(0.0005, 0.005, 0.0005, overlap=0.1, different=0.9),
    role=_OFFICIAL,
    veto=Veto("different numbers in one register", (CLOSE, DIFFERENT), yields_to_noise=True),
    max_holders=12,
)
_ONE_PER_COMPANY = replace(
    _ONE_EACH,
    veto=Veto("different register numbers", (CLOSE, OVERLAP, DIFFERENT), yields_to_noise=True),
)
_RENEWABLE = Prior(
    match=Odds(0.75, 0.02, 0.01, overlap=0.1, different=0.12),
    related=Odds(0.002, 0.005, 0.002, overlap=0.1, different=0.9),
    role=_OFFICIAL,
    max_holders=12,
)
_UNKNOWN_SCHEME = Prior(
    match=Odds(0.6, 0.02, 0.01, overlap=0.1, different=0.35),
    related=Odds(0.04, 0.02, 0.005, overlap=0.1, different=0.85),
    role=DISTINCTIVE,
    max_holders=12,
)
_SHARED_IN_GROUPS = replace(_UNKNOWN_SCHEME, role=DISTINCTIVE | SUPPORTS)  # as a VAT number is

UNIQUE_NUMBER = _kind("unique_number", _ONE_EACH, _ONE_PER_COMPANY)
REGISTER_NUMBER = replace(
    _kind("register_number", _ONE_EACH, _ONE_PER_COMPANY), borrows={"jurisdiction": "country"}
)
DOCUMENT_NUMBER = _kind("document_number", _RENEWABLE, _SHARED_IN_GROUPS)
ANY_IDENTIFIER = _kind("identifier", _UNKNOWN_SCHEME, _SHARED_IN_GROUPS)
CODE = replace(
    _kind("code", _UNKNOWN_SCHEME, _SHARED_IN_GROUPS), parts=("whole", "scheme"), clean=_clean_code
)
