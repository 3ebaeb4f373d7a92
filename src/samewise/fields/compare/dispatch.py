"""Call the comparer that a slot has chosen."""

from samewise.arrays.compiled import helper
from samewise.fields.compare.alignment import compare_words
from samewise.fields.compare.codes import (
    compare_codes,
    compare_identifiers,
    compare_legal_forms,
    compare_postcodes,
    is_other_series,
)
from samewise.fields.compare.comparers import (
    CODE,
    COMPANY,
    DATE,
    FAMILY_NAME,
    FORENAMES,
    IDENTIFIER,
    LEGAL_FORM,
    NUMBERS,
    POINT,
    POSTCODE,
    WORDS,
)
from samewise.fields.compare.dates import compare_dates
from samewise.fields.compare.forenames import compare_forenames
from samewise.fields.compare.levels import DIFFERENT, NEITHER, Match
from samewise.fields.compare.points import compare_points
from samewise.fields.compare.store import Store


@helper
def compare_unequal(store: Store, comparer: int, left: int, right: int) -> Match:
    """Compare two different entries of `store.values`."""
    a, b = store.values[left], store.values[right]
    if comparer == NUMBERS and is_other_series(store, a, b):
        return DIFFERENT, 0, NEITHER
    if comparer in (WORDS, NUMBERS, FAMILY_NAME, COMPANY):
        return compare_words(store, a, b, WORDS if comparer == NUMBERS else comparer)
    if comparer == FORENAMES:
        return compare_forenames(store, a, b)
    if comparer == CODE:
        return compare_codes(store.text, a, b)
    if comparer == POSTCODE:
        return compare_postcodes(store.text, a, b)
    if comparer == IDENTIFIER:
        return compare_identifiers(store, a, b)
    if comparer == LEGAL_FORM:
        return compare_legal_forms(store, a, b)
    if comparer == DATE:
        return compare_dates(store.text, a, b)
    if comparer == POINT:
        return compare_points(store, a, b)
    return DIFFERENT, 0, NEITHER
