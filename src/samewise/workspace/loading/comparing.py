"""Compare a file's records with stored ones of the same source, by their cleaned values."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import polars as pl
import sqlalchemy as sa

from samewise.arrays.hashing import mixed, salt_of
from samewise.arrays.types import Longs, Mask
from samewise.engine.versions import how_changed, possible_successors
from samewise.fields.kind import DISTINCTIVE, NAME
from samewise.fields.registry import KINDS
from samewise.formats.inference.redundancy import depends_on_other_sources
from samewise.formats.inference.sources import read_columns
from samewise.formats.records import Records, group_rows, places_among_equals
from samewise.pipeline.population import clean_and_pack, clean_fields, members_by_type
from samewise.schema.settings import IGNORE, Settings, Source
from samewise.workspace.contents import as_table, for_stored
from samewise.workspace.store import bulk, tables
from samewise.workspace.store.queries import among

PAIRS = {"number": pl.Int64, "row": pl.Int64}  # a stored record, and one of the file
_SHARED_BY_NAMESAKES = ("gender", "country", "region", "category")


def with_places(frame: pl.DataFrame, hashes: str) -> pl.DataFrame:
    """Joined on both columns, the first of some equal rows goes with the first, and so on."""
    return frame.with_columns(place=places_among_equals(frame[hashes].to_numpy(writable=True)))


def _best_fits(records: Records, settings: Settings, is_later: Mask, is_free: Mask) -> Longs:
    """Pairs of an earlier and a later record, of which each is the other's one best fit."""
    found = []
    for entity_type, members in members_by_type(records).items():
        packed = clean_and_pack(records, settings, entity_type, members)[1]
        fits = possible_successors(packed, is_later.take(members), is_free.take(members))
        ends = {"earlier": members.take(fits.earlier), "later": members.take(fits.later)}
        found.append(pl.DataFrame(ends | {"strength": fits.strength}).unique())
    is_best = [pl.col("strength").rank("max", descending=True).over(end) == 1 for end in ends]
    return pl.concat(found).filter(is_best).select(*ends).to_numpy()


def _steady_hashes(records: Records, settings: Settings, pairs: Longs) -> Longs:
    """For each record, a hash without the minor columns that change in most of these pairs."""
    columns: dict[str, Longs] = defaultdict(lambda: np.zeros(len(records), np.int64))
    minor = set()
    for sheet, of_row in zip(records.sheets, records.of_row, strict=True):
        for header, cells in sheet.columns.items():
            hashes = np.append(mixed(cells.hashes, salt_of(header)), 0).take(cells.codes)
            np.add.at(columns[header], of_row, hashes)
            column = settings.sources[sheet.name].columns[header]
            if column.kind == IGNORE or depends_on_other_sources(column):
                minor.add(header)
    steady = np.zeros(len(records), np.int64)
    for header, own in columns.items():
        if header not in minor or 2 * np.not_equal(*own.take(pairs).T).sum() < len(pairs):
            steady += own
    return mixed(steady)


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

    def with_changes(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """To `number, cells`, add `is_renamed`, and `is_unlike`: plainly of another thing."""
        count, found = pairs.height, np.zeros((2, pairs.height), np.bool_)
        if count:
            records, settings = self._open(self.stored_cells(pairs["number"]), pairs["cells"])
            records = records.with_one_type(np.tile(np.arange(count, dtype=np.int32), 2))
            for entity_type, members in members_by_type(records).items():
                packed = clean_and_pack(records, settings, entity_type, members)[1]
                earlier, later = np.arange(len(members), dtype=np.int32).reshape(2, -1)
                found[:, members.take(earlier)] = how_changed(packed, earlier, later)
        return pairs.with_columns(is_renamed=found[0], is_unlike=found[1])

    def successors(
        self, numbers: pl.Series, cells: pl.Series, free_rows: pl.Series
    ) -> pl.DataFrame:
        """`number, row` for the free rows that have an earlier version. `cells` are the file's."""
        if numbers.is_empty() or free_rows.is_empty():
            return pl.DataFrame(schema=PAIRS)
        records, settings = self._open(self.stored_cells(numbers), cells)
        is_later = np.arange(len(records)) >= len(numbers)
        is_free = ~is_later
        is_free[free_rows.to_numpy() + len(numbers)] = True
        best = _best_fits(records, settings, is_later, is_free)
        is_free[best.ravel()] = False
        hashes = _steady_hashes(records, settings, best)
        rest = pl.DataFrame({"at": np.arange(len(records)), "hash": hashes})
        earlier, later = (
            with_places(rest.filter(is_free & own), "hash") for own in (~is_later, is_later)
        )
        equal = earlier.join(later, on=["hash", "place"]).select("at", "at_right").to_numpy()
        pairs = np.concatenate([best, equal])
        return pl.DataFrame(
            {"number": numbers.gather(pairs[:, 0]), "row": pairs[:, 1] - len(numbers)}
        )

    def identity_marks(self, cells: pl.Series) -> pl.DataFrame:
        """`row, mark, telling`: a hash of the name alone (0), and with each other value.

        `telling` is 2 for values such as an email or birth date, and 1 for the rest.
        """
        records, settings = self._open(cells.clear(), cells)
        names = np.zeros(len(records), np.int64)
        rows, marks, telling = [np.arange(len(records))], [names.copy()], [names.copy()]
        for entity_type in members_by_type(records):
            for claims, _ in clean_fields(records, settings, entity_type):
                prior = KINDS[claims.field.kind].slots[0].prior(entity_type)
                hashes = mixed(claims.items.hash.take(claims.item), salt_of(claims.field.name))
                if prior and prior.role & NAME:
                    names[claims.record[::-1]] = hashes[::-1]
                elif prior and claims.field.kind not in _SHARED_BY_NAMESAKES:
                    rows.append(claims.record.astype(np.int64))
                    marks.append(hashes)
                    telling.append(
                        np.full(
                            len(hashes), 1 + bool(prior.role & DISTINCTIVE or prior.max_holders)
                        )
                    )
        row, level = np.concatenate(rows), np.concatenate(telling)
        found = pl.DataFrame(
            {"row": row, "mark": np.concatenate(marks) + names.take(row), "telling": level}
        )
        return found.filter((names.take(row) != 0) | (level == 2))
