"""Histograms of scores on one axis, one for each outcome. Places on it run from 0 to 1."""

from typing import NamedTuple

import numpy as np

from samewise.arrays.types import Floats, Ints
from samewise.engine.policy.judging import SCALE
from samewise.engine.resolution import Resolution
from samewise.engine.scoring import score_of
from samewise.fields.compare.levels import BIT
from samewise.report.outcomes import Outcomes, is_vetoed
from samewise.schema.policy import Policy

_BITS_BELOW, _BITS_ABOVE = 14, 20  # the review threshold and the merge threshold
_PROBABILITIES = 0.0001, 0.01, 0.1, 0.5, 0.9, 0.99, 0.9999
_POLICY_BINS = 40


class Histogram(NamedTuple):
    outcome: str
    pairs: int
    shares: list[float]  # of each bin
    vetoed: float = 0  # the share that has no score


class Chart(NamedTuple):
    histograms: list[Histogram]
    thresholds: list[tuple[str, float]]
    ticks: list[tuple[str, float]]


class _Axis(NamedTuple):
    """In the engine's whole-number scores."""

    start: int
    step: int
    bins: int
    thresholds: dict[str, int]
    ticks: dict[str, int]

    def shares(self, scores: Ints) -> list[float]:
        bins = ((scores.astype(np.int32) - self.start) // self.step).clip(0, self.bins - 1)
        return list((np.bincount(bins, minlength=self.bins) / max(len(scores), 1)).tolist())

    def places(self, marks: dict[str, int]) -> list[tuple[str, float]]:
        found = (
            (label, (at - self.start) / (self.step * self.bins)) for label, at in marks.items()
        )
        return [(label, place) for label, place in found if 0 <= place <= 1]


def _odds_axis(resolution: Resolution) -> _Axis:
    """A bin for each bit, with an edge at the merge threshold."""
    merge_at, review_at = resolution.weights.merge_at, resolution.review_at
    below = (merge_at - review_at) // BIT + _BITS_BELOW
    return _Axis(
        merge_at - below * BIT, BIT, below + _BITS_ABOVE,
        {"review": review_at, "merge": merge_at},
        {f"{probability:g}": score_of(probability) for probability in _PROBABILITIES},
    )  # fmt: skip


def _policy_axis(policy: Policy) -> _Axis:
    bands = {band.name: round(band.at_least * SCALE) for band in policy.bands}
    ticks = {f"{at / SCALE:g}": at for at in range(0, SCALE + 1, SCALE // 5)}
    return _Axis(0, SCALE // _POLICY_BINS, _POLICY_BINS, bands, ticks)


def _as_scores(shown: Floats, by_policy: bool) -> Ints:
    """The reverse of how review.csv shows them."""
    if by_policy:
        return np.rint(shown * SCALE).astype(np.int32)
    shown = shown.clip(1e-4, 1 - 1e-4)
    bits: Floats = np.log2(shown / (1 - shown))
    return np.rint(bits * BIT).astype(np.int32)


def score_chart(
    resolution: Resolution, outcomes: Outcomes, waiting: Floats, kept: Floats
) -> Chart | None:
    """None if nothing was compared, or if rules alone decide."""
    book = resolution.rulebook
    if (book and not book.policy.bands) or not (outcomes.apart or len(outcomes.merges)):
        return None
    axis = _policy_axis(book.policy) if book else _odds_axis(resolution)
    complete = {"merged": outcomes.merges["score"], "review": _as_scores(waiting, bool(book))}
    if len(kept):
        complete["kept"] = _as_scores(kept, bool(book))
    histograms = [
        Histogram(outcome, len(scores), axis.shares(scores)) for outcome, scores in complete.items()
    ]
    sample, vetoed = outcomes.sample, is_vetoed(resolution, outcomes.sample)
    shares = axis.shares(sample["score"][~vetoed])
    histograms.append(
        Histogram("apart", outcomes.apart, shares, vetoed.sum() / max(len(sample), 1))
    )
    return Chart(histograms, axis.places(axis.thresholds), axis.places(axis.ticks))
