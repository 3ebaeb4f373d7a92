"""Score pairs: each signal from 0 to 1, and from those a total."""

from typing import NamedTuple

import numpy as np

from samewise.arrays.runs import rank_in_run, run_starts
from samewise.arrays.types import Floats, Longs, Mask
from samewise.schema.sweep import Signal, SweepSettings
from samewise.succession.measures.base import Context, Findings, Measure, Pairs
from samewise.succession.measures.equal import Asset, Declared, Equal, Rare, Unique
from samewise.succession.measures.names import Alike, Sound
from samewise.succession.measures.places import Locality, Site
from samewise.succession.measures.tokens import Overlap, Street

_KINDS = Alike, Sound, Site, Locality, Unique, Declared, Asset, Rare, Overlap, Street, Equal
_MEASURES: dict[str, type[Measure]] = {kind.__name__.lower(): kind for kind in _KINDS}
# Evidence of 20 bits singles out one of a million, and gives a total of 0.5. Four more give 0.67.
_EVEN_BITS, _BITS_PER_DOUBLING = 20, 4
_EARLY_START = 0.5


class Judged(NamedTuple):
    """One signal, for each pair."""

    is_present: Mask
    score: Floats
    weight: Floats
    found: list[tuple[Measure, Findings]]


class Scored(NamedTuple):
    total: Floats
    passes: Mask
    signals: dict[str, Judged]


def timing(gap: Floats, settings: SweepSettings) -> Floats:
    """Best for a start on the day of the shutdown, and 0 at the window's ends."""
    after = 1 - gap / max(settings.days_after, 1)
    before = _EARLY_START * (1 + gap / max(settings.days_before, 1))
    return np.nan_to_num(np.maximum(np.where(gap >= 0, after, before), 0))


def _confidence(bits: Floats) -> Floats:
    odds_against: Floats = np.exp2((_EVEN_BITS - bits) / _BITS_PER_DOUBLING)
    return 1 / (1 + odds_against)


def _counted_bits(pair: Longs, bits: Floats, holders: Floats, group: Longs) -> Floats:
    """What each finding of one source adds.

    Of a `group` only the best counts. A pair's strongest finding counts in full, and each further
    one half as much as the last, divided among the other holders: a filing service's clients share
    its phone, email and address for one reason.
    """
    order = np.lexsort((-bits, group, pair))
    order = order[run_starts(pair.take(order)) | run_starts(group.take(order))]
    order = order.take(np.lexsort((-bits.take(order), pair.take(order))))
    rank, counted = rank_in_run(pair.take(order)), np.zeros(len(pair))
    others = np.where(rank, np.maximum(holders.take(order) - 1, 1), 1)
    counted[order] = bits.take(order) * 0.5**rank / others
    return counted


class Scorer:
    def __init__(self, context: Context) -> None:
        self._settings, self._method = context.settings, context.settings.scoring
        measures = {
            name: [
                _MEASURES[signal.measure](context.holdings[value], signal, context)
                for value in signal.values
                if value in context.holdings
            ]
            for name, signal in self._settings.signals.items()
        }
        self.signals = {
            name: signal
            for name, signal in self._settings.signals.items()
            if measures[name] or signal.measure == "timing"
        }
        self.measures = {name: own for name, own in measures.items() if own}
        self._has_value = {
            name: np.logical_or.reduce([measure.has_value() for measure in own])
            for name, own in self.measures.items()
        }

    def _judge(self, name: str, signal: Signal, pairs: Pairs) -> Judged:
        weight = np.broadcast_to(signal.weight, len(pairs.gap))
        if signal.measure == "timing":
            return Judged(~np.isnan(pairs.gap), timing(pairs.gap, self._settings), weight, [])
        found = [(measure, measure.judge(pairs)) for measure in self.measures[name]]
        score, has_value = np.zeros(len(pairs.gap)), self._has_value[name]
        for _, own in found:
            np.maximum.at(score, own.pair, own.score)
        return Judged(
            has_value.take(pairs.left) & has_value.take(pairs.right), score, weight, found
        )

    def _reweigh(self, judged: dict[str, Judged], names: list[str]) -> None:
        """Give one source's signals the weights that count their common cause once."""
        values = list(self._settings.values)
        parts = [(name, *own) for name in names for own in judged[name].found]
        columns = [
            (
                found.pair,
                found.score * self.signals[name].weight,
                found.holders if self.signals[name].identity else np.full(len(found.pair), 2),
                # One group for each value, or for each holding of it if those add up.
                (found.left + np.int64(1)) * measure.adds_up * len(values)
                + values.index(measure.held.name),
            )
            for name, measure, found in parts
        ]
        counted = _counted_bits(*map(np.concatenate, zip(*columns, strict=True)))
        bits = {name: np.zeros(len(judged[name].score)) for name in names}
        pieces = np.split(counted, np.cumsum([len(found.pair) for *_, found in parts]))
        for (name, _, found), own in zip(parts, pieces, strict=False):
            np.add.at(bits[name], found.pair, own)
        for name in names:
            score, weight = judged[name].score, judged[name].weight.copy()
            np.divide(bits[name], score, out=weight, where=score > 0)
            judged[name] = judged[name]._replace(weight=weight)

    def _total(self, judged: dict[str, Judged], size: int) -> Floats:
        if self._method.combine == "chance":
            for source in {self.signals[name].source for name in self.measures}:
                self._reweigh(
                    judged, [n for n in self.measures if self.signals[n].source == source]
                )
        earned = sum((own.weight * own.score for own in judged.values()), np.zeros(size))
        if self._method.combine == "chance":
            return _confidence(earned)
        possible = sum((own.weight * own.is_present for own in judged.values()), np.zeros(size))
        return earned / np.where(possible, possible, 1)

    def score(self, pairs: Pairs) -> Scored:
        size = len(pairs.gap)
        judged = {name: self._judge(name, signal, pairs) for name, signal in self.signals.items()}
        total = self._total(judged, size).round(6)
        has_identity, is_waived = np.zeros((2, size), np.bool_)
        sources = {signal.source: np.zeros(size, np.bool_) for signal in self.signals.values()}
        for name, signal in self.signals.items():
            fired = judged[name].score > 0
            sources[signal.source] |= fired
            has_identity |= fired & signal.identity
            is_waived |= fired & signal.waives
        is_enough = sum(sources.values(), np.zeros(size)) >= self._method.min_sources
        is_enough &= total >= self._method.min_score
        return Scored(total, has_identity & (is_enough | is_waived), judged)
