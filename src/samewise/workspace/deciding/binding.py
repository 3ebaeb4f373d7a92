"""Turn the standing decisions and verdicts into constraints on the records that are live now."""

from collections.abc import Container
from itertools import combinations, pairwise, product
from math import inf

import numpy as np
import sqlalchemy as sa

from samewise.arrays.types import Ints
from samewise.engine.constraints import Constraints, SharedMark
from samewise.schema.settings import Llm
from samewise.workspace.deciding.ledger import Groups, Ledger, Standing
from samewise.workspace.deciding.verdicts import VERDICTS, unlapsed
from samewise.workspace.store import bulk, tables
from samewise.workspace.store.queries import among

_FULLY_CROSSED = 300  # beyond so many records of a side, the rest face only the other's first few
_FIRST_FEW = 3
_UNIQUE = tables.unique_values.c
_MARKS = sa.select(*_UNIQUE["type", "value", "text", "scope"]).where(_UNIQUE.entity.is_(None))


def _crossed(left: list[int], right: list[int]) -> list[tuple[int, int]]:
    return [
        *product(left[:_FULLY_CROSSED], right[:_FULLY_CROSSED]),
        *product(left[_FULLY_CROSSED:], right[:_FIRST_FEW]),
        *product(left[:_FIRST_FEW], right[_FULLY_CROSSED:]),
    ]


def _as_pairs(listed: list[tuple[int, int]]) -> Ints:
    return np.array(listed, np.int32).reshape(-1, 2)


def _standing_for(records: list[int], groups: Groups, live: Container[int]) -> list[int]:
    """Each record if it is live, or else a live one of its group."""
    found = (r if r in live else next((m for m in groups.of(r) if m in live), 0) for r in records)
    return list(filter(None, found))


def _alongside(
    decision: Standing, groups: Groups, changed_at: dict[int, int]
) -> list[tuple[int, int]]:
    """The two entities' other records are bound until they change. Then the evidence decides."""
    others = [
        r for side in decision.sides for r in side[1:] if changed_at.get(r, inf) <= decision.at
    ]
    bound = [*_standing_for(decision.named[:1], groups, changed_at), *others]
    return [(bound[0], record) for record in bound[1:]]


def _held_by_llm(db: sa.Connection, llm: Llm, *, same: bool) -> Ints:
    query = unlapsed(VERDICTS.left_record, VERDICTS.right_record).where(
        VERDICTS.same == same, VERDICTS.confidence >= llm.confidence, VERDICTS.undone_by.is_(None)
    )
    return _as_pairs(bulk.fetch(db, query).rows())


def lift_marks(db: sa.Connection) -> bool:
    """A value matches again once the decision that made it shared is undone. True if any does."""
    undone = sa.select(tables.decisions.c.event).where(tables.decisions.c.undone_by.is_not(None))
    lifted = _UNIQUE.entity.is_(None), _UNIQUE.shared_by.in_(undone)
    return db.execute(sa.delete(tables.unique_values).where(*lifted)).rowcount > 0


def constraints_of(db: sa.Connection, decisions: list[Standing], llm: Llm) -> Constraints:
    """Pairs are of record numbers. A record that is gone is bound through those it was equal to."""
    joins, records = [decision for decision in decisions if decision.joins], tables.records.c
    groups = Ledger(joins).declared
    mentioned = among(db, records.number, {r for decision in decisions for r in decision.records})
    query = sa.select(records.number, records.changed_at).where(mentioned, records.state == "live")
    live = dict(db.execute(query).all())

    firsts = sorted({groups.of(decision.named[0])[0] for decision in joins})
    same = [pair for first in firsts for pair in pairwise(r for r in groups.of(first) if r in live)]
    different, also_apart, unsure = [], [], []
    for decision in (decision for decision in decisions if not decision.joins):
        sides = [_standing_for(side, groups, live) for side in decision.sides]
        crossed = [pair for two in combinations(sides, 2) for pair in _crossed(*two)]
        if decision.verdict == "unsure":
            unsure += crossed
        else:
            also_apart += crossed
        if decision.verdict == "different" and all(record in live for record in decision.named):
            different.append(crossed[0])
    return Constraints(
        _as_pairs(same),
        _as_pairs(different),
        also_apart=_as_pairs(also_apart),
        unsure=_as_pairs(unsure),
        alongside=_as_pairs([pair for d in joins for pair in _alongside(d, groups, live)]),
        vouched=_held_by_llm(db, llm, same=True),
        dismissed=_held_by_llm(db, llm, same=False),
        shared=tuple(map(SharedMark._make, db.execute(_MARKS))),
    )
