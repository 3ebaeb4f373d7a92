"""Put the pages, the API and the protocols together behind the guard."""

from collections.abc import Callable
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI
from starlette.middleware.cors import CORSMiddleware
from starlette.staticfiles import StaticFiles

from samewise.api.workspace import Workspace
from samewise.server.access import Access
from samewise.server.context import Turns
from samewise.server.errors import PROBLEMS, REFUSED, refusal
from samewise.server.guard import Guard
from samewise.server.pages import (
    api_reference,
    conflicts,
    entity,
    leads,
    log,
    overview,
    review,
    search,
    sign_in,
)
from samewise.server.protocols import reconciliation, yente
from samewise.server.routes import decisions, entities, matching, records


def _with_tokens(describe: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """The guard checks them, so no route declares them. A server on loopback may have none."""
    spec = describe()
    spec["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    return spec | {"security": [{"token": []}, {}]}


def create_app(workspace: Workspace, access: Access | None = None) -> FastAPI:
    access = access or Access()
    app = FastAPI(
        title="samewise",
        version=version("samewise"),
        summary="Match records, and read and change a workspace.",
        docs_url=None,  # FastAPI's own pages load their scripts from the internet
        redoc_url=None,
    )
    app.state.workspace, app.state.access, app.state.turns = workspace, access, Turns()
    for module in (matching, records, entities, decisions):
        app.include_router(module.router, prefix="/api", responses=PROBLEMS)
    for module in (yente, reconciliation):
        app.include_router(module.router, responses=PROBLEMS)
    for module in (overview, review, conflicts, leads, search, entity, log, sign_in, api_reference):
        app.include_router(module.router, include_in_schema=False)
    app.openapi = cache(partial(_with_tokens, app.openapi))  # type: ignore[method-assign]
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for error in REFUSED:
        app.add_exception_handler(error, refusal)
    app.add_middleware(Guard, access=access)
    if access.origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=access.origins,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization"],
        )
    return app
