"""A source's columns as their distinct values, so that each is looked at once."""

import threading
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from samewise.arrays.hashing import distinct, mixed, salt_of
from samewise.arrays.texts import Texts
from samewise.arrays.threads import in_parallel
from samewise.arrays.types import Ints, Longs
from samewise.fields.placeholders import is_placeholder
from samewise.formats.table import Table

_SAMPLE_ROWS = 400
_SAMPLE_BYTES = 300


@dataclass(frozen=True)
class Cells:
    """One column."""

    series: pl.Series
    values: Texts
    hashes: Longs  # of each value
    codes: Ints  # each row's value; -1 for an empty cell or a placeholder
    counts: Longs  # rows with each value; 0 for an empty one or a placeholder
    placeholders: dict[str, int]

    @classmethod
    def of(cls, series: pl.Series) -> tuple[Cells, Longs]:
        """Also returns a hash of each cell together with its header."""
        texts = Texts.of_series(series)
        hashes = texts.hashes()
        codes, firsts, *_ = distinct(hashes)
        values = texts if len(firsts) == len(texts) else texts.take(firsts)
        counts = np.bincount(codes, minlength=len(values))
        placeholder, blank = is_placeholder(values)
        found = np.flatnonzero(placeholder)
        placeholders = dict(zip(values.take(found).strings(), counts[found].tolist(), strict=True))
        usable = ~(placeholder | blank)
        counts *= usable
        codes |= usable.take(codes) - np.int32(1)
        cells = cls(series, values, hashes.take(firsts), codes, counts, placeholders)
        return cells, mixed(hashes, salt_of(series.name))

    @cached_property
    def filled(self) -> int:
        return int(self.counts.sum())

    @cached_property
    def has_padding(self) -> bool:
        return self.values.has_padding()

    @cached_property
    def distinct(self) -> int:
        return int(np.count_nonzero(self.counts))

    def at(self, rows: Longs) -> list[str]:
        """The start of these rows' cells; empty for placeholders."""
        return self.values.take(self.codes.take(rows)).cut_to(_SAMPLE_BYTES).strings()

    def commonest(self, how_many: int) -> list[tuple[str, int]]:
        top = lowest(-(self.counts << 32 | self.hashes & 0xFFFFFFFF), min(how_many, self.distinct))
        return list(zip(self.values.take(top).strings(), self.counts[top].tolist(), strict=True))


def lowest(keys: Longs, how_many: int) -> Longs:
    """Where the lowest keys are, in order."""
    chosen = (
        np.argpartition(keys, how_many)[:how_many] if how_many < len(keys) else np.arange(len(keys))
    )
    return chosen.take(np.argsort(keys.take(chosen)))


@dataclass(frozen=True)
class Sheet:
    """A source's columns, apart from its id. Samples depend on content, not on row order."""

    table: Table
    id_column: str | None
    columns: dict[str, Cells]
    row_hashes: Longs

    @classmethod
    def of(cls, table: Table, id_column: str | None) -> Sheet:
        named = [series for series in table.frame if series.name != id_column]
        row_hashes = np.zeros(len(table.frame), np.int64)
        adding = threading.Lock()

        def encode(series: pl.Series) -> Cells:
            cells, hashes = Cells.of(series)
            with adding:
                np.add(row_hashes, hashes, out=row_hashes)
            return cells

        columns = {cells.series.name: cells for cells in in_parallel(encode, named)}
        return cls(table, id_column, columns, mixed(row_hashes))

    @property
    def name(self) -> str:
        return self.table.name

    @property
    def height(self) -> int:
        return len(self.row_hashes)

    @cached_property
    def _first_by_hash(self) -> Longs:
        return lowest(self.row_hashes, 10 * _SAMPLE_ROWS)

    def sample_rows(self, *names: str) -> Longs:
        """Some rows in which all these columns are filled."""
        rows = self._first_by_hash
        for name in names:
            rows = rows[self.columns[name].codes.take(rows) >= 0]
        if len(rows) < 20 and len(names) == 1 and self.height > len(self._first_by_hash):
            rows = np.flatnonzero(self.columns[names[0]].codes >= 0)
            return rows.take(lowest(self.row_hashes.take(rows), _SAMPLE_ROWS))
        return rows[:_SAMPLE_ROWS]
