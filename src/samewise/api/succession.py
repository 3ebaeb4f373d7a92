"""The successor sweep, and the two commands that prepare its input."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from samewise.schema.errors import InputError
from samewise.schema.progress import COMPILING, Progress, silent
from samewise.schema.sweep import SweepSettings

if TYPE_CHECKING:
    from samewise.api.leads import Leads
    from samewise.connectors.socrata import Fetched
    from samewise.succession.suggestions import Suggested

Location = str | os.PathLike[str]
Config = str | Path | SweepSettings | None


def successors(
    folder: Location,
    *,
    preset: str | None = None,
    config: Config = None,
    suggestions: Location | None = None,
    dot: str | int | None = None,
    progress: Progress | None = None,
) -> "Leads":
    """Find companies that were shut down and came back under a new id.

    Args:
        folder: Holds the register's files; by default FMCSA's.
        preset: "classic" for the published method.
        config: A TOML file, or `SweepSettings`.
        suggestions: A file from `suggest`. Those marked as approved apply.
        dot: Keep only the leads that have this company on either side.
    """
    from samewise.api.leads import Leads
    from samewise.arrays.compiled import on_first_compile
    from samewise.succession.suggestions import with_approved
    from samewise.succession.sweep import sweep

    settings, report = SweepSettings.of(config, preset), progress or silent
    if suggestions is not None:
        settings = with_approved(settings, Path(suggestions))
    with on_first_compile(lambda: report(COMPILING)):
        return Leads(*sweep(Path(folder), settings, None if dot is None else str(dot), report))


def suggest(
    folder: Location,
    file: Location,
    *,
    config: Config = None,
    dry_run: bool = False,
    budget: int | None = None,
    progress: Progress | None = None,
) -> "Suggested":
    """Ask the LLM which values are placeholders and which dates are mixed. It sees no row.

    Args:
        file: Where the suggestions are added. None applies until a person approves it there.
        dry_run: Only list what would be sent.
        budget: The most calls to make, in place of the setting.
    """
    from samewise.llm.cache import file_cache
    from samewise.llm.noise import Advice, NoiseAdviser
    from samewise.succession.samples import sample_values
    from samewise.succession.suggestions import Suggested, add_suggestions, earlier_suggestions

    settings, report = SweepSettings.of(config), progress or silent
    adviser = NoiseAdviser(settings.llm.with_budget(budget), report, dry_run=dry_run)
    earlier = earlier_suggestions(Path(file))
    samples = sample_values(Path(folder), settings, report)
    with file_cache(Advice) as cache:
        found, consultation = adviser.consult(samples, cache)
    added = [] if dry_run else add_suggestions(Path(file), earlier, found)
    return Suggested(samples, added, consultation)


def fetch(
    folder: Location,
    *,
    only: Sequence[str] = (),
    refresh: bool = False,
    url: str | None = None,
    token: str | None = None,
    config: Config = None,
    progress: Progress | None = None,
) -> list["Fetched"]:
    """Download the register's files from its Socrata portal. A second call resumes.

    Args:
        only: The names of some of the files.
        refresh: Also download the files that the folder already has.
        url: The portal, in place of the setting.
        token: An app token; by default SOCRATA_APP_TOKEN.
    """
    from samewise.connectors.socrata import Socrata

    portal = SweepSettings.of(config).portal
    if not (portal.files and (url := url or portal.url)):
        raise InputError("the settings name no portal or no files under [portal]")
    names = [name.removesuffix(".csv") for name in ([only] if isinstance(only, str) else only)]
    if unknown := [name for name in names if name not in portal.files]:
        raise InputError(f"there is no file {unknown[0]!r} to fetch; use {', '.join(portal.files)}")
    with Socrata(url, token or os.environ.get("SOCRATA_APP_TOKEN"), progress or silent) as source:
        return [
            source.download(
                portal.files[name], portal.recent_days, Path(folder, f"{name}.csv"), refresh
            )
            for name in dict.fromkeys(names or portal.files)
        ]
