"""Erase records for good, and keep them from coming back."""

import json

import polars as pl
import sqlalchemy as sa

from samewise.arrays.hashing import mixed, salt_of
from samewise.arrays.texts import Texts
from samewise.schema.settings import Source
from samewise.workspace.catalog import Row
from samewise.workspace.changes import Changes
from samewise.workspace.deciding.ledger import rekeyed
from samewise.workspace.entities.mutations import as_stored
from samewise.workspace.loading.comparing import Comparer
from samewise.workspace.loading.matching import Matching
from samewise.workspace.operation import Operation
from samewise.workspace.store import bulk, tables
from samewise.workspace.store.queries import among

_ERASED = tables.erased.c


def _marks(op: Operation, rows: pl.DataFrame, comparer: Comparer) -> pl.DataFrame:
    """`row, kind, mark`: salted hashes by which each of these records would be known again."""
    identities = comparer.identity_marks(rows["cells"])
    with_ids = rows.filter("has_own_id")
    hashes = {
        "id": (with_ids["row"], Texts.of_series(with_ids["id"]).hashes()),
        "content": (rows["row"], rows["gist"].to_numpy(writable=True)),
        "identity": (
            rows["row"].gather(identities["row"]),
            identities["mark"].to_numpy(writable=True),
        ),
    }
    return pl.concat(
        pl.DataFrame({"row": row, "mark": mixed(own, salt_of(op.catalog.tag))}).with_columns(
            kind=pl.lit(kind)
        )
        for kind, (row, own) in hashes.items()
    )


def without_erased(
    op: Operation, source: int, added: pl.DataFrame, found: Matching, comparer: Comparer
) -> pl.DataFrame:
    """An erased record is known by its id, its content, or its name with one telling value."""
    own = _ERASED.source == source
    if found.is_renumbered:
        op.db.execute(sa.delete(tables.erased).where(own, _ERASED.kind == "id"))
    erased = bulk.fetch(op.db, sa.select(tables.erased).where(own))
    if erased.is_empty() or added.is_empty():
        return added
    hits = _marks(op, added, comparer).join(erased, on=["kind", "mark"])
    return added.join(hits, on="row", how="anti", maintain_order="left")


def _remember(op: Operation, record: Row) -> None:
    source = op.catalog.sources[record.source]
    stored = (
        op.catalog.rows(t.c.record, [record.number])
        for t in (tables.contents, tables.past_contents)
    )
    cells = [row.cells for rows in stored for row in rows] or ["{}"]
    rows = pl.DataFrame({"cells": cells}).with_columns(
        row=pl.int_range(pl.len()), id=pl.lit(record.id), has_own_id=record.has_own_id,
        gist=pl.lit(record.gist, pl.Int64),
    )  # fmt: skip
    comparer = Comparer(op.db, op.reading.sources.get(source.name, Source()), [], source.headers)
    marks = _marks(op, rows, comparer).select("kind", "mark").unique()
    if record.state == "superseded":  # its id is something else's now
        marks = marks.filter(pl.col("kind") != "id")
    known = bulk.fetch(op.db, sa.select(tables.erased).where(_ERASED.source == source.number))
    marks = marks.join(known, on=["kind", "mark"], how="anti")
    bulk.insert(op.db, tables.erased, marks.with_columns(source=source.number))


def _clear_golden_values(op: Operation, numbers: list[int]) -> None:
    mutations = tables.mutations.c
    for value, record in (
        (mutations.old_value, mutations.old_record),
        (mutations.new_value, mutations.new_record),
    ):
        update = sa.update(tables.mutations).where(among(op.db, record, numbers))
        op.db.execute(update.values({value: "null", record: None}))
    for entity in op.catalog.rows(
        tables.entities.c.number, op.catalog.entities_of(numbers).values()
    ):
        if entity.golden:
            golden, origins = json.loads(entity.golden), json.loads(entity.origins)
            gone = dict.fromkeys(field for field, record in origins.items() if record in numbers)
            update = sa.update(tables.entities).where(tables.entities.c.number == entity.number)
            op.db.execute(
                update.values(golden=as_stored(golden | gone), origins=as_stored(origins | gone))
            )


def _clear_notes(op: Operation, numbers: list[int]) -> None:
    """What people wrote about these records may name them."""
    events = tables.events.c
    noted = op.db.execute(
        sa.select(tables.events).where(events.who.is_not(None), events.why.is_not(None))
    ).all()
    about = {row.number for row in noted if not {*json.loads(row.records)}.isdisjoint(numbers)}
    op.db.execute(
        sa.update(tables.events).where(among(op.db, events.number, about)).values(why=None)
    )


def erase(op: Operation, named: list[Row]) -> Changes:
    """The same record under its other ids goes too."""
    ids = rekeyed(op.db)
    numbers = sorted({number for row in named for number in ids.of(row.number)})
    records = [r for r in op.catalog.rows(tables.records.c.number, numbers) if r.state != "erased"]
    changes = Changes(removed=[r.number for r in records if r.state == "live"], needs_refit=True)
    for record in records:
        _remember(op, record)
        size = op.catalog.sources[record.source].size - (record.state == "live")
        op.save_source(record.source, size=size)
    _clear_golden_values(op, numbers)
    _clear_notes(op, numbers)
    for table in (tables.contents, tables.past_contents, tables.links, tables.picks):
        bulk.delete(op.db, table.c.record, numbers)
    bulk.delete(op.db, tables.links.c.target, numbers)
    update = sa.update(tables.records).where(among(op.db, tables.records.c.number, numbers))
    op.db.execute(update.values(state="erased", id="", digest=0, gist=0))
    op.log("erase", numbers)
    return changes
