"""Word lists from the data folder, looked up by hash. Spaces and punctuation are ignored."""

from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np
import polars as pl

from samewise.arrays.hashing import distinct, hash_spans
from samewise.arrays.texts import Texts
from samewise.arrays.types import Floats, Ints, Longs, Mask
from samewise.arrays.words import UNBROKEN, Words, letter_hashes
from samewise.fields.word_lists import read_groups, read_table

_LONGEST_PHRASE = 8
_WORLD_NAME_BITS = 9.0


class Lexicon:
    """Words or phrases, each standing for one of the `heads`."""

    def __init__(self, entries: Texts, heads: Sequence[str] = ()) -> None:
        self._entries, self._hashes = entries, distinct(letter_hashes(entries, UNBROKEN), spare=8)
        self._rows = np.append(self._hashes.firsts, np.int32(-1))
        self.heads = heads

    @property
    def entries(self) -> list[str]:
        return self._entries.strings()

    @cached_property
    def spellings(self) -> Words:
        """The head of each row, as one word."""
        return Words.split(Texts.of(self.heads), UNBROKEN)

    def find(self, hashes: Longs) -> Ints:
        """The row of each hashed word, or -1."""
        return self._rows.take(self._hashes.find(hashes))

    def holds(self, words: Words) -> Mask:
        return self._hashes.find(words.hash) >= 0

    def respell(self, words: Words, where: Mask | None = None) -> Words:
        """Replace each listed word with its head."""
        rows = self.find(words.hash)
        return words.respelled(rows if where is None else np.where(where, rows, -1), self.spellings)

    def phrase_at_edge(self, words: Words, *, end: bool) -> tuple[Mask, Ints]:
        """The longest listed phrase that ends (or starts) each value without being all of it.

        Returns its words, and its row for each value. The words must lie end to end.
        """
        step, far_edge = (-1, words.is_first) if end else (1, words.is_last)
        edge = np.flatnonzero((words.is_last if end else words.is_first) & ~far_edge)
        rows, lengths = np.full(words.count, -1, np.int32), np.zeros(words.count, np.int8)
        reach = edge
        for length in range(1, _LONGEST_PHRASE + 1):
            if not len(reach):
                break
            low, high = (reach, edge) if end else (edge, reach)
            stop = words.start.take(high) + words.size.take(high)
            found = self.find(hash_spans(words.text, words.start.take(low), stop))
            hits = np.flatnonzero(found >= 0)
            owners = words.owner.take(reach.take(hits))
            rows[owners], lengths[owners] = found.take(hits), length
            going_on = np.flatnonzero(~far_edge.take(reach + step))
            edge, reach = edge.take(going_on), reach.take(going_on) + step
        inside = np.zeros(len(words), np.bool_)
        position = np.flatnonzero(words.is_last if end else words.is_first)
        left = lengths.take(words.owner.take(position))
        while len(position := position[left > 0]):
            inside[position] = True
            position, left = position + step, left[left > 0] - 1
        return inside, rows


class Frequencies(Lexicon):
    """Words with their real-world rarity in bits."""

    def __init__(self, table: pl.DataFrame) -> None:
        super().__init__(Texts.of_series(table["word"]))
        self.table = table
        self._bits = np.append(table["bits"].to_numpy(), np.inf)

    def bits(self, hashes: Longs) -> Floats:
        """Infinite for a word that is not listed."""
        return self._bits.take(self.find(hashes))


@cache
def lexicon(name: str, *heads: str) -> Lexicon:
    """The entries of a list: all of them, or those under the given heads."""
    groups = read_groups(name)
    pairs = [(entry, head) for head in heads or groups for entry in groups[head]]
    return Lexicon(Texts.of(entry for entry, _ in pairs), [head for _, head in pairs])


@cache
def frequencies(name: str) -> Frequencies:
    table = read_table(name)
    if common := read_groups("world_names").get(name):
        elsewhere = pl.DataFrame({"word": common}).join(table, on="word", how="left")
        capped = elsewhere.with_columns(pl.min_horizontal("bits", _WORLD_NAME_BITS))
        table = pl.concat([capped, table])
    return Frequencies(table)
