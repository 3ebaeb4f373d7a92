"""Choose the pairs that are most worth a look: those that could most easily be wrong."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest
from typing import NamedTuple

import numpy as np

from samewise.arrays.types import Floats, Ints, Longs, Row, Table
from samewise.engine.kernels.evidence import DECIDED_APART, SAME_SOURCE
from samewise.engine.policy.judging import SCALE, Pairs
from samewise.engine.resolution import Resolution
from samewise.formats.columns import lowest
from samewise.report.outcomes import Outcomes, is_vetoed

_CONSIDERED = 200  # of each list: some are between the same two entities
_POSITION_BITS = 32
_REQUIRED_WEIGHT = 4  # a value that a policy cannot do without, such as the name, says the most


class Examples(NamedTuple):
    """Edges. No two are between the same entities."""

    by_llm: list[Row]
    weakest: list[Row]
    closest: list[Row]
    barred: list[Row]  # by a veto, a decision or link


def _ranked(edges: Table, merit: Longs | Ints | Floats) -> Table:
    """The first few, highest merit first. Ties stay in the engine's order."""
    ranks = (-merit.astype(np.int64) << _POSITION_BITS) + np.arange(len(edges))
    return edges.take(lowest(ranks, _CONSIDERED))


def _by_cause(edges: Table, merit: Longs | Ints | Floats) -> list[Table]:
    """A ranked list for each thing that stood in the way, starting with the highest merit."""
    causes = edges["rule"].copy()
    masks = [causes == cause for cause in np.unique(causes)]
    masks.sort(key=lambda mask: -merit[mask].max())
    return [_ranked(edges.compress(mask), merit[mask]) for mask in masks]


def _likeness(resolution: Resolution, vetoed: Table) -> Ints | Floats:
    """How much two records share, the veto aside."""
    if not (book := resolution.rulebook):
        return vetoed["pair_score"]
    pairs = Pairs(book, vetoed["left"].copy(), vetoed["right"].copy())
    everywhere, total = np.ones(len(vetoed), np.bool_), np.zeros(len(vetoed))
    for name, value in book.policy.values.items() if len(vetoed) else ():
        similarity = np.nan_to_num(pairs.similarity(name, everywhere))
        total += similarity * (1 if value.optional else _REQUIRED_WEIGHT)
    return total * SCALE


class _Picker:
    def __init__(self, entity: Ints) -> None:
        self._entity, self._seen = entity, set[frozenset[int]]()

    def _unseen(self, edges: Table) -> Iterator[Row]:
        for edge in edges:
            entities = frozenset(int(self._entity[edge[end]]) for end in ("left", "right"))
            if entities not in self._seen:
                self._seen.add(entities)
                yield edge

    def pick(self, most: int, *tiers: Iterable[Table]) -> list[Row]:
        """Tier by tier, and within one from each list in turn."""
        turns = chain.from_iterable(zip_longest(*map(self._unseen, lists)) for lists in tiers)
        return list(islice((edge for turn in turns for edge in turn if edge is not None), most))


def _weakness(resolution: Resolution, merges: Table) -> Ints:
    """Between equal scores, a policy's later rule is the weaker."""
    weakness = -merges["score"].astype(np.int32)
    return weakness * 256 + merges["pair_rule"] if resolution.rulebook else weakness


def choose_examples(resolution: Resolution, outcomes: Outcomes, most: int) -> Examples:
    """Each list has at most `most`."""
    picker, near = _Picker(resolution.clusters.entity), outcomes.near_misses
    by_llm = picker.pick(most // 2, [_ranked(outcomes.by_llm, -outcomes.by_llm["score"])])
    weakest = picker.pick(most, [_ranked(outcomes.merges, _weakness(resolution, outcomes.merges))])

    is_barred = is_vetoed(resolution, near) | np.isin(near["rule"], (DECIDED_APART, SAME_SOURCE))
    floor = 1 if resolution.rulebook else resolution.review_at
    barred, close = near.compress(is_barred), near.compress(~is_barred & (near["score"] >= floor))
    judged = np.concatenate([outcomes.most_alike, outcomes.sample])
    is_veto = is_vetoed(resolution, judged)
    vetoed, others = judged[is_veto], judged[~is_veto]
    others = others[others["score"] > 0] if resolution.rulebook else others

    closest = picker.pick(most, _by_cause(close, close["score"]))
    strength = barred["score" if resolution.rulebook else "pair_score"]
    barriers = [*_by_cause(vetoed, _likeness(resolution, vetoed)), *_by_cause(barred, strength)]
    stopped = picker.pick(most - 1, barriers)
    closest += picker.pick(most - len(closest), [_ranked(others, others["score"])])
    return Examples(by_llm, weakest, closest, stopped)
