"""Connected components."""

import numpy as np

from samewise.arrays.types import Ints
from samewise.engine.kernels.grouping import connect


def components(size: int, left: Ints, right: Ints) -> Ints:
    """For each node, the lowest node that the edges connect it to."""
    parent = np.arange(size, dtype=np.int32)
    connect(np.ascontiguousarray(left, np.int32), np.ascontiguousarray(right, np.int32), parent)
    return parent
