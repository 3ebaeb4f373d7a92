"""What each field was worth, or under a policy what each rule did."""

from typing import NamedTuple

import numpy as np

from samewise.arrays.types import Table
from samewise.engine.clustering import ends_of
from samewise.engine.kernels.evidence import VERDICT
from samewise.engine.kernels.pairs import reweigh
from samewise.engine.policy.judging import KEEP
from samewise.engine.policy.reasons import rule_name
from samewise.engine.policy.rulebook import Rulebook
from samewise.engine.reasons import compare_nodes
from samewise.engine.resolution import Resolution
from samewise.engine.review import open_edges
from samewise.engine.scoring import new_findings
from samewise.fields.compare.levels import BIT, DIFFERENT, MISSING, PART
from samewise.report.outcomes import Outcomes, is_vetoed, sample_size
from samewise.schema.policy import Rule

_SHOWN = 30


class FieldWorth(NamedTuple):
    label: str
    filled: float  # the share of records
    equal: float | None  # bits, for a typical value; None if the sample has none
    different: float
    agrees: float | None  # the share of merged pairs, among those where both have it
    veto: str | None


class RuleWorth(NamedTuple):
    name: str
    rule: Rule | None  # None for the weighted score
    merged: int
    waiting: int
    kept: int
    vetoed: float  # the share of the pairs that ended apart


class Worth(NamedTuple):
    rows: list[FieldWorth] | list[RuleWorth]
    total: int
    is_sampled: bool = False


def _evenly(items: Table, most: int) -> Table:
    """Nodes and edges are in an order that depends only on their content."""
    return items[:: len(items) // most + 1]


def _bits_if_different(resolution: Resolution) -> list[float]:
    findings = new_findings(1, resolution.weights)
    findings["level"] = DIFFERENT
    reweigh(resolution.weights, findings, np.empty(1, VERDICT))
    return list((findings["bits"][0] / BIT).tolist())


def field_worth(resolution: Resolution, outcomes: Outcomes) -> Worth:
    """Strongest first. Comparing records with themselves shows what an equal value counts."""
    packed, most = resolution.packed, sample_size(resolution.packed)
    nodes = np.arange(0, packed.size, packed.size // most + 1, dtype=np.int32)
    merged = ends_of(_evenly(outcomes.merges, most)).ravel()
    findings = compare_nodes(resolution, np.concatenate([np.repeat(nodes, 2), merged]))[0]
    alone, levels = findings[: len(nodes)], findings[len(nodes) :]["level"]
    different, vetoes, rows = _bits_if_different(resolution), resolution.weights.slots["vetoes"], []
    for at, slot in enumerate(packed.slots):
        bits = np.sort(alone["bits"][alone["level"][:, at] != MISSING, at])
        compared = levels[levels[:, at] != MISSING, at]
        rows.append(
            FieldWorth(
                slot.label,
                filled=len(bits) / len(nodes),
                equal=int(bits[len(bits) // 2]) / BIT if len(bits) else None,
                different=different[at],
                agrees=float(np.mean(compared <= PART)) if len(compared) else None,
                veto=slot.prior.veto.reason if slot.prior.veto and vetoes[at] else None,
            )
        )
    rows.sort(key=lambda row: (not row.veto and len(rows) > _SHOWN, -(row.equal or 0)))
    return Worth(rows[:_SHOWN], len(packed.slots), len(nodes) < packed.size)


def rule_worth(book: Rulebook, resolution: Resolution, outcomes: Outcomes) -> Worth:
    """In the policy's order, and then the weighted score."""
    rules = [*book.policy.rules, *[None] * bool(book.policy.parts)]
    (tasks, actions), sample = open_edges(resolution, outcomes.near_misses), outcomes.sample
    groups = (
        outcomes.merges,
        tasks[actions != KEEP],
        tasks[actions == KEEP],
        sample[is_vetoed(resolution, sample)],
    )
    merged, waiting, kept, vetoed = (
        np.bincount(edges["pair_rule"], minlength=len(rules)).tolist() for edges in groups
    )
    rows = [
        RuleWorth(
            rule_name(book.policy, at), rule, merged[at], waiting[at], kept[at],
            vetoed[at] / max(len(sample), 1),
        )
        for at, rule in enumerate(rules[:_SHOWN])
    ]  # fmt: skip
    return Worth(rows, len(rules))
