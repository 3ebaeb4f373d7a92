"""Look records up without storing them."""

from typing import Annotated

from fastapi import APIRouter, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Field, TypeAdapter

from samewise.schema.strict import Strict
from samewise.server.context import Reader
from samewise.server.limits import MAX_BATCH, MAX_MATCHES
from samewise.server.routes.bodies import ADA, Record, Text, example
from samewise.server.sizes import check_size, check_values
from samewise.workspace.matching.queries import rows_for
from samewise.workspace.matching.results import Matches

router = APIRouter(tags=["Matching"])

_FEW_ROWS = 3
_ONE, _MANY = TypeAdapter(Matches), TypeAdapter(list[Matches])


class _Options(Strict):
    type: Text | None = Field(None, description="Such as person or company; by default each.")
    sources: list[Text] | None = Field(None, description="Only entities with a record in these.")
    limit: int = Field(5, ge=1, le=MAX_MATCHES, description="The most matches for one record.")


class Lookup(_Options):
    model_config = example(record=ADA)
    record: Record


class BatchLookup(_Options):
    model_config = example(records=[ADA, {"name": "Bo Tannick"}], limit=3)
    records: Annotated[list[Record], Field(max_length=MAX_BATCH)]


def _as_json(answer: bytes) -> Response:
    """FastAPI would check an answer against its model first, which adds a fifth to the time."""
    return Response(answer, media_type="application/json")


@router.post("/match", response_model=Matches)
async def match(lookup: Lookup, workspace: Reader) -> Response:
    """The entities that a record could be, best first, each with its evidence."""
    record, options = lookup.record, dict(lookup)
    del options["record"]
    # Handing a small lookup to a thread adds a fifth to its time.
    is_small = rows_for(record) <= _FEW_ROWS
    found = workspace.match_at_once(record, **options) if is_small else None
    found = found or await run_in_threadpool(workspace.match, record, **options)
    return _as_json(_ONE.dump_json(found))


@router.post("/match/batch", response_model=list[Matches])
def match_batch(lookup: BatchLookup, workspace: Reader) -> Response:
    """The same for many records, in their order."""
    check_size(len(lookup.records), lookup.limit)
    check_values(lookup.records)
    found = workspace.match_all(
        lookup.records, type=lookup.type, sources=lookup.sources, limit=lookup.limit
    )
    return _as_json(_MANY.dump_json(found))


@router.get("/fields")
def fields(workspace: Reader) -> dict[str, dict[str, str]]:
    """For each entity type, the fields that are compared, and their kinds."""
    return workspace.fields()
