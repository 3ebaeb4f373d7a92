"""Find entities."""

from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse

from samewise.server.context import Reader
from samewise.server.pages.filter_inputs import Text
from samewise.server.pages.rendering import page
from samewise.workspace.browsing.ownership import listed_among
from samewise.workspace.reading.paging import paged
from samewise.workspace.searching import Found, TextSearch

router = APIRouter()

_PER_PAGE = 25
_LAST_PAGE = 400  # nobody reads so far; more words find it sooner


@router.get("/search")
def search(
    request: Request,
    workspace: Reader,
    q: Text = "",
    type: Text = "",
    number: int = Query(1, alias="page"),
) -> HTMLResponse:
    searcher, offset = workspace.kept(TextSearch), (min(max(number, 1), _LAST_PAGE) - 1) * _PER_PAGE
    with workspace.snapshot() as catalog:

        def find(start: int) -> Found:
            return searcher.find(catalog, q, limit=_PER_PAGE, offset=start, type=type or None)

        found = find(offset)
        hits = paged(
            min(found.total, _LAST_PAGE * _PER_PAGE),
            number,
            _PER_PAGE,
            lambda start, _: (found if start == offset else find(start)).hits,
        )
        counts = searcher.census.counts(catalog)
        listed = listed_among(catalog, (hit.entity for hit in hits.items))
    shown = {"hits": hits, "total": found.total, "counts": counts, "listed": listed}
    return page(request, "search.html", q=q, type=type, **shown)
