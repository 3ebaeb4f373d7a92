"""Apply a policy to rows that can match only within their group, as one company's addresses."""

import numpy as np

from samewise.arrays.hashing import mixed
from samewise.arrays.types import Ints
from samewise.engine.candidates import pairs_within
from samewise.engine.constraints import Constraints
from samewise.engine.policy.judging import judge_by_rules
from samewise.engine.policy.keys import policy_keys
from samewise.engine.policy.merging import merge_by_rules, strongest_first
from samewise.engine.policy.rulebook import Rulebook
from samewise.fields.ruled import Ruled


def cluster_within(ruled: Ruled, group: Ints) -> Ints:
    """For each row, one row that stands for its cluster, whatever order the rows came in."""
    content, rows = (
        np.zeros(len(group), np.int64),
        np.flatnonzero(np.bincount(group).take(group) > 1),
    )
    for name, column in ruled.columns.items():
        content = mixed(content + np.append(ruled.vocabularies[name].hashes, 0).take(column))
    rows, cluster = rows.take(np.argsort(content.take(rows))), np.arange(len(group), dtype=np.int32)
    ruled, group = ruled.take(rows), group.take(rows)
    book = Rulebook.of(ruled, np.arange(len(rows), dtype=np.int32))
    edges = judge_by_rules(book, *pairs_within(policy_keys(ruled, len(rows)), group))
    edges = strongest_first(edges, content.take(rows))
    cluster[rows] = rows.take(merge_by_rules(book, group, edges, Constraints()).entity)
    return cluster
