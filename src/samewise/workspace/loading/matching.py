"""Pair a file's records with the stored records that they are versions of."""

from typing import NamedTuple

import polars as pl
import sqlalchemy as sa

from samewise.workspace.catalog import StoredSource
from samewise.workspace.loading.comparing import PAIRS, Comparer, with_places
from samewise.workspace.loading.incoming import Incoming
from samewise.workspace.store import bulk, tables
from samewise.workspace.store.queries import among

_RELOAD_SHARE = 2 / 3  # of a file's records have earlier versions, if it is the same list again
_NO_PAIRS = pl.DataFrame(schema=PAIRS)
_IS_LIVE = pl.col("state") == "live"


class Matching(NamedTuple):
    known: pl.DataFrame  # the stored records that were looked at
    pairs: pl.DataFrame  # `number, row`
    reused: pl.DataFrame = _NO_PAIRS  # the row has the record's id, but is something else
    rekeyed: pl.DataFrame = _NO_PAIRS  # the row has another id, but looks like the record
    renamed: int = 0  # pairs whose names differ
    is_renumbered: bool = False  # the ids proved to be row numbers


def other_rows(rows: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    return rows.join(pairs, on="row", how="anti", maintain_order="left")


def other_records(known: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    return known.join(pairs, on="number", how="anti", maintain_order="left")


def _known(db: sa.Connection, *conditions: sa.ColumnElement[bool]) -> pl.DataFrame:
    """Live records first, and then the latest."""
    query = sa.select(tables.records).where(tables.records.c.state != "erased", *conditions)
    order = ~_IS_LIVE, pl.when(_IS_LIVE).then("number").otherwise(-pl.col("number"))
    return bulk.fetch(db, query).sort(order)


def _pair_equal(rows: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    """Those that are equal, and then those that are equal but for bookkeeping."""
    pairs = _NO_PAIRS
    for column in ("digest", "gist") if rows.height and known.height else ():
        left = with_places(other_rows(rows.select("row", column), pairs), column)
        right = with_places(other_records(known.select("number", column), pairs), column)
        pairs = pl.concat([pairs, left.join(right, on=[column, "place"]).select(*PAIRS)])
    return pairs


class _Matcher(NamedTuple):
    incoming: Incoming
    known: pl.DataFrame
    comparer: Comparer

    def _free(self, pairs: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        known = other_records(self.known, pairs).filter(pl.col("state") != "expected")
        return other_rows(self.incoming.records, pairs), known

    def _pair_alike(self, pairs: pl.DataFrame) -> pl.DataFrame:
        rows, known = self._free(pairs)
        return self.comparer.successors(
            known["number"], self.incoming.records["cells"], rows["row"]
        )

    def _share(self, paired: int) -> float:
        return paired / max(
            min(self.incoming.records.height, self.known.filter(_IS_LIVE).height), 1
        )

    def renumbered(self, by_id: pl.DataFrame, changed: pl.DataFrame) -> Matching | None:
        """If rows are stored under other numbers than their ids, those are row numbers."""
        unchanged = other_rows(by_id, changed).select(*PAIRS)
        found = _pair_equal(*self._free(unchanged))
        if found.height or changed["is_unlike"].any():
            found = pl.concat([found, self._pair_alike(pl.concat([unchanged, found]))])
        if found.join(by_id, on=list(PAIRS), how="anti").is_empty():
            return None
        in_place = other_records(other_rows(changed.filter(~pl.col("is_unlike")), found), found)
        pairs = pl.concat([unchanged, found, in_place.select(*PAIRS)])
        return (
            Matching(self.known, pairs, is_renumbered=True)
            if self._share(pairs.height) >= 0.5
            else None
        )

    def by_id_and_content(
        self, by_id: pl.DataFrame, changed: pl.DataFrame, is_whole: bool, replacing: bool
    ) -> Matching:
        """Where both sides have ids of their own, equal content is only noted."""
        reused = changed.filter("is_unlike").select(*PAIRS)
        pairs = other_rows(by_id, reused).select(*PAIRS)
        rows, known = self._free(pairs)
        found = _pair_equal(rows, known)
        if replacing or (is_whole and not (rows["has_own_id"].all() and known["has_own_id"].all())):
            alike = self._pair_alike(pl.concat([pairs, found]))
            if (
                replacing
                or self._share(pairs.height + found.height + alike.height) >= _RELOAD_SHARE
            ):
                found = pl.concat([found, alike])
        keeping_id = other_records(known.filter("has_own_id"), reused)
        rekeyed = found.join(rows.filter("has_own_id"), on="row", how="semi")
        rekeyed = rekeyed.join(keeping_id, on="number", how="semi")
        pairs = pl.concat([pairs, other_rows(found, rekeyed)])
        renamed = changed.filter(pl.col("is_renamed") & ~pl.col("is_unlike")).height
        return Matching(self.known, pairs, reused, rekeyed, renamed)


def match(
    db: sa.Connection, incoming: Incoming, source: StoredSource, comparer: Comparer, replacing: bool
) -> Matching:
    """A file much smaller than its source only adds to it, and is not compared with all of it."""
    records, rows = tables.records.c, incoming.records
    is_whole, wanted = (
        replacing or 2 * rows.height >= source.size,
        [records.source == source.number],
    )
    if not is_whole:
        wanted.append(among(db, records.id, rows["id"]) | among(db, records.gist, rows["gist"]))
    known = _known(db, *wanted)
    by_id = rows.filter("has_own_id").join(known.unique("id", keep="first"), on="id", suffix="_old")
    changed = by_id.filter(pl.col("gist") != pl.col("gist_old"), pl.col("state") != "expected")
    changed = comparer.with_changes(changed.select(*PAIRS, "cells"))
    matcher = _Matcher(incoming, known, comparer)
    may_be_renumbered = (replacing or (is_whole and changed.height)) and incoming.counts_up
    renumbered = matcher.renumbered(by_id, changed) if may_be_renumbered else None
    return renumbered or matcher.by_id_and_content(by_id, changed, is_whole, replacing)
