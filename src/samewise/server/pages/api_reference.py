"""The OpenAPI description as a page. The usual viewers load their scripts from the internet."""

import json
import shlex
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse
from markupsafe import Markup

from samewise.server.pages.rendering import page

router = APIRouter()

Schema = dict[str, Any]

_BOUNDS = {
    "minimum": "from {:,g}",
    "maximum": "up to {:,.10g}",
    "maxItems": "up to {:,} items",
    "maxProperties": "up to {:,} keys",
}


class Operation(NamedTuple):
    method: str
    path: str
    spec: Schema
    body: Schema | None
    answer: Schema | None
    example: str | None


def _content(holder: Schema) -> Schema | None:
    return next((own.get("schema") for own in holder.get("content", {}).values()), None)


def _name(schema: Schema) -> str | None:
    return schema["$ref"].rpartition("/")[2] if "$ref" in schema else None


def _notes(schema: Schema) -> list[str]:
    found = [
        words.format(own[key])
        for own in (schema, *schema.get("anyOf", ()))
        for key, words in _BOUNDS.items()
        if key in own
    ]
    has_default = schema.get("default") not in (None, "", [], {})
    return found + ([f"by default {json.dumps(schema['default'])}"] if has_default else [])


def _prose(text: str) -> Markup:
    """A description as a sentence, with what it has in backticks as code."""
    ended = text + "." if text and not text.endswith(".") else text
    return Markup("").join(
        Markup("<code>{}</code>").format(part) if at % 2 else part
        for at, part in enumerate(ended.split("`"))
    )


def _operations(request: Request, spec: Schema) -> Iterator[Operation]:
    token = " \\\n  -H 'Authorization: Bearer TOKEN'" * request.state.caller.has_token
    for path, methods in spec["paths"].items():
        for method, own in methods.items():
            body, example = _content(own.get("requestBody", {})), None
            described = spec["components"]["schemas"].get(_name(body or {}), {})
            for sample in described.get("examples", [])[:1]:
                example = (
                    f"curl {shlex.quote(str(request.base_url) + path[1:])}{token} \\\n"
                    f"  --json {shlex.quote(json.dumps(sample))}"
                )
            answer = _content(own["responses"].get("200", {}))
            yield Operation(method.upper(), path, own, body, answer, example)


@router.get("/docs")
def api_reference(request: Request) -> HTMLResponse:
    spec, topics = request.app.openapi(), defaultdict(list)
    for operation in _operations(request, spec):
        topics[operation.spec["tags"][0]].append(operation)
    refusals = next(iter(topics.values()))[0].spec["responses"]
    return page(
        request,
        "api_reference.html",
        topics=topics,
        schemas=spec["components"]["schemas"],
        refusals={status: own for status, own in refusals.items() if status != "200"},
        name_of=_name,
        notes_on=_notes,
        prose=_prose,
    )
