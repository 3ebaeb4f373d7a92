"""Quick guesses at the entities. A value's frequency must count entities, not their records."""

import math

import numpy as np

from samewise.arrays.runs import run_starts
from samewise.arrays.threads import in_parallel, slices
from samewise.arrays.types import Ints
from samewise.engine.graph import components
from samewise.engine.kernels.pairs import equal_value_bits
from samewise.engine.kernels.rating import UNSEEN
from samewise.engine.packing import Packed
from samewise.fields.compare.levels import BIT
from samewise.fields.kind import DISTINCTIVE, NAME

_MOST_COPIES = 1000  # more are not taken for one entity on a name and a place alone
_SPARE_BITS = 8
_PAIRS_PER_TASK = 200_000


def identical_records(packed: Packed) -> Ints:
    """For each node, the first node with the same content."""
    starts = np.flatnonzero(run_starts(packed.content_hash))
    sizes = np.diff(starts, append=packed.size)
    telling = [slot.prior.role & (DISTINCTIVE | NAME) == DISTINCTIVE for slot in packed.slots]
    floods = np.flatnonzero(sizes > _MOST_COPIES)
    cells = packed.cells[packed.row_starts.take(starts.take(floods))][
        :, np.array(telling, np.bool_)
    ]
    is_flood = np.zeros(len(sizes), np.bool_)
    is_flood[floods] = (cells < 0).all(axis=(1, 2))
    too_many = np.repeat(is_flood, sizes)
    return np.where(too_many, np.arange(packed.size), np.repeat(starts, sizes)).astype(np.int32)


def shared_bits(packed: Packed, pairs: tuple[Ints, Ints], size: int) -> Ints:
    """By how much the rarity of each pair's equal values exceeds the `size` of the data."""
    (left, right), bits = pairs, np.empty(len(pairs[0]), np.int32)
    shared = packed.store.values, packed.groups, packed.cells
    in_parallel(
        lambda part: equal_value_bits(*shared, left[part], right[part], bits[part]),
        slices(len(left), _PAIRS_PER_TASK),
    )
    return bits - round(math.log2(size + UNSEEN) * BIT)


def rough_entities(packed: Packed, pairs: tuple[Ints, Ints], bits: Ints, copies: Ints) -> Ints:
    """Also join the pairs whose equal values are far too rare for chance."""
    sure = np.flatnonzero(bits >= _SPARE_BITS * BIT)
    a, b = (packed.node_of_row.take(side.take(sure)) for side in pairs)
    return components(packed.size, np.append(a, np.arange(packed.size)), np.append(b, copies))
