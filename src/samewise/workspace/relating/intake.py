"""Compare a source's statements with those stored, and take out the ones that they replace."""

from typing import NamedTuple

import polars as pl
import sqlalchemy as sa

from samewise.formats.relationships.references import ENDS
from samewise.formats.relationships.statements import Written
from samewise.formats.relationships.timeline import with_periods
from samewise.formats.relationships.understanding import understood
from samewise.formats.table import counted
from samewise.workspace.catalog import StoredSource
from samewise.workspace.changes import Arrivals, Changes
from samewise.workspace.loading.guards import Doubt
from samewise.workspace.operation import Operation
from samewise.workspace.reports import RelationshipCounts
from samewise.workspace.store import bulk, tables
from samewise.workspace.store.queries import among

_STORED = tables.relationships.c
_CONTENT = (
    "stated", "kind", "interest", "holder_ref", "subject_ref", "low", "high", "role", "start",
    "end", "provider", "is_indirect", "is_declared",
)  # fmt: skip


class Taken(NamedTuple):
    counts: RelationshipCounts
    doubts: list[Doubt]


def _digests(rows: pl.DataFrame) -> pl.DataFrame:
    """Only compared within this run, so Polars' own hash will do."""
    return rows.select("id", digest=pl.struct(_CONTENT).hash()).group_by("id").sum()


def _incoming(op: Operation, parts: tuple[Written, ...]) -> tuple[pl.DataFrame, list[Doubt]]:
    stated = list(map(understood, parts))
    op.warnings += [warning for own in stated for warning in own.warnings]
    frame = pl.concat(own.frame.with_columns(part=at) for at, own in enumerate(stated))
    return frame, [Doubt(own.doubt) for own in stated if own.doubt]


def _doubts(name: str, stored: pl.DataFrame, incoming: pl.DataFrame, removed: int) -> list[Doubt]:
    doubts, size = [], stored["id"].n_unique()
    pairs = stored.unique("id").join(incoming.unique("id"), on="id")
    moved = pairs.filter(pl.col("subject_ref") != pl.col("subject_ref_right")).height
    moved = max(moved, pairs.filter(pl.col("holder_ref") != pl.col("holder_ref_right")).height)
    if moved > pairs.height / 2:
        doubts.append(
            f"Ids that {name} already has stand for relationships between other records in this "
            f"file: {moved:,} of {pairs.height:,}. If this is another list, name it with --source."
        )
    if removed > size / 2:
        doubts.append(
            f"--replace would remove {removed:,} of the {counted(size, 'relationship')} of {name}."
        )
    return list(map(Doubt, doubts))


def take_statements(
    op: Operation,
    source: StoredSource,
    parts: tuple[Written, ...],
    changes: Changes,
    replacing: bool,
) -> Taken:
    """New rows wait in `changes` until their ends can be found."""
    incoming, doubts = _incoming(op, parts)
    query = sa.select(tables.relationships).where(_STORED.source == source.number)
    is_update = not replacing and bool(
        op.db.scalar(query.with_only_columns(_STORED.number).limit(1))
    )
    if is_update:
        query = query.where(among(op.db, _STORED.id, incoming["id"].unique()))
    stored = bulk.fetch(op.db, query)
    history = stored.clear() if replacing else stored.drop_nulls("stated")
    history = history.join(incoming, on=["id", "stated"], how="anti").select("id", *_CONTENT)
    rows = pl.concat([incoming, history], how="diagonal")
    same = stored.select("id")
    if stored.height:
        same = _digests(rows).join(_digests(stored), on=["id", "digest"]).select("id")
    outdated, fresh = (own.join(same, on="id", how="anti") for own in (stored, rows))
    removed = outdated.join(fresh, on="id", how="anti")["id"].n_unique()
    updated = outdated["id"].n_unique() - removed
    if stored.height:
        doubts += _doubts(source.name, stored, incoming, removed)
    bulk.delete(op.db, _STORED.number, outdated["number"])
    changes.note_ends(outdated)
    if fresh.height:
        known = outdated.select("id", *ENDS, "holder_ref", "subject_ref")
        fresh = with_periods(fresh).with_columns(source=source.number, loaded_by=op.number)
        for end in ENDS:  # a reference keeps the record that it meant
            key = ["id", f"{end}_ref"]
            fresh = fresh.join(
                known.select(*key, end).unique(key), on=key, how="left", maintain_order="left"
            )
        changes.arrivals.append(Arrivals(fresh, parts, incoming["id"], is_update))
    added = fresh["id"].n_unique() - updated
    return Taken(RelationshipCounts(added, updated, removed, same.height), doubts)
