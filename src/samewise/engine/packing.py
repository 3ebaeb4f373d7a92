"""Lay cleaned records out for the kernels, in an order that depends only on their content."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from samewise.arrays.hashing import mixed, salt_of
from samewise.arrays.runs import offsets_of, ranges, stable_order
from samewise.arrays.threads import both, in_parallel, slices
from samewise.arrays.types import Ints, Longs, Table
from samewise.engine.kernels.evidence import VAGUE
from samewise.engine.kernels.profiles import fold_rows
from samewise.fields.compare.comparers import FORENAMES
from samewise.fields.compare.store import VALUE, WORD, Store, lay_out
from samewise.fields.encoded import Encoded, EncodedSlot
from samewise.fields.kind import NAME, OTHER
from samewise.fields.nicknames import nickname_pairs
from samewise.schema.errors import InputError

PROFILE_DEPTH = 8  # distinct values of a slot that an entity remembers, unless one record has more


@dataclass(frozen=True)
class Packed:
    """Records are renumbered as nodes, and each node's rows are adjacent."""

    slots: list[EncodedSlot]  # with cells in packed order
    store: Store
    value_starts: Longs  # where each slot's values begin in the store
    word_starts: Longs
    cells: Ints  # [row, slot, 1]: the profile of each row
    name_hash: Longs  # of each row; 0 without a name
    content_hash: Longs  # of each node
    node_of_row: Ints
    record_of_node: Longs

    @property
    def size(self) -> int:
        return len(self.record_of_node)

    @cached_property
    def row_starts(self) -> Longs:
        return offsets_of(np.bincount(self.node_of_row, minlength=self.size))

    @cached_property
    def node_of_record(self) -> Ints:
        nodes = np.empty(self.size, np.int32)
        nodes[self.record_of_node] = np.arange(self.size)
        return nodes

    @cached_property
    def groups(self) -> Ints:
        """A number for each slot, shared by those of one group."""
        numbers: dict[str, int] = {}
        labels = (slot.prior.group or f" {slot.label}" for slot in self.slots)
        return np.array([numbers.setdefault(label, len(numbers)) for label in labels], np.int32)

    def rows_of(self, nodes: Ints | Longs) -> tuple[Longs, Longs]:
        """The rows of these nodes, and how many each has."""
        starts = self.row_starts.take(nodes)
        sizes = self.row_starts.take(nodes + 1) - starts
        return ranges(starts, sizes), sizes

    def profiles(self, slots: Table, nodes: Ints | Longs, groups: Ints | None = None) -> Ints:
        """The profile of each node, or of each group of nodes."""
        rows, sizes = self.rows_of(nodes)
        if groups is None and len(rows) == len(nodes):
            return self.cells.take(rows, axis=0)
        depth = int(sizes.max()) if groups is None else max(int(sizes.max()), PROFILE_DEPTH)
        into = np.repeat(np.arange(len(nodes), dtype=np.int32) if groups is None else groups, sizes)
        profiles = np.full((into.max() + 1, len(slots), depth), -1, np.int32)
        cells = self.cells.take(rows, axis=0)
        for at in (at for at, slot in enumerate(self.slots) if slot.prior.uniqueness):
            # Franchisees share a trading name, so a shared alias cannot hide differing names.
            main_name = np.repeat(self.cells[self.row_starts.take(nodes), at, 0], sizes)
            cells[cells[:, at, 0] != main_name, at] |= VAGUE
        fold_rows(self.store, slots, cells, into, profiles)
        return profiles


def per_row(per_value: Longs, cells: Ints) -> Longs:
    """Look cells up in an array over values; 0 for an empty cell."""
    return np.append(per_value, 0).take(cells)


def name_hashes(encoded: Encoded) -> Longs:
    """For each row, a hash of the words in its name, in any order; 0 without a name."""
    hashes = np.zeros(len(encoded.record_of_row), np.int64)
    for slot in encoded.slots:
        if slot.prior.role & NAME:
            firsts = np.flatnonzero(slot.values.is_first)
            hashes += per_row(np.add.reduceat(slot.values.hash, firsts), slot.cells)
    return hashes


