"""The first page: what the workspace holds, and what waits."""

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

from samewise.server.context import Reader
from samewise.server.pages.rendering import page
from samewise.workspace.browsing.overview import IgnoredCache, overview_of
from samewise.workspace.searching import TextSearch

router = APIRouter()


@router.get("/")
def overview(request: Request, workspace: Reader) -> HTMLResponse:
    census = workspace.kept(TextSearch).census
    with workspace.snapshot() as catalog:
        found = overview_of(catalog, workspace.index, census, workspace.kept(IgnoredCache))
    return page(request, "overview.html", overview=found)
