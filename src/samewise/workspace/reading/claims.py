"""Derive claims from the stored versions of records."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from samewise.workspace.catalog import Catalog, Row, StoredSource, time_text
from samewise.workspace.store import tables


@dataclass(frozen=True)
class Claim:
    field: str
    value: str
    source: str
    record: str
    trust: float
    first_seen: str
    last_seen: str
    current: bool  # False once the record has changed it, or is gone


def _values(source: StoredSource, entity_type: str, rows: list[str]) -> Iterator[tuple[str, str]]:
    """Each field and value. A column that feeds no field goes by its header."""
    fields = source.fields.get(entity_type, [])
    used = {header for _, headers, _ in fields for header in headers}
    for row in map(json.loads, rows):
        for field, headers, between in [*fields, *((h, [h], "") for h in row if h not in used)]:
            if value := between.join(filter(None, (row.get(h, "").strip() for h in headers))):
                yield field, value


def claims_of(
    catalog: Catalog, records: list[Row], entity_type: str, most: int | None = None
) -> list[Claim]:
    """Every value that these records have or once had; or that `most` versions and rows give."""
    numbers = [record.number for record in records]
    versions = defaultdict(list)
    for row in catalog.rows(tables.past_contents.c.record, numbers):
        versions[row.record].append((row.cells, row.first_seen, row.last_seen, False))
    current = {row.record: row.cells for row in catalog.rows(tables.contents.c.record, numbers)}
    claims: dict[tuple[int, str, str], Claim] = {}
    for record in (record for record in records if record.number in current):
        source, reference = catalog.sources[record.source], catalog.reference(record)
        latest = current[record.number], record.changed_at, record.seen_at, record.state == "live"
        for cells, first, last, is_current in [*versions[record.number], latest][-(most or 0) :]:
            times = time_text(first), time_text(last)
            for field, value in _values(source, entity_type, cells.split("\n")[:most]):
                claim = Claim(
                    field, value, source.name, reference, source.trust, *times, is_current
                )
                earlier = claims.get((record.number, field, value), claim)
                claims[record.number, field, value] = replace(claim, first_seen=earlier.first_seen)
    return list(claims.values())
