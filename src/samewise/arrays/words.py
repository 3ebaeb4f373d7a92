"""The words of many values at once, so that cleaning rules are array operations."""

import string
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from samewise.arrays.compiled import kernel
from samewise.arrays.hashing import FNV_PRIME, FNV_START, hash_spans, mix
from samewise.arrays.runs import offsets_of, ranges, run_starts
from samewise.arrays.texts import PART_BREAK, Texts, copy_spans
from samewise.arrays.types import Bytes, Flags, Ints, Longs, Mask

MAX_WORDS = 30  # per value; comparers track a value's words in the bits of one integer
MAX_WORD_BYTES = 100

HAS_DIGIT = 1
HAS_LETTER = 2
MARKED = 4  # follows one of the alphabet's marks
LINKED = 8  # follows one of the alphabet's links

_BREAK, _SKIP, _MARK, _LINK, _NEXT_PART = range(5)
_ZERO, _NINE, _SMALL_A = b"09a"
ALPHANUMERIC = string.ascii_letters + string.digits


def alphabet(keep: str = ALPHANUMERIC, skip: str = "", marks: str = "", links: str = "") -> Bytes:
    """Bytes to keep (in lower case) or skip. The rest, marks and links too, end a word."""
    table = np.full(256, _BREAK, np.uint8)
    table[list(skip.encode())] = _SKIP
    table[list(marks.encode())] = _MARK
    table[list(links.encode())] = _LINK
    table[list(keep.encode())] = list(keep.lower().encode())
    table[PART_BREAK] = _NEXT_PART
    return table


PLAIN = alphabet(skip="'`")
UNBROKEN = alphabet(skip=string.punctuation + string.whitespace)


@kernel
def _count_breaks(data: Bytes, table: Bytes) -> int:
    count = 0
    for byte in data:
        count += (table[byte] <= _NEXT_PART) & (table[byte] != _SKIP)
    return count


@kernel
def _split(
    data: Bytes, offsets: Longs, table: Bytes,
    text: Bytes, owner: Ints, start: Longs, hashes: Longs, flags: Flags, parts: Bytes,
) -> int:  # fmt: skip
    count = used = 0
    for value in range(len(offsets) - 1):
        end, limit = offsets[value + 1], count + MAX_WORDS
        size = part = traits = 0
        state = FNV_START
        for position in range(offsets[value], end + 1):
            letter = table[data[position]] if position < end else _BREAK
            if letter > _NEXT_PART:
                if size < MAX_WORD_BYTES and count < limit:
                    text[used + size] = letter
                    state = (state ^ letter) * FNV_PRIME
                    size += 1
                    traits |= (_ZERO <= letter <= _NINE) * HAS_DIGIT
                    traits |= (letter >= _SMALL_A) * HAS_LETTER
            elif letter != _SKIP:
                if size:
                    owner[count], start[count], hashes[count] = value, used, mix(state)
                    flags[count], parts[count] = traits, part
                    count, used = count + 1, used + size
                    size, traits, state = 0, 0, FNV_START
                traits |= (letter == _MARK) * MARKED | (letter == _LINK) * LINKED
                part += letter == _NEXT_PART
    start[count] = used
    return count


@kernel
def _hash_letters(data: Bytes, offsets: Longs, table: Bytes, out: Longs) -> None:
    for value in range(len(out)):
        state = FNV_START
        for byte in data[offsets[value] : offsets[value + 1]]:
            letter = table[byte]
            state = (state ^ letter) * FNV_PRIME if letter > _NEXT_PART else state
        out[value] = mix(state) if state != FNV_START else 0


def letter_hashes(texts: Texts, table: Bytes) -> Longs:
    """The hash that each text would have as a single word; 0 if it has no letters."""
    out = np.empty(len(texts), np.int64)
    _hash_letters(texts.data, texts.offsets, table, out)
    return out


@kernel
def _chain_hashes(owner: Ints, hashes: Longs, flags: Flags, out: Longs) -> None:
    for word in range(len(owner)):
        out[owner[word]] = mix(out[owner[word]] * FNV_PRIME + hashes[word] + (flags[word] >> 4))


