"""Lay cleaned records out for the kernels, in an order that depends only on their content."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress
from typing import NamedTuple

import numpy as np

from samewise.arrays.hashing import are_among, distinct, mixed, salt_of
from samewise.arrays.runs import offsets_of, ranges, run_starts, stable_order
from samewise.arrays.threads import both, in_parallel, slices
from samewise.arrays.types import Ints, Longs, Table
from samewise.engine.branches import branch_slot
from samewise.engine.kernels.evidence import VAGUE
from samewise.engine.kernels.keys import add_hashes, value_keys
from samewise.engine.kernels.profiles import fold_rows
from samewise.engine.shared_values import SharedValue, drop_shared_values, drop_values
from samewise.fields.compare.store import Store
from samewise.fields.encoded import Encoded, EncodedSlot
from samewise.fields.keys import ALL_WORDS
from samewise.fields.kind import NAME, OTHER, SITE
from samewise.fields.ruled import Ruled
from samewise.schema.settings import EntityType

_ROWS_PER_TASK = 100_000
_NAME_BITS = 28  # of the 64 that order records; the rest are of their content
PROFILE_DEPTH = 8  # distinct values of a slot that an entity remembers, unless one record has more


_Column = tuple[EncodedSlot, Ints]


class Common(NamedTuple):
    """What is too common to count, by the key of its slot. Each array is sorted."""

    values: dict[str, Ints]  # their marks
    chains: dict[str, Longs]  # the hashes of names that are found at many sites

    def chains_in(self, slot: EncodedSlot) -> Longs:
        return self.chains.get(slot.key, np.empty(0, np.int64))


def value_marks(encoded: Encoded, slot: EncodedSlot) -> Ints:
    """A short hash of each of the slot's values, never 0."""
    hashes = encoded.value_hashes[slot.values.start : slot.values.stop]
    return (hashes >> 32 | 1).astype(np.int32)


@dataclass(frozen=True)
class Packed:
    """Records are renumbered as nodes, and each node's rows are adjacent."""

    entity_type: EntityType
    slots: list[EncodedSlot]  # names first, and those of one group together
    store: Store
    cells: Ints  # [row, slot, 1]: the profile of each row
    name_hash: Longs  # of each row; 0 without a name
    content_hash: Longs  # of each node
    source: Ints  # of each node
    node_of_row: Ints
    record_of_node: Longs
    shared_values: list[SharedValue]  # left out of the cells
    ruled: Ruled | None  # if a policy decides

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

    def row_pairs(self, a: Ints, b: Ints) -> tuple[Ints, Ints]:
        """Each row of a node of `a` with each row of its `b`."""
        if len(self.node_of_row) == self.size:
            return np.ascontiguousarray(a, np.int32), np.ascontiguousarray(b, np.int32)
        left, counts = self.rows_of(a)
        right, sizes = self.rows_of(np.repeat(b, counts))
        return np.repeat(left, sizes).astype(np.int32), right.astype(np.int32)

    def node_pairs(self, rows: tuple[Ints, Ints]) -> tuple[Ints, Ints]:
        """The distinct pairs of nodes behind distinct pairs of rows."""
        if len(self.node_of_row) == self.size:
            return rows
        a, b = (self.node_of_row.take(side) for side in rows)
        once = distinct(mixed(mixed(a) + b)).firsts
        return a.take(once), b.take(once)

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


def name_hashes(encoded: Encoded) -> Longs:
    """For each row, a hash of the words in its name, in any order; 0 without a name."""
    hashes = np.zeros(len(encoded.record_of_row), np.int64)
    for slot, column in zip(encoded.slots, encoded.columns, strict=True):
        if slot.prior.role & NAME:
            add_hashes(
                value_keys(encoded.store, slot.values, ALL_WORDS),
                slot.values.start,
                column,
                0,
                hashes,
            )
    return hashes


def content_hashes(encoded: Encoded, wanted: list[bool]) -> Longs:
    """For each record, a hash of its values in the wanted slots."""
    size, rows = len(encoded.source), np.zeros(len(encoded.record_of_row), np.int64)
    for slot, column in compress(zip(encoded.slots, encoded.columns, strict=True), wanted):
        add_hashes(encoded.value_hashes, 0, column, salt_of(slot.label), rows)
    rows = mixed(rows)
    np.add.at(rows, encoded.record_of_row[size:], rows[size:].copy())
    return rows[:size]


