"""Read a register's tables, and join every row to its company."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from samewise.arrays.hashing import Distinct, distinct
from samewise.arrays.threads import both
from samewise.arrays.types import Ints, Longs
from samewise.schema.errors import InputError
from samewise.schema.progress import Progress
from samewise.schema.sweep import SweepSettings
from samewise.succession.dates import NO_DAY, as_dates, day_numbers, earliest_days, read_dates
from samewise.succession.files import Folder, link_column, read_columns
from samewise.succession.ids import id_hashes, plain_ids
from samewise.succession.summary import Join

COMPANY, DAY = "\0company", "\0day"  # added columns, under names that no header has
_MAX_UNREADABLE_SHARE = 0.5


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
    def of(cls, hashes: Longs, company: Ints, day: Ints) -> _Targets:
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

    @property
    def undated(self) -> int:
        return int(np.searchsorted(self.started, NO_DAY, "right"))


class _File(NamedTuple):
    table: str
    path: Path
    frame: pl.DataFrame
    unreadable_dates: dict[str, int]


def _read(table: str, path: Path, settings: SweepSettings) -> _File:
    frame, unreadable = read_columns(path, settings, table), {}
    for cells in (frame[column] for column in settings.dates_of(table) if column in frame.columns):
        dates = read_dates(cells, path, settings)
        if len(lost := cells.filter(dates.is_null() & cells.is_not_null())):
            unreadable[cells.name] = len(lost)
        if len(lost) > _MAX_UNREADABLE_SHARE * cells.count() and lost.n_unique() > 3:
            raise InputError(
                f"{path}, column {cells.name}: {lost[0]!r} and most others are no dates"
            )
        frame = frame.with_columns(dates)
    return _File(table, path, frame, unreadable)


def _number(files: list[_File], settings: SweepSettings) -> Companies:
    """A company in several rows is shown by its first named one, with its earliest date."""
    columns = list(dict.fromkeys([settings.id, settings.name, *settings.shown, settings.started]))
    blank = pl.DataFrame(schema=dict.fromkeys(columns, pl.String) | {settings.started: pl.Date})
    shown = (file.frame[[c for c in columns if c in file.frame.columns]] for file in files)
    rows = pl.concat([blank, *shown], how="diagonal")
    hashes, is_unnamed = id_hashes(rows[settings.id]), rows[settings.name].is_null().to_numpy()
    filled = np.flatnonzero(hashes)
    filled = filled.take(np.argsort(is_unnamed.take(filled), kind="stable"))
    if not len(filled):
        raise InputError(f"{files[0].path} has no row with a {settings.id}")
    ids, days = distinct(hashes.take(filled)), day_numbers(rows[settings.started]).take(filled)
    started = earliest_days(ids.codes, days, len(ids.hashes))
    order = np.lexsort((ids.hashes, started))
    started, rows = started.take(order), rows[filled.take(ids.firsts.take(order))]
    rows = rows.with_columns(
        as_dates(started).alias(settings.started),
        plain_ids(rows[settings.id]) if settings.numeric_ids else settings.id,
    )
    return Companies(rows, started, distinct(ids.hashes.take(order)))


class _Joiner:
    """Takes the files in turn: first those that list companies, and each table after its parent."""

    def __init__(
        self, folder: Folder, settings: SweepSettings, use: Callable[[Rows], None]
    ) -> None:
        self._folder, self._settings, self._use = folder, settings, use
        self._waiting: list[_File] = []
        self._keyed: dict[str, list[tuple[Longs, Ints, Ints]]] = {}
        self.companies: Companies | None = None
        self.joins: list[Join] = []

    def _targets(self, table: str, companies: Companies) -> _Targets:
        if (through := self._settings.tables[table].through) is None:
            count = len(companies)
            return _Targets(
                companies.ids,
                np.append(np.arange(count), -1).astype(np.int32),
                np.full(count + 1, NO_DAY, np.int32),
            )
        return _Targets.of(*map(np.concatenate, zip(*self._keyed[through], strict=True)))

    def _joined(self, file: _File, targets: _Targets) -> pl.DataFrame:
        frame, settings, table = file.frame, self._settings, self._settings.tables[file.table]
        column = link_column(settings, file.table)
        hashes = id_hashes(frame[column])
        found, parent = targets.keys.find(hashes), table.through or settings.companies
        matched, with_id = int(np.count_nonzero(found >= 0)), int(np.count_nonzero(hashes))
        if frame.height and not matched:
            example = next(iter(frame[column].drop_nulls()), "")
            raise InputError(
                f"{file.path}: none of its {frame.height:,} rows matches {parent} on {column} "
                f"(the first is {example!r}). Are the files from one register?"
            )
        counts = frame.height, matched, frame.height - with_id, with_id - matched
        self.joins.append(
            Join(file.path.name, parent * (parent != file.table), *counts, file.unreadable_dates)
        )
        day = (
            day_numbers(frame[table.date])
            if table.date in frame.columns
            else targets.day.take(found)
        )
        return frame.with_columns(
            pl.Series(COMPANY, targets.company.take(found)), pl.Series(DAY, day)
        )

    def _hand_on(self, file: _File, companies: Companies) -> None:
        tables = self._settings.tables
        if (through := tables[file.table].through) and through not in self._keyed:
            return
        frame = self._joined(file, self._targets(file.table, companies))
        if frame.height and any(tables[own].through == file.table for own in self._folder.files):
            keys = id_hashes(frame[str(tables[file.table].key)])
            self._keyed.setdefault(file.table, []).append(
                (keys, frame[COMPANY].to_numpy(), frame[DAY].to_numpy())
            )
        self._use(Rows(file.table, frame))

    def take(self, file: _File) -> None:
        self._waiting.append(file)
        if self.companies is None:
            if file.path != self._folder.files[self._settings.companies][-1]:
                return
            self.companies = _number(self._waiting, self._settings)
        while self._waiting:
            self._hand_on(self._waiting.pop(0), self.companies)


def read_register(
    folder: Folder, settings: SweepSettings, use: Callable[[Rows], None], progress: Progress
) -> tuple[Companies, list[Join]]:
    """Hands each file's rows to `use`, while the next file is read."""

    def read(table: str, path: Path) -> _File:
        progress(f"Reading {path.name}")
        return _read(table, path, settings)

    tables = [name for name in settings.tables if name in folder.files]
    tables.sort(key=lambda name: (name != settings.companies, bool(settings.tables[name].through)))
    first, *others = ((table, path) for table in tables for path in folder.files[table])
    joiner, file = _Joiner(folder, settings, use), read(*first)
    for following in others:
        file = both(partial(joiner.take, file), partial(read, *following))[1]
    joiner.take(file)
    assert joiner.companies
    return joiner.companies, joiner.joins
