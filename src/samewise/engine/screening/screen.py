"""The stored records of one type, laid out so that queries can be held against them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from samewise.arrays.hashing import distinct, mixed
from samewise.arrays.runs import grouped, ranges, stable_order
from samewise.arrays.types import Ints, Longs, Mask
from samewise.engine.kernels.evidence import Weights
from samewise.engine.model import Model, slot_hashes
from samewise.engine.packing import Common, Packed, pack_as_it_is
from samewise.engine.policy.rulebook import Rulebook
from samewise.engine.rarity import Counts, Rater
from samewise.engine.screening.by_evidence import judge_by_evidence
from samewise.engine.screening.by_policy import judge_by_policy
from samewise.engine.screening.finding import Keyed, KeyIndex, name_sketches
from samewise.engine.screening.meetings import Judged, Meetings
from samewise.engine.screening.pooling import pooled, slots_of
from samewise.engine.search import Lists
from samewise.fields.encoded import Encoded, EncodedSlot

_MOST_MEMBERS = 20  # of an entity are compared, besides those that the search found


def _positions_by(labels: Ints, size: int) -> Lists:
    items, starts = grouped(labels, np.arange(len(labels), dtype=np.int32), size)
    return Lists(starts, items)


class Stock:
    """Cleaned records with their keys. `size` is above every record's number."""

    def __init__(self, encoded: Encoded, model: Model, size: int) -> None:
        self.encoded, self.index = encoded, KeyIndex(encoded, model)
        self._rows = _positions_by(encoded.record_of_row, size + 1)  # the last stands for any later

    def row_counts(self, records: Ints) -> Longs:
        return self._rows.sizes(np.minimum(records, len(self._rows.starts) - 2))

    def rows_of(self, records: Ints) -> Ints:
        return self._rows.items.take(self._rows.places(records)[1])


class Scope(NamedTuple):
    """What a lookup may find."""

    rows: tuple[Mask, Mask]  # of the two stocks
    is_preferred: Mask  # for each record


class Screened(NamedTuple):
    query: Ints  # for each of `judged`
    record: Ints
    judged: Judged


@dataclass(frozen=True)
class Screen:
    model: Model
    common: Common
    shared_forms: dict[str, Longs]
    review_at: int
    fitted: Stock
    later: Stock  # its rows take the place of those that a record had at the fit
    entity_of: Ints  # for each record; 0 unless it is live and of this type
    _weights: dict[tuple[str, ...], Weights] = field(default_factory=dict)

    @cached_property
    def slots(self) -> list[EncodedSlot]:
        return slots_of([self.fitted.encoded, self.later.encoded])

    @cached_property
    def members(self) -> Lists:
        return _positions_by(self.entity_of, int(self.entity_of.max()) + 1)

    def scope(self, is_preferred: Mask) -> Scope:
        """The entities that have one of these records."""
        is_wanted = np.zeros(len(self.members.starts), np.bool_)
        is_wanted[self.entity_of[is_preferred]] = True
        is_wanted[0] = False
        is_open, later = is_wanted.take(self.entity_of), self.later.encoded.record_of_row
        of_later = is_open.take(later)
        is_open[later] = False
        return Scope((is_open.take(self.fitted.encoded.record_of_row), of_later), is_preferred)

    def _found(self, queries: Encoded, scope: Scope) -> Ints:
        """Rows of a query, a record, and whether keys found it. Pairs may repeat."""
        keyed, found = Keyed.of(queries, self.model), [np.empty((3, 0), np.int32)]
        heights = np.bincount(queries.record_of_row).take(queries.record_of_row)
        for stock, is_open in zip((self.fitted, self.later), scope.rows, strict=True):
            if len(is_open):
                ours, theirs, by_keys = stock.index.find(keyed, heights, is_open)
                own = queries.record_of_row.take(ours), stock.encoded.record_of_row.take(theirs)
                found.append(np.array([*own, by_keys]))
        return np.concatenate(found, axis=1)

    def _with_members(
        self, query: Ints, record: Ints, by_keys: Ints
    ) -> tuple[Ints, Ints, Ints, Mask]:
        """Distinct pairs, with the others of each entity added, and each pair's meeting.

        Also returns which meetings keys brought about.
        """
        entity = self.entity_of.take(record)
        meeting, firsts, *_ = distinct(mixed(query.astype(np.int64) << 32 | entity))
        faced, is_keyed = entity.take(firsts), np.bincount(meeting, by_keys) > 0
        sizes = np.minimum(self.members.sizes(faced), _MOST_MEMBERS)
        others = self.members.items.take(ranges(self.members.starts.take(faced), sizes))
        meeting = np.concatenate([meeting, np.arange(len(faced), dtype=np.int32).repeat(sizes)])
        record = np.concatenate([record, others])
        once = distinct(mixed(meeting.astype(np.int64) << 32 | record)).firsts
        meeting = meeting.take(once)
        return query.take(firsts).take(meeting), record.take(once), meeting, is_keyed

    def _rated(self, encoded: Encoded) -> tuple[Packed, Weights]:
        """By the model's counts alone, so that no query bears on another."""
        packed = pack_as_it_is(encoded, self.common)
        rater, layout = Rater(packed), tuple(slot.key for slot in packed.slots)
        counts = self.model.counts(packed.slots, slot_hashes(packed, rater, encoded.value_hashes))
        rater.rate_by(counts)
        if layout not in self._weights:
            none = [Counts(own.holders[:0], own.word_holders[:0], own.population) for own in counts]
            self._weights[layout] = self.model.weights_for(packed, none)
        return packed, self._weights[layout]

    def _pooled(self, queries: Encoded, records: Ints) -> tuple[Encoded, Ints]:
        """The queries and then these records, as nodes. Also returns the records' nodes."""
        is_later = self.later.row_counts(records) > 0
        encoded = pooled(
            [
                (queries, stable_order(queries.record_of_row)),
                (self.fitted.encoded, self.fitted.rows_of(records[~is_later])),
                (self.later.encoded, self.later.rows_of(records[is_later])),
            ],
            self.slots,
        )
        owner, rows = encoded.record_of_row, len(queries.record_of_row)
        owner[:rows] = ~owner[:rows]
        numbered = distinct(mixed(owner))
        nodes = numbered.find(mixed(records))
        return replace(encoded, record_of_row=numbered.codes), nodes

    def screen(self, queries: Encoded, scope: Scope) -> Screened | None:
        """None if no query has a candidate."""
        query, record, meeting, is_keyed = self._with_members(*self._found(queries, scope))
        if not len(query):
            return None
        codes, firsts, *_ = distinct(mixed(record))
        encoded, nodes = self._pooled(queries, records := record.take(firsts))
        packed, weights = self._rated(encoded)
        entity, of_entity = np.arange(packed.size, dtype=np.int32), self.entity_of.take(records)
        entities = distinct(mixed(of_entity))
        entity[nodes] = nodes.take(entities.firsts).take(entities.codes)
        met = Meetings(
            packed, int(meeting.max()) + 1, meeting, query, nodes.take(codes), entity,
            scope.is_preferred.take(record), name_sketches(encoded), is_keyed,
        )  # fmt: skip
        if packed.ruled:
            book = Rulebook.of_part(packed.ruled, packed.node_of_row, self.shared_forms)
            judged = judge_by_policy(met, weights, book)
        else:
            judged = judge_by_evidence(met, weights, self.review_at)
        return Screened(query.take(judged.pair), record.take(judged.pair), judged)
