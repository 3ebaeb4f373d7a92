"""Resolve sources, and explain a pair of their records."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from samewise.api.startup import started
from samewise.formats.reading import paths_among
from samewise.schema.progress import Progress, silent

if TYPE_CHECKING:
    from samewise.api.result import Result
    from samewise.pipeline.explanation import Explanation
    from samewise.schema.settings import Settings


def resolve(
    *paths_or_frames: Any,
    link: bool = False,
    preset: str | None = None,
    config: "str | Path | Settings | None" = None,
    decisions: str | Path | Sequence[str | Path] = (),
    merge_probability: float | None = None,
    progress: Progress | None = None,
) -> "Result":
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
    report = progress or silent
    files = [Path(decisions)] if isinstance(decisions, str | Path) else list(map(Path, decisions))
    with started(paths_or_frames, report) as tables:
        from samewise.api.result import Result
        from samewise.pipeline.job import open_job

        inputs = paths_among([*paths_or_frames, config, *files])
        job = open_job(
            tables, inputs, config, preset, link=link or None, merge_probability=merge_probability
        )
        return Result(job, files, report)


def explain(left: str, right: str, *paths_or_frames: Any, **options: Any) -> "Explanation":
    """Resolve the sources and explain two records, each given as `SOURCE:ID`.

    Takes the options of `resolve`. To explain several pairs, use `Result.explain`.
    """
    return resolve(*paths_or_frames, **options).explain(left, right)
