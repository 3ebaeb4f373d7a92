"""What an operation did to records, and so which entities need another look."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from samewise.arrays.types import Ints


@dataclass
class Changes:
    """Records, by number."""

    added: list[int] = field(default_factory=list)
    returned: list[int] = field(default_factory=list)  # once removed, or expected since a rekey
    updated: list[int] = field(default_factory=list)
    removed: list[int] = field(default_factory=list)
    erased: list[int] = field(default_factory=list)
    touched: list[int] = field(default_factory=list)  # as they were, but decided on or referred to
    # A record takes on its predecessor's entity if nothing else is left of that.
    predecessors: dict[int, int] = field(default_factory=dict)
    restored: dict[int, list[int]] = field(default_factory=dict)  # entities go back to these
    kept_entity: int | None = None  # survives a merge although it is not the oldest
    needs_refit: bool = False
    sources: set[int] = field(default_factory=set)  # those with records in `current`
    at_hand: dict[int, pl.DataFrame] = field(default_factory=dict)  # whole sources, as fetched

    @property
    def current(self) -> Ints:
        """Live records whose content is new to the engine."""
        return np.array([*self.added, *self.returned, *self.updated], np.int32)

    @property
    def count(self) -> int:
        return len(self.added) + len(self.returned) + len(self.updated) + len(self.removed)
