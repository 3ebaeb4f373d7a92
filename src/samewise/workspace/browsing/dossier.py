"""Everything that an entity's page shows, in bounded lists."""

import json
from dataclasses import dataclass

import sqlalchemy as sa

from samewise.workspace.browsing.assembly import Assembly, assembly_of
from samewise.workspace.browsing.log import LogFilter, LogPage, read_log
from samewise.workspace.browsing.ownership import Structure, listed_as, structure_of
from samewise.workspace.browsing.records import (
    ClaimedValue,
    ShownRecord,
    claimed_values,
    records_of,
)
from samewise.workspace.browsing.related import (
    Lookalike,
    Neighbour,
    Tie,
    lookalikes_of,
    neighbours_of,
    ties_of,
)
from samewise.workspace.catalog import Catalog, Row, time_text
from samewise.workspace.operation import stored_settings
from samewise.workspace.reading.entity import GoldenValue, golden_of
from samewise.workspace.reading.headlines import telling_first
from samewise.workspace.reading.paging import Paged
from samewise.workspace.reading.queue import Mutation, as_mutations
from samewise.workspace.relating.graph import Graph
from samewise.workspace.resolving.index_storage import IndexStorage
from samewise.workspace.resolving.refit import index_to_read
from samewise.workspace.store import tables

_HISTORY = 10


@dataclass(frozen=True)
class Surroundings:
    """What only a live entity has."""

    size: int
    listed: list[str]  # such as sanctioned
    held: list[Mutation]
    assembly: Assembly
    ties: Paged[Tie]
    lookalikes: list[Lookalike]
    lookalike_count: int
    neighbours: list[Neighbour]
    neighbour_count: int
    structure: Structure | None


@dataclass(frozen=True)
class Dossier:
    entity: str
    type: str
    name: str
    created_at: str
    removed_at: str | None
    retired: list[str]  # the ids that redirect to it
    golden: dict[str, GoldenValue]
    records: Paged[ShownRecord]
    values: dict[str, list[ClaimedValue]]  # of the records on that page
    history: LogPage
    live: Surroundings | None


def _surroundings(
    catalog: Catalog, storage: IndexStorage, entity: Row, lineage: list[int], page: int
) -> Surroundings:
    (given, reading), number = stored_settings(catalog.db), entity.number
    graph, records = Graph(catalog, given), catalog.live_members([number])[number]
    shelf, mutations = index_to_read(catalog, storage).shelves.get(entity.type), tables.mutations.c
    held = sa.select(tables.mutations).where(mutations.entity == number, mutations.state == "held")
    ties = ties_of(catalog, lineage, page)
    return Surroundings(
        len(records),
        listed_as(graph, [number]).get(catalog.entity_id(number), []),
        as_mutations(catalog, catalog.db.execute(held).all()),
        assembly_of(catalog, storage, number, records),
        ties,
        *lookalikes_of(catalog, number),
        *(neighbours_of(catalog, shelf, reading, entity, records) if shelf else ([], 0)),
        structure_of(graph, reading, entity) if ties.total else None,
    )


def dossier_of(
    catalog: Catalog, storage: IndexStorage, entity: Row, *, record_page: int = 1,
    tie_page: int = 1, first_record: int = 0,
) -> Dossier:  # fmt: skip
    """`entity` is live or removed, and not merged."""
    lineage, id_ = catalog.lineage(entity.number), catalog.entity_id(entity.number)
    records = records_of(catalog, entity, lineage, record_page, first_record)
    claims = [claim for record in records.items for claim in record.claims]
    is_live = entity.state == "live"
    last_name = next((claim.value for claim in claims if claim.field == "name"), "")
    return Dossier(
        entity=id_,
        type=entity.type,
        name=json.loads(entity.golden or "{}").get("name", "") if is_live else last_name,
        created_at=time_text(entity.created_at),
        removed_at=None if is_live else time_text(entity.retired_at),
        retired=list(map(catalog.entity_id, lineage[1:])),
        golden=telling_first(golden_of(catalog, entity, claims)),
        records=records,
        values=telling_first(claimed_values(claims)),
        history=read_log(catalog, LogFilter(entity=id_), None, _HISTORY),
        live=_surroundings(catalog, storage, entity, lineage, tie_page) if is_live else None,
    )
