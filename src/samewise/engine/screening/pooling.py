"""Bring rows that were cleaned at different times together, as if they were cleaned at once."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from samewise.arrays.hashing import distinct, mixed
from samewise.arrays.runs import offsets_of
from samewise.arrays.texts import Texts
from samewise.arrays.types import Ints, Longs
from samewise.engine.kernels.screening import copy_values
from samewise.fields.compare.store import VALUE, WORD, Store
from samewise.fields.encoded import Encoded, EncodedSlot, with_nicknames
from samewise.fields.ruled import Ruled, Vocabulary

Part = tuple[Encoded, Ints | Longs]  # and the rows to take


def slots_of(sets: Sequence[Encoded]) -> list[EncodedSlot]:
    """Each once. Those of a field are together, and in their kind's order."""
    found = {slot.key: slot for encoded in sets for slot in encoded.slots}.values()
    return sorted(found, key=lambda slot: (slot.field, slot.kind, slot.place))


def _side_by_side(slots: list[EncodedSlot], parts: Sequence[Part]) -> tuple[Ints, Longs]:
    """[slot, row]: each cell's value in its own part's store, and that value's hash."""
    starts = offsets_of(np.array([len(rows) for _, rows in parts])).tolist()
    cells = np.full((len(slots), starts[-1]), -1, np.int32)
    hashes, place = np.zeros(cells.shape, np.int64), {s.key: at for at, s in enumerate(slots)}
    for (encoded, rows), start in zip(parts, starts, strict=False):
        span = slice(start, start + len(rows))
        if len(rows) and encoded.slots and len(encoded.value_hashes):
            for slot, column in zip(encoded.slots, encoded.columns, strict=True):
                if slot.key in place:
                    cells[place[slot.key], span] = column.take(rows)
            hashes[:, span] = encoded.value_hashes.take(cells[:, span])
    return cells, hashes


def _copied(parts: Sequence[Part], values: Ints, rows: Longs) -> Store:
    """A store of these values, each from the part that has its row."""
    part_of = np.cumsum([len(own) for _, own in parts]).searchsorted(rows, side="right")
    places = [(part_of == at).nonzero()[0] for at in range(len(parts))]
    table = np.empty(len(values), VALUE)
    for (encoded, _), own in zip(parts, places, strict=True):
        table[own] = encoded.store.values.take(values.take(own))
    firsts, starts = offsets_of(table["count"]), offsets_of(table["size"])
    table["first"], table["start"] = firsts[:-1], starts[:-1]
    store = Store(np.empty(starts[-1], np.uint8), np.empty(firsts[-1], WORD), table)
    for (encoded, _), own in zip(parts, places, strict=True):
        if len(own):
            copy_values(encoded.store, values.take(own), store, own)
    return store


def _pooled_forms(name: str, parts: list[tuple[Ruled, Ints | Longs]]) -> tuple[Vocabulary, Ints]:
    cells = [ruled.columns[name].take(rows) for ruled, rows in parts]
    pieces = [
        ruled.vocabularies[name].take(own[own >= 0])
        for (ruled, _), own in zip(parts, cells, strict=True)
    ]
    scopes = [np.pad(piece.scopes, ((0, 2 - len(piece.scopes)), (0, 0))) for piece in pieces]
    whole = Vocabulary.scoped(
        pieces[0].setting, Texts.concat([piece.texts for piece in pieces]), np.hstack(scopes)
    )
    column, found = np.concatenate(cells), distinct(whole.scoped_hashes)
    column[column >= 0] = found.codes
    return whole.take(found.firsts), column


def _pooled_ruled(parts: Sequence[Part]) -> Ruled | None:
    if not (ruled := [(encoded.ruled, rows) for encoded, rows in parts if encoded.ruled]):
        return None
    policy = ruled[0][0].policy
    forms = {name: _pooled_forms(name, ruled) for name in policy.values}
    return Ruled(
        policy, {n: own[0] for n, own in forms.items()}, {n: own[1] for n, own in forms.items()}
    )


def pooled(parts: Sequence[Part], slots: list[EncodedSlot] | None = None) -> Encoded:
    """The rows in turn, each with the record that it had. A slot may be left without values."""
    slots = slots_of([encoded for encoded, _ in parts]) if slots is None else slots
    cells, hashes = _side_by_side(slots, parts)
    slot_of, row_of = (cells >= 0).nonzero()
    values, hashes = cells[slot_of, row_of], hashes[slot_of, row_of]
    codes, firsts, *_ = distinct(mixed(hashes + slot_of))
    cells[slot_of, row_of] = codes
    starts = offsets_of(np.bincount(slot_of.take(firsts), minlength=len(slots))).tolist()
    store = _copied(parts, values.take(firsts), row_of.take(firsts))
    return Encoded(
        parts[0][0].entity_type,
        with_nicknames(store, slots),
        hashes.take(firsts),
        [slot.holding(range(*starts[at : at + 2])) for at, slot in enumerate(slots)],
        list(cells),
        np.concatenate([encoded.record_of_row.take(rows) for encoded, rows in parts]),
        np.empty(0, np.int32),
        np.empty(0, np.int64),
        _pooled_ruled(parts),
    )


def as_stock(encoded: Encoded, numbers: Ints) -> Encoded:
    """To be kept and pooled later: each row names its record by one of `numbers`."""
    return replace(
        encoded,
        record_of_row=numbers.take(encoded.record_of_row),
        source=encoded.source[:0],
        tiebreak=encoded.tiebreak[:0],
    )


def every_row(encoded: Encoded) -> Part:
    return encoded, np.arange(len(encoded.record_of_row))
