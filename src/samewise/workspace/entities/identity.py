"""Decide which id each group of records carries on."""

import json
from dataclasses import dataclass

import polars as pl

from samewise.workspace.catalog import Catalog, Row
from samewise.workspace.changes import Changes
from samewise.workspace.deciding.ledger import Groups, rekeyed
from samewise.workspace.store import tables
from samewise.workspace.store.queries import next_number

# The grounds on which an entity claims a record. It follows only its best.
_RESTORED, _MEMBER, _RETURNING, _ONCE_MERGED = range(4)
_CLAIM = {"entity": pl.Int64, "record": pl.Int64, "ground": pl.Int64}


@dataclass(frozen=True)
class Succession:
    moves: pl.DataFrame  # record, cluster, is_changed, before, after; null where it is not live
    merged: dict[int, int]  # ids that retire now, and their survivors
    last_records: dict[int, list[int]]  # of each of those
    redirected: dict[int, int]  # ids retired earlier, which follow their records in a split
    removed: list[int]


def _claims(ground: int, records_by_entity: dict[int, list[int]], ids: Groups) -> pl.DataFrame:
    """A claim on a record holds under all its ids."""
    rows = [
        (entity, record, ground)
        for entity, records in records_by_entity.items()
        for record in {same for own in records for same in ids.of(own)}
    ]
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


def _all_claims(
    catalog: Catalog, moves: pl.DataFrame, changes: Changes, once_merged: list[Row]
) -> tuple[pl.DataFrame, list[int]]:
    """Also returns the entities that an undo would give back records which are no longer live."""
    ids, members = rekeyed(catalog.db), moves.drop_nulls("before")
    present = set(members["before"].unique())
    known = present | {row.number for row in once_merged}
    earlier = {entity: own for entity, own in changes.restored.items() if entity in known}
    live = moves.drop_nulls("cluster").select("record", "cluster")
    restored = _claims(_RESTORED, earlier, ids).join(live, on="record")
    emptied = sorted(earlier.keys() - set(restored["entity"]))
    is_spoken_for = pl.col("cluster").is_in(restored["cluster"].implode())
    members = members.filter(~(pl.col("before").is_in(emptied) & is_spoken_for))
    last_records = {row.number: json.loads(row.last_records) for row in once_merged}
    claims = [
        restored.drop("cluster"),
        members.select(entity="before", record="record", ground=pl.lit(_MEMBER, pl.Int64)),
        _claims(_RETURNING, _returning(catalog, changes, present), ids),
        _claims(_ONCE_MERGED, last_records, ids),
    ]
    return pl.concat(claims), emptied


def _named(
    catalog: Catalog, moves: pl.DataFrame, heirs: pl.DataFrame, favoured: int | None
) -> pl.DataFrame:
    """`cluster, after`: the oldest id that falls to each, live ones first; or else a new one."""
    precedence = pl.col("entity").ne_missing(favoured), pl.col("ground").clip(_MEMBER), "entity"
    kept = heirs.sort(precedence).unique("cluster", keep="first").select("cluster", after="entity")
    fresh = moves.drop_nulls("cluster").join(kept, on="cluster", how="anti")
    fresh = fresh.group_by("cluster").agg(pl.col("record").min()).sort("record")
    numbers = pl.int_range(pl.len()) + next_number(catalog.db, tables.entities)
    return pl.concat([kept, fresh.select("cluster", after=numbers)])


def succession(catalog: Catalog, moves: pl.DataFrame, changes: Changes) -> Succession:
    """`moves` lacks only the column `after`."""
    parts = (
        moves.drop_nulls(["before", "cluster"]).group_by("before").agg(pl.col("cluster").n_unique())
    )
    stirred = parts if changes.restored else parts.filter(pl.col("cluster") > 1)
    once_merged = catalog.merged_into(stirred["before"])
    claims, emptied = _all_claims(catalog, moves, changes, once_merged)
    heirs = _heirs(claims, moves)
    named = _named(catalog, moves, heirs, changes.kept_entity)
    moves = moves.join(named, on="cluster", how="left").sort("record")

    losers = heirs.join(named, on="cluster").filter(pl.col("entity") != pl.col("after"))
    pointers = {row.number: row.merged_into for row in once_merged}
    survivors = dict(losers.sort("entity").select("entity", "after").rows())
    held = claims.join(losers, on=["entity", "ground"]).join(
        moves, on=["record", "cluster"], how="semi"
    )
    former = pl.concat([moves["before"].drop_nulls(), pl.Series(emptied, dtype=pl.Int64)]).unique()
    return Succession(
        moves,
        merged={entity: to for entity, to in survivors.items() if entity not in pointers},
        last_records=dict(held.sort("record").group_by("entity").agg("record").rows()),
        redirected={e: to for e, to in survivors.items() if pointers.get(e, to) != to},
        removed=former.filter(~former.is_in(heirs["entity"].implode())).sort().to_list(),
    )
