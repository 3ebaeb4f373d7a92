"""The two entities of a review task, field by field."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import sqlalchemy as sa

from samewise.schema.adjudication import Verdict
from samewise.workspace.catalog import Catalog
from samewise.workspace.deciding.verdicts import verdicts_on
from samewise.workspace.reading.claims import claims_of
from samewise.workspace.reading.differences import Stretch, differences
from samewise.workspace.reading.feed import last_event
from samewise.workspace.reading.following import Follower
from samewise.workspace.reading.headlines import Headline, headlines
from samewise.workspace.reading.ranking import RankedTask
from samewise.workspace.reading.task_evidence import Evidence, Finding, evidence_between
from samewise.workspace.resolving.index_storage import IndexStorage
from samewise.workspace.store import tables

_MOST_RECORDS = 50  # of each entity are read
_MOST_KEPT = 30
_EVENTS = tables.events.c


@dataclass(frozen=True)
class Value:
    stretches: list[Stretch]
    records: int  # that give it; 0 if it was derived, as the names of related entities are


@dataclass(frozen=True)
class FieldRow:
    field: str
    values: tuple[list[Value], list[Value]]
    findings: list[Finding]  # none if the field is not compared


@dataclass(frozen=True)
class Side:
    headline: Headline
    records: list[str]  # those that were read, led by the one that the task names


@dataclass(frozen=True)
class Comparison:
    task: RankedTask
    sides: tuple[Side, Side]
    rows: list[FieldRow]
    evidence: Evidence
    verdicts: list[Verdict]  # the LLM's


_Counts = dict[str, Counter[str]]  # for each field, how many records give each value


def _read_side(catalog: Catalog, headline: Headline, numbers: list[int]) -> tuple[Side, _Counts]:
    stored = {row.number: row for row in catalog.rows(tables.records.c.number, numbers)}
    records, counts = (
        [stored[number] for number in numbers],
        defaultdict[str, Counter[str]](Counter),
    )
    for claim in claims_of(catalog, records, headline.type):
        if claim.current:
            counts[claim.field][claim.value] += 1
    return Side(headline, list(map(catalog.reference, records))), counts


def _values(own: Counter[str], other: Counter[str], are_equal: bool) -> list[Value]:
    """The commonest first. If the other side lacks that one, one that it has comes second."""
    rivals = [] if are_equal else list(other)
    values = [Value(differences(text, rivals), count) for text, count in own.most_common()]
    shared = (at for at, v in enumerate(values) if not any(part.differs for part in v.stretches))
    if at := next(shared, 0):
        values.insert(1, values.pop(at))
    return values


def _row(field: str, given: list[_Counts], findings: list[Finding], by_policy: bool) -> FieldRow:
    left, right = (
        counts.get(field) or Counter({text: 0 for own in findings for text in own.cleaned[side]})
        for side, counts in enumerate(given)
    )
    # Two spellings that clean to one value, such as a date's, have no difference worth marking.
    is_same = (own.level == "same" and {*own.cleaned[0]} == {*own.cleaned[1]} for own in findings)
    has_unseen = by_policy and max(len(left), len(right)) > 1  # it saw one record of each side
    are_equal = bool(findings) and all(is_same) and not has_unseen
    values = _values(left, right, are_equal), _values(right, left, are_equal)
    return FieldRow(field, values, findings)


def _rows(given: list[_Counts], evidence: Evidence) -> list[FieldRow]:
    """The name, what both sides have, and then the rest."""
    by_field = defaultdict(list)
    for finding in evidence.findings:
        by_field[finding.field].append(finding)
    fields = dict.fromkeys([*by_field, *given[0], *given[1]])
    rows = [_row(field, given, by_field[field], evidence.by_policy) for field in fields]
    return sorted(
        rows, key=lambda row: (row.field != "name", not all(row.values), not row.findings)
    )


def _compare(catalog: Catalog, storage: IndexStorage, task: RankedTask) -> Comparison | None:
    """None if this snapshot does not have the task's entities."""
    members, named = catalog.live_members(task.entities), headlines(catalog, task.entities)
    ends = list(zip(task.pair, task.entities, strict=True))
    if any(record not in members.get(entity, ()) for record, entity in ends):
        return None
    numbers = [list(dict.fromkeys([own, *members[entity]]))[:_MOST_RECORDS] for own, entity in ends]
    (left, left_counts), (right, right_counts) = (
        _read_side(catalog, named[entity], own)
        for entity, own in zip(task.entities, numbers, strict=True)
    )
    evidence = evidence_between(catalog, storage, *numbers)
    verdicts = [
        verdict
        for verdict in verdicts_on(catalog, numbers[0] + numbers[1])
        if (verdict.left in left.records) != (verdict.right in left.records)
    ]
    rows = _rows([left_counts, right_counts], evidence)
    return Comparison(task, (left, right), rows, evidence, verdicts)


class _Made(NamedTuple):
    seen: int  # the last event then
    comparisons: dict[RankedTask, Comparison]


class Comparisons(Follower[_Made]):
    """Keeps the latest, since a page asks again after each decision whether they still hold."""

    def _read(self, catalog: Catalog) -> _Made:
        return _Made(last_event(catalog), {})

    def _revise(self, catalog: Catalog, state: _Made, entities: list[int]) -> _Made:
        is_operation = _EVENTS.number > state.seen, _EVENTS.cause == _EVENTS.number
        others = sa.exists().where(*is_operation, _EVENTS.kind != "decide")
        if catalog.db.scalar(sa.select(others)):  # they may have changed the weights
            return self._read(catalog)
        changed, made = set(entities), state.comparisons.copy()
        kept = {task: own for task, own in made.items() if changed.isdisjoint(task.entities)}
        return _Made(last_event(catalog), kept)

    def of(self, catalog: Catalog, storage: IndexStorage, task: RankedTask) -> Comparison | None:
        seen, made = self.current(catalog)
        found = made.get(task) or _compare(catalog, storage, task)
        if found and seen == last_event(catalog):
            if len(made) >= _MOST_KEPT:
                made.clear()
            made[task] = found
        return found
