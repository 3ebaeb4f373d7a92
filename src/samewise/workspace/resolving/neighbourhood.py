"""Resolve only the records that a change bears on, by the stored model."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from samewise.arrays.types import Ints, Longs, Mask
from samewise.engine.candidates import pairs_in_focus
from samewise.engine.constraints import Constraints
from samewise.engine.fingerprints import Fingerprints, fingerprints_of, recount_common
from samewise.engine.graph import components, distinct_pairs, no_pairs, pair_codes
from samewise.engine.packing import pack
from samewise.engine.revision import resolve_again
from samewise.engine.screening.pooling import as_stock, every_row, pooled
from samewise.fields.encoded import Encoded
from samewise.formats.exchange.parties import is_from_ftm
from samewise.pipeline.constraints import among, constrain, has_global_id, positions_in
from samewise.pipeline.population import Population, clean_and_encode, members_by_type
from samewise.schema.settings import EntityType, Settings
from samewise.workspace.catalog import Catalog
from samewise.workspace.changes import Changes
from samewise.workspace.contents import Opened, fetch_records, open_records
from samewise.workspace.relating.connecting import with_connections
from samewise.workspace.resolving.index import (
    Index,
    Shelf,
    binding,
    lasting_edges,
    mask_of,
    no_edges,
)
from samewise.workspace.resolving.outcome import Outcome
from samewise.workspace.resolving.source_reading import fills_ignored_column
from samewise.workspace.store import tables
from samewise.workspace.store.queries import next_number

REFIT_SHARE = 0.1  # of a type's records may come, change or go before its weights are fitted anew


class RefitNeededError(Exception):
    """The stored model does not cover this change."""


class _Reach(NamedTuple):
    touched: Ints  # records whose entities may change
    pairs: Ints  # that they have not been compared in yet


def open_some(catalog: Catalog, numbers: Ints, settings: Settings) -> Opened | None:
    stored = fetch_records(catalog.db, numbers)
    if stored.is_empty():
        return None
    return with_connections(catalog, open_records(catalog, stored, settings, infer=False), settings)


class _Arrived(NamedTuple):
    prints: Fingerprints
    stock: Encoded


def _arrivals(opened: Opened | None, index: Index) -> dict[EntityType, _Arrived]:
    if opened is None:
        return {}
    by_type = members_by_type(opened.records)
    if by_type.keys() - index.shelves.keys() or fills_ignored_column(opened, index.settled):
        raise RefitNeededError

    def arrived(entity_type: EntityType, members: Longs) -> _Arrived:
        encoded = clean_and_encode(opened.records, opened.settings, entity_type, members)[1]
        numbers, model = opened.numbers.take(members), index.shelves[entity_type].model
        return _Arrived(fingerprints_of(encoded, numbers, model), as_stock(encoded, numbers))

    return {entity_type: arrived(entity_type, members) for entity_type, members in by_type.items()}


def _restock(shelf: Shelf, gone: Mask, arrived: _Arrived | None) -> tuple[Shelf, _Reach]:
    """Swap the fingerprints of the records that changed, and see whom that affects."""
    changed = Fingerprints.joined([shelf.prints_of(gone), *([arrived.prints] if arrived else [])])
    records, size = np.unique(changed.record), len(gone)
    if not len(records):
        return shelf, _Reach(records, no_pairs())
    if shelf.churn + len(records) > REFIT_SHARE * shelf.model.size:
        raise RefitNeededError
    edges = binding(shelf.edges(size))
    partners = edges[gone.take(edges[:, 0]) | gone.take(edges[:, 1])].ravel()
    shelf = replace(shelf.without(gone), churn=shelf.churn + len(records))
    if arrived:
        shelf = replace(
            shelf,
            later_prints=Fingerprints.joined([shelf.later_prints, arrived.prints]),
            later_stock=pooled([every_row(shelf.later_stock), every_row(arrived.stock)]),
        )
    prints = shelf.prints(size)
    common, flipped = recount_common(prints, changed, shelf.common)
    touched = np.concatenate([records, partners, flipped])
    focus = np.flatnonzero(mask_of(touched, size).take(prints.record))
    pairs = prints.record.take(np.column_stack(pairs_in_focus(prints.keys, prints.order, focus)))
    return replace(shelf, common=common), _Reach(touched, distinct_pairs(pairs))


def _namesakes_by_id(catalog: Catalog, opened: Opened | None) -> list[int]:
    """Records that share a global id with these, or one from FollowTheMoney."""
    if opened is None:
        return []
    read = opened.settings.sources
    in_ftm = [
        n for n, own in catalog.sources.items() if own.name in read and is_from_ftm(read[own.name])
    ]
    ids = opened.info.filter(has_global_id(opened.settings) | pl.col("source").is_in(in_ftm))["id"]
    return [row.number for row in catalog.rows(tables.records.c.id, ids)]


def _with_component(seeds: Ints, component: Ints) -> Mask:
    return mask_of(component.take(seeds), len(component)).take(component)


def _unknown(edges: Ints, known: Ints) -> Ints:
    """Each once. A pair that has come to bind counts as new."""
    codes, known_codes = (pair_codes(own) * 2 + own[:, 2] for own in (edges, known))
    codes, firsts = np.unique(codes, return_index=True)
    new: Ints = edges.take(firsts[~np.isin(codes, known_codes)], axis=0)
    return new


def resolve_opened(
    opened: Opened, index: Index, pairs: Ints, changes: Changes, decided: Constraints, size: int
) -> tuple[Outcome, Index, Ints]:
    """Also returns the plausible pairs. All of `opened` is in the outcome's scope."""
    records, constraints = constrain(
        opened.records, among(decided, opened.numbers), opened.settings
    )
    shelves, populations, found = dict(index.shelves), [], [no_edges()]
    for entity_type, members in members_by_type(records).items():
        shelf, numbers = shelves.get(entity_type), opened.numbers.take(members)
        if shelf is None or not (held := shelf.holds(size)).take(numbers).all():
            raise RefitNeededError  # a decision has changed a record's type
        fields, encoded, left_out = clean_and_encode(records, opened.settings, entity_type, members)
        own_pairs = pairs[held.take(pairs[:, 0])]
        resolution, model = resolve_again(
            pack(encoded, shelf.common), encoded.value_hashes, shelf.model,
            positions_in(numbers, own_pairs), np.isin(numbers, changes.added),
            np.isin(numbers, changes.reread), among(constraints, members), opened.settings,
        )  # fmt: skip
        populations.append(Population(entity_type, members, fields, left_out, resolution))
        book = resolution.rulebook
        shared = book.shared_hashes(shelf.shared_forms) if book else {}
        shelves[entity_type] = replace(shelf, model=model, shared_forms=shared)
        found.append(lasting_edges(resolution, numbers))
    outcome = Outcome(
        replace(opened, records=records), populations, np.ones(len(records), np.bool_)
    )
    return outcome, replace(index, shelves=shelves), np.concatenate(found)


