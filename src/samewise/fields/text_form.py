"""Plain text for policies: lower case, without listed marks and suffixes."""

import re
import string
from collections.abc import Sequence

import numpy as np

from samewise.arrays.hashing import mixed
from samewise.arrays.texts import Texts
from samewise.arrays.types import Bytes, Longs
from samewise.arrays.words import ALPHANUMERIC, Words, alphabet
from samewise.fields.kind import in_words

_LETTERS = np.isin(np.arange(256), list(string.ascii_letters.encode()))


def visible_except(marks: str) -> Bytes:
    """An alphabet in which only white space ends a word."""
    removed = marks.lower() + marks.upper()
    return alphabet(
        "".join(c for c in ALPHANUMERIC + string.punctuation if c not in removed), skip=removed
    )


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


def without_suffixes(words: Words, listed: Sequence[str], marks: str) -> Words:
    suffixes = Words.split(Texts.of(listed).in_ascii(in_words), visible_except(marks))
    while (sizes := _ending_sizes(words, suffixes)).any():
        ends = np.cumsum(np.bincount(words.owner, minlength=words.count)) - sizes
        words = words.keep(np.arange(len(words)) < ends.take(words.owner))
    return words


def _suffixes_apart(cells: Texts, removed: str, suffixes: Sequence[str]) -> Texts:
    """In "Tarn Co.,Ltd", removing the marks must not run the suffixes together."""
    if not (removed and suffixes):
        return cells
    marks, suffix = re.escape(removed), "|".join(map(re.escape, suffixes))
    gap = rf"[{marks}\s]"
    joined = re.compile(
        rf"[{marks}](?=(?:{suffix})(?:{gap}+(?:{suffix})){{0,8}}{gap}*$)", re.IGNORECASE
    )
    places = np.flatnonzero(np.isin(cells.data[:-2], list(removed.encode())))
    is_letter = _LETTERS.take(cells.data)
    suspects = cells.owners(
        places[
            is_letter.take(places + 1)
            & is_letter.take(places + 2)
            & ~np.isin(places + 1, cells.offsets)
        ]
    )
    return cells.replaced(
        suspects, (joined.sub(" ", text) for text in cells.take(suspects).strings())
    )


def text_words(cells: Texts, removed: str, suffixes: Sequence[str]) -> Words:
    return Words.split(_suffixes_apart(cells, removed, suffixes), visible_except(removed))
