"""Add, update, read and remove records."""

from typing import Annotated

from fastapi import APIRouter, HTTPException
from pydantic import Field

from samewise.schema.strict import Strict
from samewise.server.context import Reader, Writer
from samewise.server.limits import MAX_BATCH
from samewise.server.routes.bodies import Record, Text
from samewise.server.sizes import check_values
from samewise.workspace.loading.single_records import StoredRecord, read_record
from samewise.workspace.reports import Report

router = APIRouter(tags=["Records"])


class Records(Strict):
    records: Annotated[list[Record], Field(min_length=1, max_length=MAX_BATCH)]


@router.post("/records/{source}")
def store_records(
    source: Text, body: Records, workspace: Writer, confirm: bool = False, why: Text | None = None
) -> Report:
    """Add or replace records, all or none. Each has an `id`."""
    check_values(body.records)
    return workspace.store(source, body.records, confirm=confirm, why=why)


@router.put("/records/{source}/{id:path}")
def store_record(
    source: Text, id: Text, record: Record, workspace: Writer, confirm: bool = False,
    why: Text | None = None,
) -> Report:  # fmt: skip
    """Add a record, or replace all its values."""
    if record.get("id", id) != id:
        raise HTTPException(422, "the record's id is not the one in the address")
    return workspace.store(source, [record | {"id": id}], confirm=confirm, why=why)


@router.get("/records/{source}/{id:path}")
def record(source: Text, id: Text, workspace: Reader) -> StoredRecord:
    """A record's values as they were stored, and its entity."""
    with workspace.snapshot() as catalog:
        return read_record(catalog, source, id)


@router.delete("/records/{source}/{id:path}")
def remove_record(source: Text, id: Text, workspace: Writer, why: Text | None = None) -> Report:
    """Remove a record. Its values stay in the entity's history."""
    return workspace.remove(source, id, why=why)
