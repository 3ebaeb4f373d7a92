"""Read the inputs and the settings: what every command starts with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from samewise.formats.columns import Sheet
from samewise.formats.inference.sources import read_columns
from samewise.formats.reading import paths_among, read_sources
from samewise.schema.errors import SettingsError
from samewise.schema.settings import Settings

Config = str | Path | Settings | None
Progress = Callable[[str], None]

COMPILING = "Compiling for this machine. This happens once, and takes under half a minute"


@dataclass(frozen=True)
class Job:
    sheets: list[Sheet]
    settings: Settings  # complete: every source and column is in it
    warnings: list[str]
    input_paths: list[Path]


def open_job(
    inputs: Sequence[Any], progress: Progress, preset: str | None = None, config: Config = None,
    **overrides: object,
) -> Job:  # fmt: skip
    """`overrides` take the place of settings, unless they are None."""
    if preset is not None:
        raise SettingsError(f"there is no preset named {preset!r}")
    settings = (
        config if isinstance(config, Settings) else Settings.read(config) if config else Settings()
    )
    settings = settings.changed(
        {name: value for name, value in overrides.items() if value is not None}
    )
    progress("Reading")
    sheets, settings, warnings = read_columns(read_sources(inputs), settings)
    return Job(sheets, settings, warnings, [p.absolute() for p in paths_among([*inputs, config])])
