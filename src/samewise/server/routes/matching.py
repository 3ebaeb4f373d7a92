"""Look records up without storing them."""

from typing import Annotated

from fastapi import APIRouter, HTTPException
from pydantic import Field

from samewise.schema.strict import Strict
from samewise.server.context import Reader
from samewise.server.limits import MAX_BATCH, MAX_BATCH_MATCHES, MAX_MATCHES
from samewise.server.routes.bodies import ADA, Record, Text, example
from samewise.workspace.matching.results import Matches

router = APIRouter(tags=["Matching"])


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


@router.post("/match")
def match(lookup: Lookup, workspace: Reader) -> Matches:
    """The entities that a record could be, best first, each with its evidence."""
    return workspace.match(
        lookup.record, type=lookup.type, sources=lookup.sources, limit=lookup.limit
    )


@router.post("/match/batch")
def match_batch(lookup: BatchLookup, workspace: Reader) -> list[Matches]:
    """The same for many records, in their order."""
    if len(lookup.records) * lookup.limit > MAX_BATCH_MATCHES:
        raise HTTPException(413, f"records times limit may be at most {MAX_BATCH_MATCHES:,}")
    return workspace.match_all(
        lookup.records, type=lookup.type, sources=lookup.sources, limit=lookup.limit
    )


@router.get("/fields")
def fields(workspace: Reader) -> dict[str, dict[str, str]]:
    """For each entity type, the fields that are compared, and their kinds."""
    return workspace.fields()
