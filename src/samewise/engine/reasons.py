"""Say in words what the engine found."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from samewise.arrays.hashing import distinct, mixed
from samewise.arrays.runs import ranges
from samewise.arrays.types import Ints, Longs, Mask, Table
from samewise.engine.clustering import ends_of
from samewise.engine.graph import pair_codes
from samewise.engine.obstacle_words import OBSTACLES
from samewise.engine.policy.judging import Pairs
from samewise.engine.policy.reasons import describe_rulings
from samewise.engine.resolution import Resolution
from samewise.engine.scoring import judge, new_findings, probability_of
from samewise.fields.compare.levels import DIFFERENT, MISSING, OVERLAP, PART, SAME
from samewise.fields.encoded import EncodedSlot
from samewise.fields.kind import NAME

DECLARED_SAME = "a decision or a global id says that they are the same"
VOUCHED_FOR = "the LLM holds them to be the same"
_SAMPLE_ROWS = 2000
_WORDINGS = (("same", SAME, SAME), ("similar", SAME + 1, PART), ("different", OVERLAP, MISSING - 1))


def _rule_words(slots: list[EncodedSlot], rule: int) -> str | None:
    if rule < 0:
        return OBSTACLES.get(rule)
    slot = slots[rule]
    return f"veto on {slot.field}: {slot.prior.veto.reason}" if slot.prior.veto else None


def describe_rule(resolution: Resolution, rule: int) -> str | None:
    return _rule_words(resolution.packed.slots, rule)


def compare_nodes(
    resolution: Resolution, nodes: Ints, groups: Ints | None = None
) -> tuple[Table, Table]:
    """Findings and verdicts for nodes 0 and 1, 2 and 3, and so on; or for groups of them."""
    packed, weights = resolution.packed, resolution.weights
    profiles = packed.profiles(weights.slots, nodes, groups)
    left = np.arange(0, len(profiles), 2, dtype=np.int32)
    findings = new_findings(len(left), weights)
    return findings, judge(packed.store, weights, profiles, left, left + 1, findings)


def summarise(slots: list[EncodedSlot], levels: Sequence[int], rule: int) -> str:
    """One line on a pair, such as "same: name; different: phone"."""
    labels = [slot.label for slot in slots]
    parts = [
        f"{wording}: {', '.join(named)}"
        for wording, low, high in _WORDINGS
        if (
            named := [
                label for label, level in zip(labels, levels, strict=True) if low <= level <= high
            ]
        )
    ]
    return "; ".join(filter(None, [_rule_words(slots, rule), *parts]))


def describe_edges(resolution: Resolution, edges: Table) -> tuple[list[str], Ints]:
    """The distinct summaries of these edges, and which of them each has."""
    levels = compare_nodes(resolution, ends_of(edges).ravel())[0]["level"]
    pattern = mixed(edges["rule"])
    for column in levels.T:
        pattern = mixed(pattern + column)
    patterns = distinct(pattern)
    return [
        summarise(resolution.packed.slots, levels[at].tolist(), edges["rule"][at])
        for at in patterns.firsts
    ], patterns.codes


def is_vouched(resolution: Resolution, edges: Table) -> Mask:
    return np.isin(pair_codes(ends_of(edges)), pair_codes(resolution.constraints.vouched))


def describe_merges(resolution: Resolution, edges: Table) -> pl.Series:
    if book := resolution.rulebook:
        rulings = Pairs(book, edges["left"].copy(), edges["right"].copy()).rulings()
        (reasons, of_edge), weighed = describe_rulings(book, rulings), pl.col("reason")
    else:
        reasons, of_edge = describe_edges(resolution, edges)
        weighed = pl.format("probability {}; {}", "probability", "reason")
    found = {
        "decided": edges["decided"].copy(),
        "vouched": is_vouched(resolution, edges),
        "probability": probability_of(edges["score"]).round(3),
        "reason": pl.Series(reasons, dtype=pl.String).gather(of_edge),
    }
    why = pl.when("decided").then(pl.lit(DECLARED_SAME)).when("vouched").then(pl.lit(VOUCHED_FOR))
    return pl.DataFrame(found).select(why.otherwise(weighed)).to_series()


def has_unlike_names(resolution: Resolution, nodes: Ints, row_counts: Longs) -> Mask:
    """Whether, among each node's first rows, one's name plainly differs from the first's."""
    packed, weights = resolution.packed, resolution.weights
    firsts = packed.row_starts.take(nodes)
    others = np.minimum(row_counts, packed.row_starts.take(nodes + 1) - firsts) - 1
    left, right = (
        np.repeat(firsts, others).astype(np.int32),
        ranges(firsts + 1, others).astype(np.int32),
    )
    findings = new_findings(len(left), weights)
    judge(packed.store, weights, packed.cells, left, right, findings)
    unlike = (findings["level"][:, weights.slots["role"] & NAME > 0] == DIFFERENT).any(axis=1)
    return np.bincount(np.repeat(np.arange(len(nodes)), others), unlike, len(nodes)) > 0


def share_indistinct(resolution: Resolution) -> float:
    """The share of records that would not merge even with an exact copy of themselves."""
    packed, weights = resolution.packed, resolution.weights
    rows = np.arange(0, len(packed.cells), len(packed.cells) // _SAMPLE_ROWS + 1, dtype=np.int32)
    rows = rows[(packed.cells.take(rows, axis=0) >= 0).any(axis=(1, 2))]
    verdicts = judge(packed.store, weights, packed.cells, rows, rows)
    return float(np.mean(verdicts["score"] < weights.merge_at)) if len(rows) else 0.0
