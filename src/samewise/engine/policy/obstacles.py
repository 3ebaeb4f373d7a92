"""What keeps two entities from merging, whatever two of their records say."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from samewise.arrays.hashing import distinct, mixed
from samewise.arrays.runs import grouped
from samewise.arrays.types import Ints, Longs, Mask
from samewise.engine.graph import pair_codes
from samewise.engine.kernels.evidence import AMBIGUOUS, DECIDED_APART, NO_RULE, SAME_SOURCE
from samewise.engine.policy.guards import Guard
from samewise.engine.policy.holdings import Lists
from samewise.engine.policy.judging import differs_code
from samewise.engine.policy.rulebook import Rulebook


@dataclass(frozen=True)
class Barriers:
    """Pairs are [n, 2] arrays of nodes."""

    apart: Ints
    torn: Ints
    source: Ints | None  # of each node, if no source has duplicates

    @property
    def exist(self) -> bool:
        return bool(len(self.apart) or len(self.torn) or self.source is not None)

    def with_torn(self, pairs: Ints) -> Self:
        return replace(self, torn=np.concatenate([self.torn, pairs]))


class Gathering:
    """Some entities, numbered from 0, as the guards of one rule see them."""

    def __init__(
        self, book: Rulebook, guards: dict[str, Guard], barriers: Barriers, entity: Ints,
        nodes: Ints, wanted: Ints,
    ) -> None:  # fmt: skip
        """Takes the entities of the `wanted` nodes. `nodes` must include all their members."""
        self._book, self._barriers, self._entity = book, barriers, entity
        self._guards = {n: guard for n, guard in guards.items() if len(book.holdings[n].form)}
        is_wanted = np.zeros(len(entity), np.bool_)
        is_wanted[entity.take(wanted)] = True
        self.roots = np.flatnonzero(is_wanted).astype(np.int32)
        self._number = np.full(len(entity), -1, np.int32)
        self._number[self.roots] = np.arange(len(self.roots))
        self.nodes = nodes[is_wanted.take(entity.take(nodes))]
        self.of_member = self.number_of(self.nodes)

    def number_of(self, nodes: Ints) -> Ints:
        return self._number.take(self._entity.take(nodes))

    @cached_property
    def _spokesmen(self) -> dict[str, Lists]:
        return {
            name: self._book.holdings[name].spokesmen(self.nodes, self.of_member, len(self.roots))
            for name in self._guards
        }

    def _among(self, pairs: Ints) -> Ints:
        numbers = self.number_of(pairs)
        return numbers[(numbers >= 0).all(axis=1)]

    def _share_a_source(self, source: Ints, a: Ints, b: Ints) -> Mask:
        own = source.take(self.nodes)
        once = distinct(mixed(mixed(own) + self.of_member)).firsts
        pair, x, y = Lists(*grouped(self.of_member[once], own[once], len(self.roots))).crossed(a, b)
        return np.bincount(pair[x == y], minlength=len(a)) > 0

    def obstacles(self, pairs: Ints) -> Ints:
        """For pairs of entities: the weightiest, or NO_RULE."""
        numbered = distinct(mixed(codes := pair_codes(pairs)))
        codes, (a, b) = codes.take(numbered.firsts), pairs.take(numbered.firsts, axis=0).T
        found, barriers = np.full(len(codes), NO_RULE, np.int32), self._barriers
        found[np.isin(codes, pair_codes(self._among(barriers.torn)))] = AMBIGUOUS
        for name, guard in sorted(self._guards.items(), key=lambda own: own[1].is_veto):
            differ = self._book.holdings[name].entities_differ(self._spokesmen[name], a, b)
            found[differ] = (
                differs_code(self._book.policy, name) if guard.rule is None else guard.rule
            )
        if barriers.source is not None:
            found[self._share_a_source(barriers.source, a, b)] = SAME_SOURCE
        found[np.isin(codes, pair_codes(self._among(barriers.apart)))] = DECIDED_APART
        return found.take(numbered.codes)

    def adds_nothing(self, whole: Ints, part: Ints) -> Mask:
        """For pairs of entities: `whole` has every guarded value of `part` already."""
        is_news = np.zeros(len(whole), np.bool_)
        for name, spokesmen in self._spokesmen.items():
            signature = self._book.holdings[name].signature
            (pair, offered), (own, held) = spokesmen.each(part), spokesmen.each(whole)
            is_news[pair[~np.isin(signature.take(offered) + pair, signature.take(held) + own)]] = (
                True
            )
        return ~is_news

    def outlooks(self) -> Longs:
        """Entities with one outlook meet the same obstacles, so they may merge in any order."""
        outlook = np.zeros(len(self.roots), np.int64)
        for name, spokesmen in self._spokesmen.items():
            owner, nodes = spokesmen.each(np.arange(len(outlook), dtype=np.int32))
            np.add.at(outlook, owner, mixed(self._book.holdings[name].signature.take(nodes)))
            outlook = mixed(outlook)
        barriers = self._barriers
        marked = self._among(np.concatenate([barriers.apart, barriers.torn])).ravel()
        marked = marked if barriers.source is None else np.arange(len(outlook), dtype=np.int32)
        outlook[marked] = mixed(marked, 1)
        return outlook
