"""Conflicts to settle, and held mutations to approve or reject."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

from samewise.server.context import Reader
from samewise.server.pages import rendering
from samewise.server.pages.filter_inputs import Text
from samewise.workspace.reading.contested import held_changes, open_conflicts
from samewise.workspace.reading.entity import entity_now
from samewise.workspace.reading.headlines import headline_of
from samewise.workspace.reading.paging import paged
from samewise.workspace.reading.queue import count_conflicts, count_held

router = APIRouter()

_PAGE_SIZE = 15
_LISTS: dict[str, Callable[..., list[Any]]] = {"conflicts": open_conflicts, "held": held_changes}


@router.get("/conflicts")
def conflicts(
    request: Request,
    workspace: Reader,
    show: Literal["conflicts", "held"] | None = None,
    page: int = 1,
    entity: Text = "",
) -> HTMLResponse:
    """Without `show`, the first of the two lists that has anything."""
    with workspace.snapshot() as catalog:
        only = entity_now(catalog, entity) if entity else None
        number, subject = only.number if only else None, headline_of(catalog, only)
        counts = {
            "conflicts": count_conflicts(catalog, number),
            "held": count_held(catalog, number),
        }
        show = show or ("held" if counts["held"] and not counts["conflicts"] else "conflicts")
        listed = paged(
            counts[show], page, _PAGE_SIZE, partial(_LISTS[show], catalog, entity=number)
        )
    return rendering.page(
        request,
        "conflicts.html",
        show=show,
        counts=counts,
        listed=listed,
        entity=entity,
        subject=subject,
    )
