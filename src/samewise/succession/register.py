"""Read a register's tables, and join every row to its company."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from samewise.arrays.hashing import Distinct, distinct
from samewise.arrays.types import Ints, Longs
from samewise.schema.errors import InputError
from samewise.schema.progress import Progress
from samewise.schema.sweep import SweepSettings
from samewise.succession.dates import read_dates
from samewise.succession.files import Folder, link_column, read_columns
from samewise.succession.ids import id_hashes, plain_ids
from samewise.succession.summary import Join

COMPANY, DAY = "\0company", "\0day"  # added columns, under names that no header has
NO_DAY = np.iinfo(np.int32).min
_MAX_UNREADABLE_SHARE = 0.5


def day_numbers(dates: pl.Series) -> Ints:
    return dates.cast(pl.Int32).fill_null(NO_DAY).to_numpy()


def as_dates(days: Ints) -> pl.Series:
    return pl.Series(days).replace(NO_DAY, None).cast(pl.Date)


class Rows(NamedTuple):
    """One file. COMPANY is -1 for a row that has none, and DAY is the row's date."""

    table: str
    frame: pl.DataFrame


class _Targets(NamedTuple):
    """What the keys of a table lead to. Both arrays end with the entry for an unknown key."""

    keys: Distinct
    company: Ints
    day: Ints

    @classmethod
    def of(cls, hashes: Longs, company: Ints, day: Ints) -> "_Targets":
        filled = np.flatnonzero(hashes)
        keys = distinct(hashes.take(filled))
        firsts = filled.take(keys.firsts)
        ends = np.int32(-1), np.int32(NO_DAY)
        return cls(
            keys, *(np.append(a.take(firsts), e) for a, e in zip((company, day), ends, strict=True))
        )


@dataclass(frozen=True)
class Companies:
    """Numbered in order of their start, those without one first."""

    shown: pl.DataFrame
    started: Ints
    ids: Distinct

    def __len__(self) -> int:
        return len(self.started)


class Register:
    """Reads each file once, and keeps only what later joins need."""

    def __init__(self, folder: Folder, settings: SweepSettings, progress: Progress) -> None:
        self._files, self._settings, self._progress = folder.files, settings, progress
        self.joins: list[Join] = []
        self._listed = [
            self._read(path, settings.companies) for path in self._files[settings.companies]
        ]
        self.companies = self._number([frame for frame, _ in self._listed])

    def _read(self, path: Path, name: str) -> tuple[pl.DataFrame, dict[str, int]]:
        self._progress(f"Reading {path.name}")
        frame, unreadable = read_columns(path, self._settings, name), {}
        for cells in (frame[c] for c in self._settings.dates_of(name) if c in frame.columns):
            dates = read_dates(cells, path, self._settings)
            if len(lost := cells.filter(dates.is_null()).drop_nulls()):
                unreadable[cells.name] = len(lost)
            if len(lost) > _MAX_UNREADABLE_SHARE * cells.count() and lost.n_unique() > 3:
                raise InputError(
                    f"{path}, column {cells.name}: {lost[0]!r} and most others are no dates"
                )
            frame = frame.with_columns(dates)
        return frame, unreadable

    def _number(self, frames: list[pl.DataFrame]) -> Companies:
        """A company in several rows is shown by its first named one, with its earliest date."""
        settings = self._settings
        columns = list(
            dict.fromkeys([settings.id, settings.name, *settings.shown, settings.started])
        )
        blank = pl.DataFrame(schema=dict.fromkeys(columns, pl.String) | {settings.started: pl.Date})
        rows = pl.concat(
            [blank, *(f.select(c for c in columns if c in f.columns) for f in frames)],
            how="diagonal",
        )
        hashes = id_hashes(rows[settings.id])
        filled = np.flatnonzero(hashes)
        filled = filled.take(
            np.argsort(rows[settings.name].is_null().to_numpy().take(filled), kind="stable")
        )
        if not len(filled):
            raise InputError(
                f"{self._files[settings.companies][0]} has no row with a {settings.id}"
            )
        ids, never = distinct(hashes.take(filled)), np.iinfo(np.int32).max
        days, started = (
            day_numbers(rows[settings.started]).take(filled),
            np.full(len(ids.hashes), never, np.int32),
        )
        np.minimum.at(started, ids.codes, np.where(days == NO_DAY, never, days))
        started[started == never] = NO_DAY
        order = np.lexsort((ids.hashes, started))
        started, shown = started.take(order), rows[filled.take(ids.firsts.take(order))]
        dates = as_dates(started).alias(settings.started)
        shown = shown.with_columns(
            dates, plain_ids(shown[settings.id]) if settings.numeric_ids else settings.id
        )
        return Companies(shown, started, distinct(ids.hashes.take(order)))

    def _joined(
        self, path: Path, name: str, read: tuple[pl.DataFrame, dict[str, int]], via: _Targets | None
    ) -> pl.DataFrame:
        (frame, unreadable), settings, table = read, self._settings, self._settings.tables[name]
        column = link_column(settings, name)
        hashes = id_hashes(frame[column])
        found = (via.keys if via else self.companies.ids).find(hashes)
        to = "" if name == settings.companies else table.through or settings.companies
        matched = int(np.count_nonzero(found >= 0))
        if frame.height and not matched:
            example = next(iter(frame[column].drop_nulls()), "")
            raise InputError(
                f"{path}: none of its {frame.height:,} rows matches {to or name} on {column} "
                f"(the first is {example!r}). Are the files from one register?"
            )
        without_id = frame.height - int(np.count_nonzero(hashes))
        counts = frame.height, matched, without_id
        self.joins.append(
            Join(path.name, to, *counts, frame.height - matched - without_id, unreadable)
        )
        day = via.day.take(found) if via else np.full(frame.height, NO_DAY, np.int32)
        if table.date in frame.columns:
            day = day_numbers(frame[table.date])
        company = via.company.take(found) if via else found
        return frame.with_columns(pl.Series(COMPANY, company), pl.Series(DAY, day))

    def _rows_of(self, name: str, via: _Targets | None) -> Iterator[Rows]:
        """This table's files, and then those of the tables that join through it."""
        tables, keyed = self._settings.tables, []
        dependents = [own for own in self._files if tables[own].through == name]
        for path in self._files[name]:
            is_list = name == self._settings.companies
            frame = self._joined(
                path, name, self._listed.pop(0) if is_list else self._read(path, name), via
            )
            if dependents and frame.height:
                keyed.append(
                    (
                        id_hashes(frame[str(tables[name].key)]),
                        *(frame[c].to_numpy() for c in (COMPANY, DAY)),
                    )
                )
            yield Rows(name, frame)
            del frame
        if keyed:
            targets = _Targets.of(*map(np.concatenate, zip(*keyed, strict=True)))
            for dependent in dependents:
                yield from self._rows_of(dependent, targets)

    def rows(self) -> Iterator[Rows]:
        """Every file, once."""
        for name, table in self._settings.tables.items():
            if name in self._files and not table.through:
                yield from self._rows_of(name, None)
