"""Successor leads, to confirm or dismiss."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse
from pydantic import BaseModel

from samewise.api.leads import Leads
from samewise.server.context import Reader
from samewise.server.pages.filter_inputs import Days, Score, Text
from samewise.server.pages.lead_timeline import timeline
from samewise.server.pages.rendering import page
from samewise.succession.summary import NOTICE
from samewise.workspace.reading.lead_list import LeadList, in_full
from samewise.workspace.reading.paging import paged

router = APIRouter()

_PAGE_SIZE = 20


class _Wanted(BaseModel):
    verdict: Literal["open", "confirmed", "dismissed", "all"] = "open"
    page: int = 1
    min_score: Score = None
    min_gap: Days = None
    max_gap: Days = None
    having: Text = ""
    without: Text = ""
    dot: Text = ""


@router.get("/leads")
def leads(request: Request, workspace: Reader, wanted: Annotated[_Wanted, Query()]) -> HTMLResponse:
    filters = wanted.model_dump(exclude={"verdict", "page"}, exclude_defaults=True)
    with workspace.snapshot() as catalog:
        stored = workspace.kept(LeadList).outlines(catalog)
        fitting = Leads(stored).filter(**filters).pairs if filters else stored
        chosen = fitting if wanted.verdict == "all" else fitting.filter(verdict=wanted.verdict)
        listed = paged(
            chosen.height,
            wanted.page,
            _PAGE_SIZE,
            lambda offset, limit: in_full(catalog, chosen.slice(offset, limit)),
        )
    return page(
        request,
        "leads.html",
        leads=listed,
        counts=dict(fitting["verdict"].value_counts().rows(), all=fitting.height),
        in_all=stored.height,
        signals=stored["matched_on"].explode().drop_nulls().unique().sort().to_list(),
        wanted=wanted,
        is_filtered=bool(filters),
        notice=NOTICE,
        timeline=timeline,
    )
