"""Pair a file's records with the stored records that they are versions of."""

from typing import NamedTuple

import polars as pl
import sqlalchemy as sa

from samewise.formats.records import places_among_equals
from samewise.workspace.catalog import StoredSource
from samewise.workspace.loading.comparing import PAIRS, Comparer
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
    is_renumbered: bool = False  # the ids proved to be row numbers


def _known(db: sa.Connection, *conditions: sa.ColumnElement[bool]) -> pl.DataFrame:
    """Live records first, and then the latest."""
    records = tables.records.c
    query = sa.select(tables.records).where(records.state.in_(["live", "removed", "expected"]))
    known = bulk.fetch(db, query.where(*conditions))
    return known.sort(~_IS_LIVE, pl.when(_IS_LIVE).then("number").otherwise(-pl.col("number")))


def _rest(frame: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    return frame.join(
        pairs, on="row" if "row" in frame.columns else "number", how="anti", maintain_order="left"
    )


def _with_places(frame: pl.DataFrame, column: str) -> pl.DataFrame:
    return frame.with_columns(place=places_among_equals(frame[column].to_numpy(writable=True)))


def _pair_equal(rows: pl.DataFrame, known: pl.DataFrame, columns: tuple[str, ...]) -> pl.DataFrame:
    """Pair on each column in turn. Among equal records, the first goes with the first."""
    pairs = _NO_PAIRS
    for column in columns if rows.height and known.height else ():
        left, right = (
            _rest(rows.select("row", column), pairs),
            _rest(known.select("number", column), pairs),
        )
        found = _with_places(left, column).join(_with_places(right, column), on=[column, "place"])
        pairs = pl.concat([pairs, found.select(*PAIRS)])
    return pairs


def _pair_alike(
    incoming: Incoming, rows: pl.DataFrame, known: pl.DataFrame, comparer: Comparer
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The pairs that are equal but for bookkeeping, and those with the same identifying fields."""
    known = known.filter(pl.col("state") != "expected")
    equal = _pair_equal(rows, known, ("digest", "gist"))
    free = _rest(known, equal)["number"], incoming.records["cells"], _rest(rows, equal)["row"]
    return equal, comparer.successors(*free)


def _by_id(incoming: Incoming, known: pl.DataFrame) -> pl.DataFrame:
    holders = known.filter("has_own_id").unique("id", keep="first")
    pairs = incoming.records.filter("has_own_id").join(holders, on="id", suffix="_old")
    is_changed = (pl.col("digest") != pl.col("digest_old")) & (pl.col("state") != "expected")
    return pairs.select(*PAIRS, "cells", is_changed=is_changed)


def _renumbered(
    incoming: Incoming, known: pl.DataFrame, by_id: pl.DataFrame, comparer: Comparer
) -> Matching | None:
    """If most rows that changed are stored under other numbers, the ids are row numbers."""
    changed, unchanged = by_id.filter("is_changed"), by_id.filter(~pl.col("is_changed"))
    if changed.height < 2 or not incoming.counts_up:
        return None
    free = _rest(incoming.records, unchanged), _rest(known, unchanged)
    found = pl.concat(_pair_alike(incoming, *free, comparer))
    stayed = found.join(changed, on=list(PAIRS), how="semi")
    if found.height - stayed.height < max(2, changed.height / 2):
        return None
    return Matching(known, pl.concat([unchanged.select(*PAIRS), found]), is_renumbered=True)


def _with_id_less(
    incoming: Incoming, found: Matching, comparer: Comparer, is_whole: bool, replacing: bool
) -> Matching:
    """Pair what is left by content. Where both sides have ids of their own, only take note."""
    rows, known = _rest(incoming.records, found.pairs), _rest(found.known, found.pairs)
    rows, known = _rest(rows, found.reused), _rest(known, found.reused)
    has_id_less = not (rows["has_own_id"].all() and known["has_own_id"].all())
    if replacing or (is_whole and has_id_less):
        equal, alike = _pair_alike(incoming, rows, known, comparer)
        paired = found.pairs.height + equal.height + alike.height
        size = min(incoming.records.height, found.known.filter(_IS_LIVE).height)
        is_reload = replacing or paired >= _RELOAD_SHARE * size
        candidates = pl.concat([equal, alike if is_reload else _NO_PAIRS])
    else:
        candidates = _pair_equal(
            rows, known.filter(pl.col("state") != "expected"), ("digest", "gist")
        )
    both_have_ids = candidates.join(rows.filter("has_own_id"), on="row", how="semi").join(
        known.filter("has_own_id"), on="number", how="semi"
    )
    pairs = pl.concat([found.pairs, _rest(candidates, both_have_ids)])
    return found._replace(pairs=pairs, rekeyed=both_have_ids)


def match(
    db: sa.Connection, incoming: Incoming, source: StoredSource, comparer: Comparer, replacing: bool
) -> Matching:
    """A file much smaller than its source only adds to it, and is not compared with all of it."""
    records, rows = tables.records.c, incoming.records
    is_whole, own = replacing or 2 * rows.height >= source.size, records.source == source.number
    known = _known(db, own) if is_whole else _known(db, own, among(db, records.id, rows["id"]))
    by_id = _by_id(incoming, known)
    if not is_whole and len(new := _rest(rows, by_id)["gist"]):
        equal = _known(db, own, among(db, records.gist, new))
        known = pl.concat([known, _rest(equal, known)])
    if renumbered := _renumbered(incoming, known, by_id, comparer):
        return renumbered
    changed = by_id.filter("is_changed")
    reused = changed.filter(comparer.unlike(changed)).select(*PAIRS)
    found = Matching(known, _rest(by_id, reused).select(*PAIRS), reused)
    return _with_id_less(incoming, found, comparer, is_whole, replacing)
