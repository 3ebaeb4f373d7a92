"""Keep in memory what is too slow to read for each request, and follow the log to keep it true."""

import threading
from abc import ABC, abstractmethod

import numpy as np
import numpy.typing as npt
import sqlalchemy as sa

from samewise.workspace.catalog import Catalog
from samewise.workspace.reading.feed import changed_entities, last_event
from samewise.workspace.store import tables
from samewise.workspace.store.queries import among, next_number

_MOST_EVENTS_FOLLOWED = 100_000  # after more, reading everything again is quicker
_ENTITIES = tables.entities.c


class Follower[State](ABC):
    """A state is never changed once it is made, so threads can share it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: tuple[str, int, State] | None = None  # with its workspace's tag and last event

    @abstractmethod
    def _read(self, catalog: Catalog) -> State: ...

    @abstractmethod
    def _revise(self, catalog: Catalog, state: State, entities: list[int]) -> State:
        """The state after these entities came, changed or went."""

    def current(self, catalog: Catalog) -> State:
        """As of this snapshot, or of a later one that another thread has had."""
        last = last_event(catalog)
        with self._lock:
            held = self._held
            if held is None or held[0] != catalog.tag or last - held[1] > _MOST_EVENTS_FOLLOWED:
                held = self._held = None  # frees its memory first
                state = self._read(catalog)
            elif last > held[1]:
                state = self._revise(catalog, held[2], sorted(changed_entities(catalog, held[1])))
            else:
                return held[2]
            self._held = catalog.tag, last, state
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
