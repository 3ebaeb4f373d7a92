"""A column of strings as one buffer of UTF-8 and its offsets."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Self

import numpy as np
import polars as pl

from samewise.arrays.compiled import kernel, prefetch
from samewise.arrays.hashing import hash_spans
from samewise.arrays.runs import offsets_of, run_starts
from samewise.arrays.types import Bytes, Ints, Longs, Mask

PART_BREAK = 0xFF  # never occurs in UTF-8
_ROWS_PER_COPY = 100_000
_FEW_ROWS = 2_000  # take less time in Python than it takes Polars to plan a query
_FEW_BYTES = 1_000  # are searched sooner than an array is made


@kernel
def copy_spans(data: Bytes, starts: Longs, sizes: Longs, out: Bytes, targets: Longs) -> None:
    """Copy each span of `data` to its target position in `out`."""
    for span in range(len(starts)):
        prefetch(data, starts[min(span + 16, len(starts) - 1)])
        origin, copy = data[starts[span] :], out[targets[span] :]
        for step in range(sizes[span]):
            copy[step] = origin[step]


@dataclass(frozen=True, slots=True)
class Texts:
    """Strings that kernels can read. A missing string is an empty one."""

    data: Bytes
    offsets: Longs

    @classmethod
    def of(cls, strings: Iterable[str | None]) -> Self:
        encoded = [(text or "").encode(errors="replace") for text in strings]
        sizes = np.fromiter(map(len, encoded), np.int64, len(encoded))
        return cls(np.frombuffer(bytearray().join(encoded), np.uint8), offsets_of(sizes))

    @classmethod
    def of_series(cls, series: pl.Series) -> Self:
        if len(series) <= _FEW_ROWS:
            return cls.of(series.to_list())
        text = pl.first()
        offsets = offsets_of(
            series.to_frame().select(text.str.len_bytes().fill_null(0)).to_series().to_numpy()
        )
        data = np.empty(offsets[-1], np.uint8)
        for start in range(0, len(series), _ROWS_PER_COPY):
            joined = series.slice(start, _ROWS_PER_COPY).str.join("").cast(pl.Binary).item()
            data[offsets[start] :][: len(joined)] = np.frombuffer(joined, np.uint8)
        return cls(data, offsets)

    @classmethod
    def concat(cls, pieces: Sequence[Texts]) -> Self:
        sizes = np.concatenate([piece.sizes for piece in pieces])
        return cls(np.concatenate([piece.data for piece in pieces]), offsets_of(sizes))

    @classmethod
    def of_spans(cls, data: Bytes, starts: Longs, sizes: Longs) -> Self:
        offsets = offsets_of(sizes)
        out = np.empty(offsets[-1], np.uint8)
        copy_spans(data, starts, sizes, out, offsets)
        return cls(out, offsets)

    @classmethod
    def of_parts(cls, parts: Sequence[Texts], gaps: Sequence[int]) -> Self:
        """Join the parts row by row, with `gaps[i]` part breaks before part i and a space after."""
        sizes = np.sum([part.sizes for part in parts], axis=0)
        offsets = offsets_of(sizes + sum(gaps) + len(gaps))
        out = np.full(offsets[-1], PART_BREAK, np.uint8)
        targets = offsets[:-1].copy()
        for part, gap in zip(parts, gaps, strict=True):
            targets += gap
            copy_spans(part.data, part.offsets[:-1], part.sizes, out, targets)
            targets += part.sizes + 1
            out[targets - 1] = ord(" ")
        return cls(out, offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def sizes(self) -> Longs:
        return self.offsets[1:] - self.offsets[:-1]

    def hashes(self) -> Longs:
        return hash_spans(self.data, self.offsets[:-1], self.offsets[1:])

    def has_mixed_case(self) -> Mask:
        """Judged by the first two letters: a capital, then none."""
        if not len(self.data):
            return np.zeros(len(self), np.bool_)
        first, second = (self.data.take(self.offsets[:-1] + step, mode="clip") for step in (0, 1))
        return (self.sizes > 1) & (first < ord("a")) & (second >= ord("a"))

    def has_padding(self) -> bool:
        """Whether any string may start or end with white space."""
        filled = np.flatnonzero(self.sizes)
        edges = self.data.take(
            np.append(self.offsets.take(filled), self.offsets[1:].take(filled) - 1)
        )
        return bool(((edges <= ord(" ")) | (edges == 0xA0) | (edges == 0xC2)).any())

    def take(self, indices: Longs | Ints) -> Self:
        starts = self.offsets.take(indices)
        return self.of_spans(self.data, starts, self.offsets[1:].take(indices) - starts)

    def cut_to(self, size: int) -> Self:
        """At most `size` bytes of each string."""
        if len(self.data) <= size or (sizes := self.sizes).max(initial=0) <= size:
            return self
        return self.of_spans(self.data, self.offsets[:-1], np.minimum(sizes, size))

    def without(self, byte: bytes) -> Texts:
        places = np.flatnonzero(self.data == ord(byte))
        return Texts(
            np.delete(self.data, places), self.offsets - np.searchsorted(places, self.offsets)
        )

    def series(self) -> pl.Series:
        """For strings without line breaks."""
        lines = np.insert(self.data, self.offsets[1:], ord("\n")).tobytes().decode()
        return pl.Series([lines]).str.split("\n").explode().head(len(self))

    def strings(self) -> list[str]:
        """Python strings, with a tab for each part break and a space for each real tab."""
        blob = self.data.tobytes().translate(bytes.maketrans(b"\t\xff", b" \t"))
        return [
            blob[start:end].decode(errors="ignore")
            for start, end in pairwise(self.offsets.tolist())
        ]

    def owners(self, positions: Longs) -> Longs:
        """The distinct strings that hold these ascending byte positions."""
        holders = np.searchsorted(self.offsets, positions, side="right") - 1
        return holders[run_starts(holders)]

    def holding(self, markers: Sequence[bytes]) -> Longs:
        """The strings that hold any of the markers, and rarely one that ends in half a marker."""
        if len(self.data) <= _FEW_BYTES and not any(map(self.data.tobytes().__contains__, markers)):
            return self.offsets[:0]
        positions = [np.empty(0, np.int64)]
        for first_byte, same_start in groupby(sorted(markers), key=itemgetter(0)):
            starts = np.flatnonzero(self.data == first_byte)
            for marker in same_start:
                found = starts
                for step in range(1, len(marker) if len(starts) else 0):
                    found = found[self.data.take(found + step, mode="clip") == marker[step]]
                positions.append(found)
        return self.owners(np.sort(np.concatenate(positions)))

    def replaced(self, indices: Longs, strings: Iterable[str]) -> Texts:
        """A copy with other strings at these indices."""
        choice = np.arange(len(self))
        choice[indices] = len(self) + np.arange(len(indices))
        return Texts.concat([self, Texts.of(strings)]).take(choice)

    def in_ascii(self, transliterate: Callable[[str], str]) -> Texts:
        """Pass only the strings that need it through `transliterate`."""
        if self.data.max(initial=0) < 0x80:
            return self
        foreign = self.owners(np.flatnonzero(self.data >= 0x80))
        return self.replaced(foreign, map(transliterate, self.take(foreign).strings()))
