"""What every measure takes and gives."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from samewise.arrays.runs import highest
from samewise.arrays.types import Floats, Ints, Longs, Mask
from samewise.engine.search import Keyed
from samewise.schema.progress import Progress
from samewise.schema.sweep import Signal, SweepSettings
from samewise.succession.holdings import Holdings

MOST_COMPARED = 8  # of one company's names or addresses
_LOSS_PER_DOUBLING = 0.12


class Pairs(NamedTuple):
    left: Ints  # the predecessor
    right: Ints
    gap: Floats  # days from its shutdown to the other's start; NaN if unknown


class Findings(NamedTuple):
    """Holdings that agree, at least in part."""

    pair: Ints
    left: Ints
    right: Ints
    score: Floats
    holders: Ints  # how many companies have what agrees
    note: Ints  # an index into the measure's notes

    def take(self, chosen: Longs) -> Findings:
        return Findings._make(array.take(chosen) for array in self)

    def best(self) -> Findings:
        """One for each pair, if it scores. The choice among equals depends on content alone."""
        merit = np.where(self.score > 0, (self.score * (1 << 40)).astype(np.int64), -1)
        winners = highest(merit, np.ascontiguousarray(self.pair), int(self.pair.max(initial=0)) + 1)
        return self.take(winners[winners >= 0])


def findings(
    found: Ints, score: Floats, holders: Ints | int = 2, note: Ints | Longs | Mask | int = 0
) -> Findings:
    """`found` is [3, n]: the pair, and the two holdings."""
    filled = (np.broadcast_to(own, len(score)).astype(np.int32) for own in (holders, note))
    return Findings._make([*found, score, *filled])


def exclusiveness(holders: Ints) -> Floats:
    """1 for a value that only the two have. With each further holder it is likelier a service's."""
    share: Floats = np.maximum(1 - _LOSS_PER_DOUBLING * np.log2(np.maximum(holders - 1, 1)), 0.05)
    return share


@dataclass(frozen=True)
class Context:
    settings: SweepSettings
    holdings: Mapping[str, Holdings]
    progress: Progress

    def homes(self, part: int) -> Longs:
        """For each company, a hash of that part of its place; 0 if unknown."""
        return max(self.holdings.values(), key=lambda held: len(held.place)).homes(part)


class Measure:
    """Judges one value for one signal."""

    notes: tuple[str, ...] = ("",)
    shows_values = True  # or only its note
    adds_up = False  # whether several of its findings are more evidence than the best alone

    def __init__(self, held: Holdings, signal: Signal, context: Context) -> None:
        self.held, self.signal, self.context = held, signal, context

    def has_value(self) -> Mask:
        """For each company."""
        return self.held.has_value

    def keys(self) -> Iterator[Keyed]:
        """Companies that share one are compared."""
        return iter(())

    def keyed(self, key_of_code: Longs) -> Keyed:
        return Keyed(self.held.company, key_of_code.take(self.held.code))

    def crossed(self, pairs: Pairs) -> Ints:
        return self.held.codes.crossed(pairs.left, pairs.right, MOST_COMPARED)

    def judge(self, pairs: Pairs) -> Findings:
        raise NotImplementedError
