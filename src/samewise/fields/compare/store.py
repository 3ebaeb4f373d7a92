"""Cleaned values as kernels read them: a value's words, and their letters, lie side by side."""

from typing import NamedTuple

import numpy as np

from samewise.arrays.runs import offsets_of, ranges
from samewise.arrays.threads import in_parallel
from samewise.arrays.types import Bytes, Floats, Ints, Longs, Table
from samewise.arrays.words import Words
from samewise.fields.compare.levels import BIT
from samewise.schema.errors import InputError

# Word flags, continuing those of arrays.words.
FILLER = 16  # may be left out without changing the meaning
KNOWN = 32  # an established word or name, and so hardly a typo
MALE = 64
FEMALE = 128
HAS_NICKNAMES = 256
JURISDICTION = 512
SCHEME = 1024
SIBLING_MARK = 2048  # a place or kind of vehicle, which tells a group's companies apart
BRACKETED = 4096

WORD = np.dtype(
    [
        ("hash", "i8"),
        ("start", "i4"),
        ("code", "i4"),  # equal words of one slot have one code
        ("flags", "i2"),
        ("prior", "i2"),  # its rarity in the world at large
        ("rarity", "i2"),  # and in this data
        ("size", "i2"),
    ]
)
VALUE = np.dtype(
    [("first", "i4"), ("start", "i4"), ("size", "i2"), ("count", "i2"), ("rarity", "i4")]
)


class Store(NamedTuple):
    text: Bytes
    words: Table
    values: Table
    nicknames: Longs = np.empty(0, np.int64)  # see NicknamePairs

    @classmethod
    def of(cls, words: Words, prior_bits: Floats) -> "Store":
        """The words must lie end to end, and no value may be empty."""
        store = cls(words.text, np.zeros(len(words), WORD), np.zeros(words.count, VALUE))
        table, firsts = store.words, np.flatnonzero(words.is_first)
        table["hash"], table["start"], table["size"] = words.hash, words.start, words.size
        table["flags"], table["prior"] = words.flags, prior_bits * BIT
        table, starts = store.values, words.start.take(firsts)
        table["first"], table["count"] = firsts, np.diff(firsts, append=len(words))
        table["start"], table["size"] = starts, np.diff(starts, append=len(words.text))
        return store

    @classmethod
    def joined(cls, pieces: list["Store"]) -> "Store":
        """Lets go of each of `pieces` in turn, to spare memory."""
        sizes = np.array([[len(array) for array in piece[:3]] for piece in pieces], np.int64)
        *starts, ends = np.column_stack(
            [offsets_of(own) for own in sizes.reshape(-1, 3).T]
        ).tolist()
        if ends[0] > np.iinfo(np.int32).max:
            raise InputError("the distinct values hold more than 2 GB of text")
        whole = cls(
            *(
                np.empty(size, dtype)
                for size, dtype in zip(ends, (np.uint8, WORD, VALUE), strict=True)
            )
        )

        def move(at: int) -> None:
            piece, pieces[at] = pieces[at], whole
            piece.words["start"] += starts[at][0]
            piece.values["start"] += starts[at][0]
            piece.values["first"] += starts[at][1]
            for target, start, array in zip(whole[:3], starts[at], piece[:3], strict=True):
                target[start : start + len(array)].view(np.uint8)[:] = array.view(np.uint8)

        in_parallel(move, range(len(pieces)))
        return whole

    def words_of(self, chosen: Ints | Longs) -> Words:
        """The words of these values."""
        values = self.values.take(chosen)
        words = self.words.take(ranges(values["first"], values["count"]))
        owner = np.repeat(np.arange(len(values), dtype=np.int32), values["count"])
        start, size = (words[column].astype(np.int64) for column in ("start", "size"))
        flags, part = words["flags"].astype(np.uint16), np.zeros(len(words), np.uint8)
        return Words(len(values), self.text, owner, start, size, words["hash"].copy(), flags, part)
