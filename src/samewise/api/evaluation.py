"""Measure a result against labels, and explain its worst errors."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from samewise.api import metrics
from samewise.api.metrics import PairCounts, Scores
from samewise.api.resolving import resolve
from samewise.api.result import Result
from samewise.formats.labels import CLUSTER_COLUMNS, read_labels
from samewise.formats.reading import read_file
from samewise.pipeline.explanation import Explanation
from samewise.pipeline.tables import sources_in
from samewise.schema.errors import InputError
from samewise.schema.progress import Progress
from samewise.schema.settings import Settings

_WORST = 5


@dataclass(frozen=True)
class Mistake:
    left: str
    right: str
    pairs: int  # how many wrong pairs this one stands for
    explanation: Explanation | None


@dataclass(frozen=True)
class Evaluation:
    """Explanations and the candidate counts need the run itself, and are None without it."""

    pairs: PairCounts
    pairwise: Scores
    b_cubed: Scores | None  # None when the labels are pairs
    never_candidates: int | None  # true pairs that were never compared directly
    missed_never_candidates: int | None  # those of them that other merges did not join either
    false_merges: tuple[Mistake, ...]
    misses: tuple[Mistake, ...]


def _run_again(clusters: pl.DataFrame, folder: Path, progress: Progress | None) -> Result | None:
    """The run behind a result folder, if its records and settings give the same entities."""
    records, config = folder / "records.csv", folder / "settings.toml"
    if not (records.exists() and config.exists()):
        return None
    frames, settings = sources_in(read_file(records)[0].frame, Settings.read(config))
    result = resolve(frames, config=settings, progress=progress)
    return result if result.clusters.sort(pl.all()).equals(clusters.sort(pl.all())) else None


def _candidate_pairs(result: Result, labels: pl.DataFrame) -> tuple[int, int]:
    """How many true pairs were candidates, and how many of those were merged."""
    pairs = result.candidates
    if "match" in labels.columns:
        turned = pairs.rename(
            lambda c: c.replace("left", "right") if "left" in c else c.replace("right", "left")
        )
        keys = [c for c in pairs.columns if c != "merged"]
        true = labels.filter("match").join(pl.concat([pairs, turned], how="diagonal"), on=keys)
    else:
        for side in ("left_", "right_"):
            named = labels.select(pl.col(CLUSTER_COLUMNS).name.prefix(side))
            pairs = pairs.join(named, on=[f"{side}source", f"{side}id"])
        true = pairs.filter(pl.col("left_entity") == pl.col("right_entity"))
    return true.height, int(true["merged"].sum())


def _listed_errors(pairs: pl.DataFrame, merged: bool) -> list[tuple[str, str, int]]:
    wrong = pairs.filter(
        (pl.col("left_found") == pl.col("right_found")) == merged, pl.col("match") != merged
    )
    references = (
        pl.format("{}:{}", f"{side}_source", f"{side}_id").alias(side) for side in ("left", "right")
    )
    return wrong.select(*references).head(_WORST).with_columns(pairs=1).rows()


def evaluate(clusters: Any, truth: Any, *, progress: Progress | None = None) -> Evaluation:
    """Score clusters on the records or pairs that `truth` labels.

    Args:
        clusters: A `Result`, or a file or frame of `source, id, entity`. A clusters.csv in its
            result folder is explained by resolving that folder's records.csv again.
        truth: A file or frame of `source, id, entity` for all or some records, or of pairs:
            `left_source, left_id, right_source, right_id, match`.
        progress: As for `resolve`.
    """
    result = clusters if isinstance(clusters, Result) else None
    found, labels = result.clusters if result else read_labels(clusters), read_labels(truth)
    if "entity" not in found.columns:
        raise InputError(f"the clusters need the columns {', '.join(CLUSTER_COLUMNS)}")
    if not labels.height:
        raise InputError("the truth holds no labels")
    if "match" in labels.columns:
        pairs = metrics.with_found(metrics.with_found(labels, found, "left_"), found, "right_")
        counts, b_cubed = metrics.pairs_among_listed(pairs), None
        errors = _listed_errors(pairs, merged=True), _listed_errors(pairs, merged=False)
    else:
        records = metrics.with_found(labels, found)
        counts, b_cubed = metrics.pairs_among_records(records), metrics.b_cubed(records)
        errors = (
            metrics.worst_pairs(records, "found", "entity", _WORST),
            metrics.worst_pairs(records, "entity", "found", _WORST),
        )
    if isinstance(clusters, str | os.PathLike):
        result = _run_again(found, Path(clusters).parent, progress)
    never = missed = None
    if result:
        compared, merged = _candidate_pairs(result, labels)
        never, missed = counts.true - compared, counts.true - counts.correct - (compared - merged)
    false_merges, misses = (
        tuple(Mistake(a, b, n, result.explain(a, b) if result else None) for a, b, n in worst)
        for worst in errors
    )
    return Evaluation(counts, counts.scores(), b_cubed, never, missed, false_merges, misses)
