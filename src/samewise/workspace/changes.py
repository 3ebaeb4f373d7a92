"""What an operation did to records, and so which entities need another look."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import polars as pl

from samewise.arrays.types import Ints
from samewise.formats.relationships.statements import Written


class Arrivals(NamedTuple):
    statements: pl.DataFrame  # with the `part` and `row` that each came from
    files: tuple[Written, ...]
    ids: pl.Series  # all that those files have
    is_update: bool  # the source may have others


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
    arrivals: list[Arrivals] = field(default_factory=list)  # relationships yet to be stored
    subjects: list[int] = field(default_factory=list)  # whose holders, directors or staff changed
    relinked: list[int] = field(default_factory=list)  # whose evidence from relationships did

    def note_ends(self, statements: pl.DataFrame) -> None:
        """These relationships came, went or changed."""
        self.subjects += statements["subject"].drop_nulls().unique().to_list()
        whole = statements.drop_nulls(["holder", "subject"])
        self.relinked += pl.concat([whole["holder"], whole["subject"]]).unique().to_list()

    @property
    def current(self) -> Ints:
        """Live records whose content is new to the engine."""
        return np.array([*self.added, *self.returned, *self.updated], np.int32)

    @property
    def reread(self) -> Ints:
        """Records of which the engine sees something new."""
        return np.union1d(self.current, np.array(self.relinked, np.int32))

    @property
    def count(self) -> int:
        return len(self.added) + len(self.returned) + len(self.updated) + len(self.removed)
