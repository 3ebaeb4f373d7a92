"""Store, read and remove records by their ids, without a file."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import polars as pl
import sqlalchemy as sa

from samewise.formats.readers.frames import as_text
from samewise.formats.records import given_ids
from samewise.formats.relationships.recognising import with_relationships
from samewise.formats.table import Table, check_width
from samewise.schema.errors import InputError, NotFoundError
from samewise.schema.limits import MAX_CELL_BYTES
from samewise.schema.settings import Source
from samewise.workspace.catalog import Catalog, Row
from samewise.workspace.changes import Changes
from samewise.workspace.loading.load import named_sources
from samewise.workspace.operation import Operation
from samewise.workspace.store import tables
from samewise.workspace.store.queries import among

Cells = Mapping[str, str | Sequence[str] | None]


@dataclass(frozen=True)
class StoredRecord:
    record: str
    entity: str
    rows: list[dict[str, str]]  # several, if it had lists or rows of its file shared the id


def _rows(record: Cells) -> Iterator[dict[str, str | None]]:
    """One for each value of its longest list. Shorter lists repeat their first value."""
    lists: dict[str, Sequence[str | None]] = {
        header: [own] if isinstance(own, str) else own or [None] for header, own in record.items()
    }
    if any(len(text.encode()) > MAX_CELL_BYTES for own in lists.values() for text in own if text):
        raise InputError(f"a value may have at most {MAX_CELL_BYTES:,} bytes")
    for row in range(max(map(len, lists.values()), default=1)):
        yield {header: own[row if row < len(own) else 0] for header, own in lists.items()}


def _with_one_id(frame: pl.DataFrame, id_column: str) -> pl.DataFrame:
    """Records may give it under `id`, under the source's own header, or under both."""
    ids = [h for h in frame.columns if h.strip().lower() in ("id", id_column.lower())]
    if not ids:
        return frame
    id_ = frame.select(pl.coalesce(ids)).to_series().alias(id_column)
    if any((frame[header] != id_).any() for header in ids):
        raise InputError(f"a record has two different ids, under {' and '.join(ids)}")
    return frame.drop(ids).insert_column(0, id_)


def _states_relationships(op: Operation, source: int) -> bool:
    stated = tables.relationships.c
    return op.db.scalar(sa.select(stated.number).where(stated.source == source)) is not None


def table_of(op: Operation, name: str, records: Sequence[Cells]) -> tuple[Table, list[str]]:
    """Also returns their ids. Each has its own under `id`, or under the source's id column."""
    given, stored = op.given.sources.get(name, Source()), op.catalog.source_named(name)
    id_column = given.id or (stored and stored.id_column) or "id"
    headers = dict.fromkeys(header for record in records for header in record)
    check_width(len({*headers, *(stored.headers if stored else ())}), name)
    rows = [row for record in records for row in _rows(record)]
    cells = {header: [row.get(header) for row in rows] for header in headers}
    frame = pl.DataFrame(cells, schema=dict.fromkeys(headers, pl.String))
    table = with_relationships(as_text(_with_one_id(frame, id_column), name), name)
    (table,) = named_sources([], [table], name)
    if table.relationships:
        return table, []
    if stored and not stored.headers and _states_relationships(op, stored.number):
        raise InputError(f"{name} holds relationships; give owner, asset and percentage, or such")
    needed = given.id_from.columns if given.id_from else [id_column]
    if given.id == "":
        raise InputError(f"the settings of {name} give it no ids; load it from a file")
    if {*needed} <= {*table.frame.columns}:
        ids = given_ids(table, id_column, given.id_from)
        if not ids.has_nulls():
            if table.frame.drop(id_column, strict=False).width == 0:
                raise InputError("a record needs values besides its id")
            return table, ids.to_list()
    wanted = " and ".join(map(repr, needed))
    raise InputError(f"each record of {name} needs {wanted}, and no placeholder such as NA there")


def _live(catalog: Catalog, source: str, ids: Sequence[str]) -> list[Row]:
    found = catalog.located((source, id_) for id_ in ids)
    for id_ in ids:
        if (source, id_) not in found or found[source, id_].state != "live":
            raise NotFoundError(f"there is no record {source}:{id_}")
    return [found[source, id_] for id_ in ids]


def entity_ids(catalog: Catalog, source: str, ids: Sequence[str]) -> dict[str, str]:
    """For each of these records that is live."""
    rows = [r for r in catalog.located((source, id_) for id_ in ids).values() if r.state == "live"]
    entities = catalog.entities_of(row.number for row in rows)
    return {catalog.reference(row): catalog.entity_id(entities[row.number]) for row in rows}


def read_record(catalog: Catalog, source: str, id_: str) -> StoredRecord:
    (row,) = _live(catalog, source, [id_ := id_.strip()])
    (content,) = catalog.rows(tables.contents.c.record, [row.number])
    ((reference, entity),) = entity_ids(catalog, source, [id_]).items()
    return StoredRecord(reference, entity, list(map(json.loads, content.cells.split("\n"))))


def remove_records(op: Operation, source: str, ids: Sequence[str]) -> Changes | None:
    """As a load with `replace` removes those that its file lacks."""
    if not (rows := _live(op.catalog, source, list(dict.fromkeys(map(str.strip, ids))))):
        return None
    numbers, stored = sorted(row.number for row in rows), op.catalog.sources[rows[0].source]
    chosen = among(op.db, tables.records.c.number, numbers)
    op.db.execute(sa.update(tables.records).where(chosen).values(state="removed"))
    op.save_source(stored.number, size=stored.size - len(numbers))
    op.log("remove", numbers)
    return Changes(removed=numbers)


def name_in_log(op: Operation, source: str, ids: Sequence[str]) -> None:
    """A note on a few records may name them, so erasing one must be able to find it."""
    numbers = sorted(row.number for row in op.catalog.located((source, i) for i in ids).values())
    own = sa.update(tables.events).where(tables.events.c.number == op.number)
    op.db.execute(own.values(records=json.dumps(numbers)))
