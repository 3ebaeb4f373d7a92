"""Apply a policy to rows that can match only within their group, as one company's addresses."""

import numpy as np

from samewise.arrays.hashing import distinct, mixed
from samewise.arrays.runs import neighbours, stable_order
from samewise.arrays.types import Ints, Longs
from samewise.engine.candidates import pairs_within
from samewise.engine.constraints import Constraints
from samewise.engine.graph import distinct_pairs
from samewise.engine.policy.judging import judge_by_rules
from samewise.engine.policy.keys import by_row, cells_of, policy_keys
from samewise.engine.policy.merging import merge_by_rules, strongest_first
from samewise.engine.policy.rulebook import Rulebook
from samewise.fields.ruled import Ruled

_CROWD = 8


def _cells(ruled: Ruled) -> Longs:
    """For each row, a cell so small that a rule merges any two points in it; 0 for none."""
    for rule in ruled.policy.rules:
        vocabulary = ruled.vocabularies[rule.same[0]] if len(rule.same) == 1 else None
        is_plain = rule.then == "merge" and not (rule.unless_different or rule.similar)
        if is_plain and vocabulary and vocabulary.setting.form == "point":
            return by_row(
                ruled, rule.same[0], cells_of(vocabulary, vocabulary.setting.metres / 2, 0)
            )
    return np.zeros(len(next(iter(ruled.columns.values()))), np.int64)


def _crowds(cells: Longs, group: Ints) -> Ints:
    """Pairs that join the rows of each crowded cell at once. One by one would take too long."""
    rows = np.flatnonzero(cells)
    numbered = distinct(mixed(cells.take(rows) + group.take(rows)))
    pairs = np.column_stack([rows.take(numbered.firsts.take(numbered.codes)), rows])
    return distinct_pairs(pairs[np.bincount(numbered.codes).take(numbered.codes) > _CROWD])


def _candidates(ruled: Ruled, group: Ints) -> tuple[Ints, Ints]:
    """The engine's own are all the pairs of a small group."""
    is_small = (np.bincount(group).take(group) <= _CROWD) & ruled.policy.own_candidates
    small, large = (np.flatnonzero(own).astype(np.int32) for own in (is_small, ~is_small))
    small = small.take(stable_order(group.take(small)))
    every = small.take(neighbours(group.take(small), _CROWD - 1))
    keyed = pairs_within(policy_keys(ruled.take(large), len(group)), group.take(large))
    return np.append(every[:, 0], large.take(keyed[0])), np.append(
        every[:, 1], large.take(keyed[1])
    )


def cluster_within(ruled: Ruled, group: Ints) -> Ints:
    """For each row, one row that stands for its cluster, whatever order the rows came in."""
    rows, cluster = (
        np.flatnonzero(np.bincount(group).take(group) > 1),
        np.arange(len(group), dtype=np.int32),
    )
    ruled, content = ruled.take(rows), np.zeros(len(rows), np.int64)
    for name, vocabulary in ruled.vocabularies.items():
        content = mixed(content + by_row(ruled, name, vocabulary.hashes))
    cells = _cells(ruled)
    order = np.argsort(np.where(cells, cells >> 32 << 32 | content & 0xFFFFFFFF, content))
    rows, ruled, group = rows.take(order), ruled.take(order), group.take(rows.take(order))
    book = Rulebook.of(ruled, np.arange(len(rows), dtype=np.int32))
    edges = judge_by_rules(book, *_candidates(ruled, group))
    edges, crowds = strongest_first(edges, content.take(order)), _crowds(cells.take(order), group)
    cluster[rows] = rows.take(merge_by_rules(book, group, edges, Constraints(crowds)).entity)
    return cluster
