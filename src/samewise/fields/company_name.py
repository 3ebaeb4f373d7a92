"""Company names: the name proper, its legal form, and the number that tells siblings apart."""

import re
from functools import cache

import numpy as np
from anyascii import anyascii

from samewise.arrays.texts import Texts
from samewise.arrays.types import Floats, Ints, Mask
from samewise.arrays.words import HAS_DIGIT, Words
from samewise.fields import keys
from samewise.fields.compare.dispatch import COMPANY, EXACT, WORDS
from samewise.fields.compare.levels import DIFFERENT, OVERLAP
from samewise.fields.compare.store import FILLER, KNOWN
from samewise.fields.keys import Key
from samewise.fields.kind import (
    DISTINCTIVE,
    IDENTIFIES,
    NAME,
    Kind,
    Odds,
    Prior,
    Sample,
    Separator,
    Slot,
    Veto,
    fixed_bits,
)
from samewise.fields.lexicon import frequencies, lexicon, read_groups
from samewise.schema.settings import Column

_UNLISTED_BITS = 18.0
_ESTABLISHED_BITS = 13.5
_IDEOGRAPH = re.compile(r"([\u4e00-\u9fff])")
_ALIASES = Separator(
    (b"|", b"dba ", b"DBA ", b"Dba ", b"/b/", b"/B/", b"/k/", b"/K/", b"t/a", b"T/A", b"ormerly", b"ORMERLY"),
    re.compile(r"\||\s\(?(?:d/?b/?a|[af]/k/a|t/a|formerly(?: known as)?)\b", re.IGNORECASE),
)  # fmt: skip


@cache
def _form_tables() -> tuple[Ints, Ints, Mask]:
    """For each row of the legal forms, and then for none: itself, its class, and if it can lead."""
    terms, forms = read_groups("company_terms"), lexicon("legal_forms").heads
    vague = np.array([*(form in terms["vague"] for form in forms), True])
    partnership = np.array([*(form in terms["partnership"] for form in forms), False])
    leading = np.array([*(form in terms["leading"] for form in forms), False])
    own = np.where(vague, -1, np.arange(len(vague)))
    return own.astype(np.int32), np.where(vague, -1, partnership).astype(np.int32), leading


def _split_legal_form(words: Words) -> tuple[Mask, Ints]:
    """The words of the form at either end of each name, and its row in the list of forms."""
    forms = lexicon("legal_forms")
    trailing, rows = forms.phrase_at_edge(words, end=True)
    bare = np.flatnonzero(rows.take(words.owner) < 0)
    candidates = words.take(bare)
    leading, leading_rows = forms.phrase_at_edge(candidates, end=False)
    leading_rows = np.where(_form_tables()[2].take(leading_rows), leading_rows, -1)
    leading &= leading_rows.take(candidates.owner) >= 0
    trailing[bare[leading]] = True
    return trailing, np.maximum(rows, leading_rows)


def _clean(cells: Texts, _: Column) -> tuple[Words, ...]:
    words = Words.split(cells)
    in_form, form_rows = _split_legal_form(words)
    words = words.keep(~in_form)
    letter = (words.size == 1) & ~words.has(HAS_DIGIT)
    words = words.glued(letter & words.after(letter))
    words = words.drop_unless_all(lexicon("company_terms", "dropped").holds(words))
    words = lexicon("company_abbreviations").respell(words)
    numeral = lexicon("numerals").holds(words) & ~words.is_first
    words = lexicon("numerals").respell(words, numeral).flagged(numeral, HAS_DIGIT)
    tells_siblings_apart = numeral | words.is_number | ((words.size == 1) & words.is_last)
    own_form, form_class, _leading = _form_tables()
    return (
        words,
        lexicon("legal_forms").spellings.values_at(own_form.take(form_rows)),
        Words.of(["company", "partnership"]).values_at(form_class.take(form_rows)),
        words.keep(tells_siblings_apart),
    )


def _word_bits(words: Words) -> Floats:
    """Businesses are often named after people and places, so those lists count too."""
    bits = np.minimum(frequencies("company_words").bits(words.hash), _UNLISTED_BITS)
    bits = np.minimum(bits, frequencies("family_names").bits(words.hash) + 3)
    bits = np.minimum(bits, 4.0 * words.size + 2)
    return np.where(words.has(FILLER), 1.0, bits)


def _annotate(words: Words) -> Words:
    filler = lexicon("company_terms", "filler").holds(words)
    known = frequencies("company_words").bits(words.hash) < _ESTABLISHED_BITS
    return words.flagged(filler & words.beside(~filler), FILLER).flagged(known, KNOWN)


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
    transliterate=lambda name: anyascii(_IDEOGRAPH.sub(r" \1 ", name)),
    slots=(
        Slot(
            None,
            COMPANY,
            _word_bits,
            company=Prior(
                match=Odds(0.68, 0.09, 0.07, 0.12, 0.03, 0.01),
                related=Odds(0.04, 0.01, 0.02, 0.18, 0.35, 0.4),
                role=NAME | DISTINCTIVE,
                veto=Veto("names differ", (DIFFERENT,), IDENTIFIES),
                uniqueness=10,
            ),
            keys=(
                Key(keys.whole, strong=True),
                Key(keys.rare_words(2)),
                Key(keys.first_letters(5), small_jobs_only=True),
            ),
            annotate=_annotate,
        ),
        Slot(
            "legal form",
            EXACT,
            fixed_bits(1),
            company=Prior(Odds(0.88, different=0.12), Odds(0.6, different=0.4)),
        ),
        Slot(
            "class of form",
            EXACT,
            fixed_bits(0),
            company=Prior(
                Odds(0.99, different=0.5),
                veto=Veto("one is a partnership and one is not", (DIFFERENT,), IDENTIFIES),
            ),
        ),
        Slot(
            "number",
            WORDS,
            fixed_bits(0),
            company=Prior(Odds(0.99), veto=Veto("numbered siblings", (OVERLAP, DIFFERENT))),
        ),
    ),
)
