"""Cleaned values as kernels read them: a value's words, and their letters, lie side by side."""

from typing import NamedTuple

import numpy as np

from samewise.arrays.compiled import kernel
from samewise.arrays.runs import ranges
from samewise.arrays.threads import in_parallel
from samewise.arrays.types import Bytes, Flags, Floats, Ints, Longs, Table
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


_MOST_BYTES = 2**31 - 1


@kernel
def _fill_tables(
    owners: Ints, starts: Longs, sizes: Longs, hashes: Longs, flags: Flags, prior_bits: Floats,
    words: Table, values: Table,
) -> None:  # fmt: skip
    for at in range(len(words)):
        word, value = words[at], values[owners[at]]
        word["hash"], word["start"], word["size"] = hashes[at], starts[at], sizes[at]
        word["flags"], word["prior"] = flags[at], int(prior_bits[at] * BIT)
        if not value["count"]:
            value["first"], value["start"] = at, starts[at]
        value["count"] += 1
        value["size"] += sizes[at]


@kernel
def _move(
    text: Bytes, words: Table, values: Table, all_text: Bytes, all_words: Table, all_values: Table,
    starts: tuple[int, int, int],
) -> None:  # fmt: skip
    for at in range(len(text)):
        all_text[starts[0] + at] = text[at]
    for at in range(len(words)):
        all_words[starts[1] + at] = words[at]
        all_words[starts[1] + at]["start"] += starts[0]
    for at in range(len(values)):
        all_values[starts[2] + at] = values[at]
        all_values[starts[2] + at]["start"] += starts[0]
        all_values[starts[2] + at]["first"] += starts[1]


class Store(NamedTuple):
    text: Bytes
    words: Table
    values: Table
    nicknames: Longs = np.empty(0, np.int64)  # see NicknamePairs

    @classmethod
    def of(cls, words: Words, prior_bits: Floats) -> Store:
        """The words must lie end to end, and no value may be empty."""
        store = cls(words.text, np.zeros(len(words), WORD), np.zeros(words.count, VALUE))
        _fill_tables(
            words.owner, words.start, words.size, words.hash, words.flags,
            np.asarray(prior_bits, np.float64), store.words, store.values,
        )  # fmt: skip
        return store

    @classmethod
    def joined(cls, pieces: list[Store]) -> Store:
        """Lets go of each of `pieces` in turn, to spare memory."""
        starts = [(0, 0, 0)]
        for piece in pieces:
            text, words, values = starts[-1]
            starts.append(
                (text + len(piece.text), words + len(piece.words), values + len(piece.values))
            )
        ends = starts[-1]
        if ends[0] > _MOST_BYTES:
            raise InputError("the distinct values hold more than 2 GB of text")
        whole = cls(
            *(
                np.empty(size, dtype)
                for size, dtype in zip(ends, (np.uint8, WORD, VALUE), strict=True)
            )
        )

        def move(at: int) -> None:
            piece, pieces[at] = pieces[at], whole
            _move(*piece[:3], *whole[:3], starts[at])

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
