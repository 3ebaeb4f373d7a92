"""Bring the stored entities, and all that hangs on them, in line with a resolution."""

import json
from typing import Any

import polars as pl
import sqlalchemy as sa

from samewise.pipeline.tables import review_tasks
from samewise.workspace.changes import Changes
from samewise.workspace.entities.events import log_entity_events
from samewise.workspace.entities.goldens import NO_GOLDENS, Goldens, goldens_of
from samewise.workspace.entities.identity import Succession, succession
from samewise.workspace.entities.mutations import queue_changes
from samewise.workspace.operation import Operation
from samewise.workspace.resolving.outcome import Outcome
from samewise.workspace.store import bulk, tables
from samewise.workspace.store.queries import among, next_number

_SHOWN = ("type", "golden", "origins", "canonical")


def _fetch(op: Operation, key: sa.Column[Any], values: pl.Series) -> pl.DataFrame:
    return bulk.fetch(op.db, sa.select(key.table).where(among(op.db, key, values)))


def _moves(op: Operation, outcome: Outcome | None, changes: Changes) -> pl.DataFrame:
    parts = [pl.DataFrame({"record": changes.removed}, {"record": pl.Int64})]
    parts.append(pl.DataFrame(schema={"cluster": pl.Int64}))
    if outcome:
        own = {"record": outcome.opened.numbers, "cluster": outcome.cluster}
        parts.append(pl.DataFrame(own).cast(pl.Int64).filter(outcome.in_scope))
    moves, record = pl.concat(parts, how="diagonal"), pl.col("record")
    were_live = moves.filter(
        ~record.is_in(pl.Series(changes.added + changes.returned, dtype=pl.Int64).implode())
    )
    members = _fetch(op, tables.members.c.record, were_live["record"])
    return moves.join(
        members.select("record", before="entity"), on="record", how="left"
    ).with_columns(is_changed=record.is_in(changes.updated))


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


def _save_entities(
    op: Operation, ids: Succession, goldens: Goldens, erased: list[int]
) -> tuple[pl.Series, dict[int, list[str]]]:
    """Returns the entities that are new or back, and the golden fields that changed in others."""
    named = ids.moves.drop_nulls("after").unique("cluster").select("cluster", number="after")
    known = named["number"].filter(named["number"] < next_number(op.db, tables.entities))
    stored = _fetch(op, tables.entities.c.number, known)
    entities = named.join(goldens.entities, on="cluster").sort("number")
    entities = entities.join(stored, on="number", how="left", suffix="_old", maintain_order="left")
    was_live = pl.col("state").eq_missing("live")
    entity_of = (
        dict(zip(named["cluster"], named["number"], strict=True)) if goldens.conflicts else {}
    )
    picked = {
        (entity_of.get(c.cluster), c.field) for c in goldens.conflicts if c.settled_by == op.number
    }
    arrivals = ids.moves.filter(pl.col("before").ne_missing(pl.col("after")) & bool(len(stored)))
    moved_to = dict(arrivals.drop_nulls("after").select("record", "after").rows())
    moved_to |= dict.fromkeys(erased)

    def may_wait(entity: int, field: str, record: int) -> bool:
        return (entity, field) not in picked and moved_to.get(record, entity) == entity

    differing = entities.filter(was_live & (pl.col("golden") != pl.col("golden_old")))
    queued = queue_changes(op, differing, ids.moves["before"].drop_nulls().unique(), may_wait)
    entities = entities.update(queued.drop("fields"), on="number")
    differs = pl.any_horizontal(pl.col(name).ne_missing(pl.col(f"{name}_old")) for name in _SHOWN)
    rows = entities.filter(differs).select("number", "created_at", *_SHOWN, state=pl.lit("live"))
    bulk.delete(op.db, tables.entities.c.number, rows.drop_nulls("created_at")["number"])
    bulk.insert(op.db, tables.entities, rows.with_columns(pl.col("created_at").fill_null(op.now)))

    conflicts = [
        {
            "entity": entity_of[c.cluster],
            "field": c.field,
            "hashes": c.hashes,
            "settled_by": c.settled_by,
        }
        for c in {(c.cluster, c.field): c for c in goldens.conflicts}.values()
        if c.cluster in entity_of
    ]
    if conflicts:
        op.db.execute(sa.insert(tables.conflicts), conflicts)
    fields = {entity: own for entity, own in queued.select("number", "fields").rows() if own}
    return entities.filter(~was_live)["number"], fields


def _save_tasks(op: Operation, outcome: Outcome | None, earlier: pl.Series) -> None:
    """A task that still stands keeps the time when it was first raised."""
    pair = ["left_record", "right_record"]
    raised = _fetch(op, tables.tasks.c.left_record, earlier).select(*pair, "created_at")
    bulk.delete(op.db, tables.tasks.c.left_record, raised["left_record"])
    if outcome is None:
        return
    for population in outcome.populations:
        tasks = review_tasks(population)
        tasks = tasks.filter(outcome.in_scope.take(tasks["left"].to_numpy()))
        ends = [outcome.opened.info["record"].gather(tasks[side]) for side in ("left", "right")]
        tasks = tasks.with_columns(
            left_record=pl.min_horizontal(ends), right_record=pl.max_horizontal(ends)
        )
        tasks = tasks.join(raised, on=pair, how="left")
        tasks = tasks.with_columns(pl.col("created_at").fill_null(op.now))
        bulk.insert(op.db, tables.tasks, tasks.sort(pair))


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
    _save_tasks(op, outcome, earlier["record"])
    log_entity_events(op, outcome, ids, born, fields)
