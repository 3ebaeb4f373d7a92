"""Tell the log what happened to each entity, and why."""

import json
from collections import defaultdict
from typing import Any

import numpy as np
import polars as pl
import sqlalchemy as sa

from samewise.arrays.runs import highest
from samewise.engine.reasons import describe_merges
from samewise.workspace.entities.identity import Succession
from samewise.workspace.operation import Operation
from samewise.workspace.resolving.outcome import Outcome
from samewise.workspace.store import bulk, tables
from samewise.workspace.store.queries import among

_SPLIT = "the evidence and decisions no longer join its records"
_EVENT = {"kind": pl.String, "entity": pl.Int64, "why": pl.String, "detail": pl.String}


def _merge_reasons(outcome: Outcome | None, moves: pl.DataFrame) -> pl.DataFrame:
    """`entity, why`: the weakest of the merges that brought records together just now."""
    parts = [pl.DataFrame(schema={"entity": pl.Int64, "why": pl.String})]
    if outcome is None:
        return parts[0]
    for population in outcome.populations:
        resolution = population.resolution
        records = outcome.opened.numbers[population.members][resolution.packed.record_of_node]
        nodes = pl.DataFrame({"record": records.astype(np.int64)})
        nodes = nodes.join(moves, on="record", how="left", maintain_order="left")
        before = nodes["before"].fill_null(-nodes["record"]).to_numpy()
        after, edges = nodes["after"].fill_null(0).to_numpy(), resolution.clusters.edges
        is_new = before.take(edges["left"]) != before.take(edges["right"])
        edges = edges[edges["merged"] & is_new & (after.take(edges["left"]) > 0)]
        weakness = np.where(edges["decided"], 1 << 27, (1 << 16) - edges["score"].astype(np.int64))
        if resolution.rulebook:
            weakness += edges["pair_rule"].astype(np.int64) << 16
        chosen = highest(weakness, resolution.clusters.entity.take(edges["left"]), len(records))
        edges = edges.take(chosen[chosen >= 0])
        found = {"entity": after.take(edges["left"]), "why": describe_merges(resolution, edges)}
        parts.append(pl.DataFrame(found))
    return pl.concat(parts)


def _row(kind: str, entity: int, why: str | None = None, **detail: Any) -> tuple[Any, ...]:
    return kind, entity, why, json.dumps({name: own for name, own in detail.items() if own})


def _later_events(
    ids: Succession, born: set[int], changed_fields: dict[int, list[str]]
) -> list[tuple[Any, ...]]:
    """Events for the entities that existed before, and for the parts that split off them."""
    moves = ids.moves
    stirred = moves.filter(pl.col("before").ne_missing(pl.col("after")) | pl.col("is_changed"))
    entities = {
        *stirred["before"],
        *stirred["after"],
        *changed_fields,
        *ids.merged.values(),
        *ids.removed,
    }
    entities -= {None, *born - set(ids.merged.values())}
    arrivals: dict[int, dict[int | None, list[int]]] = defaultdict(lambda: defaultdict(list))
    departures: dict[int, dict[int | None, list[int]]] = defaultdict(lambda: defaultdict(list))
    changed, retired = defaultdict(list), defaultdict(list)
    concerned = moves.filter(pl.any_horizontal(pl.col("before", "after").is_in(list(entities))))
    for record, before, after, is_changed in concerned.select(
        "record", "before", "after", "is_changed"
    ).iter_rows():
        arrivals[after][before].append(record)
        departures[before][after].append(record)
        if is_changed and before and after:
            changed[after].append(record)
    for entity, survivor in ids.merged.items():
        retired[survivor].append(entity)

    removed, splits, others = set(ids.removed), [], []
    for entity in sorted(entities):
        sides, parts = arrivals[entity], departures[entity].keys() - {None}
        if len(parts) > 1:
            redirects = [[old, new] for old, new in ids.redirected.items() if new in parts]
            splits.append(_row("split", entity, _SPLIT, parts=sorted(parts), redirects=redirects))
        detail: dict[str, Any] = {
            "added": sorted(r for before, own in sides.items() if before != entity for r in own),
            "changed": changed[entity],
            "dropped": sorted(
                r for to, own in departures[entity].items() if to != entity for r in own
            ),
            "fields": changed_fields.get(entity),
        }
        if retired[entity]:
            known = [[before, own] for before, own in sides.items() if before]
            others.append(_row("merged", entity, retired=retired[entity], sides=known, **detail))
        elif entity in removed:
            others.append(_row("removed", entity, dropped=detail["dropped"]))
        elif entity not in ids.merged:
            others.append(_row("updated", entity, **detail))
    return splits + others


def _as_json_list(numbers: pl.Expr) -> pl.Expr:
    return pl.format("[{}]", numbers.cast(pl.List(pl.String)).list.join(","))


def log_entity_events(
    op: Operation, outcome: Outcome | None, ids: Succession, born: pl.Series,
    changed_fields: dict[int, list[str]],
) -> None:  # fmt: skip
    """`born` are the entities that are new or back."""
    created = born.sort().to_frame("entity").with_columns(kind=pl.lit("created"))
    later = pl.DataFrame(schema=_EVENT)
    if ids.moves["before"].count() or ids.merged or ids.removed:
        later = pl.DataFrame(_later_events(ids, set(born), changed_fields), _EVENT, orient="row")
    is_split = pl.col("kind") == "split"
    events = pl.concat([later.filter(is_split), created, later.filter(~is_split)], how="diagonal")
    members = ids.moves.group_by(entity="after").agg("record")
    events = (
        events.join(members, on="entity", how="left", maintain_order="left")
        .join(_merge_reasons(outcome, ids.moves), on="entity", how="left", maintain_order="left")
        .with_columns(
            number=pl.int_range(pl.len()) + op.reserve(events.height),
            cause=op.number,
            why=pl.coalesce("why", "why_right"),
            records=_as_json_list(pl.col("record")),
        )
    )
    bulk.insert(op.db, tables.events, events)


def log_updates(op: Operation, entities: set[int], detail: str) -> None:
    """For entities that changed, although their records did not."""
    members, records = tables.members.c, tables.records.c
    query = sa.select(members.entity, members.record).where(
        among(op.db, members.entity, entities),
        records.number == members.record,
        records.state == "live",
    )
    events = bulk.fetch(op.db, query).group_by("entity").agg(pl.col("record").sort()).sort("entity")
    events = events.with_columns(
        number=pl.int_range(pl.len()) + op.reserve(events.height),
        cause=op.number,
        kind=pl.lit("updated"),
        records=_as_json_list(pl.col("record")),
        detail=pl.lit(detail),
    )
    bulk.insert(op.db, tables.events, events)
