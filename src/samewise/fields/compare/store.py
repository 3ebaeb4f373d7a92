"""Cleaned values as kernels read them: a value's words, and their letters, lie side by side."""

from typing import NamedTuple

import numpy as np

from samewise.arrays.types import Bytes, Longs, Table

# Word flags, continuing those of arrays.words.
FILLER = 16  # may be left out without changing the meaning
KNOWN = 32  # an established word or name, and so hardly a typo
MALE = 64
FEMALE = 128
HAS_NICKNAMES = 256
JURISDICTION = 512
SCHEME = 1024
PLACE_NAME = 2048
BRACKETED = 4096

WORD = np.dtype(
    [("hash", "i8"), ("start", "i4"), ("size", "i1"), ("flags", "i2"), ("rarity", "i2")],
    align=True,
)
VALUE = np.dtype(
    [("first", "i4"), ("start", "i4"), ("size", "i2"), ("count", "i2"), ("rarity", "i2")],
    align=True,
)


class Store(NamedTuple):
    text: Bytes
    words: Table
    values: Table
    nicknames: Longs  # see NicknamePairs
