"""Group rows into records, and give each record its id and entity type."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from samewise.arrays.hashing import Distinct, distinct, mixed, salt_of
from samewise.arrays.runs import offsets_of, rank_in_run, stable_order
from samewise.arrays.texts import Texts
from samewise.arrays.types import Ints, Longs, Mask
from samewise.formats.cells import COULD_START_FORMULA, formula_suspects
from samewise.formats.columns import Sheet
from samewise.formats.ids import checked_prefix, hashed_id
from samewise.formats.row_types import type_numbers
from samewise.formats.table import Table
from samewise.schema.errors import InputError
from samewise.schema.references import readings_of
from samewise.schema.settings import EntityType, IdRecipe, Settings

_NO_ID = ["", "-", "?", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", "nan", "NaN"]
_HEX_PAIRS = np.array([f"{byte:02x}" for byte in range(256)], "S2")


class Connections(NamedTuple):
    """What relationships say about records."""

    sheet: Sheet  # the names at the other end
    of_row: Ints
    pairs: Ints  # the two ends of each, which are two different things


@dataclass(frozen=True)
class Records:
    """The records of all sources, numbered source by source in order of first appearance."""

    sheets: list[Sheet]
    of_row: list[Ints]  # for each source, each row's record
    source: Ints
    ids: pl.Series
    tiebreak: Longs
    types: tuple[EntityType, ...]
    type_number: Ints  # of each record, in `types`
    connections: Connections | None = None

    def __len__(self) -> int:
        return len(self.source)

    def of_type(self, entity_type: EntityType) -> Mask:
        return np.equal(self.type_number, self.types.index(entity_type))

    def type_of(self, record: int) -> EntityType:
        return self.types[int(self.type_number[record])]

    def by_row(self) -> Records:
        """Each row as a record of its own, under the id of its record."""
        record = np.concatenate(self.of_row)
        starts = offsets_of(np.array([sheet.height for sheet in self.sheets]))
        return Records(
            self.sheets, np.split(np.arange(len(record), dtype=np.int32), starts[1:-1]),
            self.source.take(record), self.ids.gather(record), self.tiebreak.take(record),
            self.types, self.type_number.take(record),
        )  # fmt: skip

    def with_one_type(self, group: Ints) -> Records:
        """The records of each group take the latest of their types: company before person."""
        latest = np.zeros(len(self), np.int32)
        np.maximum.at(latest, group, self.type_number)
        return replace(self, type_number=latest.take(group))

    @cached_property
    def source_names(self) -> pl.Series:
        names = [sheet.name for sheet in self.sheets]
        sizes = np.diff(
            np.searchsorted(self.source, np.arange(len(names) + 1, dtype=np.int32))
        ).tolist()
        runs = [
            pl.Series("source", [name]).new_from_index(0, size)
            for name, size in zip(names, sizes, strict=True)
        ]
        return pl.concat(runs, rechunk=True)

    @cached_property
    def row_counts(self) -> Longs:
        return np.bincount(np.concatenate(self.of_row), minlength=len(self))

    def may_hold_formulas(self) -> bool:
        """False if no source name, id or cell even starts like one, as is usual."""
        names = Texts.of(sheet.name for sheet in self.sheets)
        cells = (column.values for sheet in self.sheets for column in sheet.columns.values())
        starts = (own.data.take(own.offsets[:-1][own.sizes > 0]) for own in (names, *cells))
        return len(formula_suspects(self.ids)) > 0 or any(
            COULD_START_FORMULA.take(own).any() for own in starts
        )

    def reference(self, record: int) -> str:
        return f"{self.sheets[self.source[record]].name}:{self.ids[int(record)]}"

    def locate(self, sources: list[str], ids: list[str]) -> Ints:
        """The record with each source and id, or -1."""
        salts = np.array([salt_of(source) for source in sources], np.int64)
        return self._by_tiebreak.find(mixed(Texts.of(ids).hashes() + salts))

    @cached_property
    def _by_tiebreak(self) -> Distinct:
        return distinct(self.tiebreak)

    def find(self, reference: str) -> int:
        """The record at `SOURCE:ID`, or with a bare id that only one source has."""
        names = [sheet.name for sheet in self.sheets]
        for options in readings_of(reference, names):
            found = self.locate([name for name, _ in options], [id_ for _, id_ in options])
            if len(found := found[found >= 0]) == 1:
                return int(found[0])
        raise InputError(
            f"{reference!r} is not one record. Write SOURCE:ID; sources: {', '.join(names)}"
        )


def places_among_equals(hashes: Longs) -> Longs:
    """1 for the first with each hash, 2 for the second, and so on."""
    codes = distinct(hashes).codes
    order = stable_order(codes)
    place = np.empty(len(codes), np.int64)
    place[order] = rank_in_run(codes.take(order)) + 1
    return place


def derived_id_digits(hashes: Longs) -> pl.Series:
    digits = _HEX_PAIRS.take(hashes.astype(">i8").view(np.uint8)).view("S16")
    return pl.Series(digits, dtype=pl.Binary).cast(pl.String)


def _derived_ids(row_hashes: Longs) -> pl.Series:
    """From each row's content, and its place among identical rows."""
    place = places_among_equals(row_hashes)
    frame = pl.DataFrame({"digits": derived_id_digits(row_hashes), "place": place})
    suffix = pl.when(pl.col("place") > 1).then(pl.format("-{}", "place")).otherwise(pl.lit(""))
    return frame.select(id=pl.format("r{}{}", "digits", suffix)).to_series()


