"""The ways in which a policy may normalise a field before it compares it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from samewise.arrays.texts import Texts
from samewise.arrays.types import Longs, Mask
from samewise.arrays.words import HAS_DIGIT, UNBROKEN, Words, letter_hashes
from samewise.fields.compare.comparers import COMPANY, EXACT, IDENTIFIER
from samewise.fields.compare.store import JURISDICTION, SCHEME
from samewise.fields.coordinates import read_point
from samewise.fields.country import COUNTRY
from samewise.fields.identifier import read_numbers
from samewise.fields.kind import SYLLABLE, Kind, Separator, Slot, fixed_bits, in_words
from samewise.fields.lexicon import lexicon
from samewise.fields.placeholders import dummy_numbers, null_numbers, without_leading_zeros
from samewise.fields.registry import KINDS
from samewise.fields.text_form import text_words, visible_except, without_suffixes
from samewise.schema.errors import SettingsError
from samewise.schema.policy import Value
from samewise.schema.settings import Column

WordLists = Mapping[str, Sequence[str]]

_ANY_SLOT = Slot(None, EXACT, fixed_bits(0))
_SUBDIVISION = re.compile(r"\s*[a-z]{2}[-_ ]([a-z\d]{1,3})\s*", re.IGNORECASE)
_SORTED_LETTERS = 7
_SIGNS_MARK = "\x01"


def _countries(cells: Texts, column: Column, *, with_subdivision: bool) -> Words:
    """A country's code, as in "us" or "us de". Text that names no country is kept as it is."""

    def spelled(cell: str, country: str | None) -> str:
        part = with_subdivision and _SUBDIVISION.fullmatch(cell)
        return f"{country} {part[1] if part else ''}" if country else cell

    return Words.of(
        map(spelled, cells.strings(), COUNTRY.clean(cells, column)[0].strings(), strict=True)
    )


def _numbered_signs(text: str) -> str:
    """Many Chinese and Korean signs sound alike, so transliteration makes different names equal."""
    return _SIGNS_MARK + " ".join(str(ord(sign)) for sign in SYLLABLE.findall(text))


def _signs(cells: Texts) -> Words:
    marked = cells.holding([_SIGNS_MARK.encode()])
    words = Words.split(cells.take(marked))
    return replace(words, count=len(cells), owner=marked.take(words.owner).astype(np.int32))


def _points(cells: Texts) -> Words:
    points = map(read_point, cells.strings())
    return Words.of((p and f"{p[0]:.7f} {p[1]:.7f}" for p in points), visible_except(""))


def _name_parts(kind: Kind, slots: tuple[Words, ...]) -> Words:
    """Given names and then the family name, without titles."""
    if kind.name != "person_name":
        return slots[0]
    given, family = slots[:2]
    columns = "owner", "start", "size", "hash", "flags", "part"
    both = (np.append(getattr(given, name), getattr(family, name)) for name in columns)
    words = Words(given.count, given.text, *both)
    return words.take(np.argsort(words.owner, kind="stable"))


def _sorted(words: Words) -> Words:
    start = np.zeros(len(words), np.int64)
    for at in range(_SORTED_LETTERS):
        start = start << 8 | words.text.take(words.start + at, mode="clip") * (words.size > at)
    return words.take(np.lexsort((words.hash, start, words.owner)))


def _piece(kind: Kind, slots: tuple[Words, ...], name: str | None) -> Words:
    if name is None:
        return _name_parts(kind, slots)
    known = {slot.name for other in KINDS.values() for slot in other.slots if slot.name}
    if name not in known:
        raise SettingsError(f"there is no piece {name!r}; use one of {', '.join(sorted(known))}")
    own = (words for slot, words in zip(kind.slots, slots, strict=True) if slot.name == name)
    return next(own, slots[0].take(np.empty(0, np.int64)))


