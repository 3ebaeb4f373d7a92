"""One entity. Redirects are temporary, since a merge can be undone and a record can move."""

from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Query, Request
from fastapi.responses import RedirectResponse, Response

from samewise.server.context import Reader
from samewise.server.pages.filter_inputs import Text
from samewise.server.pages.ownership_drawing import draw
from samewise.server.pages.rendering import entity_url, page
from samewise.workspace.browsing.assembly import MOST_TRACED
from samewise.workspace.browsing.dossier import dossier_of
from samewise.workspace.catalog import Catalog
from samewise.workspace.reading.entity import entity_asked_for

router = APIRouter()


def _redirect(catalog: Catalog, reference: str) -> Response:
    asked = entity_asked_for(catalog, reference)
    entity, query = catalog.survivor(asked), {}
    if not catalog.entity_named(reference):
        query["record"] = catalog.reference(catalog.record(reference))
    elif asked is not entity:
        query["from"] = catalog.entity_id(asked.number)
    url = entity_url(catalog.entity_id(entity.number))
    return RedirectResponse(url + f"?{urlencode(query)}" * bool(query), 307)


@router.get("/entity")
def entity_by_reference(workspace: Reader, ref: Text = "") -> Response:
    if not ref:
        return RedirectResponse("/search", 307)
    with workspace.snapshot() as catalog:
        return _redirect(catalog, ref)


@router.get("/entity/{reference:path}")
def entity(
    request: Request,
    workspace: Reader,
    reference: Text,
    retired: Annotated[Text, Query(alias="from")] = "",
    record: Text = "",
    records: int = 1,
    ties: int = 1,
) -> Response:
    """`records` and `ties` are the pages of those lists, and `record` is listed first."""
    with workspace.snapshot() as catalog:
        found = catalog.entity_named(reference)
        if found is None or found.state == "merged":
            return _redirect(catalog, reference)
        first = catalog.find_record(record) if record else None
        dossier = dossier_of(
            catalog, workspace.index, found,
            record_page=records, tie_page=ties, first_record=first.number if first else 0,
        )  # fmt: skip
    structure = dossier.live.structure if dossier.live else None
    return page(
        request,
        "entity.html",
        dossier=dossier,
        drawing=draw(structure) if structure else None,
        retired=retired if retired in dossier.retired else None,
        asked_record=record,
        most_traced=MOST_TRACED,
    )