def _content_hashes(encoded: Encoded, slots: list[EncodedSlot]) -> Longs:
    """For each record, a hash of its values in these slots."""
    size = len(encoded.source)
    salted = (per_row(mixed(s.hashes, salt_of(s.label)), s.cells) for s in slots)
    rows = mixed(sum(salted, np.zeros(len(encoded.record_of_row), np.int64)))
    np.add.at(rows, encoded.record_of_row[size:], rows[size:].copy())
    return rows[:size]


def _content_order(names: Longs, contents: Longs, tiebreak: Longs) -> Longs:
    """Equal names come together, and within them equal records. Ids order only those."""
    by_id = np.argsort(tiebreak)
    position_bits = len(by_id).bit_length()
    name_shift = position_bits + (64 - position_bits) * 2 // 5
    keys = names >> name_shift << name_shift | contents & (1 << name_shift) - (1 << position_bits)
    keys = keys.take(by_id) | np.arange(len(by_id))
    keys.sort()
    return by_id.take(keys & (1 << position_bits) - 1)


def _build_store(slots: list[EncodedSlot], value_starts: Longs, word_starts: Longs) -> Store:
    text_starts = offsets_of(np.array([len(slot.values.text) for slot in slots], np.int64))
    if text_starts[-1] > np.iinfo(np.int32).max:
        raise InputError("the distinct values hold more than 2 GB of text")
    text = np.empty(text_starts[-1], np.uint8)
    words, values = np.zeros(word_starts[-1], WORD), np.zeros(value_starts[-1], VALUE)

    for at, own in enumerate(slot.values for slot in slots):
        text[text_starts[at] : text_starts[at + 1]] = own.text
        bases = int(text_starts[at]), int(word_starts[at]), int(value_starts[at])
        lay_out(own.owner, own.start, own.size, own.hash, own.flags, bases, words, values)
    has_given_names = any(slot.slot.comparer == FORENAMES for slot in slots)
    return Store(
        text, words, values, nickname_pairs().keys if has_given_names else np.empty(0, np.int64)
    )


def _slot_order(slot: EncodedSlot) -> tuple[bool, str, str]:
    return not slot.prior.role & NAME, slot.prior.group or "", slot.field


def _order_records(encoded: Encoded, row_names: Longs) -> tuple[Longs, Longs]:
    """The records in packed order, and each record's content hash."""
    # Rows that name one company, say on many invoices, are copies whatever their other columns say.
    goes_by_name = any(slot.prior.uniqueness for slot in encoded.slots)
    core = [s for s in encoded.slots if not goes_by_name or s.prior.group != OTHER]
    contents, tiebreak = _content_hashes(encoded, core), encoded.tiebreak
    if len(core) < len(encoded.slots):
        incidental = [slot for slot in encoded.slots if slot.prior.group == OTHER]
        tiebreak = _content_hashes(encoded, incidental) << 40 | tiebreak & (1 << 40) - 1
    return _content_order(row_names[: len(contents)], contents, tiebreak), contents


def pack(encoded: Encoded, row_names: Longs) -> Packed:
    """The first rows of `encoded` are its records' first rows, in order."""
    slots, size = sorted(encoded.slots, key=_slot_order), len(encoded.source)
    value_starts = offsets_of(np.array([slot.values.count for slot in slots], np.int64))
    word_starts = offsets_of(np.array([len(slot.values) for slot in slots], np.int64))
    store, (record_of_node, contents) = both(
        lambda: _build_store(slots, value_starts, word_starts),
        lambda: _order_records(encoded, row_names),
    )
    node_of_record = np.empty(size, np.int32)
    node_of_record[record_of_node] = np.arange(size)
    node_of_row = node_of_record.take(encoded.record_of_row)
    rows = stable_order(node_of_row).astype(np.int64) if len(node_of_row) > size else record_of_node
    slots = in_parallel(lambda slot: replace(slot, cells=slot.cells.take(rows)), slots)
    cells = np.empty((len(rows), len(slots), 1), np.int32)

    def interleave(part: slice) -> None:
        for at, slot in enumerate(slots):
            own = slot.cells[part]
            cells[part, at, 0] = own + (own >= 0) * np.int32(value_starts[at])

    in_parallel(interleave, slices(len(rows), 20_000))
    return Packed(
        slots=slots,
        store=store,
        value_starts=value_starts,
        word_starts=word_starts,
        cells=cells,
        name_hash=row_names.take(rows),
        content_hash=contents.take(record_of_node),
        node_of_row=node_of_row.take(rows),
        record_of_node=record_of_node,
    )
