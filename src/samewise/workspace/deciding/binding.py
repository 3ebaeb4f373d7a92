"""Turn the standing decisions into constraints on the records that are live now."""

from itertools import combinations, pairwise, product

import numpy as np

from samewise.arrays.types import Ints
from samewise.engine.constraints import Constraints
from samewise.workspace.catalog import Catalog
from samewise.workspace.deciding.ledger import Groups, Ledger, standing_decisions
from samewise.workspace.store import tables

_FULLY_CROSSED = 300  # beyond so many records of a side, the rest face only the other's first few
_FIRST_FEW = 3


def _crossed(left: list[int], right: list[int]) -> list[tuple[int, int]]:
    return [
        *product(left[:_FULLY_CROSSED], right[:_FULLY_CROSSED]),
        *product(left[_FULLY_CROSSED:], right[:_FIRST_FEW]),
        *product(left[:_FIRST_FEW], right[_FULLY_CROSSED:]),
    ]


def _as_pairs(listed: list[tuple[int, int]]) -> Ints:
    return np.array(listed, np.int32).reshape(-1, 2)


def _standing_for(records: list[int], groups: Groups, live: set[int]) -> list[int]:
    """Each record if it is live, or else a live one of its group."""
    found = (r if r in live else next((m for m in groups.of(r) if m in live), 0) for r in records)
    return list(filter(None, found))


def constraints_of(catalog: Catalog) -> Constraints:
    """Pairs are of record numbers. A record that is gone is bound through those it was equal to."""
    decisions = standing_decisions(catalog.db)
    joins = [decision for decision in decisions if decision.joins]
    groups = Ledger(joins).declared
    ids = Ledger([decision for decision in joins if decision.verdict == "rekey"]).declared
    mentioned = {record for decision in decisions for record in decision.records}
    rows = catalog.rows(tables.records.c.number, mentioned)
    live = {row.number for row in rows if row.state == "live"}

    firsts = sorted({groups.of(decision.named[0])[0] for decision in joins})
    same = [pair for first in firsts for pair in pairwise(r for r in groups.of(first) if r in live)]
    different, remains = [], []
    apart: dict[bool, list[tuple[int, int]]] = {True: [], False: []}  # by whether it is unsure
    for decision in decisions:
        sides = [
            _standing_for(side, ids if decision.joins else groups, live) for side in decision.sides
        ]
        is_whole = len(_standing_for(decision.named, ids, live)) == len(sides)
        if decision.joins:
            if decision.verdict == "same" and all(sides) and not is_whole:
                remains.append((sides[0][0], sides[1][0]))  # of the two entities
            continue
        crossed = [pair for two in combinations(sides, 2) for pair in _crossed(*two)]
        apart[decision.verdict == "unsure"] += crossed
        if decision.verdict == "different" and is_whole:
            different.append(crossed[0])
    return Constraints(
        _as_pairs(same),
        _as_pairs(different),
        also_apart=_as_pairs(apart[False]),
        unsure=_as_pairs(apart[True]),
        same_id=_as_pairs(remains),
    )
