"""Cleaned records as the engine takes them."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from samewise.arrays.hashing import distinct
from samewise.arrays.runs import offsets_of
from samewise.arrays.texts import Texts
from samewise.arrays.threads import in_parallel
from samewise.arrays.types import Ints, Longs
from samewise.arrays.words import Words
from samewise.fields.kind import Prior, Slot
from samewise.schema.settings import EntityType


def slot_label(field: str, slot: Slot) -> str:
    return f"{field} ({slot.name})" if slot.name else field


@dataclass(frozen=True)
class EncodedSlot:
    """One slot of one field: its distinct values, and which of them each row has."""

    field: str
    slot: Slot
    prior: Prior
    values: Words  # the words lie end to end, and no value is empty
    hashes: Longs  # of each value
    cells: Ints  # -1 where the row has no value

    @property
    def label(self) -> str:
        return slot_label(self.field, self.slot)

    def spelled(self, values: Ints | Longs) -> list[str | None]:
        """The cleaned form of these values."""
        return self.slot.spell(self.values.values_at(values))


@dataclass(frozen=True)
class Encoded:
    """The records of one entity type. A record with several values in a field has several rows."""

    entity_type: EntityType
    slots: list[EncodedSlot]
    record_of_row: Ints
    source: Ints  # of each record
    tiebreak: Longs  # a hash of each record's source and id


class Values(NamedTuple):
    """One slot's distinct values."""

    words: Words
    hashes: Longs
    of_item: Ints  # which of them each cleaned item has, or -1


def _prepared(slot: Slot, items: Words, chosen: Longs) -> Words:
    words = items.values_at(chosen)
    packed = Texts.of_spans(words.text, words.start, words.size)
    words = replace(words, text=packed.data, start=packed.offsets[:-1])
    return slot.annotate(words) if slot.annotate else words


def number_values(slot: Slot, batches: list[Words], hashes: Longs) -> Values:
    """Keep one of each cleaned value. `hashes` are the value hashes of all the batches."""
    filled = np.flatnonzero(hashes)
    numbered = distinct(hashes.take(filled))
    of_item = np.full(len(hashes), -1, np.int32)
    of_item[filled] = numbered.codes
    starts, firsts = (
        offsets_of(np.array([batch.count for batch in batches])),
        filled.take(numbered.firsts),
    )
    chosen = np.split(firsts, np.searchsorted(firsts, starts[1:-1]))
    kept = in_parallel(
        lambda at: _prepared(slot, batches[at], chosen[at] - starts[at]), range(len(batches))
    )
    return Values(Words.concat(kept), numbered.hashes, of_item)
