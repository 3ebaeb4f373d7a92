"""A base for measures that compare values word by word, with the engine's comparers."""

import numpy as np

from samewise.arrays.types import Ints, Longs
from samewise.arrays.words import Words
from samewise.engine.kernels.keys import all_keys
from samewise.engine.kernels.search import compare_values
from samewise.engine.rarity import Counts
from samewise.fields.keys import Key
from samewise.schema.sweep import Signal
from samewise.succession.holdings import Holdings
from samewise.succession.measures.base import Context, Measure


class Worded(Measure):
    def __init__(self, held: Holdings, signal: Signal, context: Context) -> None:
        super().__init__(held, signal, context)
        assert held.cleaned.encoded
        self.store, self.slots, self.cells = (
            held.cleaned.encoded.store,
            held.cleaned.encoded.slots,
            held.cleaned.encoded.columns,
        )

    def words(self) -> Words:
        """Those of each code's first slot."""
        return self.store.words_of(self.cells[0])

    def slot_keys(self, at: int, key: Key, counts: Counts | None = None) -> list[Longs]:
        """The engine's keys, for each code."""
        values, word_holders = self.slots[at].values, counts.word_holders if counts else None
        keys = all_keys(self.store, values, key, word_holders)
        return [own.take(self.cells[at] - values.start) for own in keys]

    def compare(self, at: int, left: Ints, right: Ints) -> Ints:
        """[3, n]: the level, rarity and vaguer side of one slot, for pairs of codes."""
        out, cells = np.empty((3, len(left)), np.int32), self.cells[at]
        compare_values(
            self.store, self.slots[at].slot.comparer, cells.take(left), cells.take(right), out
        )
        return out
