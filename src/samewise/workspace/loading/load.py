"""A load from start to finish."""

import os
from collections.abc import Sequence
from dataclasses import asdict
from functools import reduce
from pathlib import Path
from typing import Any

import polars as pl

from samewise.formats.dataset import Dataset
from samewise.formats.inference.sources import given_sources
from samewise.formats.table import Table
from samewise.schema.errors import ConfirmationError, InputError, SettingsError
from samewise.schema.presets import preset_names
from samewise.schema.settings import Settings, Source
from samewise.workspace.changes import Changes
from samewise.workspace.loading.incoming import with_known_headers
from samewise.workspace.loading.intake import Intake
from samewise.workspace.operation import Operation
from samewise.workspace.reports import SourceReport

_WAITING = "The settings for source {!r} wait for a source of that name."


def named_sources(inputs: Sequence[Any], tables: list[Table], name: str | None) -> list[Table]:
    """A frame must be named, or each would overwrite the last."""
    if name is not None:
        return [_as_one_source(tables, name)]
    if not all(isinstance(item, str | os.PathLike | dict | Dataset) for item in inputs):
        raise InputError('name the source of a frame: source="customers", or {"customers": frame}')
    return tables


def _as_one_source(tables: list[Table], name: str) -> Table:
    if not name.strip() or not name.isprintable():
        raise InputError("a source's name must be printable and not blank")
    first = next((table for table in tables if table.frame.width), tables[0])
    frames = [with_known_headers(table, first.frame.columns).frame for table in tables]
    return Table(
        pl.concat(frames, how="diagonal"),
        name,
        tuple(note for table in tables for note in table.notes),
        reduce(Source.under, (table.source for table in tables)),
        tuple(written for table in tables for written in table.relationships),
    )


def _respelt(op: Operation, table: Table) -> Table:
    known = op.catalog.source_named(table.name)
    return with_known_headers(table, [*known.headers, known.id_column]) if known else table


def _configure(op: Operation, tables: list[Table], settings: Settings) -> bool:
    """Keep what `settings` and the tables' makers say. True if it bears on stored records."""
    stored = {source.name for source in op.catalog.sources.values()}
    given, _ = given_sources(tables, settings)
    sources = {
        table.name: own
        if table.name in settings.sources
        else op.given.sources.get(table.name, Source()).under(own)
        for table, own in zip(tables, given, strict=True)
        if own.model_fields_set
    }
    before = op.given
    op.configure(settings.model_copy(update={"sources": settings.sources | sources}))
    op.warnings += [
        _WAITING.format(name)
        for name, source in settings.sources.items()
        if name not in stored | sources.keys() and source not in given
    ]

    def in_force(all_: Settings) -> tuple[object, ...]:
        own = [all_.sources.get(name, Source()).model_dump() for name in stored]
        return all_.model_dump(exclude={"sources", "ownership"}), own, all_.global_id_starts

    return bool(stored) and in_force(before) != in_force(op.given)


def _discards_edits(stored: Settings, given: Settings) -> bool:
    if not (stored.types and "types" in given.model_fields_set):
        return False
    presets = [Settings.of(None, name).policy_settings for name in preset_names()]
    return given.policy_settings in presets and stored.policy_settings not in presets


def take_in(
    op: Operation,
    tables: list[Table],
    settings: Settings,
    files: list[Path],
    *,
    replacing: bool,
    confirmed: bool,
    dry_run: bool,
) -> tuple[list[SourceReport], Changes | None]:
    """Store the records. The changes are None if there are none."""
    tables = [_respelt(op, table) for table in tables]
    intake = Intake(op, replacing)
    if op.catalog.sources and not (confirmed or dry_run) and _discards_edits(op.given, settings):
        raise ConfirmationError(
            "The preset would replace the workspace's edited policy. Nothing was loaded; leave "
            "--preset out to keep that policy, or add --confirm."
        )
    is_reconfigured = intake.changes.needs_refit = _configure(op, tables, settings)
    op.progress("Storing records")
    reports = [intake.take(table, op.given.sources.get(table.name, Source())) for table in tables]
    messages = [doubt.message for doubt in intake.doubts]
    if any(doubt.stops for doubt in intake.doubts) and not confirmed:
        if not dry_run:
            raise ConfirmationError(
                f"{' '.join(messages)} Nothing was loaded; to go ahead anyway, add --confirm."
            )
        messages.append("A real load would stop here, unless it had --confirm.")
    op.warnings += messages
    related = (report.relationships for report in reports)
    is_related = any(own and own.added + own.updated + own.removed for own in related)
    if not (intake.changes.count or intake.changes.needs_refit or is_related):
        op.save_settings()
        return reports, None
    counts = [
        {k: v for k, v in asdict(report).items() if k != "notes" and v is not None}
        for report in reports
    ]
    op.log(
        "load",
        sources=counts,
        files=[path.name for path in files],
        replace=replacing,
        new_settings=is_reconfigured,
    )
    return reports, intake.changes


def reconfigure(op: Operation, config: str | Path | Settings | None, preset: str | None) -> Changes:
    """Prepare a rebuild, with new settings if there are any."""
    settings = Settings.of(config, preset)
    for name, source in settings.sources.items():
        if (stored := op.catalog.source_named(name)) is None:
            op.warnings.append(_WAITING.format(name))
            continue
        if unknown := sorted({*source.columns, *source.references} - {*stored.headers}):
            raise SettingsError(f"the settings name a column {unknown[0]!r} that {name} lacks")
    op.configure(settings)
    op.log("rebuild", new_settings=bool(config or preset))
    return Changes(needs_refit=True)
