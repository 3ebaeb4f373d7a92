"""Cleaned records as the engine takes them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from samewise.arrays.hashing import distinct
from samewise.arrays.threads import in_parallel
from samewise.arrays.types import Ints, Longs
from samewise.arrays.words import Words
from samewise.fields.compare.comparers import FORENAMES
from samewise.fields.compare.store import Store
from samewise.fields.kind import Kind, Prior, Slot
from samewise.fields.nicknames import nickname_pairs
from samewise.fields.registry import KINDS
from samewise.fields.ruled import Ruled
from samewise.schema.settings import EntityType

_NO_VALUE = np.array([-1], np.int32)


def slot_label(field: str, slot: Slot) -> str:
    return f"{field} ({slot.name})" if slot.name else field


@dataclass(frozen=True)
class EncodedSlot:
    """One slot of one field."""

    field: str
    kind: str
    slot: Slot
    prior: Prior
    values: range  # of the store

    @classmethod
    def of(
        cls, entity_type: EntityType, field: str, kind: str, place: int, values: range
    ) -> EncodedSlot:
        slot = KINDS[kind].slots[place]
        prior = slot.prior(entity_type)
        assert prior
        return cls(field, kind, slot, prior, values)

    def holding(self, values: range) -> EncodedSlot:
        return EncodedSlot(self.field, self.kind, self.slot, self.prior, values)

    @property
    def place(self) -> int:
        """Among its kind's slots."""
        return [slot.name for slot in KINDS[self.kind].slots].index(self.slot.name)

    @cached_property
    def label(self) -> str:
        return slot_label(self.field, self.slot)

    @cached_property
    def key(self) -> str:
        """Names this slot in any set of records."""
        return f"{self.kind}: {self.label}"


@dataclass(frozen=True)
class Encoded:
    """The records of one entity type. A record with several values in a field has several rows.

    The first rows are the records' first rows, in order.
    """

    entity_type: EntityType
    store: Store
    value_hashes: Longs
    slots: list[EncodedSlot]
    columns: list[Ints]  # for each slot, each row's value in the store, or -1
    record_of_row: Ints
    source: Ints  # of each record
    tiebreak: Longs  # a hash of each record's source and id
    ruled: Ruled | None = None  # if a policy decides


class Values(NamedTuple):
    """One slot's distinct values."""

    pieces: list[Store]
    hashes: Longs
    of_item: Ints  # which of them each cleaned item has, or -1


def item_hashes(of_slots: list[Longs]) -> Longs:
    """One for all the slots of each item; 0 if it has no value."""
    hashes = of_slots[0]
    for at, own in enumerate(of_slots[1:]):
        hashes = hashes + own * (2 * at + 3)
    return hashes


def _stored(slot: Slot, items: Words, chosen: Longs) -> Store:
    words = (items if len(chosen) == items.count else items.values_at(chosen)).end_to_end()
    words = slot.annotate(words) if slot.annotate else words
    return Store.of(words, slot.word_bits(words))


def number_filled(hashes: Longs) -> tuple[Ints, Longs, Longs]:
    """Each item's number, or -1 for a hash of 0, and each number's hash and first item."""
    if len(hashes) == 1 and hashes[0]:  # as in most lookups
        return np.zeros(1, np.int32), hashes, np.zeros(1, np.int64)
    filled, codes = hashes.nonzero()[0], np.full(len(hashes), -1, np.int32)
    found = distinct(hashes.take(filled))
    codes[filled] = found.codes
    return codes, found.hashes.copy(), filled.take(found.firsts)


def number_values(slot: Slot, batches: dict[int, Words], hashes: Longs) -> Values:
    """Keep one of each cleaned value. `hashes` covers all the batches, which are used up."""
    if not np.count_nonzero(hashes):
        batches.clear()
        return Values([], hashes[:0], np.full(len(hashes), -1, np.int32))
    of_item, distinct_hashes, firsts = number_filled(hashes)
    if len(batches) == 1:
        return Values([_stored(slot, batches.pop(0), firsts)], distinct_hashes, of_item)
    starts = [0, *accumulate(batch.count for batch in batches.values())]
    cuts = firsts.searchsorted(starts).tolist()
    pieces = in_parallel(
        lambda at: _stored(slot, batches.pop(at), firsts[cuts[at] : cuts[at + 1]] - starts[at]),
        (at for at in range(len(batches)) if cuts[at] < cuts[at + 1]),
    )
    return Values(pieces, distinct_hashes, of_item)


def _column(values: Values, start: int, item: Ints) -> Ints:
    in_store = values.of_item + (values.of_item >= 0) * np.int32(start)
    return np.concatenate([in_store, _NO_VALUE]).take(item)


def with_nicknames(store: Store, slots: list[EncodedSlot]) -> Store:
    if any(slot.slot.comparer == FORENAMES for slot in slots):
        return store._replace(nicknames=nickname_pairs().keys)
    return store


def assemble(
    entity_type: EntityType, fields: list[tuple[str, Kind, list[Values], Ints]],
    record_of_row: Ints, source: Ints, tiebreak: Longs,
) -> Encoded:  # fmt: skip
    """Each field comes as its name, its kind, its slots' values, and each row's item or -1."""
    slots, jobs, pieces, hashes, start = [], [], [], [np.empty(0, np.int64)], 0
    for name, kind, slot_values, item in fields:
        for slot, values in zip(kind.slots, slot_values, strict=True):
            if (prior := slot.prior(entity_type)) and values.pieces:
                span = range(start, start := start + len(values.hashes))
                slots.append(EncodedSlot(name, kind.name, slot, prior, span))
                jobs.append((values, span.start, item))
                hashes.append(values.hashes)
                pieces += values.pieces
            values.pieces.clear()
    store, columns = Store.joined(pieces), in_parallel(lambda job: _column(*job), jobs)
    store = with_nicknames(store, slots)
    return Encoded(
        entity_type, store, np.concatenate(hashes), slots, columns, record_of_row, source, tiebreak
    )
