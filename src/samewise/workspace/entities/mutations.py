"""Pass changes to golden values through the queue: applied at once, or held for approval."""

import json
from collections.abc import Callable
from typing import Any

import polars as pl
import sqlalchemy as sa

from samewise.workspace.operation import Operation
from samewise.workspace.store import bulk, tables
from samewise.workspace.store.queries import among, next_number

_COLUMNS = tables.mutations.c


def as_stored(values: dict[str, Any]) -> str:
    """Spelt as `json_objects` spells it, so that equal values are equal text."""
    kept = {field: value for field, value in sorted(values.items()) if value is not None}
    return json.dumps(kept, ensure_ascii=False, separators=(",", ":"))


def queue_changes(
    op: Operation,
    changed: pl.DataFrame,
    scope: pl.Series,
    may_wait: Callable[[int, str, int], bool],
) -> pl.DataFrame:
    """Returns `number, golden, origins, fields` as they stand after what may be applied.

    `changed` has `number`, `golden` and `origins`, and the last two as they were, with `_old`.
    `may_wait` says whether an entity's field can keep the value of a record meanwhile.
    """
    query = sa.select(tables.mutations).where(
        _COLUMNS.state.in_(["held", "rejected"]), among(op.db, _COLUMNS.entity, scope)
    )
    waiting = {(m.entity, m.field, m.new_value): m for m in op.db.execute(query)}
    queued, results = [], []
    for entity, *stored in changed.select(
        "number", "golden_old", "origins_old", "golden", "origins"
    ).iter_rows():
        old, old_origins, new, origins = map(json.loads, stored)
        applied = []
        for field in sorted(f for f in old | new if old.get(f) != new.get(f)):
            before, after = json.dumps(old.get(field)), json.dumps(new.get(field))
            records = old_origins.get(field), origins.get(field)
            is_held = op.reading.rule_for(field).hold and may_wait(entity, field, records[0])
            earlier = waiting.pop((entity, field, after), None) if is_held else None
            if earlier is None:
                state = "held" if is_held else "applied"
                queued.append((entity, field, state, before, after, *records))
            if is_held:
                new[field], origins[field] = old.get(field), records[0]
            else:
                applied.append(field)
        results.append((entity, as_stored(new), as_stored(origins), applied))
    if lapsed := [m.number for m in waiting.values() if m.state == "held"]:
        update = sa.update(tables.mutations).where(among(op.db, _COLUMNS.number, lapsed))
        op.db.execute(update.values(state="lapsed"))
    names = ["entity", "field", "state", "old_value", "new_value", "old_record", "new_record"]
    rows = pl.DataFrame(queued, names, orient="row", infer_schema_length=None)
    rows = rows.with_row_index("number", next_number(op.db, tables.mutations))
    bulk.insert(op.db, tables.mutations, rows.with_columns(cause=op.number))
    schema = {"number": pl.Int64, "golden": pl.String, "origins": pl.String}
    return pl.DataFrame(results, schema | {"fields": pl.List(pl.String)}, orient="row")
