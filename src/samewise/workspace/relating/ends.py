"""Find the records at the ends of new statements, and of those that still wait for theirs."""

import polars as pl
import sqlalchemy as sa

from samewise.formats.relationships.references import ENDS, references_in, with_ends
from samewise.formats.table import counted
from samewise.workspace.catalog import Catalog
from samewise.workspace.changes import Arrivals, Changes
from samewise.workspace.deciding.ledger import Ledger, rekeyed, standing_decisions
from samewise.workspace.loading.erased_marks import is_erased_id
from samewise.workspace.operation import Operation
from samewise.workspace.store import bulk, tables
from samewise.workspace.store.queries import among, next_number

_STORED = tables.relationships.c
_DERIVED_ID = r"^r[0-9a-f]{16}$"


def source_names(catalog: Catalog) -> pl.Expr:
    names = ["", *(source.name for _, source in sorted(catalog.sources.items()))]
    return pl.lit(pl.Series("source", names)).gather(pl.col("source"))


def records_with_ids(catalog: Catalog, ids: pl.Series) -> pl.DataFrame:
    """`number, source, id, is_live`."""
    records = tables.records.c
    query = sa.select(records.number, records.source, records.id, records.state)
    query = query.where(records.state.in_(["live", "removed"]))
    if 4 * len(ids) < next_number(catalog.db, tables.records):
        query = query.where(among(catalog.db, records.id, ids))
    found = bulk.fetch(catalog.db, query)
    return found.select("number", source_names(catalog), "id", is_live=pl.col("state") == "live")


def _announced(catalog: Catalog) -> pl.DataFrame:
    """As `records_with_ids`. A new id that is not loaded yet stands for the record that it had."""
    decisions = standing_decisions(catalog.db, tables.decisions.c.verdict == "rekey")
    ids = Ledger(decisions).declared
    rows = catalog.rows(tables.records.c.number, {r for d in decisions for r in d.named})
    found = [
        (min(ids.of(row.number)), catalog.sources[row.source].name, row.id, True)
        for row in rows
        if row.state == "expected"
    ]
    schema = {"number": pl.Int64, "source": pl.String, "id": pl.String, "is_live": pl.Boolean}
    return pl.DataFrame(found, pl.Schema(schema), orient="row")


def _located(op: Operation, statements: pl.DataFrame) -> pl.DataFrame:
    """Those that lack an end because it was erased are left out."""
    statements = statements.with_columns(home=source_names(op.catalog))
    references = references_in(statements, [source.name for source in op.catalog.sources.values()])
    records = pl.concat(
        [records_with_ids(op.catalog, references["target_id"].unique()), _announced(op.catalog)]
    )
    erased = references.filter(is_erased_id(op, references))
    # With the erased record gone, a bare id must not fall to another source's that shares it.
    adrift = erased.filter(pl.col("target").is_null(), pl.col("target_source").is_null()).join(
        records, left_on=["home", "target_id"], right_on=["source", "id"], how="anti"
    )
    statements = with_ends(
        statements, references.join(adrift, on="key", how="anti"), records, op.reading
    )
    names_erased = pl.any_horizontal(
        pl.col(end).is_null()
        & pl.col(f"{end}_ref").is_in(erased["reference"].implode()).fill_null(False)
        for end in ENDS
    )
    if (kept := statements.filter(~names_erased)).height < statements.height:
        left_out = counted(statements.height - kept.height, "relationship")
        op.warnings.append(f"Left out for naming an erased record: {left_out}.")
    return kept


def _drop_respelt(op: Operation, rows: pl.DataFrame, arrivals: Arrivals, changes: Changes) -> None:
    """A row without an id also replaces an earlier one that named its records in other words."""
    ids, subjects = rekeyed(op.db), rows["subject"].drop_nulls().unique().to_list()
    query = sa.select(tables.relationships).where(
        rows["source"][0] == _STORED.source,
        among(op.db, _STORED.subject, {same for record in subjects for same in ids.of(record)}),
    )
    earlier = bulk.fetch(op.db, query).filter(~pl.col("id").is_in(arrivals.ids.implode()))
    first_ids = {r: min(ids.of(r)) for end in ENDS for r in (*earlier[end], *rows[end]) if r}
    earlier, rows = (
        own.filter(pl.col("id").str.contains(_DERIVED_ID))
        .drop_nulls(ENDS)
        .with_columns(pl.col(ENDS).replace(first_ids))
        for own in (earlier, rows)
    )
    outdated = earlier.join(rows, on=[*ENDS, "kind", "provider"], how="semi", nulls_equal=True)
    bulk.delete(op.db, _STORED.number, outdated["number"])
    changes.note_ends(outdated)


def _store_arrivals(op: Operation, arrivals: Arrivals, changes: Changes) -> None:
    rows = _located(op, arrivals.statements)
    for at, written in enumerate(arrivals.files):
        op.warnings += written.messages(rows.filter(part=at).drop_nulls("fault"))
    if arrivals.is_update and rows.height:
        _drop_respelt(op, rows, arrivals, changes)
    first = next_number(op.db, tables.relationships)
    # In order of subject, one company's holders share a few pages.
    rows = rows.sort("subject", maintain_order=True).with_columns(
        number=pl.int_range(pl.len()) + first
    )
    bulk.insert(op.db, tables.relationships, rows)
    changes.note_ends(rows)


def _retry_waiting(op: Operation, changes: Changes) -> None:
    lacks = _STORED.subject.is_(None) | (_STORED.holder.is_(None) & _STORED.holder_ref.is_not(None))
    waiting = bulk.fetch(op.db, sa.select(tables.relationships).where(lacks))
    if waiting.is_empty():
        return
    rows = _located(op, waiting)
    found = rows.join(waiting, on=["number", *ENDS], how="anti", nulls_equal=True)
    bulk.overwrite(op.db, tables.relationships, found)
    left_out = waiting.join(rows, on="number", how="anti")
    bulk.delete(op.db, _STORED.number, left_out["number"])
    changes.note_ends(found)
    changes.note_ends(left_out)
    if (faults := rows["fault"].drop_nulls()).len():
        waits = counted(len(faults), "relationship")
        op.warnings.append(f"Still waiting for a record: {waits}. Of the first, {faults[0]}.")


def find_ends(op: Operation, changes: Changes) -> None:
    """Sources must have been read, since a bare id is sought among records of the right type."""
    if changes.added or changes.returned or changes.needs_refit:
        _retry_waiting(op, changes)
    while changes.arrivals:
        _store_arrivals(op, changes.arrivals.pop(0), changes)
