"""Keep the review tasks, and the pairs that are kept as candidates, in line with a resolution."""

import polars as pl
import sqlalchemy as sa

from samewise.pipeline.pair_tables import review_tasks
from samewise.workspace.operation import Operation
from samewise.workspace.resolving.outcome import Outcome
from samewise.workspace.store import bulk, tables
from samewise.workspace.store.queries import among

_PAIR = ["left_record", "right_record"]


def save_tasks(op: Operation, outcome: Outcome | None, earlier: pl.Series) -> None:
    """Those of the `earlier` records are replaced. One that still stands keeps its time."""
    columns = tables.tasks.c
    concerned: sa.ColumnElement[bool] = sa.true()
    if not (outcome and outcome.is_whole):
        concerned = sa.or_(*(among(op.db, columns[end], earlier) for end in _PAIR))
    raised = bulk.fetch(
        op.db,
        sa.select(columns.left_record, columns.right_record, columns.created_at).where(concerned),
    )
    op.db.execute(sa.delete(tables.tasks).where(concerned))
    if outcome is None:
        return
    for population in outcome.populations:
        tasks = review_tasks(population)
        left, right = (outcome.in_scope.take(tasks[side].to_numpy()) for side in ("left", "right"))
        tasks = tasks.filter(left | right)
        ends = [outcome.opened.info["record"].gather(tasks[side]) for side in ("left", "right")]
        tasks = tasks.with_columns(
            left_record=pl.min_horizontal(ends), right_record=pl.max_horizontal(ends)
        )
        tasks = tasks.join(raised, on=_PAIR, how="left")
        tasks = tasks.with_columns(pl.col("created_at").fill_null(op.now))
        bulk.insert(op.db, tables.tasks, tasks.sort(_PAIR))
