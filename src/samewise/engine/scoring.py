"""Judge many pairs on every core."""

import numpy as np

from samewise.arrays.threads import in_parallel, slices
from samewise.arrays.types import Floats, Ints, Table
from samewise.engine.kernels.evidence import FINDING, VERDICT, Weights
from samewise.engine.kernels.pairs import judge_pairs
from samewise.fields.compare.levels import BIT
from samewise.fields.compare.store import Store

_PAIRS_PER_TASK = 12_500


def judge(
    store: Store, weights: Weights, profiles: Ints, left: Ints, right: Ints,
    findings: Table | None = None,
) -> Table:  # fmt: skip
    """A verdict for each pair of profiles. Also fills `findings` [pair, slot], if given."""
    verdicts = np.empty(len(left), VERDICT)

    def run(part: slice) -> None:
        found = new_findings(1, weights) if findings is None else findings[part]
        ends = left[part], right[part]
        judge_pairs(store, weights, profiles, *ends, found, verdicts[part], findings is not None)

    in_parallel(run, slices(len(left), _PAIRS_PER_TASK))
    return verdicts


def new_findings(pairs: int, weights: Weights) -> Table:
    return np.zeros((pairs, len(weights.slots)), FINDING)


def score_of(probability: float) -> int:
    return round(float(np.log2(probability / (1 - probability))) * BIT)


def probability_of(scores: Ints) -> Floats:
    probabilities: Floats = 1 / (1 + np.exp2(-scores.astype(np.float64) / BIT))
    return probabilities