@dataclass(frozen=True)
class Words:
    """Lower-case words, in order, each owned by one of `count` values.

    Fresh from `split`, the words lie end to end in `text`, so neighbours can be read as one.
    """

    count: int
    text: Bytes
    owner: Ints
    start: Longs
    size: Longs
    hash: Longs
    flags: Flags
    part: Bytes  # how many part breaks precede the word

    @classmethod
    def split(cls, texts: Texts, table: Bytes = PLAIN) -> Self:
        room = _count_breaks(texts.data, table) + len(texts) + 1
        text = np.empty(len(texts.data), np.uint8)
        owner, start = np.empty(room, np.int32), np.empty(room, np.int64)
        hashes, flags = np.empty(room, np.int64), np.empty(room, np.uint16)
        part = np.empty(room, np.uint8)
        n = _split(texts.data, texts.offsets, table, text, owner, start, hashes, flags, part)
        size = start[1 : n + 1] - start[:n]
        kept = owner[:n], start[:n], size, hashes[:n], flags[:n], part[:n]
        return cls(len(texts), text[: start[n]], *kept)

    @classmethod
    def of(cls, strings: Iterable[str | None], table: Bytes = PLAIN) -> Self:
        return cls.split(Texts.of(strings), table)

    def __len__(self) -> int:
        return len(self.owner)

    def has(self, flag: int) -> Mask:
        return (self.flags & flag).astype(np.bool_)

    def flagged(self, mask: Mask, flag: int) -> Self:
        if not np.count_nonzero(mask):
            return self
        return replace(self, flags=self.flags | mask * np.uint16(flag))

    @cached_property
    def is_first(self) -> Mask:
        return run_starts(self.owner)

    @cached_property
    def is_last(self) -> Mask:
        return np.concatenate([self.is_first[1:], self.is_first[:1]])

    @property
    def is_number(self) -> Mask:
        return self.has(HAS_DIGIT) & ~self.has(HAS_LETTER)

    def after(self, mask: Mask) -> Mask:
        """The words that directly follow a masked word of the same value."""
        follows = np.zeros(len(self), np.bool_)
        follows[1:] = mask[:-1]
        follows &= ~self.is_first
        return follows

    def before(self, mask: Mask) -> Mask:
        """The words that directly precede a masked word of the same value."""
        precedes = np.zeros(len(self), np.bool_)
        precedes[:-1] = mask[1:]
        precedes &= ~self.is_last
        return precedes

    def beside(self, mask: Mask) -> Mask:
        """All words of the values that have a masked word."""
        found = np.zeros(self.count, np.bool_)
        found[self.owner[mask]] = True
        return found.take(self.owner)

    def onwards(self, mask: Mask) -> Mask:
        """Each value's words from its first masked word on."""
        latest: Ints = np.maximum.accumulate(np.where(mask, self.owner, -1))
        reached: Mask = latest == self.owner
        return reached

    def take(self, indices: Longs) -> Words:
        columns: tuple[Any, ...] = (
            self.owner,
            self.start,
            self.size,
            self.hash,
            self.flags,
            self.part,
        )
        return Words(self.count, self.text, *[column.take(indices) for column in columns])

    def keep(self, mask: Mask) -> Words:
        return self if np.count_nonzero(mask) == len(mask) else self.take(mask.nonzero()[0])

    def drop_unless_all(self, mask: Mask) -> Words:
        """Drop the masked words, except from values that would be left with none."""
        return self.keep(~(mask & self.beside(~mask))) if np.count_nonzero(mask) else self

    def resized(self, start: Longs, size: Longs) -> Self:
        return replace(
            self, start=start, size=size, hash=hash_spans(self.text, start, start + size)
        )

    def end_to_end(self) -> Words:
        packed = Texts.of_spans(self.text, self.start, self.size)
        return Words(
            self.count, packed.data, self.owner, packed.offsets[:-1], self.size, self.hash,
            self.flags, self.part,
        )  # fmt: skip

    def glued(self, mask: Mask) -> Words:
        """Join each masked word to the word before it, where they touch in the text."""
        if not np.count_nonzero(mask):
            return self
        touches = np.zeros(len(self), np.bool_)
        touches[1:] = self.start[1:] == self.start[:-1] + self.size[:-1]
        heads = np.flatnonzero(~(mask & touches) | self.is_first)
        words = replace(self.take(heads), flags=np.bitwise_or.reduceat(self.flags, heads))
        return words.resized(words.start, np.add.reduceat(self.size, heads))

    def respelled(self, choice: Ints, spellings: Words) -> Self:
        """Replace each word whose `choice` is not negative with that word of `spellings`."""
        changed = (choice >= 0).nonzero()[0]
        if not len(changed):
            return self
        chosen = choice.take(changed)
        start, size, hashes = self.start.copy(), self.size.copy(), self.hash.copy()
        start[changed] = spellings.start.take(chosen) + len(self.text)
        size[changed], hashes[changed] = spellings.size.take(chosen), spellings.hash.take(chosen)
        text = np.concatenate([self.text, spellings.text])
        return replace(self, text=text, start=start, size=size, hash=hashes)

    def values_at(self, choice: Ints | Longs) -> Words:
        """A value for each `choice`: that one of these, or an empty one for -1."""
        sizes = np.bincount(self.owner, minlength=self.count + 1)
        firsts, sizes = offsets_of(sizes)[:-1].take(choice), sizes.take(choice)
        owner = np.repeat(np.arange(len(choice), dtype=np.int32), sizes)
        return replace(self.take(ranges(firsts, sizes)), count=len(choice), owner=owner)

    def value_hashes(self) -> Longs:
        """A hash of each value's words in order and their flags; 0 for a value with none."""
        out = np.zeros(self.count, np.int64)
        _chain_hashes(self.owner, self.hash, self.flags, out)
        return out

    def texts(self) -> Texts:
        """Each value as one text, with a space between its words."""
        steps = self.size + ~self.is_last
        targets = offsets_of(steps)
        data = np.full(targets[-1], ord(" "), np.uint8)
        copy_spans(self.text, self.start, self.size, data, targets)
        return Texts(data, offsets_of(np.bincount(self.owner, steps, self.count).astype(np.int64)))

    def strings(self, between: str = " ") -> list[str | None]:
        """Each value as one string; None for a value with none."""
        return [text.replace(" ", between) or None for text in self.texts().strings()]
