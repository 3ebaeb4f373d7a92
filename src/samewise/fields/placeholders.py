"""Cells and numbers that stand for no value at all."""

import re
import string
from functools import cache

import numpy as np

from samewise.arrays.texts import Texts
from samewise.arrays.types import Mask
from samewise.arrays.words import UNBROKEN, Words, letter_hashes
from samewise.fields.lexicon import Lexicon, lexicon
from samewise.fields.word_lists import read_groups

_LETTERS_OF_ANY_SCRIPT = UNBROKEN.copy()
_LETTERS_OF_ANY_SCRIPT[0x80:0xFF] = range(0x80, 0xFF)
_ROUNDED = re.compile(r"\s*\d\.\d+E\+\d+\s*", re.IGNORECASE)
_WHOLE_FLOAT = re.compile(r"^\s*(\d+)\.0\s*$")


def is_placeholder(cells: Texts) -> tuple[Mask, Mask]:
    """Which cells are like "n/a" and "Unknown", and which hold only spaces and punctuation."""
    hashes = letter_hashes(cells, _LETTERS_OF_ANY_SCRIPT)
    found = lexicon("placeholders", "any").find(hashes) >= 0
    if len(suspects := np.flatnonzero(found)):
        names = read_groups("placeholders")["name"]
        found[suspects] = [text.strip() not in names for text in cells.take(suspects).strings()]
    return found, np.equal(hashes, 0)


@cache
def null_numbers() -> Lexicon:
    """Only zeros, or three or more nines."""
    return Lexicon(Texts.of(["0", *("9" * size for size in range(3, 21))]))


@cache
def dummy_numbers() -> Lexicon:
    """One digit repeated, and runs such as 123456789."""
    repeats = [digit * size for digit in string.digits for size in range(4, 21)]
    runs = [run[:size] for run in ("1234567890" * 2, "9876543210") for size in range(7, 21)]
    return Lexicon(Texts.of(["0", *repeats, *runs]))


def without_float_marks(cells: Texts) -> Texts:
    """Undo a spreadsheet's "481516.0", and drop its "4.8E+11", whose digits are lost."""
    marked = cells.holding([b".0", b"E+", b"e+"])
    if not len(marked):
        return cells
    return cells.replaced(
        marked,
        (
            "" if _ROUNDED.fullmatch(text) else _WHOLE_FLOAT.sub(r"\1", text)
            for text in cells.take(marked).strings()
        ),
    )


def without_leading_zeros(words: Words) -> Words:
    """Zeros in front are padding or a trunk prefix, and spreadsheets lose them."""
    start, size = words.start.copy(), words.size.copy()
    padded = np.arange(len(words))
    while len(padded := padded[(words.text.take(start[padded]) == ord("0")) & (size[padded] > 1)]):
        start[padded] += 1
        size[padded] -= 1
    return words.resized(start, size)
