"""Present results in the terminal. Users' text is never read as markup or control codes."""

import json
import sys
from collections.abc import Iterable
from dataclasses import asdict, astuple
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from samewise.api.evaluation import Evaluation
from samewise.api.profiling import Profile
from samewise.cli.terminal import printable
from samewise.formats.table import counted
from samewise.pipeline.explanation import Explanation
from samewise.pipeline.summary import Summary
from samewise.schema.settings import IGNORE, Column, Settings

_IGNORED_SHOWN = 5
_PIPE_WIDTH = 160


def _console() -> Console:
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="replace")
    return Console(width=None if sys.stdout.isatty() else _PIPE_WIDTH, highlight=False)


def _say(text: str, style: str = "") -> None:
    _console().print(Text(printable(text), style), soft_wrap=True)


def _table(headers: list[str], rows: Iterable[Iterable[str]]) -> None:
    table = Table(box=None, padding=(0, 0, 0, 2), header_style="dim")
    for header in headers:
        table.add_column(Text(printable(header)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    _console().print(table)


def _short(text: str, limit: int = 40) -> str:
    return text if len(text) <= limit else text[: limit - 3] + "..."


def print_json(result: Any) -> None:
    print(json.dumps(asdict(result), indent=2, default=lambda model: model.model_dump()))


def _meaning(column: Column) -> str:
    if column.kind == IGNORE:
        return f"ignored ({column.note})" if column.note else "ignored"
    details = [
        column.part if column.part != "whole" else None,
        column.field if column.kind not in ("category", "text", "date", "identifier") else None,
        column.order,
        column.note,
    ]
    shown = ", ".join(filter(None, details))
    return column.kind.replace("_", " ") + (f" ({shown})" if shown else "")


def _print_source_heading(name: str, settings: Settings, rows: str = "") -> None:
    source = settings.sources[name]
    ids = f"ids from column {source.id}" if source.id else "ids derived from content"
    one_type = "people" if source.type == "person" else "companies"
    holds = "people and companies" if source.is_mixed else one_type
    _say(f"{name}: {rows}{holds}, {ids}", "bold")


def print_reading(settings: Settings) -> None:
    for name, source in settings.sources.items():
        _print_source_heading(name, settings)
        _table(["column", "read as"], ((h, _meaning(c)) for h, c in source.columns.items()))


def _print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        _say(f"Warning: {warning}", "yellow")


def print_summary(summary: Summary, folder: Path) -> None:
    _say("")
    for source in summary.sources:
        notes = [counted(source.rows, "row"), *source.notes]
        if source.rows_sharing_an_id:
            notes.append(f"{counted(source.rows_sharing_an_id, 'row')} combined by a shared id")
        notes += [
            f"{counted(n, 'unusable value')} in {column}" for column, n in source.unusable.items()
        ]
        _say(f"{source.name}: {'; '.join(notes)}")
    for ignored in summary.ignored_values[:_IGNORED_SHOWN]:
        records = counted(ignored.records, "record")
        _say(f"Ignored {_short(ignored.value)!r} in {ignored.field} ({records}): {ignored.reason}")
    if (more := len(summary.ignored_values) - _IGNORED_SHOWN) > 0:
        _say(f"Ignored {more:,} more; --json lists them all")
    _print_warnings(summary.warnings)
    entities = "1 entity" if summary.entities == 1 else f"{summary.entities:,} entities"
    _say(
        f"{counted(summary.records, 'record')}, {entities} "
        f"(the largest has {summary.largest_entity:,}), "
        f"{counted(summary.review_pairs, 'pair')} to review. Results are in {folder}",
        "bold",
    )


def print_profile(profile: Profile) -> None:
    for source in profile.sources:
        _print_source_heading(source.name, profile.settings, f"{counted(source.rows, 'row')}, ")
        meanings = profile.settings.sources[source.name].columns
        rows = (
            (
                column.name,
                _meaning(meanings[column.name]),
                f"{column.fill_rate:.0%}",
                f"{column.distinct:,}",
                ", ".join(
                    f"{_short(text, 24)} ({count:,})" for text, count in column.commonest[:3]
                ),
            )
            for column in source.columns
        )
        _table(["column", "read as", "filled", "distinct", "commonest"], rows)
        for note in source.notes:
            _say(f"  {note}")
    _print_warnings(profile.warnings)


def _values(originals: list[str], cleaned: list[str]) -> str:
    shown, compared = " | ".join(originals), " | ".join(cleaned)
    return _short(shown, 80) + (
        "" if shown.lower() == compared else f" [{_short(compared, 60) or '-'}]"
    )


def print_explanation(found: Explanation) -> None:
    _say(
        f"{found.left} ({found.left_entity}) and {found.right} ({found.right_entity}): "
        f"{found.outcome}",
        "bold",
    )
    _say(f"Why: {found.reason}")
    if found.prior_bits is None:
        return
    rows = (
        (
            f.field,
            _values(f.left, f.left_cleaned),
            _values(f.right, f.right_cleaned),
            f.level,
            f"{f.bits:+.1f}",
        )
        for f in found.fields
    )
    _table(["field", found.left, found.right, "level", "bits"], rows)
    _say(
        f"These two alone: probability {found.probability:.3f}. "
        f"{found.bits_against_strangers:+.1f} bits against being strangers "
        f"(from a prior of {found.prior_bits:+.1f}, with correlated fields counted about once), "
        f"{found.bits_against_related:+.1f} against being merely related."
    )
    for merge in found.path:
        how = "by a decision" if merge.by_decision else f"at probability {merge.probability:.3f}"
        _say(f"Merged {merge.left} and {merge.right} {how}")


def print_evaluation(found: Evaluation) -> None:
    measures = {"pairwise": found.pairwise, "B-cubed": found.b_cubed}
    rows = (
        [name, *(f"{x:.4f}" for x in astuple(scores))]
        for name, scores in measures.items()
        if scores
    )
    _table(["", "precision", "recall", "F1"], rows)
    pairs = found.pairs
    _say(
        f"{counted(pairs.true, 'true pair')}, {pairs.correct:,} found, "
        f"{pairs.predicted - pairs.correct:,} merged wrongly"
    )
    if found.never_candidates is None:
        _say("No explanations: no records.csv and settings.toml beside the clusters give them")
    else:
        _say(
            f"Never candidates: {found.never_candidates:,}, "
            f"of which {found.missed_never_candidates:,} were missed"
        )
    for title, mistakes in (("False merge", found.false_merges), ("Miss", found.misses)):
        for mistake in mistakes:
            _say("")
            _say(
                f"{title}, {counted(mistake.pairs, 'pair')}: {mistake.left} and {mistake.right}",
                "bold",
            )
            if mistake.explanation:
                print_explanation(mistake.explanation)
