"""The audit log, newest first."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse

from samewise.schema.errors import InputError
from samewise.server.context import Reader
from samewise.server.limits import MAX_NUMBER
from samewise.server.pages.filter_inputs import Text
from samewise.server.pages.rendering import page
from samewise.workspace.browsing.log import LogFilter, LogPage, read_log, recent_users
from samewise.workspace.reading.feed import last_event

router = APIRouter()

_PER_PAGE = 50
_Event = Annotated[int | None, Query(ge=0, le=MAX_NUMBER)]


@router.get("/log")
def log(
    request: Request,
    workspace: Reader,
    who: Text = "",
    kind: Text = "",
    entity: Text = "",
    event: _Event = None,
    before: _Event = None,
) -> HTMLResponse:
    wanted, fault = LogFilter(who, kind, entity.strip(), event), None
    with workspace.snapshot() as catalog:
        try:
            found = read_log(catalog, wanted, before, _PER_PAGE)
        except InputError as error:  # the form stays, so that the id can be corrected
            found, fault = LogPage([], {}, None), str(error)
        shown = {"users": recent_users(catalog), "total": last_event(catalog)}
    response = page(
        request, "log.html", log=found, wanted=wanted, before=before, fault=fault, **shown
    )
    response.status_code = 404 if fault else 200
    return response