def _made_ids(table: Table, recipe: IdRecipe) -> pl.Series:
    dataset, prefix = recipe.dataset or table.name, checked_prefix(recipe.prefix or table.name)
    rows = zip(
        *(table.frame.get_column(header).to_list() for header in recipe.columns), strict=True
    )
    ids = pl.Series(
        "id", [hashed_id(row, dataset, prefix, recipe.scheme) for row in rows], pl.String
    )
    if ids.null_count():
        raise InputError(
            f"{table.name}, row {ids.is_null().arg_true()[0] + 1:,}: nothing to make an id from, "
            f"as {' and '.join(recipe.columns)} {'are' if recipe.columns[1:] else 'is'} blank"
        )
    return ids


def given_ids(table: Table, id_column: str | None, recipe: IdRecipe | None) -> pl.Series:
    """Each row's id as its source gives it; null where it gives none."""
    if recipe:
        return _made_ids(table, recipe)
    if id_column is None:
        return pl.repeat(None, table.frame.height, dtype=pl.String, eager=True).alias("id")
    ids = table.frame.get_column(id_column).str.strip_chars().alias("id")
    missing = ids.is_in(_NO_ID).fill_null(False)
    return ids.set(missing, None) if missing.any() else ids


def completed_ids(ids: pl.Series, sheet: Sheet) -> pl.Series:
    return _derived_ids(sheet.row_hashes).zip_with(ids.is_null(), ids) if ids.has_nulls() else ids


def group_rows(sheets: list[Sheet], settings: Settings) -> Records:
    ids, hashes, of_row, types = [], [], [], []
    for sheet in sheets:
        recipe = settings.sources[sheet.name].id_from
        row_ids = completed_ids(given_ids(sheet.table, sheet.id_column, recipe), sheet)
        numbered = distinct(mixed(Texts.of_series(row_ids).hashes(), salt_of(sheet.name)))
        ids.append(
            row_ids.gather(numbered.firsts) if len(numbered.firsts) < sheet.height else row_ids
        )
        hashes.append(numbered.hashes)
        of_row.append(numbered.codes)
        columns = {header: (cells.values, cells.codes) for header, cells in sheet.columns.items()}
        source = settings.sources[sheet.name]
        types.append(type_numbers(source, columns, numbered.codes, settings.entity_types))
    sizes = np.array([len(part) for part in hashes])
    starts = offsets_of(sizes).tolist()
    return Records(
        sheets=sheets,
        of_row=[codes + start for codes, start in zip(of_row, starts, strict=False)],
        source=np.repeat(np.arange(len(sheets), dtype=np.int32), sizes),
        ids=pl.concat(ids, rechunk=True),
        tiebreak=np.concatenate(hashes),
        types=settings.entity_types,
        type_number=np.concatenate(types),
    )
