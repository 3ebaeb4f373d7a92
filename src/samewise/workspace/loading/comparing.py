"""Compare a file's records with stored ones of the same source, by their cleaned values."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
import sqlalchemy as sa

from samewise.arrays.hashing import mixed, salt_of
from samewise.engine.versions import are_unlike, possible_successors
from samewise.fields.kind import DISTINCTIVE, NAME
from samewise.fields.registry import KINDS
from samewise.formats.inference.sources import read_columns
from samewise.formats.records import Records, group_rows
from samewise.pipeline.population import clean_and_pack, clean_fields, members_by_type
from samewise.schema.settings import Settings, Source
from samewise.workspace.contents import as_table, for_stored
from samewise.workspace.store import bulk, tables
from samewise.workspace.store.queries import among

PAIRS = {"number": pl.Int64, "row": pl.Int64}  # a stored record, and one of the file


@dataclass(frozen=True)
class Comparer:
    db: sa.Connection
    reading: Source  # of the stored records; other columns are inferred
    stored_headers: list[str]
    file_headers: list[str]

    def stored_cells(self, numbers: pl.Series) -> pl.Series:
        query = sa.select(tables.contents).where(among(self.db, tables.contents.c.record, numbers))
        found = bulk.fetch(self.db, query)
        return numbers.to_frame("record").join(found, on="record", maintain_order="left")["cells"]

    def _open(self, stored: pl.Series, incoming: pl.Series) -> tuple[Records, Settings]:
        """The stored records come first."""
        sides = {"stored": (self.stored_headers, stored), "file": (self.file_headers, incoming)}
        found = [
            as_table(name, headers, pl.int_range(len(cells), eager=True), cells)
            for name, (headers, cells) in sides.items()
            if len(cells)
        ]
        sources = {table.name: for_stored(self.reading, table.frame.columns) for table in found}
        sheets, settings, _ = read_columns(found, Settings(sources=sources))
        return group_rows(sheets, settings), settings

    def unlike(self, pairs: pl.DataFrame) -> pl.Series:
        """For each of `number, cells`: whether the cells are plainly of another thing."""
        count, unlike = pairs.height, np.zeros(pairs.height, np.bool_)
        if not count:
            return pl.Series(unlike)
        records, settings = self._open(self.stored_cells(pairs["number"]), pairs["cells"])
        is_company = records.is_company.reshape(2, count).any(axis=0)
        records = replace(records, is_company=np.tile(is_company, 2))
        for entity_type, members in members_by_type(records).items():
            packed = clean_and_pack(records, settings, entity_type, members)[1]
            earlier, later = np.arange(len(members), dtype=np.int32).reshape(2, -1)
            unlike[members.take(earlier)] = are_unlike(packed, earlier, later)
        return pl.Series(unlike)

    def successors(
        self, numbers: pl.Series, cells: pl.Series, free_rows: pl.Series
    ) -> pl.DataFrame:
        """`number, row` where each is the other's one best fit. `cells` are the whole file's."""
        found = [pl.DataFrame(schema=PAIRS | {"strength": pl.Int32})]
        if len(numbers) and len(free_rows):
            records, settings = self._open(self.stored_cells(numbers), cells)
            is_later = np.arange(len(records)) >= len(numbers)
            is_free = ~is_later
            is_free[free_rows.to_numpy() + len(numbers)] = True
            for entity_type, members in members_by_type(records).items():
                packed = clean_and_pack(records, settings, entity_type, members)[1]
                fits = possible_successors(packed, is_later.take(members), is_free.take(members))
                pairs = {
                    "number": numbers.gather(members.take(fits.earlier)),
                    "row": members.take(fits.later) - len(numbers),
                    "strength": fits.strength,
                }
                found.append(pl.DataFrame(pairs).unique())
        is_best = [pl.col("strength").rank("max", descending=True).over(end) == 1 for end in PAIRS]
        return pl.concat(found).filter(is_best).select(*PAIRS)

    def identity_marks(self, cells: pl.Series) -> pl.DataFrame:
        """`row, mark`: a hash of the name with each telling value, or alone if there is none."""
        records, settings = self._open(cells.clear(), cells)
        names = np.zeros(len(records), np.int64)
        told = [(np.empty(0, np.int32), np.empty(0, np.int64))]
        for entity_type in members_by_type(records):
            for claims, _ in clean_fields(records, settings, entity_type):
                prior = KINDS[claims.field.kind].slots[0].prior(entity_type)
                hashes = mixed(claims.items.hash.take(claims.item), salt_of(claims.field.name))
                if prior and prior.role & NAME:
                    names[claims.record[::-1]] = hashes[::-1]
                elif prior and (prior.role & DISTINCTIVE or prior.max_holders):
                    told.append((claims.record, hashes))
        rows, hashes = map(np.concatenate, zip(*told, strict=True))
        bare = np.setdiff1d(np.flatnonzero(names), rows)
        marks = np.append(hashes + names.take(rows), names.take(bare))
        return pl.DataFrame({"row": np.append(rows, bare), "mark": marks})
