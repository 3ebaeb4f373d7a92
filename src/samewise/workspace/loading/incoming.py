"""A file's rows as records: their ids, their cells as they will be stored, and hashes of those."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from samewise.arrays.hashing import mixed, salt_of
from samewise.arrays.texts import Texts
from samewise.arrays.threads import both, in_parallel
from samewise.arrays.types import Longs
from samewise.formats.columns import Sheet
from samewise.formats.headers import field_name, hints_in
from samewise.formats.inference.sources import check_fit, id_column_of
from samewise.formats.records import completed_ids, given_ids
from samewise.formats.table import Table
from samewise.schema.errors import InputError
from samewise.schema.limits import MAX_STORED_ID_BYTES
from samewise.schema.settings import Source
from samewise.workspace.contents import json_objects

_BOOKKEEPING = ("row_number", "load_time")


@dataclass(frozen=True)
class Incoming:
    name: str
    id_column: str
    headers: list[str]
    records: pl.DataFrame  # row (its place here), id, has_own_id, digest, gist, cells

    @cached_property
    def counts_up(self) -> bool:
        """Whether the ids could be row numbers."""
        numbers = self.records["id"].cast(pl.Int64, strict=False)
        if numbers.has_nulls() or numbers.is_empty():
            return False
        sorted_numbers = numbers.sort()
        return sorted_numbers[0] in (0, 1, 2) and bool((sorted_numbers.diff() == 1).all())


def with_known_headers(table: Table, known: list[str]) -> Table:
    """A header that was only respelt, as "First Name" for "first_name", is the same column."""
    absent = {field_name(header): header for header in known if header not in table.frame.columns}
    renames = {
        header: absent.pop(field_name(header))
        for header in table.frame.columns
        if header not in known and field_name(header) in absent
    }
    return replace(table, frame=table.frame.rename(renames))


def is_bookkeeping(header: str) -> bool:
    hints = hints_in(header)
    return bool(hints) and hints[0].kind in _BOOKKEEPING


def _row_hashes(columns: list[pl.Series], height: int) -> tuple[Longs, Longs]:
    """Of all cells, and of those that are about the thing itself. Empty cells add nothing."""

    def hashes(column: pl.Series) -> Longs:
        texts = Texts.of_series(column)
        return mixed(texts.hashes(), salt_of(field_name(column.name))) * (texts.sizes > 0)

    digest, gist = np.zeros((2, height), np.int64)
    for column, own in zip(columns, in_parallel(hashes, columns), strict=True):
        digest += own
        gist += 0 if is_bookkeeping(column.name) else own
    return mixed(digest), mixed(gist)


def _check_ids(ids: pl.Series, name: str) -> None:
    unfit = (ids.str.len_bytes() > MAX_STORED_ID_BYTES) | ids.str.contains("\0", literal=True)
    if unfit.any():
        raise InputError(
            f"{name}, row {unfit.arg_true()[0] + 1:,}: a workspace takes ids of at most "
            f"{MAX_STORED_ID_BYTES:,} bytes, without NUL characters"
        )


def incoming_records(table: Table, given: Source) -> Incoming:
    check_fit(Source(id=given.id, id_from=given.id_from), table)
    id_column, height = id_column_of(table, given), table.frame.height
    own_ids = given_ids(table, id_column, given.id_from)
    ids = completed_ids(own_ids, Sheet.of(table, id_column)) if own_ids.has_nulls() else own_ids
    _check_ids(ids, table.name)
    columns = [column for column in table.frame if column.name != id_column]
    hashes, cells = both(
        lambda: _row_hashes(columns, height),
        lambda: json_objects([column.replace("", None) for column in columns], height),
    )
    own = {"id": ids, "has_own_id": own_ids.is_not_null(), "digest": hashes[0], "gist": hashes[1]}
    records = pl.DataFrame(own | {"cells": cells})
    if ids.n_unique() < height:
        records = records.group_by("id", maintain_order=True).agg(
            pl.col("has_own_id").any(),
            pl.col("digest", "gist").sum(),
            pl.col("cells").str.join("\n"),
        )
    records = records.with_columns(row=pl.int_range(pl.len()))
    return Incoming(table.name, id_column or "", [column.name for column in columns], records)
