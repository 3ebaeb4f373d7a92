"""Keep in memory what is too slow to read for each request, and follow the log to keep it true."""

import threading
import time
from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt
import sqlalchemy as sa

from samewise.workspace.catalog import Catalog
from samewise.workspace.reading.feed import changed_entities
from samewise.workspace.store import tables
from samewise.workspace.store.queries import among, next_number

_MOST_EVENTS_FOLLOWED = 100_000  # after more, reading everything again is quicker
_ENTITIES, _EVENTS = tables.entities.c, tables.events.c
_LAST_MARK = sa.select(_EVENTS.number, _EVENTS.at).order_by(_EVENTS.number.desc()).limit(1)


class _Mark(NamedTuple):
    """A place in one workspace's log. A restored backup reuses numbers, but not their times."""

    event: int
    at: int


class _Held[State](NamedTuple):
    mark: _Mark
    made: float  # by the monotonic clock
    state: State


def _last_mark(db: sa.Connection) -> _Mark:
    return _Mark(*db.execute(_LAST_MARK).first() or (0, 0))


def _is_ahead(held: _Held[Any], catalog: Catalog, last: _Mark) -> bool:
    """A snapshot that began after it was made can lack its events only if they were wound back."""
    return last.event < held.mark.event and catalog.opened <= held.made


def _leads_to(mark: _Mark, catalog: Catalog, last: _Mark) -> bool:
    if not 0 < last.event - mark.event <= _MOST_EVENTS_FOLLOWED:
        return False
    return [row.at for row in catalog.rows(_EVENTS.number, [mark.event])] == [mark.at]


class Follower[State](ABC):
    """A state is never changed once it is made, so threads can share it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: _Held[State] | None = None

    @abstractmethod
    def _read(self, catalog: Catalog) -> State: ...

    @abstractmethod
    def _revise(self, catalog: Catalog, state: State, entities: list[int]) -> State:
        """The state after these entities came, changed or went."""

    def if_unchanged(self, db: sa.Connection) -> State | None:
        """The state, if it is this very snapshot's. It waits for no other thread."""
        held = self._held
        return held.state if held and held.mark == _last_mark(db) else None

    def current(self, catalog: Catalog) -> State:
        """As of this snapshot, or of a later one that another thread has had."""
        last = _last_mark(catalog.db)
        with self._lock:
            held = self._held
            if held and (last == held.mark or _is_ahead(held, catalog, last)):
                return held.state
            if held and _leads_to(held.mark, catalog, last):
                changed = sorted(changed_entities(catalog, held.mark.event))
                state = self._revise(catalog, held.state, changed)
            else:
                held = self._held = None  # frees its memory first
                state = self._read(catalog)
            self._held = _Held(last, time.monotonic(), state)
            return state


LiveByType = dict[str, npt.NDArray[np.bool_]]


class Census(Follower[LiveByType]):
    """For each type, which entity numbers are live."""

    def _read(self, catalog: Catalog) -> LiveByType:
        return self._marked(catalog, {}, sa.true())

    def _revise(self, catalog: Catalog, state: LiveByType, entities: list[int]) -> LiveByType:
        others = {name: live.copy() for name, live in state.items()}
        for live in others.values():
            live[[entity for entity in entities if entity < len(live)]] = False
        return self._marked(catalog, others, among(catalog.db, _ENTITIES.number, entities))

    def _marked(
        self, catalog: Catalog, state: LiveByType, which: sa.ColumnElement[bool]
    ) -> LiveByType:
        size = next_number(catalog.db, tables.entities)
        state = {name: np.pad(live, (0, size - len(live))) for name, live in state.items()}
        numbers = sa.func.aggregate_strings(sa.cast(_ENTITIES.number, sa.Text), ",")
        query = sa.select(_ENTITIES.type, numbers).where(_ENTITIES.state == "live", which)
        for name, listed in catalog.db.execute(query.group_by(_ENTITIES.type)):
            live = state.setdefault(name, np.zeros(size, np.bool_))
            live[np.fromstring(listed, np.int32, sep=",")] = True
        return state

    def counts(self, catalog: Catalog) -> dict[str, int]:
        """Live entities by type, the commonest first."""
        found = {name: int(np.count_nonzero(live)) for name, live in self.current(catalog).items()}
        return {name: n for name, n in sorted(found.items(), key=lambda own: -own[1]) if n}
