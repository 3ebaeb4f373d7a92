"""Answer what cannot be done: with a page for a browser, and with JSON for a program."""

import re
from itertools import takewhile
from typing import Any
from urllib.parse import urlencode

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response

from samewise.schema.errors import (
    ConfirmationError,
    DecisionError,
    NotFoundError,
    SamewiseError,
    WorkspaceError,
)
from samewise.server.pages.rendering import error_page

REFUSED = HTTPException, RequestValidationError, SamewiseError
_STATUSES = {NotFoundError: 404, ConfirmationError: 409, DecisionError: 409, WorkspaceError: 503}
_MEANINGS = {
    400: "The request cannot be read, or names an unknown host",
    401: "A token is needed",
    403: "The token is read-only, or another website sent the request",
    404: "There is no such record, entity or source",
    409: "It contradicts what stands, or looks like a mistake. Nothing was changed",
    413: "The body or the batch is too large",
    422: "A value cannot be used",
    429: "Too many changes are waiting",
    503: "The database cannot be used",
}
_FAULTS_READ, _FAULTS_SHOWN, _LONGEST_MESSAGE = 30, 3, 1_000
_UNION_MEMBER = re.compile(r"constrained-|(list|dict|union|nullable|function-\w+)\[")


class Problem(BaseModel):
    detail: str


PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": meaning} for status, meaning in _MEANINGS.items()
}


def _of_validation(error: RequestValidationError) -> tuple[int, str]:
    if isinstance(error.body, bytes):
        return 422, "send JSON, with the header Content-Type: application/json"
    too_long = [fault for fault in error.errors() if fault["type"] == "too_long"]
    by_place: dict[str, str] = {}  # of a union's members, only the first has its say
    for fault in too_long or error.errors()[:_FAULTS_READ]:
        steps = takewhile(lambda step: not _UNION_MEMBER.match(step), map(str, fault["loc"]))
        by_place.setdefault(".".join(steps), fault["msg"])
    said = [f"{place}: {message}" for place, message in by_place.items()][:_FAULTS_SHOWN]
    return 413 if too_long else 422, "; ".join(said)


def _status_and_message(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, RequestValidationError):
        return _of_validation(error)
    status = next((own for kind, own in _STATUSES.items() if isinstance(error, kind)), 422)
    return status, str(error).replace("--confirm", "?confirm=true")


def refusal(request: Request, error: Exception) -> Response:
    status, message = _status_and_message(error)
    message = message[:_LONGEST_MESSAGE].encode(errors="replace").decode()
    if request.method != "GET" or "text/html" not in request.headers.get("accept", ""):
        return JSONResponse({"detail": message}, status, getattr(error, "headers", None))
    if status == 401:
        wanted = b"?".join(filter(None, [request.scope["raw_path"], request.scope["query_string"]]))
        return RedirectResponse(f"/sign-in?{urlencode({'next': wanted})}", 303)
    return error_page(request, status, message)
