"""Show how sources would be read, without resolving them."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from samewise.api.job import COMPILING, Config, Progress, open_job
from samewise.arrays.compiled import on_first_compile
from samewise.formats.columns import Sheet
from samewise.schema.settings import Settings

_COMMONEST = 5


@dataclass(frozen=True)
class ColumnProfile:
    name: str
    fill_rate: float  # placeholders count as empty
    distinct: int
    commonest: list[tuple[str, int]]
    placeholders: dict[str, int]


@dataclass(frozen=True)
class SourceProfile:
    name: str
    rows: int
    notes: tuple[str, ...]
    columns: tuple[ColumnProfile, ...]


@dataclass(frozen=True)
class Profile:
    settings: Settings
    sources: tuple[SourceProfile, ...]
    warnings: tuple[str, ...]


def _source_profile(sheet: Sheet) -> SourceProfile:
    columns = tuple(
        ColumnProfile(
            name=name,
            fill_rate=round(cells.filled / max(sheet.height, 1), 4),
            distinct=cells.distinct,
            commonest=cells.commonest(_COMMONEST),
            placeholders=cells.placeholders,
        )
        for name, cells in sheet.columns.items()
    )
    return SourceProfile(sheet.name, sheet.height, sheet.table.notes, columns)


def profile(
    *paths_or_frames: Any, config: Config = None, progress: Progress | None = None
) -> Profile:
    """Each column's meaning, fill rate and commonest values. Arguments are as for `resolve`."""
    report = progress or (lambda _: None)
    with on_first_compile(partial(report, COMPILING)):
        job = open_job(paths_or_frames, report, config=config)
    return Profile(job.settings, tuple(map(_source_profile, job.sheets)), tuple(job.warnings))
