"""Present what resolve, explain, profile and evaluate find."""

import shlex
from dataclasses import astuple
from pathlib import Path

from samewise.api.evaluation import Evaluation
from samewise.api.profiling import Profile
from samewise.cli.llm_views import print_consultation, print_verdict
from samewise.cli.policy_views import print_inspection
from samewise.cli.printing import print_table, print_warnings, say, short
from samewise.formats.table import counted
from samewise.pipeline.explanation import Explanation, Merge
from samewise.pipeline.summary import Summary
from samewise.schema.settings import IGNORE, Column, Settings

_IGNORED_SHOWN = 5
_PLURALS = {"person": "people", "company": "companies"}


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
    one_type = _PLURALS.get(source.type or "", f"{source.type} records")
    holds = "people and companies" if source.is_mixed else one_type
    say(f"{name}: {rows}{holds}, {ids}", "bold")


def print_reading(settings: Settings) -> None:
    for name, source in settings.sources.items():
        _print_source_heading(name, settings)
        print_table(["column", "read as"], ((h, _meaning(c)) for h, c in source.columns.items()))


def print_summary(summary: Summary, folder: Path) -> None:
    say("")
    for source in summary.sources:
        notes = [counted(source.rows, "row"), *source.notes]
        if source.rows_sharing_an_id:
            notes.append(f"{counted(source.rows_sharing_an_id, 'row')} combined by a shared id")
        notes += [
            f"{counted(n, 'unusable value')} in {column}" for column, n in source.unusable.items()
        ]
        say(f"{source.name}: {'; '.join(notes)}")
    for ignored in summary.ignored_values[:_IGNORED_SHOWN]:
        records = counted(ignored.records, "record")
        say(f"Ignored {short(ignored.value)!r} in {ignored.field} ({records}): {ignored.reason}")
    if (more := len(summary.ignored_values) - _IGNORED_SHOWN) > 0:
        say(f"Ignored {more:,} more; --json lists them all")
    print_warnings(summary.warnings)
    if summary.llm:
        print_consultation(summary.llm)
    entities = "1 entity" if summary.entities == 1 else f"{summary.entities:,} entities"
    say(
        f"{counted(summary.records, 'record')}, {entities} "
        f"(the largest has {summary.largest_entity:,}), "
        f"{counted(summary.review_pairs, 'pair')} to review. Results are in {folder}",
        "bold",
    )


def print_way_to_review(files: list[Path], preset: str | None, config: Path | None) -> None:
    options = ["--config", config] if config else ["--preset", preset] if preset else []
    line = shlex.join(map(str, ["samewise", "serve", *files, *options]))
    say(f"To review them in the browser: {line}")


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
                ", ".join(f"{short(text, 24)} ({count:,})" for text, count in column.commonest[:3]),
            )
            for column in source.columns
        )
        print_table(["column", "read as", "filled", "distinct", "commonest"], rows)
        for note in source.notes:
            say(f"  {note}")
    print_warnings(profile.warnings)


def _values(originals: list[str], cleaned: list[str]) -> str:
    shown, compared = " | ".join(originals), " | ".join(cleaned)
    return short(shown, 80) + (
        "" if shown.lower() == compared else f" [{short(compared, 60) or '-'}]"
    )


def _print_evidence(found: Explanation) -> None:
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
    print_table(["field", found.left, found.right, "level", "bits"], rows)
    say(
        f"These two alone: probability {found.probability:.3f}. "
        f"{found.bits_against_strangers:+.1f} bits against being strangers "
        f"(from a prior of {found.prior_bits:+.1f}, with correlated fields counted about once), "
        f"{found.bits_against_related:+.1f} against being merely related."
    )


def _how(merge: Merge) -> str:
    if merge.by_decision or merge.by_llm:
        return "by a decision" if merge.by_decision else "on the LLM's verdict"
    return f"by {merge.rule}" if merge.rule else f"at probability {merge.probability:.3f}"


def print_explanation(found: Explanation) -> None:
    say(
        f"{found.left} ({found.left_entity}) and {found.right} ({found.right_entity}): "
        f"{found.outcome}",
        "bold",
    )
    say(f"Why: {found.reason}")
    if found.policy:
        print_inspection(found.policy, found.left, found.right)
    elif found.prior_bits is not None:
        _print_evidence(found)
    for merge in found.path:
        say(f"Merged {merge.left} and {merge.right} {_how(merge)}")
    for verdict in found.verdicts:
        print_verdict(verdict)


def print_evaluation(found: Evaluation) -> None:
    measures = {"pairwise": found.pairwise, "B-cubed": found.b_cubed}
    rows = (
        [name, *(f"{x:.4f}" for x in astuple(scores))]
        for name, scores in measures.items()
        if scores
    )
    print_table(["", "precision", "recall", "F1"], rows)
    pairs = found.pairs
    say(
        f"{counted(pairs.true, 'true pair')}, {pairs.correct:,} found, "
        f"{pairs.predicted - pairs.correct:,} merged wrongly"
    )
    if found.never_candidates is None:
        say("No explanations: no records.csv and settings.toml beside the clusters give them")
    else:
        say(
            f"Never candidates: {found.never_candidates:,}, "
            f"of which {found.missed_never_candidates:,} were missed"
        )
    for title, mistakes in (("False merge", found.false_merges), ("Miss", found.misses)):
        for mistake in mistakes:
            say("")
            say(
                f"{title}, {counted(mistake.pairs, 'pair')}: {mistake.left} and {mistake.right}",
                "bold",
            )
            if mistake.explanation:
                print_explanation(mistake.explanation)
