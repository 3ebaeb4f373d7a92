"""The decisions that stand, and whether a new one agrees with them."""

import json
from collections import defaultdict, deque
from collections.abc import Iterable
from typing import NamedTuple

import sqlalchemy as sa

from samewise.workspace.catalog import Row
from samewise.workspace.store import tables

JOINING = ("same", "rekey")


class Standing(NamedTuple):
    event: int
    verdict: str
    sides: list[list[int]]  # whole entities at the time; the records that were named come first
    at: int

    @classmethod
    def of(cls, row: Row) -> Standing:
        return cls(row.event, row.verdict, json.loads(row.sides), row.at)

    @property
    def joins(self) -> bool:
        return self.verdict in JOINING

    @property
    def named(self) -> list[int]:
        return [side[0] for side in self.sides]

    @property
    def records(self) -> list[int]:
        return [record for side in self.sides for record in side]

    def stored(self) -> dict[str, object]:
        return self._asdict() | {"sides": json.dumps(self.sides)}


def standing_decisions(db: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Standing]:
    query = sa.select(tables.decisions).where(tables.decisions.c.undone_by.is_(None), *conditions)
    return [Standing.of(row) for row in db.execute(query.order_by(tables.decisions.c.event))]


class Groups:
    """Records joined into groups, each knowing which sides of which decisions it holds."""

    def __init__(self) -> None:
        self._members: dict[int, list[int]] = {}
        self._sides: dict[int, dict[int, set[int]]] = defaultdict(dict)  # by first member

    def of(self, record: int) -> list[int]:
        return self._members.setdefault(record, [record])

    def together(self, a: int, b: int) -> bool:
        return self.of(a) is self.of(b)

    def join(self, a: int, b: int) -> None:
        small, large = sorted((self.of(a), self.of(b)), key=len)
        if small is not large:
            large += small
            self._members.update(dict.fromkeys(small, large))
            for event, sides in self._sides.pop(small[0], {}).items():
                self._sides[large[0]].setdefault(event, set()).update(sides)

    def note(self, decision: Standing) -> None:
        for at, side in enumerate(decision.sides):
            for record in side:
                self._sides[self.of(record)[0]].setdefault(decision.event, set()).add(at)

    def between(self, a: int, b: int) -> set[int]:
        """The decisions with one side in the group of `a`, and another in that of `b`."""
        if self.together(a, b):
            return set()
        left, right = self._sides[self.of(a)[0]], self._sides[self.of(b)[0]]
        return {
            event for event in left.keys() & right.keys() if len(left[event] | right[event]) > 1
        }


class Ledger:
    def __init__(self, decisions: list[Standing], entities: Iterable[list[int]] = ()) -> None:
        """`entities` are the live records of each entity that matters."""
        self.decisions: dict[int, Standing] = {}
        self.declared = Groups()  # joined by decisions alone
        self.entities = Groups()  # and by evidence
        self._said: set[tuple[frozenset[int], str]] = set()
        self._joins_of: dict[int, list[Standing]] = defaultdict(list)
        for members in entities:
            for record in members:
                self.entities.join(members[0], record)
        for decision in decisions:
            self.add(decision)

    def add(self, decision: Standing) -> None:
        self.decisions[decision.event] = decision
        self._said.add((frozenset(decision.named), decision.verdict))
        for groups in (self.declared, self.entities):
            if decision.joins:
                groups.join(*decision.named)
            else:
                groups.note(decision)
        for record in decision.records if decision.joins else ():
            self._joins_of[record].append(decision)

    def has(self, a: int, b: int, verdict: str) -> bool:
        return (frozenset((a, b)), verdict) in self._said

    def parting(self, a: int, b: int, whole_entities: bool) -> list[Standing]:
        """The decisions that keep these two records apart, or else their entities."""
        events = self.declared.between(a, b)
        events |= self.entities.between(a, b) if whole_entities else set()
        return [self.decisions[event] for event in sorted(events) if event in self.decisions]

    def chain(self, a: int, b: int) -> list[Standing]:
        """The decisions that lead from one record to the other, if they alone join them."""
        paths: dict[int, list[Standing]] = {a: []}
        queue = deque([a] if self.declared.together(a, b) else [])
        while queue and b not in paths:
            record = queue.popleft()
            for decision in (d for d in self._joins_of[record] if record in d.named):
                for other in set(decision.named) - paths.keys():
                    paths[other] = [*paths[record], decision]
                    queue.append(other)
        return paths.get(b, [])

    def spanning(self, a: int, b: int) -> list[Standing]:
        """The decisions that joined an entity with one of these records to one with the other."""
        return [
            decision
            for decision in self._joins_of[a]
            if any(b in side and a not in side for side in decision.sides)
        ]


def rekeyed(db: sa.Connection) -> Groups:
    """Each group is one record under all the ids that it has had."""
    return Ledger(standing_decisions(db, tables.decisions.c.verdict == "rekey")).declared
