"""Names of companies and people, weighed by how rare the words are that agree."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from jellyfish import metaphone

from samewise.arrays.hashing import mixed
from samewise.arrays.runs import ranges
from samewise.arrays.types import Floats, Ints, Longs
from samewise.engine.search import Keyed
from samewise.fields.compare.levels import BIT, CLOSE, DIFFERENT, NEITHER, OVERLAP, PART
from samewise.fields.keys import ALL_WORDS, FIRST_LETTERS, Key
from samewise.schema.sweep import Signal
from samewise.succession.claims import CITY_WORD
from samewise.succession.holdings import Holdings, count_holders
from samewise.succession.measures.base import Context, Findings, Pairs, exclusiveness, findings
from samewise.succession.measures.phonetics import codes_of_words
from samewise.succession.measures.worded import Worded

_UNIQUE_BITS = 22  # a name this rare is as good as unique
_TRADE_WORD_BITS = 3  # for names that agree in those too
_SHORTEST_SOUNDED = 4
_EVERY_LETTER = Key(FIRST_LETTERS, 200)
_INITIAL = Key(FIRST_LETTERS, 1)
# What each level keeps of the evidence: same, close, variant, part, overlap, different, conflict.
_KEPT = {
    "company_name": np.array([1, 1, 0.9, 0.8, 0.55, 0, 0.55]),
    "person_name": np.array([1, 0.95, 0.9, 0.8, 0, 0, 0]),
}


class _Names(Worded):
    def __init__(self, held: Holdings, signal: Signal, context: Context) -> None:
        super().__init__(held, signal, context)
        self.counts = [held.rated(at) for at in range(len(self.slots))]
        self._town = context.homes(CITY_WORD)

    def _town_bits(self, found: Ints) -> Floats:
        """Neighbours who are both named after their town share that word for no other reason."""
        towns, bits = self._town.take(self.held.company.take(found[1:])), np.zeros(found.shape[1])
        local = np.flatnonzero((towns[0] == towns[1]) & (towns[0] != 0))
        sides = np.zeros((2, len(local)))
        for side, holdings in zip(sides, found[1:, local], strict=True):
            values = self.store.values.take(self.cells[-1].take(self.held.code.take(holdings)))
            words = self.store.words.take(ranges(values["first"], values["count"]))
            owner = np.repeat(np.arange(len(local)), values["count"])
            is_town = words["hash"] == towns[0].take(local).take(owner)
            side[owner[is_town]] = words["rarity"][is_town] / BIT
        bits[local] = sides.min(axis=0)
        return bits

    def scored(
        self, found: Ints, bits: Floats, holders: Ints, kept: Floats | float = 1
    ) -> Findings:
        """`bits` is how rarely strangers' names agree so far."""
        in_full = self.held.cleaned.in_full.take(self.held.spelling.take(found[1:]))
        bits = bits + _TRADE_WORD_BITS * ((in_full[0] == in_full[1]) & (in_full[0] != 0))
        bits = np.maximum(bits - self._town_bits(found), np.minimum(bits, 1))
        score = np.minimum(bits / _UNIQUE_BITS, exclusiveness(holders) ** 0.5) * kept
        return findings(found, score, holders).best()


class Alike(_Names):
    @cached_property
    def _in_any_order(self) -> Longs:
        """For each code. Given and family names are often entered the wrong way round."""
        return sum(
            (self.slot_keys(at, Key(ALL_WORDS))[0] for at in range(len(self.slots))),
            np.zeros(1, np.int64),
        )

    def _company_levels(self, level: Ints, vaguer: Ints, codes: tuple[Ints, Ints]) -> Ints:
        """A number added makes a likely next name, but other initials are no slip of the pen."""
        a, b = (
            self.store.words[self.store.values["first"][self.cells[0].take(own)]] for own in codes
        )
        other_initials = (np.maximum(a["size"], b["size"]) == 1) & (a["hash"] != b["hash"])
        level[(level == OVERLAP) & (vaguer != NEITHER)] = PART
        level[(level == CLOSE) & other_initials] = DIFFERENT
        return level

    def keys(self) -> Iterator[Keyed]:
        """A family name is joined with the initial."""
        last = len(self.slots) - 1
        initial = self.slot_keys(0, _INITIAL)[0] if last else 0
        yield self.keyed(self._in_any_order)
        for key in (*self.slots[last].slot.keys, _EVERY_LETTER):
            for own in self.slot_keys(last, key, self.counts[last]):
                yield self.keyed(mixed(own + initial) * (own != 0))

    def judge(self, pairs: Pairs) -> Findings:
        held, found = self.held, self.crossed(pairs)
        left, right = held.code.take(found[1:])
        if len(self.slots) > 1:
            right = np.where(np.equal(*self._in_any_order.take([left, right])), left, right)
        bits, kept = np.zeros(len(left)), np.ones(len(left))
        for at in reversed(range(len(self.slots))):
            alive = np.flatnonzero(kept)
            codes = left.take(alive), right.take(alive)
            level, rarity, vaguer = self.compare(at, *codes)
            if held.value.kind == "company_name":
                level = self._company_levels(level, vaguer, codes)
            bits[alive] += rarity / BIT
            kept[alive] *= _KEPT[held.value.kind].take(level)
        holders = np.maximum(np.maximum(held.holders.take(left), held.holders.take(right)), 2)
        return self.scored(found, bits, holders, kept)


class Sound(_Names):
    """Names whose words have the same Metaphone codes. Numbers and initials must be equal."""

    def __init__(self, held: Holdings, signal: Signal, context: Context) -> None:
        super().__init__(held, signal, context)

        def sounds(words: list[str]) -> list[str]:
            return [
                metaphone(w) if w.isalpha() and len(w) >= _SHORTEST_SOUNDED else f"0{w}"
                for w in words
            ]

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
        return self.scored(found, rarity.min(axis=0) / BIT, self._holders.take(found[1]))
