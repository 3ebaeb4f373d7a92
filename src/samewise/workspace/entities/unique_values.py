"""Keep the table that gives each unique value one entity, or marks it as shared."""

from collections.abc import Iterator

import numpy as np
import polars as pl
import sqlalchemy as sa

from samewise.engine.policy.rulebook import MATCHES, SPLIT
from samewise.workspace.deciding.ledger import standing_decisions
from samewise.workspace.operation import Operation
from samewise.workspace.resolving.outcome import Outcome
from samewise.workspace.store import bulk, tables

_TABLE = tables.unique_values
_KEY = {"text": pl.String, "type": pl.String, "value": pl.String, "scope": pl.Int64}
_HOLDERS = _KEY | {"record": pl.Int64, "shared": pl.UInt8}
_WARNINGS_SHOWN = 5


def _holders(outcome: Outcome) -> Iterator[pl.DataFrame]:
    for population in outcome.populations:
        book, packed = population.resolution.rulebook, population.resolution.packed
        for name in book.unique if book else ():
            assert book
            holding, vocabulary = book.given[name], book.given[name].vocabulary
            records = population.members.take(packed.record_of_node.take(holding.node))
            columns = {
                "text": vocabulary.series.gather(holding.form),
                "type": population.entity_type,
                "value": name,
                "scope": vocabulary.scope.take(holding.form),
                "record": outcome.opened.numbers.take(records).astype(np.int64),
                "shared": book.shared[name].take(holding.form),
            }
            if len(records):
                yield pl.DataFrame(columns).filter(outcome.in_scope.take(records))


def _new_marks(op: Operation, split: pl.DataFrame) -> pl.DataFrame:
    """Each is owed to the first decision that has one of its holders on two sides."""
    sides = [
        (decision.event, at, record)
        for decision in (standing_decisions(op.db) if split.height else ())
        if not decision.joins
        for at, side in enumerate(decision.sides)
        for record in side
    ]
    schema = dict.fromkeys(("shared_by", "side", "record"), pl.Int64)
    parted = split.join(pl.DataFrame(sides, schema, orient="row"), on="record")
    parted = parted.filter(pl.col("side").n_unique().over(*_KEY, "shared_by") > 1)
    return parted.group_by(*_KEY).agg(pl.col("shared_by").min()).sort(*_KEY)


def save_unique_values(
    op: Operation, outcome: Outcome | None, moves: pl.DataFrame, erased: list[int]
) -> None:
    """`moves` has each record's entity `before` and `after`.

    A mark goes with an `erased` record that it was made on, unless a live record gives its value.
    """
    holders = pl.concat([pl.DataFrame(schema=_HOLDERS), *(_holders(outcome) if outcome else ())])
    marks = bulk.fetch(op.db, sa.select(_TABLE).where(_TABLE.c.entity.is_(None)))
    if erased:
        events = [d.event for d in standing_decisions(op.db) if not {*d.records}.isdisjoint(erased)]
        held = marks.join(holders, on=list(_KEY), how="semi")
        marks = pl.concat([held, marks.filter(~pl.col("shared_by").is_in(events))]).unique()
        op.db.execute(sa.delete(_TABLE).where(_TABLE.c.entity.is_(None)))
        bulk.insert(op.db, _TABLE, marks)
    bulk.delete(op.db, _TABLE.c.entity, moves["before"].drop_nulls().unique())
    owned = holders.filter(shared=MATCHES).join(moves, on="record").select(*_KEY, entity="after")
    bulk.insert(op.db, _TABLE, owned.unique().sort("text"))
    new = _new_marks(op, holders.filter(shared=SPLIT).join(marks, on=list(_KEY), how="anti"))
    bulk.insert(op.db, _TABLE, new)
    op.warnings += [
        f"The {value} {text} is now marked as shared, and no longer matches."
        for value, text in new.select("value", "text").head(_WARNINGS_SHOWN).rows()
    ]
