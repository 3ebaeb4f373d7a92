"""Sources together with their complete settings."""

from dataclasses import dataclass
from pathlib import Path

from samewise.formats.columns import Sheet
from samewise.formats.inference.sources import read_columns
from samewise.formats.table import Table
from samewise.schema.errors import InputError
from samewise.schema.settings import Settings


@dataclass(frozen=True)
class Job:
    sheets: list[Sheet]
    settings: Settings  # complete: every source and column is in it
    warnings: list[str]
    input_paths: list[Path]
    related: list[Table]  # those that state relationships


def open_job(
    tables: list[Table], input_paths: list[Path], config: str | Path | Settings | None,
    preset: str | None = None, **overrides: object,
) -> Job:  # fmt: skip
    """`overrides` take the place of settings, unless they are None."""
    settings = Settings.of(config, preset).changed(
        {name: value for name, value in overrides.items() if value is not None}
    )
    settings.check_names()
    if not (with_records := [table for table in tables if table.frame.width]):
        raise InputError(
            f"{tables[0].name} holds only relationships; also give the lists that they refer to"
        )
    related = [table for table in tables if table.relationships]
    return Job(
        *read_columns(with_records, settings, are_related=bool(related)),
        [path.absolute() for path in input_paths],
        related,
    )
