"""What was read, and how far the sources overlap."""

from typing import NamedTuple

import numpy as np

from samewise.arrays.types import Ints
from samewise.formats.columns import Sheet
from samewise.formats.records import Records
from samewise.pipeline.summary import SourceSummary, Summary
from samewise.pipeline.tables import Entities
from samewise.schema.settings import IGNORE, Column, Settings, Source

_SOURCES_SHOWN, _SOURCES_CROSSED, _COLUMNS_SHOWN = 25, 10, 30


class ColumnReading(NamedTuple):
    header: str
    meaning: Column
    filled: float  # the share of rows
    distinct: int


class SourceReading(NamedTuple):
    counts: SourceSummary
    settings: Source
    entities: int
    elsewhere: int  # those of them that another source has too
    columns: list[ColumnReading]
    column_count: int


class Sources(NamedTuple):
    largest: list[SourceReading]
    overlap: list[list[int]]  # between the first of them: the entities that are in both
    in_several: int  # entities


def _columns(sheet: Sheet, source: Source) -> list[ColumnReading]:
    """Those that are evidence come first."""
    headers = sorted(sheet.columns, key=lambda header: source.columns[header].kind == IGNORE)
    shown = ((header, sheet.columns[header]) for header in headers[:_COLUMNS_SHOWN])
    return [
        ColumnReading(name, source.columns[name], own.filled / max(sheet.height, 1), own.distinct)
        for name, own in shown
    ]


def _entities_by_source(records: Records, entities: Entities) -> list[Ints]:
    """Each entity once."""
    count = len(entities.names)
    if len(records.sheets) == 1:
        return [np.arange(count, dtype=np.int32)]
    starts = np.searchsorted(records.source, np.arange(1, len(records.sheets), dtype=np.int32))
    last_place, found = np.empty(count, np.int32), []
    for own in np.split(entities.of_record, starts):
        last_place[own] = places = np.arange(len(own), dtype=np.int32)
        found.append(own[last_place.take(own) == places])
    return found


def _overlap(held: list[Ints], count: int) -> list[list[int]]:
    if len(held) < 2:
        return []
    pattern = np.zeros(count, np.uint16)
    for at, own in enumerate(held):
        pattern[own] |= 1 << at
    counts = np.bincount(pattern)
    has_source = np.arange(len(counts)) >> np.arange(len(held))[:, None] & 1
    return list(((has_source * counts) @ has_source.T).tolist())


def describe_sources(
    records: Records, settings: Settings, summary: Summary, entities: Entities
) -> Sources:
    held, counts = _entities_by_source(records, entities), summary.sources
    is_shared = np.bincount(np.concatenate(held), minlength=len(entities.names)) > 1
    order = sorted(range(len(held)), key=lambda at: (-counts[at].records, counts[at].name))

    def reading(at: int) -> SourceReading:
        sheet, source = records.sheets[at], settings.sources[counts[at].name]
        elsewhere = int(np.count_nonzero(is_shared.take(held[at])))
        columns = _columns(sheet, source)
        return SourceReading(
            counts[at], source, len(held[at]), elsewhere, columns, len(sheet.columns)
        )

    return Sources(
        [reading(at) for at in order[:_SOURCES_SHOWN]],
        _overlap([held[at] for at in order[:_SOURCES_CROSSED]], len(is_shared)),
        int(np.count_nonzero(is_shared)),
    )
