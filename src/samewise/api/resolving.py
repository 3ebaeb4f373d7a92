"""Resolve sources, and explain a pair of their records."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from samewise.api.startup import started
from samewise.formats.reading import paths_among
from samewise.schema.progress import Progress, silent

if TYPE_CHECKING:
    from samewise.api.result import Result
    from samewise.pipeline.editions import Editions
    from samewise.pipeline.explanation import Explanation
    from samewise.schema.settings import Settings


def resolve(
    *paths_or_frames: Any,
    link: bool = False,
    preset: str | None = None,
    config: "str | Path | Settings | None" = None,
    decisions: str | Path | Sequence[str | Path] = (),
    merge_probability: float | None = None,
    llm: bool = False,
    llm_dry_run: bool = False,
    llm_budget: int | None = None,
    progress: Progress | None = None,
) -> "Result":
    """Decide which rows are the same person or company.

    Args:
        paths_or_frames: Files, or Polars, pandas or Arrow frames. A dict gives frames names.
        link: Declares that no source has duplicates within itself.
        preset: "kyc" or "exhibitors": stated rules in place of learnt weights.
        config: A settings.toml, or `Settings`. Whatever it leaves out is inferred.
        decisions: Edited review.csv files, whose decisions are obeyed and learnt from.
        merge_probability: How likely a match must be to merge. Raise it for precision.
        llm: Send the compared fields of undecided pairs to the LLM, and follow its verdicts.
        llm_dry_run: Only count the calls that this would take, in `summary.llm`.
        llm_budget: The most calls to make, in place of the setting.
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
        if not (llm or llm_dry_run):
            return Result(job, files, report)
        from samewise.llm.adjudicator import LlmAdjudicator

        asking = job.settings.llm.with_budget(llm_budget)
        return Result(job, files, report, LlmAdjudicator(asking, report, dry_run=llm_dry_run))


def explain(left: str, right: str, *paths_or_frames: Any, **options: Any) -> "Explanation":
    """Resolve the sources and explain two records, each given as `SOURCE:ID`.

    Takes the options of `resolve`. To explain several pairs, use `Result.explain`.
    """
    return resolve(*paths_or_frames, **options).explain(left, right)


def editions(
    *paths_or_frames: Any,
    by: str | None = None,
    between: tuple[str, str] | None = None,
    **options: Any,
) -> "Editions":
    """Resolve the sources, each one edition of a list, and count as `Result.editions` does.

    Takes the options of `resolve`.
    """
    return resolve(*paths_or_frames, **options).editions(by=by, between=between)
