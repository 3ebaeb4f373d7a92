"""Find a register's files in a folder, and read the columns that the settings name."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from samewise.arrays.threads import in_parallel
from samewise.formats.headers import matches
from samewise.formats.reading import read_file, without_gz
from samewise.schema.errors import InputError
from samewise.schema.sweep import SweepSettings

_SUFFIXES = {".csv", ".tsv", ".txt", ".parquet", ".xlsx", ".jsonl", ".ndjson", ".json"}
_COULD_BE_BLANK = (np.arange(256) <= ord(" ")) | (np.arange(256) >= 0x80)


class Folder(NamedTuple):
    files: dict[str, list[Path]]  # by table
    unread: list[str]


def _table_of(path: Path, settings: SweepSettings) -> str | None:
    """A file may also be named after its data set on the portal."""
    stem = without_gz(path).stem
    stem = next((name for name, own in settings.portal.files.items() if own.id == stem), stem)
    return next((n for n, t in settings.tables.items() if matches(stem, [n, *t.files])), None)


def find_files(folder: Path, settings: SweepSettings) -> Folder:
    try:
        paths = sorted(path for path in folder.iterdir() if path.is_file())
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}; give the folder of the files") from error
    files, unread = defaultdict[str, list[Path]](list), []
    for path in (p for p in paths if not p.name.startswith((".", "~$"))):
        is_table = without_gz(path).suffix.lower() in _SUFFIXES
        if not is_table or (table := _table_of(path, settings)) is None:
            unread.append(path.name)
            continue
        stem = without_gz(path).stem
        if twins := [own.name for own in files[table] if matches(without_gz(own).stem, [stem])]:
            raise InputError(f"{folder} has both {twins[0]} and {path.name}; keep one of them")
        files[table].append(path)
    if settings.companies not in files:
        raise InputError(
            f"{folder} has no {settings.companies}.csv or {settings.companies}.parquet"
        )
    if not any(settings.tables[name].closes for name in files):
        named = [f"{name}.csv" for name, table in settings.tables.items() if table.closes]
        raise InputError(f"{folder} has no source of shutdowns; add {' or '.join(named)}")
    return Folder(dict(files), unread)


def link_column(settings: SweepSettings, name: str) -> str:
    """The column that leads from a row of this table to its company."""
    through = settings.tables[name].through
    return str(settings.tables[through].key) if through else settings.id


def _required(settings: SweepSettings, name: str) -> list[str]:
    table = settings.tables[name]
    columns = [link_column(settings, name)]
    columns += [c for e in (table.closes, table.reopens) if e for c in (e.date, *e.where)]
    columns += table.closes.standing if table.closes else ()
    if name == settings.companies:
        return [*columns, settings.name]
    if any(other.through == name for other in settings.tables.values()):
        columns.append(str(table.key))
    return columns + [own[0] for own in table.values.values() if own and not table.in_record]


def _optional(settings: SweepSettings, name: str) -> list[str]:
    table = settings.tables[name]
    columns = [table.key, *settings.dates_of(name), *table.totals.values()]
    columns += [column for own in table.values.values() for column in own]
    if table.closes:
        columns.append(table.closes.reason)
    if name == settings.companies:
        columns += settings.shown
        columns += [c for place in settings.places.values() for c in dict(place).values()]
    return list(filter(None, columns))


def _trimmed(cells: pl.Series) -> pl.Series:
    """Looking at each cell's two ends is much faster, and shows that few need it."""
    ends = (
        cells.cast(pl.Binary).bin.get(end, null_on_oob=True).fill_null(0).to_numpy()
        for end in (0, -1)
    )
    suspects = np.flatnonzero(
        np.logical_or(*map(_COULD_BE_BLANK.take, ends)) & cells.is_not_null().to_numpy()
    )
    if not len(suspects):
        return cells
    return cells.scatter(suspects, cells.gather(suspects).str.strip_chars().replace("", None))


def _renamed(frame: pl.DataFrame, spellings: dict[str, list[str]]) -> pl.DataFrame:
    found = {
        column: [
            header for pattern in own for header in frame.columns if matches(header, [pattern])
        ]
        for column, own in spellings.items()
    }
    chosen = [frame[headers[0]].alias(column) for column, headers in found.items() if headers]
    return pl.DataFrame(in_parallel(_trimmed, chosen))


def read_columns(path: Path, settings: SweepSettings, name: str) -> pl.DataFrame:
    """The columns that the file has, under the settings' names. Blank cells are null.

    Of a workbook, every sheet with the required columns counts.
    """
    required = _required(settings, name)
    spellings = {
        column: [column, *settings.headers.get(column, ())]
        for column in (*required, *_optional(settings, name))
    }
    patterns = [pattern for own in spellings.values() for pattern in own]
    tables = read_file(path, lambda header: matches(header, patterns))
    sheets = [_renamed(table.frame, spellings) for table in tables]
    if not (complete := [sheet for sheet in sheets if set(required) <= set(sheet.columns)]):
        lacking = next(column for column in required if column not in sheets[0].columns)
        raise InputError(f"{path} has no column {' or '.join(spellings[lacking])}")
    return pl.concat(complete, how="diagonal")
