"""Bring a mirror up to date from the log. Its position moves last, so a failed sync is repeated."""

import datetime as dt
import json
from collections.abc import Iterator

import polars as pl
import sqlalchemy as sa

from samewise.arrays.threads import slices
from samewise.ownership.holdings import holdings_of, in_force, sources_of
from samewise.ownership.links import LINK, links_of
from samewise.schema.mirror import Mirror, Position, Rows, Synced
from samewise.schema.progress import Progress
from samewise.schema.relationships import DECIMALS, DIRECTORSHIP, EMPLOYMENT, OWNERSHIP
from samewise.workspace.catalog import Catalog
from samewise.workspace.operation import stored_settings
from samewise.workspace.relating.graph import Graph
from samewise.workspace.store import tables
from samewise.workspace.store.queries import next_number

_BATCH = 5_000
_EVENTS, _ENTITIES = tables.events.c, tables.entities.c


def _position(catalog: Catalog, event: int, day: str) -> Position:
    causes = [row.cause for row in catalog.rows(_EVENTS.number, [event])]
    return Position(event, sum(row.at for row in catalog.rows(_EVENTS.number, causes)), day)


def _changed(catalog: Catalog, after: int | None) -> set[int]:
    """The entities with events after this one, and those that merged into them; or the live."""
    if after is None:
        return set(catalog.db.scalars(sa.select(_ENTITIES.number).where(_ENTITIES.state == "live")))
    query = sa.select(_EVENTS.entity).where(_EVENTS.number > after, _EVENTS.entity.is_not(None))
    logged = set(catalog.db.scalars(query))
    return logged | {row.number for row in catalog.merged_into(logged)}


def _batches(entities: set[int]) -> Iterator[list[int]]:
    ordered = sorted(entities)
    return filter(None, (ordered[part] for part in slices(len(ordered), _BATCH)))


def _write_entities(catalog: Catalog, mirror: Mirror, batch: list[int]) -> int:
    """Returns how many of them are retired."""
    rows, members = catalog.rows(_ENTITIES.number, batch), catalog.live_members(batch)
    names = catalog.references(record for own in members.values() for record in own)
    by_type: dict[str, Rows] = {}
    for row in (row for row in rows if row.state == "live"):
        own = {
            "id": catalog.entity_id(row.number),
            "type": row.type,
            "records": [names[r] for r in members[row.number]],
        }
        by_type.setdefault(row.type, []).append(json.loads(row.golden or "{}") | own)
    if retired := [catalog.entity_id(row.number) for row in rows if row.state != "live"]:
        mirror.remove(retired)
    for entity_type, properties in by_type.items():
        mirror.put_entities(entity_type, properties)
    return len(retired)


def _edges(statements: pl.DataFrame) -> dict[str, pl.DataFrame]:
    holdings = holdings_of(statements)
    links = links_of(holdings).join(sources_of(statements.filter(kind=OWNERSHIP), LINK), on=LINK)
    figures = {
        "share": "low",
        "share_max": "high",
        "rights": "rights_low",
        "rights_max": "rights_high",
    }
    stakes = links.filter(pl.col("has_figure") | pl.col("is_unknown")).select(
        *LINK, "sources", **{name: pl.col(own).round(DECIMALS) for name, own in figures.items()}
    )
    controls = links.filter("controls").unique(LINK[:2], keep="first")
    key = [*LINK[:2], "kind"]
    posts = holdings.unique(key).join(sources_of(statements, key), on=key)
    return {
        "OWNS": stakes.filter(~pl.col("is_indirect")).drop("is_indirect"),
        "OWNS_INDIRECTLY": stakes.filter("is_indirect").drop("is_indirect"),
        "CONTROLS": controls.select(*LINK[:2], "sources", "role"),
        **{
            name: posts.filter(kind=kind).select(*LINK[:2], "sources", "role", "since")
            for name, kind in (("DIRECTS", DIRECTORSHIP), ("WORKS_FOR", EMPLOYMENT))
        },
    }


def _write_edges(graph: Graph, mirror: Mirror, subjects: list[int], day: dt.date) -> int:
    count = 0
    for edge_type, edges in _edges(in_force(graph.statements(subjects), day)).items():
        ends = {end: graph.catalog.id_start + pl.col(end).cast(pl.String) for end in LINK[:2]}
        rows = edges.filter(pl.col("holder") > 0).select(
            **ends, properties=pl.struct(pl.exclude(LINK))
        )
        for part in rows.iter_slices(_BATCH):
            mirror.put_edges(edge_type, part.to_dicts())
        count += rows.height
    return count


def sync(catalog: Catalog, mirror: Mirror, full: bool, progress: Progress) -> Synced:
    graph, today = Graph(catalog, stored_settings(catalog.db)[0]), dt.date.today()
    earlier = None if full else mirror.position()
    if earlier is None or earlier != _position(catalog, earlier.event, earlier.day):
        earlier = None
        mirror.clear()
    subjects = changed = _changed(catalog, earlier.event if earlier else None)
    if earlier:
        subjects = changed | graph.subjects_of(changed)
        if earlier.day != today.isoformat():
            subjects |= graph.dated_within(*sorted([dt.date.fromisoformat(earlier.day), today]))
    progress(f"Writing {len(changed):,} entities")
    retired = sum(_write_entities(catalog, mirror, batch) for batch in _batches(changed))
    for entities, inward in ((changed, False), (subjects, True)) if earlier else ():
        for batch in _batches(entities):
            mirror.drop_edges(list(map(catalog.entity_id, batch)), inward=inward)
    progress("Writing relationships")
    edges = sum(
        _write_edges(graph, mirror, batch, today) for batch in _batches(graph.current(subjects))
    )
    last = next_number(catalog.db, tables.events) - 1
    mirror.advance(_position(catalog, last, today.isoformat()))
    return Synced(last, earlier is None, len(changed) - retired, retired, edges)
