"""Give opened records the evidence of their stored relationships."""

from dataclasses import replace

import numpy as np
import polars as pl
import sqlalchemy as sa

from samewise.arrays.types import Ints
from samewise.formats.relationships.evidence import (
    GENERATIONS,
    PARENT_SHARE,
    connected,
    record_names,
)
from samewise.formats.relationships.references import ENDS
from samewise.pipeline.constraints import positions_in
from samewise.schema.relationships import OWNERSHIP
from samewise.schema.settings import Settings
from samewise.workspace.catalog import Catalog
from samewise.workspace.contents import Opened, fetch_records, open_records
from samewise.workspace.store import bulk, tables
from samewise.workspace.store.queries import among, has_rows, narrowed

_STORED = tables.relationships.c
_ENDS = sa.select(_STORED.holder, _STORED.subject, _STORED.role, _STORED.kind, _STORED.high)
_PARENTS = _ENDS.where(
    _STORED.kind == OWNERSHIP,
    _STORED.holder.is_not(None),
    sa.func.coalesce(_STORED.high, 100) >= PARENT_SHARE,
)


def _ends_at(catalog: Catalog, records: Ints | list[int]) -> pl.DataFrame:
    at_either = sa.or_(*(among(catalog.db, _STORED[end], records) for end in ENDS))
    return bulk.fetch(catalog.db, _ENDS.where(at_either)).drop_nulls(ENDS)


def partners_of(catalog: Catalog, records: Ints | list[int]) -> list[int]:
    """The records whose evidence has the names of these."""
    ends, own = _ends_at(catalog, records), pl.Series(records, dtype=pl.Int64).implode()
    others = (ends.filter(pl.col(end).is_in(own))[other] for end, other in (ENDS, ENDS[::-1]))
    return pl.concat(others).unique().to_list()


def _lines_above(catalog: Catalog, ends: pl.DataFrame, records: Ints) -> pl.DataFrame:
    """Adds the parents of these records' parents, and so on."""
    seen, parts = set(records.tolist()), [ends]
    for _ in range(GENERATIONS):
        if not (frontier := set(parts[-1]["holder"]) - seen):
            break
        seen |= frontier
        parts.append(
            bulk.fetch(catalog.db, *narrowed(catalog.db, _PARENTS, _STORED.subject, frontier))
        )
    return pl.concat(parts)


def with_connections(catalog: Catalog, opened: Opened, reading: Settings | None = None) -> Opened:
    """With a `reading`, these are only some of the records, and it reads their partners."""
    if not has_rows(catalog.db, tables.relationships):
        return opened
    ends = (
        _ends_at(catalog, opened.numbers)
        if reading
        else bulk.fetch(catalog.db, _ENDS).drop_nulls(ENDS)
    )
    names = record_names(opened.records, opened.settings)
    outside = np.setdiff1d(ends.select(ENDS).to_numpy(), opened.numbers)
    if reading and (stored := fetch_records(catalog.db, outside)).height:
        partners = open_records(catalog, stored, reading, infer=False)
        theirs = record_names(partners.records, partners.settings)
        names = pl.concat(
            [names, theirs.with_columns(record=-partners.numbers.take(theirs["record"]))]
        )
    if reading:
        ends = _lines_above(catalog, ends, opened.numbers)

    def placed(numbers: pl.Series) -> pl.Series:
        at = positions_in(opened.numbers, numbers.to_numpy())
        return pl.Series(numbers.name, np.where(at >= 0, at, -numbers.to_numpy()))

    ends = ends.with_columns(placed(ends[end]) for end in ENDS)
    return replace(opened, records=connected(opened.records, opened.settings, ends, names))
