"""Page through the log from its end, with filters."""

from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from samewise.workspace.browsing.narration import Entry, narrate
from samewise.workspace.catalog import Catalog, Row
from samewise.workspace.reading.entity import entity_asked_for
from samewise.workspace.reading.feed import ENTITY_KINDS, last_event, of_entity
from samewise.workspace.store import tables

EVERY_KIND = "all"
_OPERATIONS_SEARCHED_FOR_NAMES = 2_000
_EVENTS = tables.events.c


@dataclass(frozen=True)
class LogFilter:
    """Without a kind, an entity or a cause, only operations are listed."""

    who: str = ""
    kind: str = ""
    entity: str = ""  # its id, or a record of it
    cause: int | None = None


@dataclass(frozen=True)
class LogPage:
    entries: list[Entry]  # the newest first
    effects: dict[int, int]  # for each operation among them, how many events it caused
    older: int | None  # the cursor of the next page


def _operations(upto: int, most: int | None, who: str = "") -> sa.CTE:
    """Each operation's `number` and `last` event, until `most` by `who` have been found.

    The event before an operation names the previous one as its cause, so this steps over the
    events between them, of which one load can have a million.
    """
    event, cause = tables.events.alias("event").c, tables.events.alias("cause").c

    def step(found: Any) -> sa.Select[*tuple[Any, ...]]:
        counted = sa.case((cause.who == who, 1), else_=0) if who else sa.literal_column("1")
        columns = cause.number, event.number.label("last"), cause.who
        return sa.select(*columns, (found + counted).label("found")).where(
            cause.number == event.cause
        )

    walk = step(sa.literal_column("0")).where(event.number == upto).cte("walk", recursive=True)
    further = step(walk.c.found).where(event.number == walk.c.number - 1)
    return walk.union_all(further if most is None else further.where(walk.c.found < most))


def _last_caused_by(catalog: Catalog, cause: int) -> int:
    """Causes never fall along the log, so this halves its way there."""
    low, high = cause, last_event(catalog)
    while low < high:
        middle = (low + high + 1) // 2
        is_own = catalog.rows(_EVENTS.number, [middle])[0].cause <= cause
        low, high = (middle, high) if is_own else (low, middle - 1)
    return low


def _conditions(catalog: Catalog, wanted: LogFilter, upto: int) -> list[sa.ColumnElement[bool]]:
    conditions = [_EVENTS.number <= upto]
    if wanted.kind not in ("", EVERY_KIND):
        conditions.append(_EVENTS.kind == wanted.kind)
    if wanted.entity:
        conditions.append(of_entity(catalog, entity_asked_for(catalog, wanted.entity)))
    if wanted.cause is not None:
        for row in catalog.rows(_EVENTS.number, [wanted.cause]):
            last = _last_caused_by(catalog, row.cause) if row.cause == row.number else row.number
            return [*conditions, _EVENTS.number.between(row.number, last), *_by(wanted, upto)]
        return [sa.false()]
    return conditions + _by(wanted, upto)


def _by(wanted: LogFilter, upto: int) -> list[sa.ColumnElement[bool]]:
    if not wanted.who:
        return []
    if wanted.kind not in ("", EVERY_KIND, *ENTITY_KINDS):
        return [_EVENTS.who == wanted.who]
    walk = _operations(upto, None)
    return [_EVENTS.cause.in_(sa.select(walk.c.number).where(walk.c.who == wanted.who))]


def read_log(catalog: Catalog, wanted: LogFilter, before: int | None, limit: int) -> LogPage:
    db, upto = catalog.db, last_event(catalog)
    upto = upto if before is None else min(upto, before - 1)
    query, effects = sa.select(tables.events).order_by(_EVENTS.number.desc()).limit(limit + 1), {}
    rows: list[Row]
    if wanted.kind or wanted.entity or wanted.cause is not None:
        rows = list(db.execute(query.where(*_conditions(catalog, wanted, upto))))
    else:
        walk = _operations(upto, limit + 1, wanted.who)
        spans = sa.select(walk.c.number, walk.c.last)
        found = db.execute(spans.where(walk.c.who == wanted.who) if wanted.who else spans)
        effects = {number: last - number for number, last in found}
        rows = catalog.rows(_EVENTS.number, effects)[::-1]
    older = rows[limit - 1].number if rows[limit:] else None
    return LogPage(narrate(catalog, rows[:limit]), effects, older)


def recent_users(catalog: Catalog) -> list[str]:
    walk = _operations(last_event(catalog), _OPERATIONS_SEARCHED_FOR_NAMES)
    return sorted(catalog.db.scalars(sa.select(walk.c.who).distinct()))
