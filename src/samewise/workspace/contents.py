"""Records as the database keeps them, a JSON object for each row, and back as sources."""

import io
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
import sqlalchemy as sa

from samewise.arrays.threads import in_parallel
from samewise.arrays.types import Ints, Longs
from samewise.formats.columns import Sheet
from samewise.formats.inference.sources import read_columns
from samewise.formats.records import Records, group_rows
from samewise.formats.table import Table
from samewise.schema.settings import Settings, Source
from samewise.workspace.catalog import Catalog
from samewise.workspace.store import bulk, tables
from samewise.workspace.store.queries import among

ID_COLUMN = " id"  # headers are trimmed, so none is this


def json_objects(columns: list[pl.Series], height: int) -> pl.Series:
    """For each row, an object of its cells that are not null."""
    if not columns:
        return pl.repeat("{}", height, eager=True)
    members = [
        pl.when(pl.nth(at).is_not_null()).then(
            pl.struct(pl.nth(at)).struct.json_encode().str.slice(1).str.strip_suffix("}")
        )
        for at in range(len(columns))
    ]
    joined = pl.concat_str(members, separator=",", ignore_nulls=True)
    return pl.DataFrame(columns).select(pl.concat_str(pl.lit("{"), joined, pl.lit("}"))).to_series()


def json_cells(objects: pl.Series, headers: list[str]) -> pl.DataFrame:
    """The reverse of `json_objects`. A string with several lines gives several rows."""
    if not headers or objects.is_empty():
        return pl.DataFrame(schema=dict.fromkeys(headers, pl.String))
    lines = io.BytesIO()
    objects.to_frame().write_csv(lines, include_header=False, quote_style="never")
    return pl.read_ndjson(lines.getvalue(), schema=dict.fromkeys(headers, pl.String))


def as_table(name: str, headers: list[str], ids: pl.Series, cells: pl.Series) -> Table:
    """A source's rows from the ids and stored cells of its records."""
    row_counts = cells.str.count_matches("\n", literal=True).to_numpy() + 1
    row_ids = ids.cast(pl.String).gather(np.repeat(np.arange(len(ids)), row_counts))
    return Table(pl.DataFrame([row_ids.alias(ID_COLUMN), *json_cells(cells, headers)]), name)


def for_stored(source: Source, headers: list[str]) -> Source:
    """Settings that read `as_table`."""
    return source.model_copy(
        update={
            "id": ID_COLUMN,
            "id_from": None,
            "columns": {h: column for h, column in source.columns.items() if h in headers},
            "references": {h: target for h, target in source.references.items() if h in headers},
        }
    )


def fetch_live(db: sa.Connection, *conditions: sa.ColumnElement[bool]) -> pl.DataFrame:
    records, contents = tables.records.c, tables.contents.c
    query = sa.select(
        records.number.label("record"), records.source, records.id, records.created_at,
        records.changed_at, records.gist, contents.cells,
    ).where(records.number == contents.record, records.state == "live", *conditions)  # fmt: skip
    return bulk.fetch(db, query)


def fetch_records(db: sa.Connection, numbers: Ints | Longs) -> pl.DataFrame:
    return fetch_live(db, among(db, tables.records.c.number, numbers))


@dataclass(frozen=True)
class Opened:
    """Stored records as the pipeline takes them."""

    records: Records
    settings: Settings
    info: pl.DataFrame  # for each of them: record, source, id, created_at, changed_at
    warnings: list[str]

    @cached_property
    def numbers(self) -> Ints:
        return self.info["record"].to_numpy().astype(np.int32)


def open_records(
    catalog: Catalog,
    stored: pl.DataFrame,
    settings: Settings,
    infer: bool,
    are_related: bool = False,
) -> Opened:
    """`stored` is from `fetch_live`, and not empty. Without `infer`, `settings` are complete."""
    stored = stored.sort("source", "record")
    found = []
    for (number,), part in stored.group_by("source", maintain_order=True):
        source = catalog.sources[number]
        found.append(as_table(source.name, source.headers, part["id"], part["cells"]))
    sources = {
        table.name: for_stored(settings.sources.get(table.name, Source()), table.frame.columns)
        for table in found
    }
    shared = {"global_prefixes": tuple(start[:-1] for start in settings.global_id_starts)}
    settings = settings.model_copy(update={"sources": sources, **shared})
    warnings: list[str] = []
    if infer:
        sheets, settings, warnings = read_columns(found, settings, are_related=are_related)
    else:
        sheets = in_parallel(lambda table: Sheet.of(table, ID_COLUMN), found)
    return Opened(group_rows(sheets, settings), settings, stored.drop("cells"), warnings)
