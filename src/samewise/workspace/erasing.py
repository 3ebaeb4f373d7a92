"""Erase records for good."""

import json
from collections.abc import Sequence

import polars as pl
import sqlalchemy as sa

from samewise.schema.errors import InputError
from samewise.schema.settings import Source
from samewise.workspace.catalog import Catalog, Row
from samewise.workspace.changes import Changes
from samewise.workspace.deciding.ledger import rekeyed
from samewise.workspace.loading.comparing import Comparer
from samewise.workspace.loading.erased_marks import remember
from samewise.workspace.operation import Operation
from samewise.workspace.store import bulk, tables
from samewise.workspace.store.queries import among

_RECORDS = tables.records.c


def _named(catalog: Catalog, reference: str) -> list[int]:
    if (entity := catalog.entity_named(reference)) is None:
        return [catalog.record(reference).number]
    if entity.state == "merged":
        survivor = catalog.entity_id(catalog.survivor(entity).number)
        raise InputError(f"{reference} was merged into {survivor}; name that, or single records")
    numbers = catalog.lineage(entity.number)
    return [row.record for row in catalog.rows(tables.members.c.entity, numbers)]


def _with_other_ids(catalog: Catalog, numbers: list[int]) -> list[Row]:
    """These records under every id that they have had, whether or not a rekey announced it."""
    ids = rekeyed(catalog.db)
    rows = catalog.rows(_RECORDS.number, {same for number in numbers for same in ids.of(number)})
    contents = {(row.source, row.gist) for row in rows if row.gist}
    equal = catalog.rows(_RECORDS.gist, (gist for _, gist in contents))
    rows += [row for row in equal if row.state == "removed" and (row.source, row.gist) in contents]
    return [row for row in dict.fromkeys(rows) if row.state != "erased"]


def _remember(op: Operation, number: int, records: list[Row]) -> None:
    source, numbers = op.catalog.sources[number], [record.number for record in records]
    stored = pl.concat(
        bulk.fetch(op.db, sa.select(own.record, own.cells).where(among(op.db, own.record, numbers)))
        for own in (tables.contents.c, tables.past_contents.c)
    )
    query = sa.select(tables.records).where(among(op.db, _RECORDS.number, numbers))
    versions = bulk.fetch(op.db, query).join(
        stored, left_on="number", right_on="record", how="left"
    )
    comparer = Comparer(op.db, op.reading.sources.get(source.name, Source()), [], source.headers)
    remember(op, number, versions.with_columns(pl.col("cells").fill_null("{}")), comparer)
    op.save_source(number, size=source.size - sum(record.state == "live" for record in records))


def _clear_notes(op: Operation, numbers: list[int]) -> None:
    """What people wrote about these records, or about an import with them, may name them."""
    events = tables.events.c
    query = sa.select(tables.events).where(events.who.is_not(None), events.why.is_not(None))
    noted, erased = op.db.execute(query).all(), set(numbers)
    causes = {row.cause for row in noted if not erased.isdisjoint(json.loads(row.records))}
    about = [
        row.number for row in noted if {row.cause, json.loads(row.detail).get("event")} & causes
    ]
    op.db.execute(
        sa.update(tables.events).where(among(op.db, events.number, about)).values(why=None)
    )


def erase(op: Operation, references: Sequence[str]) -> Changes:
    """Golden values follow when the changes are settled, and `clear_mutations` comes last."""
    records = _with_other_ids(
        op.catalog, [n for own in references for n in _named(op.catalog, own)]
    )
    if not (numbers := sorted(record.number for record in records)):
        raise InputError("there is no record to erase")
    for source in {record.source for record in records}:
        _remember(op, source, [record for record in records if record.source == source])
    _clear_notes(op, numbers)
    for table in (tables.contents, tables.past_contents, tables.links, tables.picks):
        bulk.delete(op.db, table.c.record, numbers)
    for column in (tables.links.c.target, *tables.verdicts.c["left_record", "right_record"]):
        bulk.delete(op.db, column, numbers)
    stored = tables.relationships.c
    at_either = among(op.db, stored.holder, numbers) | among(op.db, stored.subject, numbers)
    subjects = op.db.scalars(
        sa.select(stored.subject).where(at_either, stored.subject.is_not(None))
    ).all()
    op.db.execute(sa.delete(tables.relationships).where(at_either))
    update = sa.update(tables.records).where(among(op.db, _RECORDS.number, numbers))
    op.db.execute(update.values(state="erased", id="", digest=0, gist=0))
    op.log("erase", numbers)
    removed = [record.number for record in records if record.state == "live"]
    return Changes(removed=removed, erased=numbers, subjects=list(subjects), needs_refit=True)


def clear_mutations(op: Operation, erased: list[int]) -> None:
    columns = tables.mutations.c
    for value, record in [
        (columns.old_value, columns.old_record),
        (columns.new_value, columns.new_record),
    ]:
        update = sa.update(tables.mutations).where(among(op.db, record, erased))
        op.db.execute(update.values({value: "null", record: None}))
