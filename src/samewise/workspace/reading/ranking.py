"""The review tasks, most valuable first."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl
import sqlalchemy as sa

from samewise.schema.adjudication import KEPT
from samewise.workspace.catalog import Catalog
from samewise.workspace.reading.entity import entity_now
from samewise.workspace.reading.following import Follower
from samewise.workspace.store import bulk, tables
from samewise.workspace.store.queries import among

Pair = tuple[int, int]  # a task's two records

_SIDES = "left", "right"
_TASKS, _MEMBERS = tables.tasks.c, tables.members.c
_RECORDS, _ENTITIES = tables.records.c, tables.entities.c
_KEY = pl.col("left_record") * 2**31 + pl.col("right_record")


class RankedTask(NamedTuple):
    left_record: int
    right_record: int
    left_entity: int
    right_entity: int
    score: float
    reason: str

    @property
    def pair(self) -> Pair:
        return self.left_record, self.right_record

    @property
    def entities(self) -> Pair:
        return self.left_entity, self.right_entity


@dataclass(frozen=True)
class TaskFilter:
    source: str = ""  # that either entity has a record of
    type: str = ""
    min_score: float | None = None
    max_score: float | None = None
    reason: str = ""  # text that it holds, in any case
    entity: str = ""  # on either side: its id, or a record's


def _is_among(pairs: Collection[Pair]) -> pl.Expr:
    return _KEY.is_in([left * 2**31 + right for left, right in pairs])


def _tasks_in(frame: pl.DataFrame) -> Iterator[RankedTask]:
    return map(RankedTask._make, frame.select(RankedTask._fields).iter_rows())


@dataclass(frozen=True)
class Ranked:
    tasks: pl.DataFrame
    ends: pl.DataFrame  # `record, entity, type, sources, size` for the records of tasks

    def __len__(self) -> int:
        return self.tasks.height

    @property
    def types(self) -> list[str]:
        return sorted(self.tasks["left_type"].unique())

    def narrowed(self, catalog: Catalog, wanted: TaskFilter) -> Ranked:
        tests = [pl.col("score").is_between(*_score_range(wanted))]
        if wanted.source:
            source = catalog.source_named(wanted.source)
            number = source.number if source else -1
            has_it = (pl.col(f"{side}_sources").list.contains(number) for side in _SIDES)
            tests.append(pl.any_horizontal(has_it))
        if wanted.entity:
            number = entity_now(catalog, wanted.entity).number
            tests.append(pl.any_horizontal(pl.col(f"{side}_entity") == number for side in _SIDES))
        if wanted.type:
            tests.append(pl.col("left_type") == wanted.type)
        if words := wanted.reason.strip().lower():
            tests.append(pl.col("reason").str.to_lowercase().str.contains(words, literal=True))
        return Ranked(self.tasks.filter(tests), self.ends)

    def without(self, pairs: Collection[Pair]) -> Ranked:
        return Ranked(self.tasks.filter(~_is_among(pairs)), self.ends)

    def among(self, pairs: Collection[Pair]) -> list[RankedTask]:
        return list(_tasks_in(self.tasks.filter(_is_among(pairs))))

    def rivals(self, task: RankedTask) -> dict[int, float]:
        """The other entities that either of its own is paired with, and their best scores."""
        involved = (pl.col(f"{side}_entity").is_in(task.entities) for side in _SIDES)
        best_first = self.tasks.filter(pl.any_horizontal(involved)).sort(-pl.col("score"), _KEY)
        found: dict[int, float] = {}
        for other in _tasks_in(best_first):
            for entity in set(other.entities) - set(task.entities):
                found.setdefault(entity, other.score)
        return found

    def independent(
        self, count: int, first: list[RankedTask], beside: list[RankedTask]
    ) -> list[RankedTask]:
        """`first` and then the best, but none that an answer to another or to `beside` changes.

        So a task waits while it shares an entity with one of those.
        """
        chosen: list[RankedTask] = []
        taken = {entity for task in beside for entity in task.entities}
        for candidates in (first, _tasks_in(self.tasks)):
            for task in candidates:
                if len(chosen) == count:
                    break
                if taken.isdisjoint(task.entities):
                    chosen.append(task)
                    taken.update(task.entities)
        return chosen


def _score_range(wanted: TaskFilter) -> tuple[float, float]:
    return wanted.min_score or 0, 1 if wanted.max_score is None else wanted.max_score


def _ends(catalog: Catalog, records: pl.Series) -> pl.DataFrame:
    db = catalog.db
    owners = sa.select(_MEMBERS.record, _MEMBERS.entity, _ENTITIES.type).where(
        among(db, _MEMBERS.record, records), _ENTITIES.number == _MEMBERS.entity
    )
    found = bulk.fetch(db, owners)
    members = sa.select(_MEMBERS.entity, _RECORDS.source).where(
        among(db, _MEMBERS.entity, found["entity"].unique().sort()),
        _RECORDS.number == _MEMBERS.record,
        _RECORDS.state == "live",
    )
    by_entity = bulk.fetch(db, members).group_by("entity")
    return found.join(by_entity.agg(sources=pl.col("source").unique(), size=pl.len()), on="entity")


def _ranked(catalog: Catalog, known: pl.DataFrame) -> Ranked:
    """A task's value is how many records "same" is expected to move: the smaller entity's."""
    query = sa.select(*_TASKS["left_record", "right_record", "score", "reason"])
    tasks = bulk.fetch(catalog.db, query.where(_TASKS.state != KEPT))
    records = pl.concat([tasks["left_record"], tasks["right_record"]]).unique().sort()
    unknown = records.filter(~records.is_in(known["record"].implode()))
    ends = pl.concat([known, _ends(catalog, unknown)])
    for side in _SIDES:
        tasks = tasks.join(ends.select(pl.all().name.prefix(f"{side}_")), on=f"{side}_record")
    value = pl.col("score") * pl.min_horizontal("left_size", "right_size")
    joint_size = pl.col("left_size") + pl.col("right_size")
    return Ranked(tasks.sort(value, joint_size, -_KEY, descending=True), ends)


class Ranking(Follower[Ranked]):
    """Tasks are quick to read anew. The sizes of their entities are not, so those are kept."""

    def _read(self, catalog: Catalog) -> Ranked:
        return _ranked(catalog, _ends(catalog, pl.Series([], dtype=pl.Int64)))

    def _revise(self, catalog: Catalog, state: Ranked, entities: list[int]) -> Ranked:
        return _ranked(catalog, state.ends.filter(~pl.col("entity").is_in(entities)))