def _in_form(
    value: Value,
    kind: Kind,
    cells: Texts,
    column: Column,
    cleaned: Callable[[], tuple[Words, ...]],
    lists: WordLists,
) -> Words:
    if value.form == "text":
        return text_words(cells, value.remove, lists.get(value.suffixes or "", ()))
    if value.form == "signs":
        return _signs(cells)
    if value.form == "number":
        return read_numbers(cells, null_numbers())
    if value.form in ("country", "jurisdiction"):
        return _countries(cells, column, with_subdivision=value.form == "jurisdiction")
    if value.form == "point":
        return _points(cells)
    words = _piece(kind, cleaned(), value.piece)
    if value.form == "sorted_parts":
        return _sorted(words)
    if value.form == "first_and_last":
        return words.keep(words.is_first != words.is_last)
    if value.form == "middle_initials":
        words = words.keep(~(words.is_first | words.is_last))
        return words.resized(words.start, np.ones_like(words.size))
    return words


def _is_no_name(words: Words, cells: Texts, value: Value) -> Mask:
    """For each value: only a placeholder is left of it, or cleaning left only a legal form."""
    is_form = lexicon("legal_forms").find(letter_hashes(cells, UNBROKEN)) >= 0
    is_form &= value.form != "text"
    left = letter_hashes(words.texts(), UNBROKEN)
    is_blank: Mask = left == 0
    return is_form | is_blank | (lexicon("placeholders", "any").find(left) >= 0)


def _usable(words: Words, cells: Texts, value: Value, kind: Kind, lists: WordLists) -> Words:
    if value.suffixes:
        words = without_suffixes(words, lists[value.suffixes], value.remove)
    unwanted = np.zeros(words.count, np.bool_)
    if kind.slots[0].comparer == COMPANY and len(words):
        unwanted |= _is_no_name(words, cells, value)
    if kind.slots[0].comparer == IDENTIFIER and value.form == "text":
        numbers = without_leading_zeros(Words.split(words.texts(), UNBROKEN))
        unwanted[numbers.owner[dummy_numbers().holds(numbers) | ~numbers.has(HAS_DIGIT)]] = True
    if value.starts_with:
        start = value.starts_with.lower()
        unwanted |= words.texts().cut_to(len(start)).hashes() != Texts.of([start]).hashes()
    words = words.keep(~unwanted.take(words.owner))
    return replace(words, flags=words.flags & np.uint16(JURISDICTION | SCHEME))


_TRANSLITERATIONS: dict[str, Callable[[str], str]] = {"text": in_words, "signs": _numbered_signs}


def _unqualified_hashes(words: Words) -> Longs:
    return words.keep(~words.has(JURISDICTION | SCHEME)).value_hashes()


def reading(value: Value) -> tuple[object, ...]:
    """What values must agree on to be made from the same cells in one pass."""
    return value.aliases, value.prefer_headers, value.split, _TRANSLITERATIONS.get(value.form)


def kind_for(kind: Kind, values: Sequence[Value], lists: WordLists) -> Kind:
    """A kind that reads the same cells, and has a slot for each of these values.

    They must have one `reading`.
    """

    def normalised(cells: Texts, column: Column) -> list[Words]:
        cleaned = cache(lambda: kind.clean(cells, column))
        forms = (_in_form(v, kind, cells, column, cleaned, lists) for v in values)
        return [_usable(w, cells, v, kind, lists) for w, v in zip(forms, values, strict=True)]

    def clean(cells: Texts, column: Column) -> tuple[Words, ...]:
        found = normalised(cells, column)
        for at, value in enumerate(values):
            if entries := lists.get(value.ignore or ""):
                listed = Texts.of(entries).in_ascii(kind.transliterate)
                ignored = normalised(listed, Column(kind=column.kind))[at]
                is_listed = np.isin(_unqualified_hashes(found[at]), _unqualified_hashes(ignored))
                found[at] = found[at].keep(~is_listed.take(found[at].owner))
        return tuple(found)

    first, changed = values[0], replace(kind, clean=clean, slots=(_ANY_SLOT,) * len(values))
    if kind.name == "company_name" and not first.aliases:
        changed = replace(changed, separator=None, extract=None)
    if transliterate := _TRANSLITERATIONS.get(first.form):
        changed = replace(changed, transliterate=transliterate, extract=None)
    return replace(changed, separator=Separator.any_of(first.split)) if first.split else changed
