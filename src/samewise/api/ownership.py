"""Find beneficial owners in a workspace, and write them out."""

import datetime as dt
from pathlib import Path

import polars as pl

from samewise.fields.date import order_votes
from samewise.formats.output import write_files
from samewise.formats.relationships.understanding import iso_day
from samewise.ownership.analysis import analyse
from samewise.ownership.result import Ownership
from samewise.schema.errors import InputError
from samewise.schema.ownership import MAX_PATHS
from samewise.schema.settings import Settings
from samewise.workspace.catalog import Catalog
from samewise.workspace.operation import stored_settings
from samewise.workspace.relating.facts import facts_about
from samewise.workspace.relating.graph import Graph

_PATHS_FOR_ONE, _PATHS_FOR_ALL = 25, 3


def _day_of(as_of: str | dt.date | None) -> dt.date:
    if not isinstance(as_of, str):
        return dt.date.fromordinal((as_of or dt.date.today()).toordinal())
    if order_votes([as_of]).either or not (day := iso_day(as_of, is_end=True)):
        raise InputError(f"{as_of!r} is no date that reads only one way; write it as 2024-03-31")
    return dt.date.fromisoformat(day)


def find_owners(
    catalog: Catalog, reference: str | None, *, threshold: float | None, strict: bool,
    depth: int | None, as_of: str | dt.date | None, paths: int | None,
    config: str | Path | Settings | None,
) -> Ownership:  # fmt: skip
    given, reading = stored_settings(catalog.db)
    if strict and threshold is not None:
        raise InputError("give either a threshold or strict, not both")
    if paths is None:
        paths = _PATHS_FOR_ALL if reference is None else _PATHS_FOR_ONE
    if not 0 <= paths <= MAX_PATHS:
        raise InputError(f"paths must be from 0 to {MAX_PATHS:,}")
    chosen = given.with_tables_of(Settings.of(config)) if config else given
    rules, day = chosen.ownership_with(threshold=threshold, depth=depth), _day_of(as_of)
    threshold = rules.strict_threshold if strict else rules.threshold
    facts = facts_about(Graph(catalog, given), reading, reference, day, rules.depth)
    return Ownership(analyse(facts, rules, threshold, paths), rules, threshold, day)


def write_owners(found: Ownership, folder: Path) -> None:
    files = {
        "owners.csv": found.owner_table,
        "flags.csv": found.flags,
        "scores.csv": found.companies.with_columns(pl.col("flags").list.join("; ")),
    }
    write_files(folder, files, start=b"company,company_name,")
