"""Give opened records the evidence of their stored relationships."""

from dataclasses import replace

import numpy as np
import polars as pl
import sqlalchemy as sa

from samewise.arrays.types import Ints
from samewise.formats.relationships.evidence import connected, record_names
from samewise.formats.relationships.references import ENDS
from samewise.pipeline.constraints import positions_in
from samewise.schema.settings import Settings
from samewise.workspace.catalog import Catalog
from samewise.workspace.contents import Opened, fetch_records, open_records
from samewise.workspace.store import bulk, tables
from samewise.workspace.store.queries import among, has_rows

_STORED = tables.relationships.c
_ENDS = sa.select(_STORED.holder, _STORED.subject, _STORED.role)


def _ends_at(catalog: Catalog, records: Ints | list[int]) -> pl.DataFrame:
    at_either = sa.or_(*(among(catalog.db, _STORED[end], records) for end in ENDS))
    return bulk.fetch(catalog.db, _ENDS.where(at_either)).drop_nulls(ENDS)


def partners_of(catalog: Catalog, records: Ints | list[int]) -> list[int]:
    """The records whose evidence has the names of these."""
    ends, own = _ends_at(catalog, records), pl.Series(records, dtype=pl.Int64).implode()
    others = (ends.filter(pl.col(end).is_in(own))[other] for end, other in (ENDS, ENDS[::-1]))
    return pl.concat(others).unique().to_list()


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

    def placed(numbers: pl.Series) -> pl.Series:
        at = positions_in(opened.numbers, numbers.to_numpy())
        return pl.Series(numbers.name, np.where(at >= 0, at, -numbers.to_numpy()))

    ends = ends.with_columns(placed(ends[end]) for end in ENDS)
    return replace(opened, records=connected(opened.records, ends, names))
