"""Spread claims over rows, so that a row has at most one value in each field."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from samewise.arrays.runs import offsets_of, rank_in_run, run_starts
from samewise.arrays.threads import in_parallel
from samewise.arrays.types import Ints, Longs
from samewise.fields.encoded import Encoded, Values, assemble
from samewise.fields.registry import KINDS
from samewise.fields.ruled import Ruled
from samewise.formats.claims import Claims
from samewise.formats.records import Records
from samewise.formats.ruled_claims import RuledClaims, as_ruled
from samewise.schema.limits import MAX_VALUES_PER_FIELD
from samewise.schema.policy import Policy
from samewise.schema.settings import EntityType


class Given(NamedTuple):
    """The values of one field: which record has which item, and from which feed."""

    record: Ints
    item: Ints
    origin: Ints
    hashes: Longs  # of each item

    @classmethod
    def of(cls, claims: Claims, local: Ints) -> Given:
        is_whole = len(local) and local[-1] == len(local) - 1
        record = claims.record if is_whole else local.take(claims.record)
        return cls(record, claims.item, claims.origin, claims.items.hash)


class _Layers(NamedTuple):
    first: Ints  # each record's first item, or -1
    record: Ints  # of each further item
    layer: Longs
    item: Ints
    left_out: int


def _layers(given: Given, size: int) -> _Layers:
    first = np.full(size, -1, np.int32)
    first[given.record] = given.item
    if np.count_nonzero(first >= 0) == len(given.record):
        return _Layers(first, first[:0], np.empty(0, np.int64), first[:0], 0)
    several = (np.bincount(given.record, minlength=size).take(given.record) > 1).nonzero()[0]
    record, item, origin = (own.take(several) for own in given[:3])
    hashes = given.hashes.take(item)
    order = np.lexsort((origin, hashes, record))
    order = order[run_starts(record.take(order)) | run_starts(hashes.take(order))]
    order = order.take(np.lexsort((origin.take(order), record.take(order))))
    record, item = record.take(order), item.take(order)
    layer = rank_in_run(record)
    first[record[layer == 0]] = item[layer == 0]
    kept = (layer > 0) & (layer < MAX_VALUES_PER_FIELD)
    return _Layers(
        first, record[kept], layer[kept], item[kept], int((layer >= MAX_VALUES_PER_FIELD).sum())
    )


def items_by_row(fields: Sequence[Given], size: int) -> tuple[list[Ints], Ints, int]:
    """Each field's item in each row, each row's record, and how many values did not fit."""
    layered = in_parallel(lambda given: _layers(given, size), fields)
    own = np.arange(size, dtype=np.int32)
    if not any(len(layers.record) for layers in layered):
        return [layers.first for layers in layered], own, 0
    further = np.zeros(size, np.int64)
    for layers in layered:
        np.maximum.at(further, layers.record, layers.layer)
    repeated, starts = np.repeat(own, further), offsets_of(further) + size - 1
    items = [np.append(layers.first, layers.first.take(repeated)) for layers in layered]
    for item, layers in zip(items, layered, strict=True):
        item[starts.take(layers.record) + layers.layer] = layers.item
    return items, np.append(own, repeated), sum(layers.left_out for layers in layered)


def encode(
    records: Records,
    members: Longs,
    entity_type: EntityType,
    cleaned: list[tuple[Claims, list[Values]]],
    policy: Policy | None = None,
    ruled: Sequence[RuledClaims] = (),
) -> tuple[Encoded, int]:
    """The engine's input for these records, and how many values did not fit.

    A further row repeats its record's first value in the fields that have no more.
    """
    local = np.full(len(records), -1, np.int32)
    local[members] = np.arange(len(members))
    all_claims = [*(claims for claims, _ in cleaned), *(group.claims for group in ruled)]
    given = [Given.of(claims, local) for claims in all_claims]
    items, record_of_row, left_out = items_by_row(given, len(members))
    items, ruled_items = items[: len(cleaned)], items[len(cleaned) :]
    fields = [
        (claims.field.name, KINDS[claims.field.kind], values, item)
        for (claims, values), item in zip(cleaned, items, strict=True)
    ]
    own = records.source.take(members), records.tiebreak.take(members)
    encoded = assemble(entity_type, fields, record_of_row, *own)
    if policy:
        values = [group.values for group in ruled]
        encoded = replace(encoded, ruled=as_ruled(policy, values, ruled_items, len(record_of_row)))
    return encoded, left_out


def encode_first_values(
    policy: Policy, ruled: Sequence[RuledClaims], members: Longs, size: int
) -> Ruled:
    """One row for each of these records, out of `size`."""
    local = np.full(size, -1, np.int32)
    local[members] = np.arange(len(members))
    items = in_parallel(
        lambda group: _layers(Given.of(group.claims, local), len(members)).first, ruled
    )
    return as_ruled(policy, [group.values for group in ruled], items, len(members))
