"""Open files and frames as named sources."""

import gzip
import io
import os
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import chardet
import polars as pl

from samewise.formats.dataset import Dataset
from samewise.formats.readers.delimited import read_delimited
from samewise.formats.readers.frames import read_frame, read_parquet
from samewise.formats.readers.json_lines import objects_in, read_objects
from samewise.formats.relationships.recognising import with_relationships
from samewise.formats.table import Table, Wanted, checked, every_column, row_places
from samewise.schema.errors import InputError
from samewise.schema.limits import MAX_FILE_BYTES

_ENCODINGS = "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"
_ENCODING_SAMPLE = 1_000_000
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
_GZIP, _PARQUET, _ZIP, _OLD_EXCEL = b"\x1f\x8b", b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def _content(path: Path) -> bytes:
    too_large = InputError(f"{path} holds more than the limit of {MAX_FILE_BYTES // 1024**3} GiB")
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise too_large
        content = path.read_bytes()
        if not content.startswith(_GZIP):
            return content
        unpacked = io.BytesIO()
        with gzip.GzipFile(fileobj=io.BytesIO(content)) as file:
            while unpacked.write(file.read(1 << 24)):
                if unpacked.tell() > MAX_FILE_BYTES:
                    raise too_large
        return unpacked.getvalue()
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is a damaged gzip file: {error}") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def _in_utf8(content: bytes, path: Path) -> bytes:
    # Plain ASCII says nothing about the encoding, so the sample must reach past it.
    first_clue = None if content.isascii() else _NOT_ASCII.search(content)
    reach = _ENCODING_SAMPLE + (first_clue.end() if first_clue else 0)
    encoding = chardet.detect(content, max_bytes=reach, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252")
    return content if encoding == "utf-8" else content.decode(encoding).encode()


def _read_json(text: str, origin: str) -> Table:
    objects = objects_in(text, origin)
    first = list(islice(objects, 1))
    keys, objects = {key for _, item in first for key in item}, chain(first, objects)
    if {"schema", "properties"} <= keys:
        from samewise.formats.exchange.ftm_reading import read_ftm

        return read_ftm(objects, origin)
    if {"recordType", "recordDetails"} <= keys or {"statementID", "statementType"} <= keys:
        from samewise.formats.exchange.bods_reading import read_bods

        return read_bods(objects, origin)
    return read_objects(objects, origin)


@contextmanager
def _decoding(content: bytes, path: Path) -> Iterator[bytes]:
    """Gives the content in UTF-8."""
    try:
        yield _in_utf8(content, path)
    except UnicodeDecodeError as error:
        around = error.object[max(error.start - 30, 0) : error.end + 10]
        line = content.count(b"\n", 0, max(content.find(around), 0) + min(error.start, 30)) + 1
        raise InputError(
            f"{path}, line {line:,}: not valid {error.encoding}; is the file in two encodings?"
        ) from error


def read_text(path: Path) -> str:
    with _decoding(_content(path), path) as text:
        return text.decode()


def _read_text_table(content: bytes, path: Path, suffix: str, wanted: Wanted) -> Table:
    with _decoding(content, path) as text:
        is_json = suffix in (".jsonl", ".ndjson", ".json", ".ijson") or text.startswith(b'{"')
        if is_json:
            return _read_json(text.decode(), str(path))
        return read_delimited(text, str(path), wanted)


def without_gz(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def read_file(path: Path, wanted: Wanted = every_column) -> list[Table]:
    """One table, or one for each sheet of a workbook. The content decides the format.

    Columns that are not wanted may be left out, which spares memory.
    """
    content, origin = _content(path), str(path)
    suffix = without_gz(path).suffix.lower()
    if content.startswith(_PARQUET) or suffix == ".parquet":
        tables = [read_parquet(content, origin, wanted)]
    elif content.startswith((_ZIP, _OLD_EXCEL)) or suffix == ".xlsx":
        from samewise.formats.readers.workbook import read_workbook

        tables = read_workbook(content, origin)
    else:
        tables = [_read_text_table(content, path, suffix, wanted)]
    return [checked(table, origin) for table in tables]


def _source_names(paths: list[Path]) -> list[str]:
    """File names less the extension; where they clash, with it, or with folders in front."""
    whole = [path.absolute() for path in paths]
    if repeated := [p for p, n in Counter(path.resolve() for path in paths).items() if n > 1]:
        raise InputError(f"{repeated[0]} is given twice")

    def spellings(path: Path) -> list[str]:
        stem = without_gz(path).stem
        folders = [path.parent.parts[-depth:] for depth in range(1, len(path.parts))]
        return [
            stem,
            path.name,
            *("/".join([*f, name]) for f in folders for name in (stem, path.name)),
        ]

    taken = Counter(name for path in whole for name in set(spellings(path)))
    return [next((n for n in spellings(path) if taken[n] == 1), str(path)) for path in whole]


def _read_dataset(dataset: Dataset) -> Table:
    columns = [pl.Series(name, cells, pl.String) for name, cells in dataset.columns().items()]
    table = checked(read_frame(pl.DataFrame(columns), dataset.name), dataset.name)
    return replace(table, name=dataset.name, source=dataset.source)


def _recognised(table: Table, origin: str) -> Table:
    """Only relationships are reported by line, so records let go of the file's text."""
    return replace(with_relationships(table, origin), places=row_places)


def paths_among(inputs: Sequence[Any]) -> list[Path]:
    return [Path(item) for item in inputs if isinstance(item, str | os.PathLike)]


def read_sources(inputs: Sequence[Any]) -> list[Table]:
    """Read paths, datasets and frames. Frames are frame1, frame2 and so on, or a dict's keys."""
    if not inputs:
        raise InputError("give at least one file or frame")
    names, tables, frames = iter(_source_names(paths_among(inputs))), [], 0
    for item in inputs:
        if isinstance(item, str | os.PathLike):
            name, sheets = next(names), read_file(Path(item))
            named = (replace(t, name=f"{name}/{t.name}" if sheets[1:] else name) for t in sheets)
            tables += [_recognised(table, os.fspath(item)) for table in named]
            continue
        if isinstance(item, Dataset):
            tables.append(_read_dataset(item))
            continue
        frames += not isinstance(item, dict)
        for name, frame in item.items() if isinstance(item, dict) else [(f"frame{frames}", item)]:
            table = replace(checked(read_frame(frame, name), name), name=str(name))
            tables.append(_recognised(table, table.name))
    if clashes := [name for name, count in Counter(t.name for t in tables).items() if count > 1]:
        raise InputError(f"two sources are named {clashes[0]!r}")
    return tables
