"""Build an entity's profile from those of its parts."""

from samewise.arrays.compiled import helper, inlined, kernel, prefetch
from samewise.arrays.types import Ints, Row, Table
from samewise.engine.kernels.evidence import VAGUE, VALUE_BITS
from samewise.fields.compare.dispatch import compare_unequal
from samewise.fields.compare.levels import LEFT, RIGHT
from samewise.fields.compare.store import Store


@inlined
def _add_value(store: Store, slot: Row, held: Ints, value: int) -> None:
    """A full profile still takes a firm value in place of a vague one."""
    for index in range(len(held)):
        if held[index] >= 0 and held[index] & VALUE_BITS == value & VALUE_BITS:
            held[index] |= value
            return
    room = -1
    for index in range(len(held)):
        if held[index] < 0:
            held[index] = value
            return
        if slot["vetoes"]:
            known = held[index] & VALUE_BITS
            vaguer = compare_unequal(store, slot["comparer"] + 0, known, value & VALUE_BITS)[2]
            held[index] |= VAGUE * (vaguer == LEFT)
            value |= VAGUE * (vaguer == RIGHT)
        if held[index] & VAGUE:
            room = index
    if room >= 0 and not value & VAGUE:
        held[room] = value


@helper
def absorb(store: Store, slots: Table, profile: Ints, other: Ints, swapped: bool) -> None:
    """Add the values of `other`, turning its names round if they are `swapped`."""
    for at in range(len(slots)):
        origin = at
        if swapped:
            origin += slots[at]["swaps_with_next"] - (at > 0 and slots[at - 1]["swaps_with_next"])
        for value in other[origin]:
            if value < 0:
                break
            _add_value(store, slots[at], profile[at], value + 0)


@helper
def copy_profile(target: Ints, origin: Ints) -> None:
    for at in range(target.shape[0]):
        for index in range(target.shape[1]):
            target[at, index] = origin[at, index] if index < origin.shape[1] else -1


@helper
def fetch_spelling(store: Store, cell: int) -> None:
    value = store.values[cell & VALUE_BITS]
    prefetch(store.words, value["first"])
    prefetch(store.text, value["start"])


@helper
def fetch_values(store: Store, later: Ints, sooner: Ints) -> None:
    """Ask for the values of one profile, and the spellings of one that is needed sooner."""
    for at in range(len(later)):
        if later[at, 0] >= 0:
            prefetch(store.values, later[at, 0] & VALUE_BITS)
        if sooner[at, 0] >= 0:
            fetch_spelling(store, sooner[at, 0] + 0)


@kernel
def fold_rows(store: Store, slots: Table, cells: Ints, into: Ints, profiles: Ints) -> None:
    """Add each row of `cells` to the profile that `into` names."""
    for row in range(len(cells)):
        absorb(store, slots, profiles[into[row]], cells[row], False)
