"""The part of yente's API that screening and enrichment use."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Query, Request, Response
from fastapi.responses import RedirectResponse

from samewise.schema.errors import WorkspaceError
from samewise.server.context import Reader
from samewise.server.limits import MAX_TEXT
from samewise.server.protocols import yente_models as models
from samewise.server.protocols.lookups import as_json
from samewise.server.protocols.yente_entities import shown, with_relationships
from samewise.server.protocols.yente_matching import ALL_SOURCES, responses
from samewise.server.sizes import check_size
from samewise.workspace.describing import Describer
from samewise.workspace.reading.feed import last_event

router = APIRouter(tags=["yente"])

_DATASET = Path(max_length=MAX_TEXT, description="`default`, or a source", examples=[ALL_SOURCES])
_ID = Path(max_length=MAX_TEXT, description="Of an entity or of a record")


@router.post("/match/{dataset:path}", response_model=models.YenteResponses)
def yente_match(
    dataset: Annotated[str, _DATASET],
    body: models.YenteQueries,
    options: Annotated[models.YenteOptions, Query()],
    workspace: Reader,
) -> Response:
    """Match FollowTheMoney entities. Namesakes come back too, each with its `outcome`."""
    if not body.queries:
        raise HTTPException(400, "there are no queries")
    check_size(len(body.queries), options.limit)
    found = responses(workspace, dataset, body.queries, options)
    return as_json({"responses": found, "matcher": {}, "limit": options.limit})


@router.get(
    "/entities/{id:path}",
    response_model=models.YenteEntity,
    responses={308: {"description": "The id is retired, or is a record's"}},
)
def yente_entity(
    id: Annotated[str, _ID], request: Request, workspace: Reader, nested: bool = True
) -> Response:
    """An entity as FollowTheMoney, and unless `nested` is false its relationships."""
    with workspace.snapshot() as catalog:
        describer = Describer(catalog)
        number = describer.entity_meant(id)
        if not (described := describer.entities([number])):
            raise HTTPException(404, f"entity {catalog.entity_id(number)} was removed")
        entity = shown(described[number])
        if entity["id"] != id:
            query = request.url.query
            return RedirectResponse(f"/entities/{entity['id']}{'?' * bool(query)}{query}", 308)
        return as_json(with_relationships(catalog, number, entity) if nested else entity)


@router.get("/catalog")
def yente_catalog(workspace: Reader) -> models.YenteCatalog:
    """The sources, as datasets. Their version is the number of the log's last event."""
    with workspace.snapshot() as catalog:
        names, version = [own.name for own in catalog.sources.values()], str(last_event(catalog))
    children = {name: list[str]() for name in names} | {ALL_SOURCES: names}
    datasets: list[models.YenteDataset] = [
        {
            "name": name,
            "title": "All sources" if name == ALL_SOURCES else name,
            "load": True,
            "version": version,
            "index_version": version,
            "index_current": True,
            "children": own,
        }
        for name, own in children.items()
    ]
    return {"datasets": datasets, "current": list(children), "outdated": [], "index_stale": False}


@router.get("/algorithms")
def yente_algorithms() -> models.YenteAlgorithms:
    """There is one way to score."""
    only = {"name": models.ALGORITHM, "description": "The workspace's own weights, or its policy"}
    return {"algorithms": [only], "default": models.ALGORITHM, "best": models.ALGORITHM}


@router.get("/healthz")
async def health() -> dict[str, str]:
    """Whether the server runs. It takes no token."""
    return {"status": "ok"}


@router.get("/readyz")
def readiness(workspace: Reader) -> dict[str, str]:
    """Whether it can read its database. It takes no token."""
    try:
        with workspace.snapshot():
            return {"status": "ok"}
    except WorkspaceError as error:  # whose message names the database
        raise HTTPException(503, "the database cannot be read") from error
