"""Cleaned values as kernels read them: a value's words, and their letters, lie side by side."""

from typing import NamedTuple

import numpy as np

from samewise.arrays.compiled import kernel
from samewise.arrays.types import Bytes, Flags, Ints, Longs, Table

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


@kernel
def lay_out(
    owner: Ints, start: Longs, size: Longs, hashes: Longs, flags: Flags,
    bases: tuple[int, int, int], words: Table, values: Table,
) -> None:  # fmt: skip
    """Write one slot into zeroed tables. `bases` says where its text, words and values begin."""
    for index in range(len(owner)):
        word, value = words[bases[1] + index], values[bases[2] + owner[index]]
        word["hash"], word["flags"] = hashes[index], flags[index]
        word["start"], word["size"] = bases[0] + start[index], size[index]
        if value["count"] == 0:
            value["first"], value["start"] = bases[1] + index, word["start"]
        value["count"] += 1
        value["size"] += size[index]
