"""Resolve every record as `resolve` would, and build the index from the result."""

import secrets
from dataclasses import replace

import numpy as np

from samewise.arrays.types import Ints
from samewise.engine.constraints import Constraints
from samewise.engine.fingerprints import fingerprints_of, recount_common
from samewise.engine.model import Model
from samewise.engine.packing import Common, pack
from samewise.engine.resolution import Resolution, resolve_records
from samewise.engine.screening.pooling import as_stock, pooled
from samewise.fields.encoded import Encoded
from samewise.pipeline.constraints import among, constrain
from samewise.pipeline.population import Population, clean_and_encode, members_by_type
from samewise.schema.progress import Progress, silent
from samewise.workspace.catalog import Catalog
from samewise.workspace.contents import Opened, fetch_live, open_records
from samewise.workspace.deciding.binding import constraints_of
from samewise.workspace.deciding.ledger import standing_decisions
from samewise.workspace.operation import stored_settings
from samewise.workspace.relating.connecting import with_connections
from samewise.workspace.resolving.index import Index, Shelf, lasting_edges
from samewise.workspace.resolving.index_storage import IndexStorage
from samewise.workspace.resolving.outcome import Outcome
from samewise.workspace.resolving.source_reading import settled_sources
from samewise.workspace.store import tables
from samewise.workspace.store.queries import has_rows, next_number


def _shelf(encoded: Encoded, resolution: Resolution, numbers: Ints) -> Shelf:
    model = Model.of(resolution, encoded.value_hashes)
    prints = fingerprints_of(encoded, numbers, model)
    common = recount_common(prints, prints, Common({}, {}))[0]
    none = prints.keep(np.zeros(len(prints.record), np.bool_))
    no_stock = pooled([(encoded, numbers[:0])])
    shared = resolution.rulebook.shared_hashes({}) if resolution.rulebook else {}
    return Shelf(model, common, prints, lasting_edges(resolution, numbers), none, no_stock, shared)


def empty_index() -> Index:
    return Index(secrets.token_hex(8), {}, {})


def refit(opened: Opened, decided: Constraints, progress: Progress) -> tuple[Outcome, Index]:
    """`decided` refers to records by number."""
    settings, populations, shelves, stocks = opened.settings, [], {}, {}
    records, constraints = constrain(opened.records, among(decided, opened.numbers), settings)
    for entity_type, members in members_by_type(records).items():
        progress(f"Cleaning {len(members):,} {entity_type} records")
        fields, encoded, left_out = clean_and_encode(records, settings, entity_type, members)
        packed = pack(replace(encoded, columns=[column.copy() for column in encoded.columns]))
        resolution = resolve_records(packed, settings, among(constraints, members), progress)
        populations.append(Population(entity_type, members, fields, left_out, resolution))
        shelves[entity_type] = _shelf(encoded, resolution, numbers := opened.numbers.take(members))
        stocks[entity_type] = as_stock(encoded, numbers)
    outcome = Outcome(
        replace(opened, records=records),
        populations,
        np.ones(len(records), np.bool_),
        is_whole=True,
    )
    settled = settled_sources(records.sheets, settings)
    return outcome, replace(empty_index(), shelves=shelves, settled=settled, stocks=stocks)


def refit_unstored(catalog: Catalog, progress: Progress) -> tuple[Outcome, Index]:
    """For a reader of a workspace that has live records."""
    db, given = catalog.db, stored_settings(catalog.db)[0]
    are_related = has_rows(db, tables.relationships)
    opened = open_records(catalog, fetch_live(db), given, infer=True, are_related=are_related)
    decided = constraints_of(db, standing_decisions(db), given.llm)
    return refit(with_connections(catalog, opened), decided, progress)


def index_to_read(catalog: Catalog, storage: IndexStorage) -> Index:
    """After an upgrade there is none until the next change, so one is fitted in memory."""
    if not any(source.size for source in catalog.sources.values()):
        return Index("", {}, {})
    return storage.read(catalog.db) or storage.stand_in(
        next_number(catalog.db, tables.events), lambda: refit_unstored(catalog, silent)[1]
    )
