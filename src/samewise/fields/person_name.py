"""People's names: given names, family name and generation."""

import re
from functools import cache

import numpy as np
from anyascii import anyascii

from samewise.arrays.texts import Texts
from samewise.arrays.types import Floats, Mask
from samewise.arrays.words import ALPHANUMERIC, HAS_DIGIT, LINKED, MARKED, Words, alphabet
from samewise.fields import keys
from samewise.fields.compare.comparers import EXACT, FAMILY_NAME, FORENAMES
from samewise.fields.compare.levels import CONFLICT, DIFFERENT, OVERLAP
from samewise.fields.compare.likeness import UNLISTED_NAME_BITS
from samewise.fields.compare.store import FEMALE, FILLER, HAS_NICKNAMES, KNOWN, MALE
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
)
from samewise.fields.lexicon import frequencies, lexicon
from samewise.fields.nicknames import nickname_pairs
from samewise.schema.settings import Column

PARTS = ("whole", "title", "given", "middle", "family", "suffix")
_WHOLE, _TITLE, _GIVEN, _MIDDLE, _FAMILY, _SUFFIX = range(len(PARTS))
_ALPHABET = alphabet(ALPHANUMERIC + "&", skip="'`", marks=",", links="-")
_ESTABLISHED_BITS = 14.5  # about the 2,000 commonest names
_FAMILY_NAME_FIRST = re.compile(
    r"\s*([\u4e00-\u9fff\uac00-\ud7a3])([\u4e00-\u9fff\uac00-\ud7a3]{1,2})\s*"
)


def _transliterate(name: str) -> str:
    """Many signs sound alike, so the given name's own follow as numbers, after both marks."""
    if east_asian := _FAMILY_NAME_FIRST.fullmatch(name):
        family, given = east_asian.groups()
        return (
            f"{anyascii(family)}, {anyascii(given)},-{'x'.join(str(ord(sign)) for sign in given)}"
        )
    return anyascii(name)


def _bits(table: str, words: Words) -> Floats:
    bits = np.minimum(frequencies(table).bits(words.hash), UNLISTED_NAME_BITS)
    return np.where(words.size == 1, 4.0, bits)


def given_lean(words: Words) -> Floats:
    """Bits in favour of each word being a given name and not a family name."""
    return np.where(
        words.size == 1, 3.0, _bits("family_names", words) - _bits("given_names", words)
    )


def _word_counts(words: Words) -> Floats:
    return np.bincount(words.owner, minlength=words.count).take(words.owner).astype(np.float64)


def _is_generation(words: Words) -> Mask:
    """Junior is also a given name, and Senior a family name."""
    listed = lexicon("generations").holds(words)
    if not listed.any():
        return listed
    return listed & ~words.is_first & ((words.size < 4) | (_word_counts(words) > 2))


def _is_title(words: Words) -> Mask:
    """Lord is a title in Lord Voss, but not in Peter Lord or in "Lord, Peter"."""
    may_be_family = words.is_last | words.before(words.has(MARKED))
    may_be_family = (words.part == _FAMILY) | ((words.part == _WHOLE) & may_be_family)
    titles: Mask = lexicon("person_terms", "title").holds(words) & ~may_be_family
    honours = lexicon("person_terms", "honour").holds(words) & ~words.is_first
    declared: Mask = (words.part == _TITLE) | (words.part == _SUFFIX)
    return honours | declared | titles


def _is_style(words: Words) -> Mask:
    """What follows a peer's name, as in "Ann Voss, 2nd Countess of Tarn"."""
    rank = lexicon("person_terms", "rank").holds(words)
    if not rank.any():
        return rank
    after_full_name = words.has(MARKED) & ~words.after(words.is_first)
    numbered = words.has(HAS_DIGIT) & words.before(rank)
    return words.onwards(after_full_name & (rank | numbered)) | numbered | words.after(numbered)


def _family_in_whole_name(words: Words) -> Mask:
    """What precedes a comma; otherwise the last word, with its particles and hyphenated half."""
    after_comma, last = words.has(MARKED), words.is_last
    opens = lexicon("person_terms", "particle").holds(words) | words.before(
        last & words.has(LINKED)
    )
    by_position = words.onwards(last | (opens & ~words.is_first))
    has_comma = words.beside(after_comma) & words.beside(~after_comma)
    return np.where(has_comma, ~after_comma, by_position)


def _corrected_order(words: Words, family: Mask) -> Mask:
    """Turn "Smith John" round, and decide which name a lone word is."""
    counts = _word_counts(words)
    lean = given_lean(words)
    wrong_way = np.bincount(words.owner, np.where(family, lean, -lean), words.count).take(
        words.owner
    )
    pair = (counts == 2) & words.beside(family) & words.beside(~family)
    enough = np.where(words.part == _WHOLE, 0, 4)
    turned: Mask = (pair & (wrong_way > 10)) | ((counts == 1) & (wrong_way > enough))
    return family ^ turned


def _names_a_couple(words: Words) -> Mask:
    """In "Ann & Bo Voss", the given names are those of no one person."""
    ampersand = np.equal(words.text.take(words.start), ord("&"))
    return words.beside(ampersand | lexicon("person_terms", "conjunction").holds(words))


