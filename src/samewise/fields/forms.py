"""The ways in which a policy may normalise a field before it compares it."""

import re
import string
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from samewise.arrays.hashing import mixed
from samewise.arrays.texts import Texts
from samewise.arrays.types import Bytes, Longs, Mask
from samewise.arrays.words import ALPHANUMERIC, UNBROKEN, Words, alphabet, letter_hashes
from samewise.fields.compare.comparers import COMPANY, EXACT
from samewise.fields.compare.store import JURISDICTION, SCHEME
from samewise.fields.coordinates import read_point
from samewise.fields.country import COUNTRY
from samewise.fields.kind import Kind, Separator, Slot, fixed_bits, in_words
from samewise.fields.lexicon import lexicon
from samewise.schema.errors import SettingsError
from samewise.schema.policy import Value
from samewise.schema.settings import Column

WordLists = Mapping[str, Sequence[str]]

_ANY_SLOT = Slot(None, EXACT, fixed_bits(0))
_VISIBLE = ALPHANUMERIC + string.punctuation
_SUBDIVISION = re.compile(r"\s*[a-z]{2}[-_ ]([a-z\d]{1,3})\s*", re.IGNORECASE)
_SORTED_LETTERS = 7


def _alphabet(value: Value) -> Bytes:
    removed = value.remove.lower() + value.remove.upper()
    return alphabet("".join(c for c in _VISIBLE if c not in removed), skip=removed)


def _listed(entries: Sequence[str], value: Value) -> Words:
    return Words.split(Texts.of(entries).in_ascii(in_words), _alphabet(value))


def _ending_sizes(words: Words, endings: Words) -> Longs:
    """For each value, how many words its longest listed ending has."""
    counts, ends = np.bincount(words.owner, minlength=words.count), np.flatnonzero(words.is_last)
    from_end = np.cumsum(np.bincount(endings.owner)).take(endings.owner) - np.arange(len(endings))
    known, state, sizes = (np.zeros(n, np.int64) for n in (endings.count, len(ends), words.count))
    np.add.at(known, endings.owner, mixed(endings.hash + from_end))
    owners = words.owner.take(ends)
    for size in range(1, int(from_end.max(initial=0)) + 1):
        state += mixed(words.hash.take(ends - size + 1, mode="clip") + size)
        sizes[owners[np.isin(state, known) & (counts.take(owners) >= size)]] = size
    return sizes


def _without_suffixes(words: Words, suffixes: Words) -> Words:
    while (sizes := _ending_sizes(words, suffixes)).any():
        ends = np.cumsum(np.bincount(words.owner, minlength=words.count)) - sizes
        words = words.keep(np.arange(len(words)) < ends.take(words.owner))
    return words


def _jurisdictions(cells: Texts, column: Column) -> Words:
    """A country's code and any subdivision, as in "us de". Other text is kept as it is."""

    def spelled(cell: str, country: str | None) -> str:
        part = _SUBDIVISION.fullmatch(cell)
        return f"{country} {part[1] if part else ''}" if country else cell

    return Words.of(map(spelled, cells.strings(), COUNTRY.clean(cells, column)[0].strings()))


def _points(cells: Texts) -> Words:
    points = map(read_point, cells.strings())
    return Words.of((p and f"{p[0]:.7f} {p[1]:.7f}" for p in points), alphabet(_VISIBLE))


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
    names = [slot.name for slot in kind.slots]
    if name is None:
        return _name_parts(kind, slots)
    if name not in names:
        known = ", ".join(filter(None, names)) or "none"
        raise SettingsError(f"a {kind.name} has no piece {name!r}; its pieces are {known}")
    return slots[names.index(name)]


def _in_form(
    value: Value, kind: Kind, cells: Texts, column: Column, cleaned: Callable[[], tuple[Words, ...]]
) -> Words:
    if value.form == "text":
        return Words.split(cells, _alphabet(value))
    if value.form == "jurisdiction":
        return _jurisdictions(cells, column)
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


def _is_no_name(words: Words, cells: Texts) -> Mask:
    """For each value: only a placeholder is left of it, or it was only a legal form."""
    is_form = lexicon("legal_forms").find(letter_hashes(cells, UNBROKEN)) >= 0
    left = letter_hashes(words.texts(), UNBROKEN)
    is_blank: Mask = left == 0
    return is_form | is_blank | (lexicon("placeholders", "any").find(left) >= 0)


def _usable(words: Words, cells: Texts, value: Value, kind: Kind, lists: WordLists) -> Words:
    if value.suffixes:
        words = _without_suffixes(words, _listed(lists[value.suffixes], value))
    unwanted = np.zeros(words.count, np.bool_)
    if kind.slots[0].comparer == COMPANY:
        unwanted |= _is_no_name(words, cells)
    if value.starts_with:
        start = value.starts_with.lower()
        unwanted |= words.texts().cut_to(len(start)).hashes() != Texts.of([start]).hashes()
    return replace(words, flags=words.flags & np.uint16(JURISDICTION | SCHEME)).keep(
        ~unwanted.take(words.owner)
    )


def kind_for(kind: Kind, values: Sequence[Value], lists: WordLists) -> Kind:
    """A kind that reads the same cells, and has a slot for each of these values.

    They must agree on how cells are split, and on whether their form is "text".
    """

    def normalised(cells: Texts, column: Column) -> list[Words]:
        cleaned = cache(lambda: kind.clean(cells, column))
        forms = (_in_form(value, kind, cells, column, cleaned) for value in values)
        return [_usable(w, cells, v, kind, lists) for w, v in zip(forms, values, strict=True)]

    def clean(cells: Texts, column: Column) -> tuple[Words, ...]:
        found = normalised(cells, column)
        for at, value in enumerate(values):
            if entries := lists.get(value.ignore or ""):
                ignored = normalised(Texts.of(entries).in_ascii(kind.transliterate), column)[at]
                is_listed = np.isin(found[at].value_hashes(), ignored.value_hashes())
                found[at] = found[at].keep(~is_listed.take(found[at].owner))
        return tuple(found)

    first, changed = values[0], replace(kind, clean=clean, slots=(_ANY_SLOT,) * len(values))
    if kind.name == "company_name" and not first.aliases:
        changed = replace(changed, separator=None, extract=None)
    if first.form == "text":
        changed = replace(changed, transliterate=in_words, extract=None)
    return replace(changed, separator=Separator.any_of(first.split)) if first.split else changed
