"""Publish leads to OpenSearch or Elasticsearch, over the HTTP API that they have in common."""

import datetime as dt
import json
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any

import polars as pl
import urllib3

from samewise.connectors.http import Server, cause_in
from samewise.schema.errors import InputError, ServiceError
from samewise.schema.progress import Progress

RETRIES = urllib3.Retry(
    total=5,
    connect=1,
    read=0,
    other=0,
    status_forcelist=(429, 503),
    allowed_methods=None,
    backoff_factor=1,
)
_DOCUMENTS_PER_BULK = 1_000
_OWNER = {"written_by": "samewise"}
_KEYWORD = {"type": "keyword", "ignore_above": 1024}
_DATES = ("_date", "_started", "_seen", "generated_at")


@dataclass(frozen=True)
class Published:
    alias: str
    index: str
    leads: int
    replaced: list[str]  # the indexes that the alias had


def _mapping(name: str, kind: Any) -> dict[str, Any]:
    while isinstance(kind, pl.List):
        kind = kind.inner
    if isinstance(kind, pl.Struct):
        members = {"properties": {own.name: _mapping(own.name, own.dtype) for own in kind.fields}}
        return members | ({"type": "nested"} if name == "signals" else {})
    if kind.is_numeric() or kind == pl.Boolean:
        return {"type": "double" if kind.is_float() else "long" if kind.is_integer() else "boolean"}
    if name.endswith(_DATES):
        return {"type": "date", "ignore_malformed": True}
    return _KEYWORD | ({"fields": {"text": {"type": "text"}}} if name.endswith("_name") else {})


def _login() -> dict[str, str]:
    if key := os.environ.get("SEARCH_API_KEY"):
        return {"Authorization": f"ApiKey {key.strip()}"}
    if password := os.environ.get("SEARCH_PASSWORD"):
        login = f"{os.environ.get('SEARCH_USERNAME', 'admin')}:{password}"
        return urllib3.make_headers(basic_auth=login, basic_auth_encoding="utf-8")
    return {}


def _bulks(pairs: pl.DataFrame) -> Iterator[bytes]:
    for piece in pairs.iter_slices(_DOCUMENTS_PER_BULK):
        lines = zip(piece["id"], piece.write_ndjson().split("\n"), strict=False)
        yield "".join(
            f"{json.dumps({'index': {'_id': id_}})}\n{own}\n" for id_, own in lines
        ).encode()


class _Cluster:
    def __init__(self, server: Server) -> None:
        self._server = server

    def call(self, method: str, path: str, body: Any = None, **options: Any) -> Any:
        content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        response = self._server.request(method, path, content, **options)
        with suppress(ValueError):
            if isinstance(answer := response.json(), dict):
                return answer if response.status == 200 else {}
        raise ServiceError(f"{self._server.url} does not answer like OpenSearch or Elasticsearch")

    def indexes_behind(self, alias: str) -> dict[str, bool]:
        """Each with whether it is one of ours."""
        found = self.call("GET", f"/{alias}/_mapping", also=(404,))
        if alias in found:
            raise ServiceError(
                f"{alias} is an index there, so it cannot be the alias; choose another"
            )
        return {name: own["mappings"].get("_meta") == _OWNER for name, own in found.items()}

    def fill(self, index: str, pairs: pl.DataFrame, progress: Progress) -> None:
        """A bulk request answers 200 even where its items fail."""
        for number, bulk in enumerate(_bulks(pairs)):
            progress(f"Publishing: {number * _DOCUMENTS_PER_BULK:,} of {pairs.height:,}")
            answer = self.call("POST", f"/{index}/_bulk", bulk, content_type="application/x-ndjson")
            if failed := [item["index"] for item in answer["items"] if "error" in item["index"]]:
                raise ServiceError(
                    f"the server refused {len(failed):,} leads, such as {failed[0]['_id']}: "
                    f"{cause_in(failed[0]['error'])}"
                )
        self.call("POST", f"/{index}/_refresh")
        if (count := self.call("GET", f"/{index}/_count")["count"]) != pairs.height:
            raise ServiceError(f"the server holds {count:,} of the {pairs.height:,} leads")


def publish(url: str, alias: str, pairs: pl.DataFrame, progress: Progress) -> Published:
    """Fills a new index, and then moves the alias in one step. A failure leaves it as it was."""
    if not re.fullmatch(r"[a-z0-9][a-z0-9_.-]{0,200}", alias):
        raise InputError(f"{alias!r} is no alias; use lower-case letters, digits and hyphens")
    now = dt.datetime.now(dt.UTC)
    run = f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
    pairs = pairs.with_columns(
        run_id=pl.lit(run), generated_at=pl.lit(now.isoformat(timespec="seconds"))
    )
    mappings = _mapping("", pl.Struct(pairs.schema)) | {"dynamic": "strict", "_meta": _OWNER}
    with closing(Server(url, _login(), RETRIES)) as server:
        cluster, index = _Cluster(server), f"{alias}-{run}"
        cluster.indexes_behind(alias)
        cluster.call("PUT", f"/{index}", {"mappings": mappings})
        try:
            cluster.fill(index, pairs, progress)
            earlier = cluster.indexes_behind(alias)
        except BaseException:
            with suppress(ServiceError):
                cluster.call("DELETE", f"/{index}")
            raise
        actions = [
            {"remove_index": {"index": name}}
            if is_ours
            else {"remove": {"index": name, "alias": alias}}
            for name, is_ours in earlier.items()
        ]
        cluster.call(
            "POST", "/_aliases", {"actions": [*actions, {"add": {"index": index, "alias": alias}}]}
        )
    return Published(alias, index, pairs.height, sorted(earlier))
