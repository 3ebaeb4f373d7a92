"""How many records the entities have."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from samewise.formats.columns import lowest
from samewise.pipeline.tables import Entities

_SMALLEST_OF_CLASS = 1, 2, 3, 4, 5, 6, 11, 21, 101, 1001
_LARGEST_SHOWN = 7


class Sizes(NamedTuple):
    classes: list[tuple[str, int]]  # up to the last that any entity is in
    largest: list[tuple[str, str | None, int]]  # entity, name and records
    with_several: int


def entity_sizes(golden: pl.DataFrame, entities: Entities) -> Sizes:
    sizes = golden["records"].to_numpy()
    counts = np.bincount(sizes)
    largest, classes = len(counts) - 1, []
    for low, end in pairwise([*(n for n in _SMALLEST_OF_CLASS if n <= largest), largest + 1]):
        label = f"{low:,}" if end == low + 1 else f"{low:,} to {end - 1:,}"
        classes.append((label, int(counts[low:end].sum())))
    several = np.flatnonzero(sizes > 1)
    ranks = (-sizes.take(several) << 32) + entities.listed.take(several)
    rows = several.take(lowest(ranks, _LARGEST_SHOWN)).tolist()
    names = golden.get_column("name", default=None)
    return Sizes(
        classes,
        [(golden["entity"][n], None if names is None else names[n], int(sizes[n])) for n in rows],
        len(several),
    )
