"""Decide whether each record is a person, a company, or of a type that settings add."""

from collections.abc import Mapping

import numpy as np

from samewise.arrays.texts import Texts
from samewise.arrays.types import Ints, Mask
from samewise.arrays.words import UNBROKEN, Words, letter_hashes
from samewise.fields.company_name import looks_corporate
from samewise.fields.kind import in_words
from samewise.fields.lexicon import Lexicon, frequencies, lexicon
from samewise.fields.person_name import looks_personal
from samewise.schema.settings import ANY_NAME, BUILT_IN_TYPES, TYPE_COLUMN, EntityType, Source

Columns = Mapping[str, tuple[Texts, Ints]]  # the distinct values, and each row's one or -1

# What a filled column of each kind says. A type column outranks all, and a name's looks none.
TYPE_SIGNS = {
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


def could_be_personal(words: Words) -> Mask:
    """For each name: a few words, none of them of a trade, though no list may have them."""
    sizes = np.bincount(words.owner, minlength=words.count)
    possible: Mask = ~looks_corporate(words) & (sizes >= 2) & (sizes <= 4)
    trade_word = frequencies("company_words").bits(words.hash) < 10
    possible[words.owner[trade_word & ~frequencies("family_names").holds(words)]] = False
    return possible


def _vote(codes: Ints, company: Mask, person: Mask) -> Ints:
    return np.append(company.astype(np.int32) - person, np.int32(0)).take(codes)


def _company_votes(source: Source, columns: Columns, rows: int) -> Ints:
    """Positive for a company's row."""
    votes = np.full(rows, 1 if source.type == "company" else -1, np.int32)
    if not source.is_mixed:
        return votes
    kinds = {header: source.columns[header].kind for header in columns}
    for kind in TYPE_SIGNS.keys() & kinds.values():
        filled = [codes >= 0 for header, (_, codes) in columns.items() if kinds[header] == kind]
        votes += TYPE_SIGNS[kind] * np.any(filled, axis=0)
    for header, (values, codes) in columns.items():
        if kinds[header] == TYPE_COLUMN:
            words = Words.split(values.in_ascii(in_words), UNBROKEN)
            votes += _TYPE_COLUMN_WEIGHT * _vote(
                codes, _says(words, "company") | _says(words, "body"), _says(words, "person")
            )
        elif kinds[header] == ANY_NAME:
            words = Words.split(values.in_ascii(in_words))
            corporate = looks_corporate(words)
            votes += _LOOKS_WEIGHT * _vote(codes, corporate, looks_personal(words) & ~corporate)
    return votes


def type_numbers(
    source: Source, columns: Columns, record_of_row: Ints, types: tuple[EntityType, ...]
) -> Ints:
    """For each record, its place in `types`. An added type is the source's, or a type column's."""
    votes = np.bincount(record_of_row, _company_votes(source, columns, len(record_of_row)))
    numbers = (votes > 0).astype(np.int32)
    if types == BUILT_IN_TYPES:
        return numbers
    if source.type and source.type not in BUILT_IN_TYPES:
        numbers[np.abs(votes) < _TYPE_COLUMN_WEIGHT // 2] = types.index(source.type)
    named = Lexicon(Texts.of(types).in_ascii(in_words))
    for header, (values, codes) in columns.items():
        if source.columns[header].kind == TYPE_COLUMN:
            found = named.find(letter_hashes(values.in_ascii(in_words), UNBROKEN))
            np.maximum.at(numbers, record_of_row, np.append(found, np.int32(-1)).take(codes))
    return numbers
