"""Write a folder of results, whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

import polars as pl

from samewise.arrays.threads import in_parallel
from samewise.formats.cells import as_plain_text
from samewise.schema.errors import OutputError
from samewise.schema.settings import Settings

Content = pl.DataFrame | str | Iterator[str]

RESULT_FILES = (
    "clusters.csv",
    "entities.csv",
    "records.csv",
    "related.csv",
    "review.csv",
    "settings.toml",
)
REPORT_FILE = "report.html"

# How the files start that only some runs give. One that a run does not write is out of date.
_OPTIONAL_FILES = {
    "addresses.csv": b"entity,place,golden,source,id,unit,",
    "kept.csv": b"left_source,left_id,right_source,right_id,score,reason\n",
    "relationships.csv": b"record,entity,role,target,target_entity",
    REPORT_FILE: b"<!doctype html><!-- samewise resolve -->",
}


def policy_tables(settings: Settings) -> list[str]:
    keeps = any(band.then == "keep" for policy in settings.types.values() for band in policy.bands)
    return ["addresses"] * bool(settings.addresses) + ["kept"] * keeps


def _head(path: Path, size: int) -> bytes:
    with path.open("rb") as file:
        return file.read(size)


def _is_own(path: Path) -> bool:
    start = _OPTIONAL_FILES[path.name]
    return path.is_file() and _head(path, len(start)) == start


def _is_earlier_export(path: Path, start: bytes) -> bool:
    head = _head(path, len(start))
    return start.startswith(head) or head.split() == [b"[", b"]"]  # or it holds nothing


def check_destination(
    folder: Path, inputs: Iterable[Path], also: Iterable[str] = (REPORT_FILE,)
) -> None:
    """Refuse a folder where a result would replace an input or cannot be a file.

    `also` are written besides RESULT_FILES: by default, what every `resolve` adds.
    """
    if folder.exists() and not folder.is_dir():
        raise OutputError(f"{folder} is a file; the results need a folder")
    existing = [target for name in (*RESULT_FILES, *also) if (target := folder / name).exists()]
    existing += [target for name in _OPTIONAL_FILES if _is_own(target := folder / name)]
    for target in existing:
        if target.is_dir():
            raise OutputError(f"{target} is a folder, so the result of that name cannot be written")
        if target.name in _OPTIONAL_FILES and not _is_own(target):
            raise OutputError(f"{target} is no earlier result; choose another output folder")
        if any(path.exists() and target.samefile(path) for path in inputs):
            raise OutputError(
                f"{target} is an input and would be overwritten; choose another output folder"
            )


def _write(path: Path, given: Content | Callable[[], Content], guard_cells: bool) -> None:
    content = given() if callable(given) else given
    if isinstance(content, pl.DataFrame):
        as_plain_text(content, guard_cells).write_csv(path)
        return
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines([content] if isinstance(content, str) else content)


def _swap_in(staging: Path, folder: Path, names: list[str], outdated: Iterable[str]) -> None:
    """Move the old files aside and the new ones in. A failure puts the old ones back."""
    old = staging / "old"
    old.mkdir()
    moved: list[tuple[Path, Path]] = []
    replaced = {*names, *(name for name in outdated if _is_own(folder / name))}
    moves = [(folder / name, old / name) for name in replaced if os.path.lexists(folder / name)]
    try:
        for origin, target in [*moves, *((staging / name, folder / name) for name in names)]:
            origin.replace(target)
            moved.append((origin, target))
    except BaseException:
        for origin, target in reversed(moved):
            target.replace(origin)
        raise


def write_folder(
    folder: Path,
    files: Mapping[str, Content | Callable[[], Content]],
    guard_cells: bool,
    outdated: Iterable[str] = _OPTIONAL_FILES,
) -> None:
    """Files are built and written out of sight first. Other files in the folder are left alone."""
    folder = folder.absolute()
    is_new = not folder.exists()
    staging = (folder.parent if is_new else folder) / f".samewise-{uuid.uuid4().hex[:8]}"
    try:
        staging.mkdir(parents=True)
        in_parallel(lambda name: _write(staging / name, files[name], guard_cells), files)
        if is_new:
            staging.rename(folder)
        else:
            _swap_in(staging, folder, list(files), outdated)
    except (OSError, pl.exceptions.PolarsError) as error:
        cause = getattr(error, "strerror", None) or error
        raise OutputError(f"cannot write to {folder}: {cause}") from error
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def check_replaceable(folder: Path, starts: Mapping[str, bytes]) -> None:
    """Only a file that starts as `starts` says counts as an earlier result to replace."""
    if folder.exists() and not folder.is_dir():
        raise OutputError(f"{folder} is a file; the results need a folder")
    for target, start in ((folder / name, start) for name, start in starts.items()):
        if target.exists() and not (target.is_file() and _is_earlier_export(target, start)):
            raise OutputError(f"{target} is no earlier result; choose another place")


def write_files(
    folder: Path,
    files: Mapping[str, Content | Callable[[], Content]],
    start: bytes | Mapping[str, bytes],
) -> None:
    """Add files to a folder, in place of earlier results: those with their `start`."""
    check_replaceable(folder, {n: start if isinstance(start, bytes) else start[n] for n in files})
    write_folder(folder, files, guard_cells=True, outdated=())
