"""Decide whether each row is a person or a company."""

from collections.abc import Mapping

import numpy as np

from samewise.arrays.texts import Texts
from samewise.arrays.types import Ints, Mask
from samewise.arrays.words import UNBROKEN, Words
from samewise.fields.company_name import looks_corporate
from samewise.fields.kind import in_words
from samewise.fields.lexicon import lexicon
from samewise.fields.person_name import looks_personal
from samewise.schema.settings import ANY_NAME, TYPE_COLUMN, Source

# What a filled column of each kind says. A type column outranks all, and a name's looks none.
_SIGNS = {
    "company_name": 16,
    "person_name": -16,
    "birth_date": -8,
    "gender": -8,
    "register_number": 8,
}
_TYPE_COLUMN_WEIGHT, _LOOKS_WEIGHT = 1024, 4


def _says(words: Words, entity_type: str) -> Mask:
    owners = words.owner[lexicon("entity_types", entity_type).holds(words)]
    return np.bincount(owners, minlength=words.count) > 0


def _vote(codes: Ints, company: Mask, person: Mask) -> Ints:
    return np.append(company.astype(np.int32) - person, np.int32(0)).take(codes)


def company_votes(source: Source, columns: Mapping[str, tuple[Texts, Ints]], rows: int) -> Ints:
    """Positive for a company's row. A column is its distinct values, and each row's one or -1."""
    votes = np.full(rows, 1 if source.type == "company" else -1, np.int32)
    if not source.is_mixed:
        return votes
    kinds = {header: source.columns[header].kind for header in columns}
    for kind in _SIGNS.keys() & kinds.values():
        filled = [codes >= 0 for header, (_, codes) in columns.items() if kinds[header] == kind]
        votes += _SIGNS[kind] * np.any(filled, axis=0)
    for header, (values, codes) in columns.items():
        if kinds[header] == TYPE_COLUMN:
            words = Words.split(values.in_ascii(in_words), UNBROKEN)
            votes += _TYPE_COLUMN_WEIGHT * _vote(
                codes, _says(words, "company"), _says(words, "person")
            )
        elif kinds[header] == ANY_NAME:
            words = Words.split(values.in_ascii(in_words))
            corporate = looks_corporate(words)
            votes += _LOOKS_WEIGHT * _vote(codes, corporate, looks_personal(words) & ~corporate)
    return votes