def _content_order(names: Longs, contents: Longs, tiebreak: Longs) -> Longs:
    """Equal names come together, and within them equal records. Ids order only those.

    Any two records are in the same order whatever stands beside them, so that a few records
    resolve as they do in the whole.
    """
    position_bits = len(names).bit_length()
    by_content = (contents >> _NAME_BITS) + (1 << 63 - _NAME_BITS)
    keys = names & -1 << 64 - _NAME_BITS | by_content & -1 << position_bits
    keys |= np.arange(len(keys))
    keys.sort()
    order, starts = keys & (1 << position_bits) - 1, run_starts(keys >> position_bits)
    tied = np.flatnonzero(~(starts & np.append(starts[1:], True)))
    own, run = order[tied], np.cumsum(starts[tied], dtype=np.int64)
    by_id = own.take(ranks := np.argsort(tiebreak.take(own)))
    in_run = run.take(ranks) << position_bits | by_content.take(by_id) & (1 << position_bits) - 1
    order[tied] = by_id.take(np.argsort(in_run, kind="stable"))
    return order


def _order_records(encoded: Encoded, row_names: Longs) -> tuple[Longs, Longs]:
    """The records in packed order, and each record's content hash."""
    # Rows that name one company, say on many invoices, are copies whatever their other columns say.
    goes_by_name = any(slot.prior.uniqueness for slot in encoded.slots)
    incidental = [goes_by_name and slot.prior.group == OTHER for slot in encoded.slots]
    tiebreak = encoded.tiebreak
    if any(incidental):
        tiebreak = content_hashes(encoded, incidental) << 40 | tiebreak & (1 << 40) - 1
    contents = content_hashes(encoded, [not flag for flag in incidental])
    return _content_order(row_names[: len(contents)], contents, tiebreak), contents


def _interleaved(columns: list[Ints], rows: Longs) -> Ints:
    cells = np.empty((len(rows), len(columns), 1), np.int32)

    def fill(part: slice) -> None:
        for at, column in enumerate(columns):
            cells[part, at, 0] = column.take(rows[part])

    in_parallel(fill, slices(len(rows), _ROWS_PER_TASK))
    return cells


def _slot_order(slot: EncodedSlot) -> tuple[bool, str, str]:
    return not slot.prior.role & NAME, slot.prior.group or "", slot.field


def _branches(encoded: Encoded, names: Longs, common: Common | None) -> list[_Column]:
    found = (
        branch_slot(encoded.store, slot, cells, names, common.chains_in(slot) if common else None)
        for slot, cells in zip(encoded.slots, encoded.columns, strict=True)
        if slot.prior.role & SITE
    )
    return list(filter(None, found))


def _in_slot_order(encoded: Encoded, branches: list[_Column]) -> list[_Column]:
    columns = [*zip(encoded.slots, encoded.columns, strict=True), *branches]
    return sorted(columns, key=lambda column: _slot_order(column[0]))


def _drop_common(encoded: Encoded, names: Longs, common: Common | None) -> list[SharedValue]:
    columns = zip(encoded.slots, encoded.columns, strict=True)
    if common is None:
        found = in_parallel(lambda entry: drop_shared_values(encoded.store, *entry, names), columns)
        return list(chain(*found))
    for slot, cells in columns:
        if len(common.values.get(slot.key, ())):
            drop_values(slot, cells, are_among(common.values[slot.key], value_marks(encoded, slot)))
    return []


def pack(encoded: Encoded, common: Common | None = None) -> Packed:
    """Empties the cells of `encoded` that hold values which identify nobody.

    If these records are part of a larger set, `common` says what is too common in the whole.
    """
    names, size = name_hashes(encoded), len(encoded.source)
    shared = _drop_common(encoded, names, common)
    ordered, branches = both(
        lambda: _order_records(encoded, names), lambda: _branches(encoded, names, common)
    )
    record_of_node, contents = ordered
    columns = _in_slot_order(encoded, branches)
    node_of_record = np.empty(size, np.int32)
    node_of_record[record_of_node] = np.arange(size)
    node_of_row = node_of_record.take(encoded.record_of_row)
    rows = stable_order(node_of_row).astype(np.int64) if len(node_of_row) > size else record_of_node
    return Packed(
        entity_type=encoded.entity_type,
        slots=[slot for slot, _ in columns],
        store=encoded.store,
        cells=_interleaved([cells for _, cells in columns], rows),
        name_hash=names.take(rows),
        content_hash=contents.take(record_of_node),
        source=encoded.source.take(record_of_node),
        node_of_row=node_of_row.take(rows),
        record_of_node=record_of_node,
        shared_values=shared,
        ruled=encoded.ruled.take(rows) if encoded.ruled else None,
    )


def pack_as_it_is(encoded: Encoded, common: Common) -> Packed:
    """For lookups, whose result no order changes. The rows are by record, and records are nodes."""
    names, nodes = name_hashes(encoded), encoded.record_of_row
    _drop_common(encoded, names, common)
    columns = _in_slot_order(encoded, _branches(encoded, names, common))
    size = int(nodes[-1]) + 1
    return Packed(
        encoded.entity_type, [slot for slot, _ in columns], encoded.store,
        np.array([cells for _, cells in columns], np.int32).T.copy().reshape(len(nodes), -1, 1),
        names, np.zeros(size, np.int64), np.zeros(size, np.int32), nodes, np.arange(size), [],
        encoded.ruled,
    )  # fmt: skip
