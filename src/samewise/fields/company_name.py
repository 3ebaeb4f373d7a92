"""Company names: the name proper, its legal form, and the number that tells siblings apart."""

import re
from functools import cache

import numpy as np

from samewise.arrays.hashing import hash_spans
from samewise.arrays.texts import Texts
from samewise.arrays.types import Floats, Ints, Mask
from samewise.arrays.words import HAS_DIGIT, LINKED, MARKED, Words, alphabet
from samewise.fields import keys
from samewise.fields.affiliation_text import organisation_in
from samewise.fields.compare.comparers import COMPANY, LEGAL_FORM, NUMBERS
from samewise.fields.compare.levels import CONFLICT, DIFFERENT, OVERLAP
from samewise.fields.compare.store import BRACKETED, FILLER, KNOWN, SIBLING_MARK
from samewise.fields.country import countries
from samewise.fields.keys import Key
from samewise.fields.kind import (
    DISTINCTIVE,
    IDENTIFIES,
    NAME,
    VETO_ONLY,
    Kind,
    Odds,
    Prior,
    Sample,
    Separator,
    Slot,
    Veto,
    fixed_bits,
    in_words,
)
from samewise.fields.lexicon import Lexicon, frequencies, lexicon
from samewise.fields.word_lists import read_groups
from samewise.schema.settings import Column

_ALPHABET = alphabet(skip="'`", marks="([", links=")]")
_UNLISTED_BITS = 18.0
_ESTABLISHED_BITS = 14.5
_ALIASES = Separator(
    (b"|", b"/", b"dba", b"DBA", b"Dba", b"formerly", b"Formerly", b"FORMERLY"),
    re.compile(r"\||\s\(?(?:d/?b/?a|[af]/k/a|t/a|formerly(?: known as)?)\b", re.IGNORECASE),
)  # fmt: skip


@cache
def _may_lead() -> Mask:
    """For each row of the legal forms, and then for none."""
    leading = read_groups("company_terms")["leading"]
    return np.array([*(form in leading for form in lexicon("legal_forms").heads), False])


def _describe_forms(forms: Words) -> Words:
    """Three words for each form: itself, its family, and whether it is a partnership."""
    partnerships, families = (
        read_groups("company_terms")["partnership"],
        read_groups("legal_form_families"),
    )
    family_of = {form: family for family, members in families.items() for form in members}
    return Words.of(
        f"{form} {family_of.get(form or '', form)} {form in partnerships}"
        for form in forms.strings()
    )


@cache
def _telling_forms() -> Words:
    """The form of each row of the list. "Co" says nothing."""
    forms = lexicon("legal_forms").spellings
    return forms.keep(~lexicon("company_terms", "vague").holds(forms))


@cache
def _sibling_marks() -> Lexicon:
    names = [*countries().entries, *lexicon("regions").entries]
    return Lexicon(
        Texts.of(
            [
                *read_groups("company_terms")["place"],
                *read_groups("company_terms")["vehicle"],
                *(n for n in names if len(n) > 3),
            ]
        )
    )


def _form_at_edge(words: Words, *, end: bool) -> tuple[Mask, Ints]:
    """Two letters among other initials are no form, as in "Tarn U.S.A." and "A.B.C. Tarn"."""
    inside, rows = lexicon("legal_forms").phrase_at_edge(words, end=end)
    if not end:
        rows[~_may_lead().take(rows)] = -1
    initial = (words.size == 1) & ~words.has(HAS_DIGIT)
    spaced = np.flatnonzero(inside & initial & (words.is_last if end else words.is_first))
    spaced = spaced[lexicon("legal_forms").spellings.size.take(rows.take(words.owner[spaced])) == 2]
    if end:
        before = words.take(np.maximum(spaced - 2, 0))
        spaced = spaced[
            (before.size == 1)
            & ~inside[spaced - 2]
            & ~before.has(HAS_DIGIT)
            & ~lexicon("numerals").holds(before)
        ]
    rows[words.owner[spaced]] = -1
    return inside & (rows >= 0).take(words.owner), rows


def _split_legal_form(words: Words) -> tuple[Mask, Ints]:
    """The words of the form at either end of each name, and its row in the list of forms."""
    in_form, rows = _form_at_edge(words, end=True)
    bare = np.flatnonzero((rows < 0).take(words.owner))
    leading, leading_rows = _form_at_edge(words.take(bare), end=False)
    in_form[bare[leading]] = True
    return in_form, np.maximum(rows, leading_rows)


def _marks_sibling(words: Words) -> Mask:
    """Places and vehicles, in one word or two. At the start of a name they mark nothing."""
    later = ~words.is_first
    firsts = np.flatnonzero(later & ~words.is_last & (words.size > 2))
    ends = words.start.take(firsts + 1) + words.size.take(firsts + 1)
    firsts = firsts[
        _sibling_marks().find(hash_spans(words.text, words.start.take(firsts), ends)) >= 0
    ]
    place = _sibling_marks().holds(words) & later
    place[firsts] = place[firsts + 1] = True
    return place