def _clean(cells: Texts, _: Column) -> tuple[Words, ...]:
    words = Words.split(cells, _ALPHABET)
    is_signs = words.has(MARKED) & words.has(LINKED) & words.has(HAS_DIGIT)
    signs, words = words.keep(is_signs), words.keep(~(is_signs | _is_style(words)))
    is_generation, is_title = _is_generation(words), _is_title(words)
    generation, titles = words.keep(is_generation), words.keep(is_title & ~_names_a_couple(words))
    titles = titles.keep(lexicon("gendered_titles").holds(titles))
    words = words.flagged(words.onwards(words.has(MARKED)), MARKED).keep(
        ~(is_generation | is_title)
    )
    family = np.equal(words.part, _FAMILY)
    if (whole := words.part == _WHOLE).any():
        family |= whole & _family_in_whole_name(words)
    family = _corrected_order(words, family)
    return (
        words.keep(~(family | _names_a_couple(words))),
        words.keep(family),
        lexicon("generations").respell(generation.keep(generation.is_first)),
        lexicon("gendered_titles").respell(titles.keep(titles.is_first)),
        signs,
    )


@cache
def _given_name_flags() -> np.ndarray:
    table = frequencies("given_names").table
    sex = table["sex"].fill_null("").to_numpy()
    bits, is_short = table["bits"].to_numpy(), table["word"].str.len_bytes().to_numpy() <= 4
    known = bits < _ESTABLISHED_BITS + 2 * is_short
    flags = known * (KNOWN + (sex == "m") * MALE + (sex == "f") * FEMALE)
    return np.append(flags, 0).astype(np.uint16)


def _annotate_given(words: Words) -> Words:
    flags = _given_name_flags().take(frequencies("given_names").find(words.hash))
    for flag in (KNOWN, MALE, FEMALE):
        words = words.flagged(flags & flag > 0, flag)
    return words.flagged(nickname_pairs().names.holds(words), HAS_NICKNAMES)


def _annotate_family(words: Words) -> Words:
    particle = lexicon("person_terms", "particle").holds(words) & ~words.is_last
    known = frequencies("family_names").bits(words.hash) < _ESTABLISHED_BITS
    words = words.flagged(nickname_pairs().names.holds(words), HAS_NICKNAMES)  # in case of a swap
    return words.flagged(particle, FILLER).flagged(known, KNOWN)


def share_listed(sample: Sample, table: str) -> float:
    """The share of cells with a word from the given or the family names."""
    return sample.share_owning(sample.words, frequencies(table).holds(sample.words))


def looks_personal(words: Words) -> Mask:
    """For each value: two to five words without digits, of which one is clearly a given name."""
    given = (given_lean(words) > 1) & (words.size > 1)
    counts = _word_counts(words)
    fits = given & (counts >= 2) & (counts <= 5) & ~words.beside(words.has(HAS_DIGIT))
    return np.bincount(words.owner[fits], minlength=words.count) > 0


def _recognises(sample: Sample) -> float:
    return float(looks_personal(sample.words).mean())


PERSON_NAME = Kind(
    name="person_name",
    field="name",
    parts=PARTS,
    clean=_clean,
    accepts=lambda sample: sample.share_matching(r"[^@]*[a-z][^@]*"),
    recognises=_recognises,
    separator=Separator.any_of(";|"),
    transliterate=_transliterate,
    slots=(
        Slot(
            "given",
            FORENAMES,
            lambda words: _bits("given_names", words),
            person=Prior(
                match=Odds(0.80, 0.07, 0.07, 0.04, 0.005, 0.01, 0.002),
                related=Odds(0.03, 0.004, 0.004, 0.03, 0.01, 0.9, 0.01),
                role=NAME | DISTINCTIVE,
                veto=Veto(
                    "given or middle names differ", (OVERLAP, DIFFERENT, CONFLICT), IDENTIFIES, True
                ),
            ),
            keys=(Key(keys.FIRST_WORD), Key(keys.FIRST_LETTERS, 2, small_jobs_only=True)),
            annotate=_annotate_given,
            swaps_with_next=True,
        ),
        Slot(
            "family",
            FAMILY_NAME,
            lambda words: _bits("family_names", words),
            person=Prior(
                match=Odds(0.85, 0.09, 0.01, 0.03, 0.005, 0.01),
                related=Odds(0.6, 0.07, 0.01, 0.03, 0.01, 0.3),
                role=NAME | DISTINCTIVE,
                veto=Veto("family names differ", (OVERLAP, DIFFERENT), DISTINCTIVE, True),
            ),
            keys=(Key(keys.RARE_WORDS, 2), Key(keys.FIRST_LETTERS, 3, small_jobs_only=True)),
            annotate=_annotate_family,
        ),
        Slot(
            "generation",
            EXACT,
            fixed_bits(1),
            person=Prior(Odds(0.99), veto=Veto("generations differ", (DIFFERENT,))),
        ),
        Slot(
            "title",
            EXACT,
            fixed_bits(0),
            person=Prior(Odds(0.5, different=0.005), Odds(0.5, different=0.5)),
        ),
        Slot(
            "signs",
            EXACT,
            fixed_bits(0),
            person=Prior(
                Odds(0.99),
                role=VETO_ONLY,
                veto=Veto("written with different signs", (DIFFERENT,), DISTINCTIVE),
            ),
        ),
    ),
)
