"""Turn a reviewer's decisions into constraints on the engine."""

from dataclasses import replace

import numpy as np

from samewise.arrays.types import Longs
from samewise.engine.clustering import Constraints
from samewise.engine.graph import components
from samewise.formats.decisions import Decision, decided_pairs
from samewise.formats.records import Records
from samewise.schema.errors import DecisionError


def apply_decisions(
    decisions: list[Decision], records: Records, link: bool
) -> tuple[Records, Constraints]:
    """Records decided to be the same get one type: company, if any of them is one."""
    if not decisions:
        return records, Constraints(np.empty((0, 2), np.int32), np.empty((0, 2), np.int32), link)
    pairs = decided_pairs(decisions, records)
    is_same = np.array([decision.same for decision in decisions])
    group = components(len(records), pairs[is_same, 0], pairs[is_same, 1])
    for at in np.flatnonzero(~is_same & (group[pairs[:, 0]] == group[pairs[:, 1]]))[:1]:
        left, right = map(records.reference, pairs[at])
        raise DecisionError(
            f"{decisions[at].place} says that {left} and {right} are different, "
            "but other decisions make them the same"
        )
    is_company = np.bincount(group, records.is_company, len(records)).take(group) > 0
    same = pairs[is_same & (pairs[:, 0] != pairs[:, 1])]
    return replace(records, is_company=is_company), Constraints(same, pairs[~is_same], link)


def among(constraints: Constraints, members: Longs) -> Constraints:
    """The constraints between these records, renumbered by their position in `members`."""
    same, different = (
        np.searchsorted(members, pairs[np.isin(pairs, members).all(axis=1)]).astype(np.int32)
        for pairs in (constraints.same, constraints.different)
    )
    return Constraints(same, different, constraints.link)