def _clean(cells: Texts, _: Column) -> tuple[Words, ...]:
    words = Words.split(cells, _ALPHABET)
    in_form, form_rows = _split_legal_form(words)
    words = words.keep(~in_form)
    letter = (words.size == 1) & ~words.has(HAS_DIGIT)
    words = words.glued(letter & words.after(letter))
    if words.has(MARKED).any():
        bracketed = words.onwards(words.has(MARKED)) & ~words.onwards(words.has(LINKED))
        words = words.flagged(bracketed, BRACKETED)
    words = words.drop_unless_all(lexicon("company_terms", "dropped").holds(words))
    words = lexicon("company_abbreviations").respell(words)
    numeral = lexicon("numerals").holds(words) & ~words.is_first
    if numeral.any():
        words = lexicon("numerals").respell(words, numeral).flagged(numeral, HAS_DIGIT)
    tells_siblings_apart = numeral | words.is_number | ((words.size == 1) & words.is_last)
    return words, _telling_forms().values_at(form_rows), words.keep(tells_siblings_apart)


def _word_bits(words: Words) -> Floats:
    """Businesses are often named after people and places, so those lists count too."""
    bits = np.minimum(frequencies("company_words").bits(words.hash), _UNLISTED_BITS)
    bits = np.minimum(bits, frequencies("family_names").bits(words.hash) + 3)
    bits = np.minimum(bits, 4.0 * words.size + 2)
    return np.where(words.has(FILLER) & ~words.has(BRACKETED), 1.0, bits)


def _annotate(words: Words) -> Words:
    """What stands in brackets is an alias or a remark, unless it is a place or a number."""
    place = _marks_sibling(words)
    remark = words.has(BRACKETED) & ~place & ~words.has(HAS_DIGIT) & (words.size > 2)
    filler = remark | lexicon("company_terms", "filler").holds(words)
    known = frequencies("company_words").bits(words.hash) < _ESTABLISHED_BITS
    words = words.flagged(filler & words.beside(~filler), FILLER)
    return words.flagged(known, KNOWN).flagged(place, SIBLING_MARK)


def has_legal_form(words: Words) -> Mask:
    """For each value. One spelled in initials may be a person's, as in "Voss S.A."."""
    return np.greater_equal(_split_legal_form(words)[1], 0)


def looks_corporate(words: Words) -> Mask:
    """For each value: it has a legal form, or a word that only businesses use."""
    business = lexicon("company_terms", "business").holds(words)
    in_form, rows = _split_legal_form(words)
    spelled_in_initials = words.beside(in_form & (words.size == 1))
    found: Mask = rows >= 0
    found[words.owner[spelled_in_initials]] = False
    found[words.owner[business]] = True
    return found


def _recognises(sample: Sample) -> float:
    return float(looks_corporate(sample.words).mean())


COMPANY_NAME = Kind(
    name="company_name",
    field="name",
    clean=_clean,
    accepts=lambda sample: sample.share_matching(r".*[a-z].*"),
    recognises=_recognises,
    separator=_ALIASES,
    extract=organisation_in,
    transliterate=in_words,
    slots=(
        Slot(
            None,
            COMPANY,
            _word_bits,
            company=Prior(
                match=Odds(0.68, 0.09, 0.07, 0.12, 0.02, 0.01),
                related=Odds(0.04, 0.01, 0.02, 0.18, 0.35, 0.37, 0.03),
                role=NAME | DISTINCTIVE,
                veto=Veto("names differ", (DIFFERENT, CONFLICT), IDENTIFIES),
                uniqueness=10,
            ),
            keys=(
                Key(keys.ALL_WORDS, strong=True),
                Key(keys.RARE_WORDS, 2),
                Key(keys.FIRST_LETTERS, 5, small_jobs_only=True),
            ),
            annotate=_annotate,
        ),
        Slot(
            "legal form",
            LEGAL_FORM,
            lambda words: words.is_first * 1.0,
            company=Prior(
                match=Odds(0.86, variant=0.12, different=0.02, conflict=0.005),
                related=Odds(0.6, variant=0.15, different=0.22, conflict=0.03),
                veto=Veto("only one is a partnership", (CONFLICT,), IDENTIFIES),
            ),
            annotate=_describe_forms,
            between_words=None,
        ),
        Slot(
            "number",
            NUMBERS,
            fixed_bits(0),
            company=Prior(
                Odds(0.99), role=VETO_ONLY, veto=Veto("numbered siblings", (OVERLAP, DIFFERENT))
            ),
        ),
    ),
)
