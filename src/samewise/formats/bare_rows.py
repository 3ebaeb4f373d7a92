"""Clean a few rows for the engine, without the claims that tell where each value came from.

For one row, keeping track of those takes several times as long as the cleaning.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import batched
from typing import NamedTuple

import numpy as np

from samewise.arrays.texts import Texts
from samewise.arrays.types import Ints, Longs
from samewise.fields.encoded import Encoded, Values, assemble, item_hashes, number_values
from samewise.fields.placeholders import is_placeholder
from samewise.formats.encoding import Given, items_by_row
from samewise.formats.mapping import Feed, Field, feeds_of
from samewise.formats.ruled_claims import as_ruled, group_feeds, value_groups
from samewise.schema.policy import Policy
from samewise.schema.settings import EntityType, Settings, Source


class Plan(NamedTuple):
    """How one source's cells are cleaned for records of one type."""

    entity_type: EntityType
    fields: dict[Field, list[Feed]]
    policy: Policy | None
    ruled: list[tuple[list[str], list[Feed]]]

    @classmethod
    def of(cls, source: Source, settings: Settings, entity_type: EntityType) -> Plan:
        policy = settings.policy_for(entity_type)
        ruled = [
            (names, feeds)
            for names in (value_groups(policy) if policy else ())
            if policy and (feeds := group_feeds(source, settings, entity_type, policy, names))
        ]
        return cls(entity_type, feeds_of(source, entity_type), policy, ruled)


_Cells = Mapping[str, Sequence[str | None]]


def _usable(cells: _Cells) -> _Cells:
    """Placeholders become blank."""
    listed = [text for own in cells.values() for text in own]
    placeholder, blank = is_placeholder(Texts.of(listed))
    for at in (placeholder | blank).nonzero()[0].tolist():
        listed[at] = None
    return dict(zip(cells, batched(listed, len(listed) // len(cells), strict=True), strict=True))


def _clean(feeds: list[Feed], cells: _Cells, record_of_row: Ints) -> tuple[Given, list[Values]]:
    cleaned, hashes, of_items, start = [], [], [], 0
    given = np.empty((3, 0), np.int32)  # the record, item and origin of each value
    for origin, feed in enumerate(feeds):
        words, counts = feed.clean([Texts.of(cells[header]) for _, header in feed.parts])
        cleaned.append(words)
        hashes.append([slot.value_hashes() for slot in words])
        of_items.append(item_hashes(hashes[-1]))
        record, item = record_of_row.repeat(counts), of_items[-1].nonzero()[0]
        if feed.fallback:
            item = item[~np.isin(record.take(item), given[0])]
        own = np.empty((3, len(item)), np.int32)
        own[0], own[1], own[2] = record.take(item), item + start, origin
        given, start = np.hstack([given, own]) if origin else own, start + len(record)
    batches = (dict(enumerate(own)) for own in zip(*cleaned, strict=True))
    of_slots = map(_joined, zip(*hashes, strict=True))
    values = list(map(number_values, feeds[0].kind.slots, batches, of_slots, strict=True))
    return Given(given[0], given[1], given[2], _joined(of_items)), values


def _joined(parts: Sequence[Longs]) -> Longs:
    return np.concatenate(parts) if parts[1:] else parts[0]


def encode_rows(plan: Plan, cells: _Cells, record_of_row: Ints) -> Encoded:
    """`cells` has a column for each header. The rows are by record, and those count from 0."""
    size = int(record_of_row[-1]) + 1
    clean = partial(_clean, cells=_usable(cells), record_of_row=record_of_row)
    own, ruled = list(map(clean, plan.fields.values())), [clean(feeds) for _, feeds in plan.ruled]
    items, rows, _ = items_by_row([given for given, _ in own + ruled], size)
    fields = [
        (field.name, feeds[0].kind, values, item)
        for (field, feeds), (_, values), item in zip(plan.fields.items(), own, items, strict=False)
    ]
    zeros = np.zeros(size, np.int32)
    encoded = assemble(plan.entity_type, fields, rows, zeros, zeros.astype(np.int64))
    if plan.policy is None:
        return encoded
    groups = [
        dict(zip(names, values, strict=True))
        for (names, _), (_, values) in zip(plan.ruled, ruled, strict=True)
    ]
    return replace(encoded, ruled=as_ruled(plan.policy, groups, items[len(own) :], len(rows)))
