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


def settings_from(config: Config) -> Settings:
    return (
        config if isinstance(config, Settings) else Settings.read(config) if config else Settings()
    )


def open_job(
    inputs: Sequence[Any], progress: Progress, link: bool = False, preset: str | None = None,
    config: Config = None,
) -> Job:  # fmt: skip
    if preset is not None:
        raise SettingsError(f"there is no preset named {preset!r}")
    settings = settings_from(config)
    progress("Reading")
    tables = read_sources(inputs)
    sheets, settings, warnings = read_columns(
        tables, settings.model_copy(update={"link": link or settings.link})
    )
    return Job(sheets, settings, warnings, [p.absolute() for p in paths_among([*inputs, config])])
