"""Decide which id each group of records carries on."""

import json
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from samewise.workspace.catalog import Catalog
from samewise.workspace.changes import Changes
from samewise.workspace.store import tables
from samewise.workspace.store.queries import next_number

# The grounds on which an entity claims a record. It follows only its best.
_RESTORED, _MEMBER, _RETURNING, _ONCE_MERGED = range(4)
_CLAIM = {"entity": pl.Int64, "record": pl.Int64, "ground": pl.Int64}


@dataclass(frozen=True)
class Succession:
    moves: pl.DataFrame  # record, cluster, is_changed, before, after; null where it is not live
    merged: dict[int, int]  # ids that retire now, and their survivors
    redirected: dict[int, int]  # ids retired earlier, which follow their records in a split

    @cached_property
    def removed(self) -> list[int]:
        before = self.moves["before"].drop_nulls().unique().sort()
        gone = before.filter(~before.is_in(self.moves["after"].implode()))
        return [entity for entity in gone if entity not in self.merged]


def _claims(ground: int, records_by_entity: dict[int, list[int]]) -> pl.DataFrame:
    rows = [(e, record, ground) for e, records in records_by_entity.items() for record in records]
    return pl.DataFrame(rows, _CLAIM, orient="row")


def _returning(catalog: Catalog, changes: Changes, present: set[int]) -> dict[int, list[int]]:
    """An entity that lives on elsewhere has no claim on a record that once belonged to it."""
    earlier = {record: record for record in changes.returned} | changes.predecessors
    last_entity = catalog.entities_of(earlier.values())
    rows = catalog.rows(tables.entities.c.number, set(last_entity.values()))
    survivors = {row.number: catalog.survivor(row) for row in rows}
    claimed: dict[int, list[int]] = {}
    for record, predecessor in earlier.items():
        entity = survivors.get(last_entity.get(predecessor, 0))
        if entity and (entity.state == "removed" or entity.number in present):
            claimed.setdefault(entity.number, []).append(record)
    return claimed


def _heirs(claims: pl.DataFrame, moves: pl.DataFrame) -> pl.DataFrame:
    """Each entity's largest part; on a tie the less changed, then that with the oldest record."""
    parts = (
        claims.join(moves.drop_nulls("cluster"), on="record")
        .filter(pl.col("ground") == pl.col("ground").min().over("entity"))
        .group_by("entity", "cluster", "ground")
        .agg(size=pl.len(), changed=pl.col("is_changed").sum(), oldest=pl.col("record").min())
    )
    ranked = parts.sort("size", "changed", "oldest", descending=[True, False, False])
    return ranked.unique("entity", keep="first").select("entity", "cluster", "ground")


def succession(catalog: Catalog, moves: pl.DataFrame, changes: Changes) -> Succession:
    """`moves` lacks only the column `after`."""
    members = moves.drop_nulls("before")
    present = set(members["before"].unique())
    parts = members.drop_nulls("cluster").group_by("before").agg(pl.col("cluster").n_unique())
    once_merged = catalog.merged_into(parts.filter(pl.col("cluster") > 1)["before"])
    claims = [
        _claims(_RESTORED, {e: own for e, own in changes.restored.items() if e in present}),
        members.select(entity="before", record="record", ground=pl.lit(_MEMBER, pl.Int64)),
        _claims(_RETURNING, _returning(catalog, changes, present)),
        _claims(_ONCE_MERGED, {row.number: json.loads(row.last_records) for row in once_merged}),
    ]
    heirs = _heirs(pl.concat(claims), moves)
    precedence = pl.col("entity").ne_missing(changes.kept_entity), pl.col("ground").clip(_MEMBER)
    kept = heirs.sort(*precedence, "entity").unique("cluster", keep="first")
    kept = kept.select("cluster", after="entity")
    fresh = moves.drop_nulls("cluster").join(kept, on="cluster", how="anti")
    fresh = fresh.group_by("cluster").agg(pl.col("record").min()).sort("record")
    numbers = pl.int_range(pl.len()) + next_number(catalog.db, tables.entities)
    named = pl.concat([kept, fresh.select("cluster", after=numbers)])
    losers = heirs.join(named, on="cluster").filter(pl.col("entity") != pl.col("after"))
    is_old = pl.col("ground") == _ONCE_MERGED
    merged, followers = (
        dict(losers.filter(which).sort("entity").select("entity", "after").rows())
        for which in (~is_old, is_old)
    )
    unmoved = {(row.number, row.merged_into) for row in once_merged}
    return Succession(
        moves.join(named, on="cluster", how="left").sort("record"),
        merged,
        {entity: to for entity, to in followers.items() if (entity, to) not in unmoved},
    )