def _with_edges(index: Index, edges: Ints, size: int) -> Index:
    shelves = {
        entity_type: replace(
            shelf,
            later_edges=np.concatenate(
                [shelf.later_edges, edges[shelf.holds(size).take(edges[:, 0])]]
            ),
        )
        for entity_type, shelf in index.shelves.items()
    }
    return replace(index, shelves=shelves)


def revise(
    catalog: Catalog, settings: Settings, index: Index, changes: Changes, decided: Constraints
) -> tuple[Outcome | None, Index]:
    """Clustering looks no further than a component of plausible pairs, so whole ones are redone.

    The outcome is None if no live record is affected.
    """
    size = next_number(catalog.db, tables.records)
    gone = mask_of(
        np.array([*changes.updated, *changes.removed, *changes.relinked], np.int32), size
    )
    current = open_some(catalog, changes.reread, settings)
    arrivals = _arrivals(current, index)
    restocked = {t: _restock(shelf, gone, arrivals.get(t)) for t, shelf in index.shelves.items()}
    index = replace(index, shelves={t: shelf for t, (shelf, _) in restocked.items()})
    reaches = [reach for _, reach in restocked.values()]
    named = np.array([*changes.touched, *_namesakes_by_id(catalog, current)], np.int32)
    touched = np.concatenate([named, *(reach.touched for reach in reaches)])
    untried = np.concatenate([no_pairs(), *(reach.pairs for reach in reaches)])

    known = np.concatenate([no_edges(), *(shelf.edges(size) for shelf in index.shelves.values())])
    bonds = np.concatenate([binding(known), decided.declared, decided.vouched])
    component, seeds = components(size, bonds[:, 0], bonds[:, 1]), np.append(touched, untried)
    while True:
        core = _with_component(seeds, component)
        beside = known[core.take(known[:, 0]) | core.take(known[:, 1])]
        near = _with_component(np.append(seeds, beside[:, :2]), component)
        if (opened := open_some(catalog, np.flatnonzero(near).astype(np.int32), settings)) is None:
            return None, index
        tried = known[near.take(known[:, 0]) & near.take(known[:, 1])]
        pairs = np.concatenate([tried[:, :2], untried])
        outcome, revised, plausible = resolve_opened(opened, index, pairs, changes, decided, size)
        new_edges = _unknown(plausible, tried)
        joined = components(size, *component.take(binding(new_edges)).T).take(component)
        in_scope = _with_component(touched, joined)
        if not (in_scope & ~core).any():  # or else a record that was only beside them has joined
            outcome = replace(outcome, in_scope=in_scope.take(opened.numbers))
            return outcome, _with_edges(revised, new_edges, size)
        seeds = np.append(seeds, np.flatnonzero(in_scope))
