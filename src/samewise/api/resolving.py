"""Resolve sources, and explain a pair of their records."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from samewise.api.constraints import apply_decisions
from samewise.api.explanation import Explanation
from samewise.api.job import COMPILING, Config, Progress, open_job
from samewise.api.population import resolve_populations
from samewise.api.result import Result
from samewise.arrays.compiled import on_first_compile
from samewise.formats.decisions import read_decisions
from samewise.formats.records import group_rows


def resolve(
    *paths_or_frames: Any,
    link: bool = False,
    preset: str | None = None,
    config: Config = None,
    decisions: str | Path | Sequence[str | Path] = (),
    merge_probability: float | None = None,
    progress: Progress | None = None,
) -> Result:
    """Decide which rows are the same person or company.

    Args:
        paths_or_frames: Files, or Polars, pandas or Arrow frames. A dict gives frames names.
        link: Declares that no source has duplicates within itself.
        preset: The name of a built-in set of settings.
        config: A settings.toml, or `Settings`. Whatever it leaves out is inferred.
        decisions: Edited review.csv files, whose decisions are obeyed and learnt from.
        merge_probability: How likely a match must be to merge. Raise it for precision.
        progress: Called with a short message as each stage starts.

    Raises:
        SamewiseError: With a message that names the cause.
    """
    report = progress or (lambda _: None)
    files = [Path(decisions)] if isinstance(decisions, str | Path) else list(map(Path, decisions))
    with on_first_compile(partial(report, COMPILING)):
        decided = [decision for path in files for decision in read_decisions(path)]
        job = open_job(
            paths_or_frames,
            report,
            preset,
            config,
            link=link or None,
            merge_probability=merge_probability,
        )
        job.input_paths.extend(path.absolute() for path in files)
        records = group_rows(job.sheets, job.settings)
        records, constraints = apply_decisions(decided, records, job.settings.link)
        return Result(
            job, records, resolve_populations(records, job.settings, constraints, report), decided
        )


def explain(left: str, right: str, *paths_or_frames: Any, **options: Any) -> Explanation:
    """Resolve the sources and explain two records, each given as `SOURCE:ID`.

    Takes the options of `resolve`. To explain several pairs, use `Result.explain`.
    """
    return resolve(*paths_or_frames, **options).explain(left, right)
