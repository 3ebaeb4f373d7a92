"""Show how sources would be read, without resolving them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from samewise.api.startup import started
from samewise.formats.columns import Sheet
from samewise.pipeline.job import open_job
from samewise.schema.progress import Progress, silent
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
    *paths_or_frames: Any,
    preset: str | None = None,
    config: str | Path | Settings | None = None,
    progress: Progress | None = None,
) -> Profile:
    """Each column's meaning, fill rate and commonest values. Arguments are as for `resolve`."""
    with started(paths_or_frames, progress or silent) as tables:
        job = open_job(tables, [], config, preset)
    return Profile(job.settings, tuple(map(_source_profile, job.sheets)), tuple(job.warnings))
