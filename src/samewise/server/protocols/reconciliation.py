"""The reconciliation API 0.2, which OpenRefine speaks. No JSONP: any website could read it."""

from importlib.metadata import version
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Form, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from pydantic import TypeAdapter, ValidationError

from samewise.api.workspace import Workspace
from samewise.server.context import Reader
from samewise.server.limits import (
    MAX_BATCH_MATCHES,
    MAX_BODY_BYTES,
    MAX_MATCHES,
    MAX_NUMBER,
    MAX_PAGE,
    MAX_TEXT,
)
from samewise.server.pages.rendering import page
from samewise.server.protocols import reconciliation_models as models
from samewise.server.protocols import reconciliation_terms as terms
from samewise.server.protocols.lookups import as_json
from samewise.server.protocols.reconciliation_answers import extended, reconciled
from samewise.workspace.reading.headlines import headlines
from samewise.workspace.reading.identifying import live_entities

router = APIRouter(prefix="/reconcile", tags=["Reconciliation"])

Answer = models.Manifest | models.Extension | dict[str, models.Candidates]
Words = Annotated[str, Query(max_length=MAX_TEXT)]
Cursor = Annotated[int, Query(ge=0, le=MAX_NUMBER, description="How many to skip")]

_BATCH, _EXTENSION = TypeAdapter[models.Batch](models.Batch), TypeAdapter(models.ExtensionQuery)
_QUERIES = "Queries as JSON", ['{"q0": {"query": "Ilse Tannick", "type": "person"}}']
_EXTEND = "Ids and properties as JSON", ['{"ids": ["customers:2"], "properties": [{"id": "name"}]}']
_SUGGESTIONS, _PREVIEW_SIZE = 10, {"width": 420, "height": 280}
_STATED_BATCH = MAX_BATCH_MATCHES // MAX_MATCHES  # any limit is allowed for this many


def _parsed[Parsed](shape: TypeAdapter[Parsed], text: str) -> Parsed:
    try:
        return shape.validate_json(text)
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from error


def _manifest(request: Request, workspace: Workspace) -> models.Manifest:
    base = str(request.base_url).rstrip("/")
    with workspace.snapshot() as catalog:
        tag = catalog.tag
    # OpenRefine sends no token of its own to these, and it appends "?type=" as it is.
    token = request.query_params.get("api_key")
    key = f"{urlencode({'api_key': token})}&" if token else ""

    def service(path: str) -> dict[str, str]:
        return {"service_url": f"{base}/reconcile", "service_path": f"{path}?{key}".rstrip("?")}

    manifest: models.Manifest = {
        "versions": ["0.2"],
        "name": f"samewise {tag}",
        "identifierSpace": f"urn:samewise:{tag}:entity:",
        "schemaSpace": "urn:samewise:schema",
        "serviceVersion": version("samewise"),
        "defaultTypes": list(map(terms.named, workspace.fields())),
        "batchSize": _STATED_BATCH,
        "view": {"url": f"{base}/entity/{{{{id}}}}"},
        "preview": {"url": f"{base}/reconcile/preview?{key}id={{{{id}}}}", **_PREVIEW_SIZE},
        "suggest": {own: service(f"/suggest/{own}") for own in ("entity", "type", "property")},
        "extend": {"propose_properties": service("/properties"), "property_settings": []},
    }
    if request.state.caller.has_token:
        manifest["authentication"] = {"type": "apiKey", "name": "api_key", "in": "query"}
    return manifest


def _answer(
    request: Request, workspace: Workspace, queries: str | None, extend: str | None
) -> Response:
    queries = queries or request.query_params.get("queries")
    extend = extend or request.query_params.get("extend")
    if queries:
        return as_json(reconciled(workspace, _parsed(_BATCH, queries)))
    if extend:
        return as_json(extended(workspace, _parsed(_EXTENSION, extend)))
    if request.method == "POST":
        raise HTTPException(400, "send a form with the field `queries` or `extend`")
    return as_json(_manifest(request, workspace))


@router.get("", response_model=Answer)
def reconcile(
    request: Request,
    workspace: Reader,
    queries: Annotated[str | None, Query(description=_QUERIES[0], examples=_QUERIES[1])] = None,
    extend: Annotated[str | None, Query(description=_EXTEND[0], examples=_EXTEND[1])] = None,
) -> Response:
    """The service's manifest, or the answer to `queries` or `extend`."""
    return _answer(request, workspace, queries, extend)


@router.post("", response_model=Answer, form_limits={"max_part_size": MAX_BODY_BYTES})
def reconcile_form(
    request: Request,
    workspace: Reader,
    queries: Annotated[str | None, Form(description=_QUERIES[0], examples=_QUERIES[1])] = None,
    extend: Annotated[str | None, Form(description=_EXTEND[0], examples=_EXTEND[1])] = None,
) -> Response:
    """Candidates for `queries`, or the values that `extend` asks for."""
    return _answer(request, workspace, queries, extend)


def _some(prefix: str, choices: list[models.Named], cursor: int) -> models.Suggestions:
    found = terms.starting_with(prefix, choices)[cursor : cursor + _SUGGESTIONS]
    return {"result": [{"id": own["id"], "name": own["name"]} for own in found]}


@router.get("/suggest/entity")
def suggest_entities(
    workspace: Reader, prefix: Words = "", type: Words = "", cursor: Cursor = 0
) -> models.Suggestions:
    """Entities by the start of their words, or by id."""
    wanted = type if type in workspace.fields() else None
    hits = workspace.search(prefix, limit=_SUGGESTIONS, offset=cursor, type=wanted).hits
    return {
        "result": [
            {
                "id": hit.entity,
                "name": hit.name or hit.entity,
                "description": terms.description(hit.golden),
                "notable": [terms.named(hit.type)],
            }
            for hit in hits
        ]
    }


@router.get("/suggest/type")
def suggest_types(workspace: Reader, prefix: Words = "", cursor: Cursor = 0) -> models.Suggestions:
    """The workspace's types of entity."""
    return _some(prefix, list(map(terms.named, workspace.fields())), cursor)


@router.get("/suggest/property")
def suggest_properties(
    workspace: Reader, prefix: Words = "", cursor: Cursor = 0
) -> models.Suggestions:
    """The workspace's fields."""
    return _some(prefix, terms.properties_of(workspace), cursor)


@router.get("/properties")
def propose_properties(
    request: Request,
    workspace: Reader,
    type: Words = "",
    limit: Annotated[int | None, Query(ge=0, le=MAX_PAGE)] = None,
) -> models.Proposal:
    """What `extend` can give for entities of a type."""
    type = type or request.query_params.get("?type", "")
    found: models.Proposal = {"type": type, "properties": terms.properties_of(workspace, type)}
    return {**found, "properties": found["properties"][:limit], "limit": limit} if limit else found


@router.get("/preview", response_class=HTMLResponse)
def preview(request: Request, workspace: Reader, id: Words) -> HTMLResponse:
    """An entity's golden values, for a small frame."""
    with workspace.snapshot() as catalog:
        found = headlines(catalog, live_entities(catalog, [id]).values())
    response = page(request, "preview.html", entity=next(iter(found.values()), None), id=id)
    response.status_code = 200 if found else 404
    return response
