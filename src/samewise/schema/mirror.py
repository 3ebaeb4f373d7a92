"""What a graph database must do to mirror a workspace."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

EDGE_TYPES = "OWNS", "OWNS_INDIRECTLY", "CONTROLS", "DIRECTS", "WORKS_FOR"

Rows = list[dict[str, Any]]


class Position(NamedTuple):
    """How far a mirror has followed the log."""

    event: int
    operation_at: int  # the time of that event's operation, which tells a restored copy's apart
    day: str  # whose relationships it shows


@dataclass(frozen=True)
class Synced:
    event: int  # the last that the mirror has followed
    full: bool
    entities: int  # written
    retired: int
    relationships: int  # written


class Mirror(Protocol):
    """Every step can be repeated. Each call is one batch."""

    def position(self) -> Position | None: ...

    def advance(self, position: Position) -> None: ...

    def clear(self) -> None: ...

    def remove(self, ids: list[str]) -> None: ...

    def put_entities(self, entity_type: str, properties: Rows) -> None: ...

    def drop_edges(self, ids: list[str], *, inward: bool) -> None: ...

    def put_edges(self, edge_type: str, edges: Rows) -> None:
        """Each has `holder`, `subject` and `properties`."""
