"""Bring the stored entities, and all that hangs on them, in line with a resolution."""

import json
from typing import Any

import polars as pl
import sqlalchemy as sa

from samewise.workspace.changes import Changes
from samewise.workspace.entities.events import log_entity_events
from samewise.workspace.entities.goldens import NO_GOLDENS, Goldens, goldens_of
from samewise.workspace.entities.identity import Succession, succession
from samewise.workspace.entities.mutations import queue_changes
from samewise.workspace.entities.tasks import save_tasks
from samewise.workspace.entities.unique_values import save_unique_values
from samewise.workspace.operation import Operation
from samewise.workspace.resolving.outcome import Outcome
from samewise.workspace.store import bulk, tables
from samewise.workspace.store.queries import among, next_number

_SHOWN = ("type", "golden", "origins", "canonical")


def _fetch(op: Operation, key: sa.Column[Any], values: pl.Series) -> pl.DataFrame:
    return bulk.fetch(op.db, sa.select(key.table).where(among(op.db, key, values)))


def _moves(op: Operation, outcome: Outcome | None, changes: Changes) -> pl.DataFrame:
    """`record, cluster, before, is_changed` for the records in scope and those just removed."""
    moves = pl.DataFrame({"record": changes.removed}, {"record": pl.Int64})
    moves = moves.with_columns(cluster=pl.lit(None, pl.Int64))
    if outcome:
        own = {"record": outcome.opened.numbers, "cluster": outcome.cluster}
        moves = pl.concat([moves, pl.DataFrame(own).cast(pl.Int64).filter(outcome.in_scope)])
    were_live = moves["record"].filter(~moves["record"].is_in(changes.added + changes.returned))
    members = _fetch(op, tables.members.c.record, were_live).select("record", before="entity")
    moves = moves.join(members, on="record", how="left")
    return moves.with_columns(is_changed=pl.col("record").is_in(changes.updated))


def _save_members(op: Operation, ids: Succession, changes: Changes) -> None:
    moved = ids.moves.drop_nulls("after").filter(pl.col("before").ne_missing(pl.col("after")))
    bulk.delete(
        op.db, tables.members.c.record, [*moved.drop_nulls("before")["record"], *changes.returned]
    )
    rows = moved.select("record", entity="after", former_entity="before", since=op.now)
    bulk.insert(op.db, tables.members, rows)
    for entity in changes.restored.keys() & ids.removed:  # a tombstone takes its records along
        gone = among(op.db, tables.members.c.record, changes.restored[entity])
        op.db.execute(sa.update(tables.members).where(gone).values(entity=entity))


def _retire(op: Operation, ids: Succession) -> None:
    """A retired entity keeps no values. A merged one remembers its records, to follow them."""
    retiring = pl.Series([*ids.merged, *ids.removed], dtype=pl.Int64)
    survivors = [ids.merged.get(entity) for entity in retiring]
    changed = {
        "number": retiring,
        "state": pl.Series(["merged" if to else "removed" for to in survivors], dtype=pl.String),
        "merged_into": pl.Series(survivors, dtype=pl.Int64),
        "last_records": pl.Series(
            [json.dumps(ids.last_records.get(e, [])) for e in retiring], dtype=pl.String
        ),
    }
    stored = _fetch(op, tables.entities.c.number, retiring).select("number", "type", "created_at")
    rows = stored.join(pl.DataFrame(changed), on="number").with_columns(retired_at=op.now)
    bulk.overwrite(op.db, tables.entities, rows)
    for entity, survivor in ids.redirected.items():
        update = sa.update(tables.entities).where(tables.entities.c.number == entity)
        op.db.execute(update.values(merged_into=survivor))


def _save_conflicts(op: Operation, named: pl.DataFrame, goldens: Goldens) -> set[tuple[int, str]]:
    """Returns the entity and field of any that this very operation settles."""
    if not goldens.conflicts:
        return set()
    conflicts = pl.DataFrame(goldens.conflicts, infer_schema_length=None).unique(
        ["cluster", "field"]
    )
    conflicts = conflicts.join(named.rename({"number": "entity"}), on="cluster")
    bulk.insert(op.db, tables.conflicts, conflicts)
    return set(conflicts.filter(settled_by=op.number).select("entity", "field").rows())


def _pass_through_queue(
    op: Operation,
    ids: Succession,
    differing: pl.DataFrame,
    picked: set[tuple[int, str]],
    erased: list[int],
) -> pl.DataFrame:
    """No old value may stay once a person has picked another, or its record has gone elsewhere."""
    moved_to: dict[int, int | None] = dict.fromkeys(erased)
    if differing.height:
        moved = ids.moves.drop_nulls("after").filter(pl.col("before").ne_missing(pl.col("after")))
        moved_to |= dict(moved.select("record", "after").rows())

    def may_wait(entity: int, field: str, record: int) -> bool:
        return (entity, field) not in picked and moved_to.get(record, entity) == entity

    return queue_changes(op, differing, ids.moves["before"].drop_nulls().unique(), may_wait)


def _save_entities(
    op: Operation, ids: Succession, goldens: Goldens, erased: list[int]
) -> tuple[pl.Series, dict[int, list[str]]]:
    """Returns the entities that are new or back, and the golden fields that changed in others."""
    named = ids.moves.drop_nulls("after").unique("cluster").select("cluster", number="after")
    known = named["number"].filter(named["number"] < next_number(op.db, tables.entities))
    stored = _fetch(op, tables.entities.c.number, known)
    entities = named.join(goldens.entities, on="cluster").sort("number")
    entities = entities.join(stored, on="number", how="left", suffix="_old", maintain_order="left")
    was_live, picked = pl.col("state").eq_missing("live"), _save_conflicts(op, named, goldens)

    differing = entities.filter(was_live & (pl.col("golden") != pl.col("golden_old")))
    queued = _pass_through_queue(op, ids, differing, picked, erased)
    entities = entities.update(queued.drop("fields"), on="number")
    differs = pl.any_horizontal(pl.col(name).ne_missing(pl.col(f"{name}_old")) for name in _SHOWN)
    rows = entities.filter(differs).select("number", "created_at", *_SHOWN, state=pl.lit("live"))
    bulk.delete(op.db, tables.entities.c.number, rows.drop_nulls("created_at")["number"])
    bulk.insert(op.db, tables.entities, rows.with_columns(pl.col("created_at").fill_null(op.now)))
    fields = {entity: own for entity, own in queued.select("number", "fields").rows() if own}
    return entities.filter(~was_live)["number"], fields


def save_outcome(op: Operation, outcome: Outcome | None, changes: Changes) -> None:
    ids = succession(op.catalog, _moves(op, outcome, changes), changes)
    earlier = ids.moves.drop_nulls("before")
    bulk.delete(op.db, tables.conflicts.c.entity, earlier["before"].unique())
    bulk.delete(op.db, tables.gaps.c.record, earlier["record"])
    goldens = goldens_of(op.db, outcome) if outcome else NO_GOLDENS
    born, fields = _save_entities(op, ids, goldens, changes.erased)
    bulk.insert(op.db, tables.gaps, goldens.gaps)
    _retire(op, ids)
    _save_members(op, ids, changes)
    save_tasks(op, outcome, earlier["record"])
    save_unique_values(op, outcome, ids.moves, changes.erased)
    log_entity_events(op, outcome, ids, born, fields)
