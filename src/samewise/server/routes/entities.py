"""Read entities, their owners, and what has changed."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any

from fastapi import APIRouter, Query

from samewise.pipeline.explanation import Explanation
from samewise.server.context import Reader
from samewise.server.routes.bodies import Number, PageSize, Text
from samewise.workspace.reading.entity import Entity
from samewise.workspace.reading.feed import Event
from samewise.workspace.searching import Found

router = APIRouter(tags=["Entities"])


@dataclass(frozen=True)
class Owners:
    owners: list[dict[str, Any]]  # as `ubo --json` prints them
    flags: list[dict[str, Any]]


@dataclass(frozen=True)
class ChangePage:
    events: list[Event]
    next: int  # pass it as `after`
    more: bool


@router.get("/entities")
def search(
    q: Text, workspace: Reader, type: Text | None = None, limit: PageSize = 20, offset: Number = 0
) -> Found:
    """Entities by an id, or by the words of their records."""
    return workspace.search(q, type=type, limit=limit, offset=offset)


@router.get("/entities/{reference:path}")
def entity(reference: Text, workspace: Reader) -> Entity:
    """By its id, a retired id, or SOURCE:ID. `entity` is the current id."""
    return workspace.show(reference)


@router.get("/owners/{reference:path}")
def owners(
    reference: Text,
    workspace: Reader,
    threshold: Annotated[float | None, Query(gt=0, le=100)] = None,
    as_of: date | None = None,
) -> Owners:
    """A company's beneficial owners with their paths, and its risk flags."""
    found = workspace.ubo(reference, threshold=threshold, as_of=as_of)
    return Owners(found.owners.to_dicts(), found.flags.to_dicts())


@router.get("/explanation")
def explanation(left: Text, right: Text, workspace: Reader) -> Explanation:
    """Why two stored records are together or apart."""
    return workspace.explain(left, right)


@router.get("/changes")
def changes(
    workspace: Reader, after: Number = 0, limit: PageSize = 100, entity: Text | None = None
) -> ChangePage:
    """The log after a cursor, oldest first."""
    events = workspace.log(after, limit + 1, entity=entity)
    page = events[:limit]
    return ChangePage(page, page[-1].event if page else after, len(events) > limit)
