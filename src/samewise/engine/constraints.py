"""What the user knows about pairs of records."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from samewise.arrays.types import Ints
from samewise.engine.graph import components, distinct_pairs, no_pairs


class SharedMark(NamedTuple):
    """A form of a unique value that no longer matches."""

    entity_type: str
    value: str
    text: str
    scope: int


@dataclass(frozen=True)
class Constraints:
    """Pairs are [n, 2] arrays. Weights learn from `same` and `different` alone."""

    same: Ints = field(default_factory=no_pairs)
    different: Ints = field(default_factory=no_pairs)
    link: bool = False
    also_apart: Ints = field(default_factory=no_pairs)
    unsure: Ints = field(default_factory=no_pairs)  # apart, without telling for any rival
    same_id: Ints = field(default_factory=no_pairs)  # joined, unless a decision parts them
    alongside: Ints = field(default_factory=no_pairs)  # the same, but after the evidence
    vouched: Ints = field(default_factory=no_pairs)  # by the LLM; joined last, and past no veto
    dismissed: Ints = field(default_factory=no_pairs)  # by the LLM; no longer for review
    shared: tuple[SharedMark, ...] = ()

    @property
    def apart(self) -> Ints:
        return np.concatenate([self.different, self.also_apart])

    @property
    def declared(self) -> Ints:
        return np.concatenate([self.same, self.same_id, self.alongside])

    def renumbered(self, new_number: Callable[[Ints], Ints]) -> Constraints:
        """Pairs with an end that is numbered -1 are left out."""

        def moved(pairs: Ints) -> Ints:
            pairs = new_number(pairs)
            return distinct_pairs(pairs[(pairs >= 0).all(axis=1)])

        return Constraints(
            moved(self.same), moved(self.different), self.link,
            moved(self.also_apart), moved(self.unsure), moved(self.same_id), moved(self.alongside),
            moved(self.vouched), moved(self.dismissed), self.shared,
        )  # fmt: skip

    def joinable(self, wanted: Ints, size: int) -> Ints:
        """`same`, and then each of the `wanted` pairs that joins nothing which must stay apart."""
        pairs, apart = np.concatenate([self.same, wanted]), self.apart
        group = components(size, pairs[:, 0], pairs[:, 1])
        apart = apart[group.take(apart[:, 0]) == group.take(apart[:, 1])]
        at_risk = np.flatnonzero(np.isin(group.take(pairs[:, 0]), group.take(apart[:, 0])))
        kept = np.ones(len(pairs), np.bool_)
        kept[at_risk] = _join_in_turn(pairs[at_risk].tolist(), apart.tolist())
        return pairs[kept]


def _join_in_turn(pairs: list[list[int]], apart: list[list[int]]) -> list[bool]:
    groups = {node: {node} for pair in pairs for node in pair}
    avoided: dict[int, set[int]] = defaultdict(set)
    for a, b in apart:
        avoided[a].add(b)
        avoided[b].add(a)
    joined = []
    for a, b in pairs:
        small, large = sorted((groups[a], groups[b]), key=len)
        joined.append(small is large or all(avoided[node].isdisjoint(large) for node in small))
        if joined[-1] and small is not large:
            large |= small
            groups.update(dict.fromkeys(small, large))
    return joined
