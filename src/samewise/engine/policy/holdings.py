"""Which forms of a value each node holds, and how two nodes or two entities compare in it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from samewise.arrays.hashing import distinct, mixed
from samewise.arrays.runs import highest, offsets_of, ranges, rank_in_run, stable_order
from samewise.arrays.types import Floats, Ints, Longs, Mask
from samewise.engine.policy import comparing
from samewise.fields.ruled import Vocabulary

_MOST_SPOKESMEN = 100
_DIRECTIONS = 16  # the width of many points, taken between the outermost, is short by under 2%

_Compare = Callable[[Vocabulary, Ints, Ints], Floats]


class Lists(NamedTuple):
    """A list of numbers for each owner, end to end."""

    items: Ints
    starts: Longs

    def sizes(self, owners: Ints) -> Longs:
        return self.starts[1:].take(owners) - self.starts.take(owners)

    def each(self, owners: Ints) -> tuple[Longs, Ints]:
        """The position of an owner for each of its items, and the item."""
        sizes = self.sizes(owners)
        items = self.items.take(ranges(self.starts.take(owners), sizes))
        return np.repeat(np.arange(len(owners)), sizes), items

    def crossed(self, a: Ints, b: Ints) -> tuple[Longs, Ints, Ints]:
        """Each item of each `a` with each item of its `b`, and the position of that pair."""
        pair, left = self.each(a)
        of_left, right = self.each(b.take(pair))
        return pair.take(of_left), left.take(of_left), right


@dataclass(frozen=True)
class Holding:
    vocabulary: Vocabulary
    node: Ints  # ascending
    form: Ints  # each once for its node
    size: int

    @classmethod
    def of(cls, vocabulary: Vocabulary, column: Ints, node_of_row: Ints, size: int) -> Self:
        rows = np.flatnonzero(column >= 0)
        if len(node_of_row) > size:
            rows = rows.take(distinct(mixed(mixed(column[rows]) + node_of_row[rows])).firsts)
        return cls(vocabulary, node_of_row.take(rows), column.take(rows), size)

    def without(self, is_dropped: Mask) -> Self:
        """`is_dropped` is for each form."""
        kept = ~is_dropped.take(self.form)
        return self if kept.all() else replace(self, node=self.node[kept], form=self.form[kept])

    @cached_property
    def lists(self) -> Lists:
        return Lists(self.form, offsets_of(np.bincount(self.node, minlength=self.size)))

    @cached_property
    def single(self) -> Ints:
        """Each node's form, -1 if it has none, and -2 if it has several."""
        single = np.full(self.size, -1, np.int32)
        single[self.node] = self.form
        single[self.node[1:][self.node[1:] == self.node[:-1]]] = -2
        return single

    @cached_property
    def signature(self) -> Longs:
        """For each node, a hash of all its forms; 0 for none."""
        signature = np.zeros(self.size, np.int64)
        np.add.at(signature, self.node, self.vocabulary.scoped_hashes.take(self.form))
        return signature

    def texts_of(self, node: int) -> list[str]:
        forms = self.form[self.lists.starts[node] : self.lists.starts[node + 1]]
        return self.vocabulary.texts.take(forms).strings()

    def best(self, compare: _Compare, a: Ints, b: Ints) -> Floats:
        found = np.full(len(a), np.nan)
        if not len(self.form):
            return found
        x, y = self.single.take(a), self.single.take(b)
        plain = np.flatnonzero((x | y) >= 0)
        found[plain] = compare(self.vocabulary, x.take(plain), y.take(plain))
        if len(several := np.flatnonzero((x == -2) | (y == -2))):
            pair, x, y = self.lists.crossed(a.take(several), b.take(several))
            np.fmax.at(found, several.take(pair), compare(self.vocabulary, x, y))
        return found

    def agreement(self, a: Ints, b: Ints) -> Floats:
        """That of the two nodes' most agreeing forms."""
        return self.best(comparing.agreement, a, b)

    def similarity(self, a: Ints, b: Ints) -> Floats:
        """That of their most similar forms, or the share of the shorter list that both have."""
        if "overlap" not in self.vocabulary.setting.measures:
            return self.best(comparing.similarity, a, b)
        pair, x, y = self.lists.crossed(a, b)
        shared = np.bincount(pair, comparing.agreement(self.vocabulary, x, y) == 1, len(a))
        fewer = np.minimum(self.lists.sizes(a), self.lists.sizes(b))
        return np.where(fewer > 0, np.minimum(shared / np.maximum(fewer, 1), 1), np.nan)

    def _outermost(self, nodes: Ints, entity: Ints, count: int) -> Mask:
        """Of these nodes with points, those that lie furthest in some direction in their entity."""
        north, east = np.radians(self.vocabulary.degrees[self.form[self.lists.starts[nodes]]]).T
        middle = np.zeros(count)
        middle[entity] = east
        across, found = (
            np.sin(east - middle.take(entity)) * np.cos(north),
            np.zeros(len(nodes), np.bool_),
        )
        for angle in np.linspace(0, 2 * np.pi, _DIRECTIONS, endpoint=False):
            reach = (north * np.cos(angle) + across * np.sin(angle) + 4) * 1e12
            best = highest(reach.astype(np.int64), entity, count)
            found[best[best >= 0]] = True
        return found

    def spokesmen(self, nodes: Ints, entity: Ints, count: int) -> Lists:
        """For each of `count` entities, a node for each signature. `entity` is that of `nodes`."""
        signature = self.signature.take(nodes)
        at = np.flatnonzero(signature)
        at = at.take(distinct(mixed(signature.take(at) + entity.take(at))).firsts)
        if self.vocabulary.setting.form == "point":
            is_kept = np.bincount(entity.take(at)).take(entity.take(at)) <= _DIRECTIONS
            if len(crowded := at[~is_kept]):
                is_kept[~is_kept] = self._outermost(nodes[crowded], entity[crowded], count)
            at = at[is_kept]
        at = at.take(stable_order(entity.take(at)))
        at = at[rank_in_run(entity.take(at)) < _MOST_SPOKESMEN]
        return Lists(nodes.take(at), offsets_of(np.bincount(entity.take(at), minlength=count)))

    def entities_differ(self, spokesmen: Lists, a: Ints, b: Ints) -> Mask:
        """Two of their nodes differ, and neither entity has both values already.

        An exact value that the two share outweighs that.
        """
        pair, x, y = spokesmen.crossed(a, b)
        found, differ = self.agreement(x, y), np.zeros(len(a), np.bool_)
        is_clash = found == 0
        if self.vocabulary.setting.is_exact:
            is_clash &= np.bincount(pair[found == 1], minlength=len(a)).take(pair) == 0
        elif is_clash.any():
            ours, theirs = self.signature.take(x) + pair, self.signature.take(y) + pair
            in_both = distinct(mixed(ours[ours == theirs]))
            for own in (ours, theirs):
                is_clash[is_clash] = in_both.find(mixed(own[is_clash])) < 0
        differ[pair[is_clash]] = True
        return differ


Holdings = dict[str, Holding]
