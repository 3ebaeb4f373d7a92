"""Keep erased records from coming back, by salted hashes of what they were."""

import polars as pl
import sqlalchemy as sa

from samewise.arrays.hashing import mixed, salt_of
from samewise.arrays.texts import Texts
from samewise.workspace.loading.comparing import Comparer
from samewise.workspace.loading.incoming import Incoming
from samewise.workspace.loading.matching import Matching, other_rows
from samewise.workspace.operation import Operation
from samewise.workspace.store import bulk, tables

_ERASED = tables.erased.c


def _marks(op: Operation, rows: pl.DataFrame, comparer: Comparer) -> pl.DataFrame:
    """`row, kind, mark, telling`, from `row, id, has_own_id, gist, cells`."""
    ids = pl.Series(Texts.of_series(rows["id"]).hashes())
    rows = rows.with_columns(mark=ids, telling=pl.lit(0, pl.Int64))
    identities = comparer.identity_marks(rows["cells"])
    identities = identities.with_columns(rows["row"].gather(identities["row"]))
    names = identities.filter(telling=0).select("row", name="mark")
    with_ids = rows.filter("has_own_id")
    kinds = {
        "id": with_ids,
        "id and name": with_ids.join(names, on="row").with_columns(pl.col("mark") ^ pl.col("name")),
        "content": rows.filter(pl.col("cells") != "{}").with_columns(mark="gist"),
        "identity": identities,
    }
    marks = pl.concat(
        own.select("row", "mark", "telling", kind=pl.lit(kind)) for kind, own in kinds.items()
    )
    return marks.with_columns(
        mark=mixed(marks["mark"].to_numpy(writable=True), salt_of(op.catalog.tag))
    )


def _stored(op: Operation, source: int) -> pl.DataFrame:
    return bulk.fetch(op.db, sa.select(tables.erased).where(_ERASED.source == source))


def remember(op: Operation, source: int, versions: pl.DataFrame, comparer: Comparer) -> None:
    """Each version is known by its name with its most telling values, so that namesakes pass."""
    marks = _marks(op, versions.with_columns(row=pl.int_range(pl.len())), comparer)
    marks = marks.filter(pl.col("telling") == pl.col("telling").max().over("row", "kind"))
    marks = (
        marks.select("kind", "mark")
        .unique()
        .join(_stored(op, source), on=["kind", "mark"], how="anti")
    )
    bulk.insert(op.db, tables.erased, marks.with_columns(source=source))


def erased_rows(
    op: Operation, source: int, incoming: Incoming, found: Matching, comparer: Comparer
) -> pl.DataFrame:
    """The `row` of each that is an erased record again. A row number alone proves nothing."""
    erased, rows = _stored(op, source), incoming.records
    if erased.is_empty():
        return rows.select("row").clear()
    paired = found.pairs.join(found.known, on="number").join(rows, on="row", suffix="_new")
    was_loaded = paired.filter(pl.col("state") != "expected")
    has_same_id = (pl.col("id") == pl.col("id_new")) & pl.col("has_own_id_new")
    suspects = other_rows(
        rows, was_loaded.filter(has_same_id | (pl.col("gist") == pl.col("gist_new")))
    )
    if suspects.is_empty():
        return suspects.select("row")
    hits = _marks(op, suspects, comparer).join(erased, on=["kind", "mark"])
    hits = hits.filter((pl.col("kind") != "id") | (not incoming.counts_up))
    # A row that pairs with a surviving record shares its name, so it must be the very same.
    exact = hits.filter(kind="content")
    return pl.concat([other_rows(hits, was_loaded), exact]).select("row").unique()


def is_erased_id(op: Operation, references: pl.DataFrame) -> pl.Series:
    """For each `target_id` and `target_source`. A bare number may well be another list's."""
    erased = bulk.fetch(op.db, sa.select(tables.erased).where(_ERASED.kind == "id"))
    if erased.is_empty():
        return pl.repeat(False, references.height, eager=True)
    marks = mixed(Texts.of_series(references["target_id"]).hashes(), salt_of(op.catalog.tag))
    is_bare = pl.col("target_source").is_null() & pl.col("target_id").str.contains(r"\D")
    hits = (
        pl.col("mark").is_in(own["mark"].implode())
        & (is_bare | pl.col("target_source").eq_missing(op.catalog.sources[source].name))
        for (source,), own in erased.group_by("source")
    )
    return references.with_columns(mark=marks).select(pl.any_horizontal(hits)).to_series()
