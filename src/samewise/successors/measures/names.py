"""Names of companies and people, weighed by how rare the words are that agree."""

from collections.abc import Iterator

import numpy as np
from jellyfish import metaphone

from samewise.arrays.hashing import mixed
from samewise.arrays.types import Floats
from samewise.engine.search import Keyed
from samewise.fields.compare.levels import BIT, NEITHER, OVERLAP, PART
from samewise.fields.keys import FIRST_LETTERS, Key
from samewise.schema.sweep import Signal
from samewise.successors.holdings import Holdings, count_holders
from samewise.successors.measures.base import Context, Findings, Pairs, exclusiveness, findings
from samewise.successors.measures.phonetics import codes_of_words
from samewise.successors.measures.worded import Worded

_UNIQUE_BITS = 22  # a name this rare is as good as unique
_SHORTEST_SOUNDED = 4
_EVERY_LETTER = Key(FIRST_LETTERS, 200)
_INITIAL = Key(FIRST_LETTERS, 1)
# What each level keeps of the evidence: same, close, variant, part, overlap, different, conflict.
_KEPT = {
    "company_name": np.array([1, 1, 0.9, 0.8, 0.55, 0, 0.55]),
    "person_name": np.array([1, 0.95, 0.9, 0.8, 0, 0, 0]),
}


class Alike(Worded):
    def __init__(self, held: Holdings, signal: Signal, context: Context) -> None:
        super().__init__(held, signal, context)
        self._counts = [self.rate(at) for at in range(len(self.slots))]

    def keys(self) -> Iterator[Keyed]:
        """A family name is joined with the initial."""
        last = len(self.slots) - 1
        initial = self.slot_keys(0, _INITIAL)[0] if last else 0
        yield self.keyed(self.held.cleaned.hashes)
        for key in (*self.slots[last].slot.keys, _EVERY_LETTER):
            for own in self.slot_keys(last, key, self._counts[last]):
                yield self.keyed(mixed(own + initial) * (own != 0))

    def judge(self, pairs: Pairs) -> Findings:
        held, found = self.held, self.crossed(pairs)
        left, right = held.code.take(found[1:])
        bits, kept = np.zeros(len(left)), np.ones(len(left))
        for at in reversed(range(len(self.slots))):
            alive = np.flatnonzero(kept)
            level, rarity, vaguer = self.compare(at, left.take(alive), right.take(alive))
            # "Tarn 2" is no duplicate of "Tarn", but it is a likely next name.
            level[(level == OVERLAP) & (vaguer != NEITHER) & (len(self.slots) == 1)] = PART
            bits[alive] += rarity / BIT
            kept[alive] *= _KEPT[held.value.kind].take(level)
        holders = np.maximum(np.maximum(held.holders.take(left), held.holders.take(right)), 2)
        score = np.minimum(bits / _UNIQUE_BITS, exclusiveness(holders) ** 0.5) * kept
        return findings(found, score, holders).best()


class Sound(Worded):
    """Names whose words have the same Metaphone codes. Numbers and initials must be equal."""

    def __init__(self, held: Holdings, signal: Signal, context: Context) -> None:
        super().__init__(held, signal, context)

        def sounds(words: list[str]) -> list[str]:
            return [
                metaphone(w) if w.isalpha() and len(w) >= _SHORTEST_SOUNDED else f"0{w}"
                for w in words
            ]

        self.rate(0)
        owner, hashes = codes_of_words(self.words(), sounds)
        self._key = np.zeros(len(held.holders), np.int64)
        np.add.at(self._key, owner, hashes)
        self._holders = count_holders(held.company, self._key.take(held.code))

    def keys(self) -> Iterator[Keyed]:
        yield self.keyed(self._key)

    def judge(self, pairs: Pairs) -> Findings:
        found = self.crossed(pairs)
        keys = self._key.take(self.held.code.take(found[1:]))
        found = found[:, (keys[0] == keys[1]) & (keys[0] != 0)]
        rarity = self.store.values["rarity"][self.cells[0].take(self.held.code.take(found[1:]))]
        holders = self._holders.take(found[1])
        score: Floats = np.minimum(
            rarity.min(axis=0) / BIT / _UNIQUE_BITS, exclusiveness(holders) ** 0.5
        )
        return findings(found, score, holders).best()
