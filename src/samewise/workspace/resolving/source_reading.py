"""Keep each source's reading up to date without inferring every source anew."""

import numpy as np

from samewise.formats.columns import Sheet
from samewise.formats.inference.guess import EMPTY
from samewise.formats.inference.redundancy import CONSTANT, depends_on_other_sources
from samewise.formats.mapping import feeds_of
from samewise.schema.settings import ANY_NAME, Column, Settings, Source
from samewise.workspace.changes import Changes
from samewise.workspace.contents import Opened, fetch_live, open_records
from samewise.workspace.operation import Operation
from samewise.workspace.store import tables

_SETTLED_ROWS = 400  # as many as inference samples

Settled = dict[str, dict[str, list[int]]]


def _values(sheet: Sheet, header: str) -> list[int]:
    cells = sheet.columns[header]
    return list(cells.hashes[cells.counts > 0].tolist())


def settled_sources(sheets: list[Sheet], settings: Settings) -> Settled:
    return {
        sheet.name: {
            header: _values(sheet, header)
            for header, column in settings.sources[sheet.name].columns.items()
            if column.note in (CONSTANT, EMPTY)
        }
        for sheet in sheets
        if sheet.height >= _SETTLED_ROWS
    }


def fills_ignored_column(opened: Opened, settled: Settled) -> bool:
    """Whether a column that was empty or constant no longer is."""
    return any(
        not np.isin(_values(sheet, header), known).all()
        for sheet in opened.records.sheets
        for header, known in settled.get(sheet.name, {}).items()
        if header in sheet.columns
    )


def save_readings(op: Operation, readings: dict[str, Source]) -> None:
    """Each source's fields are stored too, so that claims can be shown without the engine."""
    op.reading = op.given.model_copy(update={"sources": op.reading.sources | readings})
    for stored in [s for s in op.catalog.sources.values() if not s.headers]:
        op.save_source(stored.number, trust=op.given.sources.get(stored.name, Source()).trust)
    for stored in [s for s in op.catalog.sources.values() if s.name in readings]:
        source = readings[stored.name]
        fields = {
            entity_type: [
                (field.name, feed.own_headers, feed.between_parts)
                for field, feeds in feeds_of(source, entity_type).items()
                for feed in feeds
                if not feed.stands_in
            ]
            + [(c.field, [h], "") for h, c in source.columns.items() if c.is_carried]
            for entity_type in op.reading.entity_types
        }
        op.save_source(stored.number, fields=fields, trust=source.trust)


def _in_context(header: str, column: Column, own: Source | None, all_: Settings) -> Column | None:
    """How a column is read beside the other sources, if that can be told without them."""
    if not depends_on_other_sources(column):
        return column
    for source in filter(None, [own, *all_.sources.values()]):
        if twin := source.columns.get(header):
            is_stale = twin.note == CONSTANT and not (source is own and column == twin)
            return None if is_stale or twin.note == EMPTY else twin
    return None


def _read_alone(op: Operation, changes: Changes, number: int) -> tuple[Source | None, Opened]:
    if (stored := changes.at_hand.get(number)) is None:
        stored = fetch_live(op.db, tables.records.c.source == number)
    opened = open_records(op.catalog, stored, op.given, infer=True)
    ((name, alone),) = opened.settings.sources.items()
    own, given = op.reading.sources.get(name), op.given.sources.get(name, Source())
    columns = {
        header: column if header in given.columns else _in_context(header, column, own, op.reading)
        for header, column in alone.columns.items()
    }
    entity_type = alone.type
    if not given.type and any(column.kind == ANY_NAME for column in alone.columns.values()):
        twins = (s for s in (own, *op.reading.sources.values()) if s and s.columns == columns)
        entity_type = next((twin.type for twin in twins), None)
    if entity_type is None or None in columns.values():
        return None, opened
    return alone.model_copy(update={"columns": columns, "type": entity_type}), opened


def update_readings(op: Operation, changes: Changes, settled: Settled) -> Settled | None:
    """Read the sources that are new or still small. None if that takes a refit."""
    for number in sorted(changes.sources):
        name = op.catalog.sources[number].name
        if name in settled:
            continue
        source, opened = _read_alone(op, changes, number)
        earlier = op.reading.sources.get(name, source)
        if not (source and earlier) or (source.columns, source.type) != (
            earlier.columns,
            earlier.type,
        ):
            return None
        save_readings(op, {name: source})
        op.warnings += opened.warnings
        settled = settled | settled_sources(opened.records.sheets, op.reading)
    return settled
