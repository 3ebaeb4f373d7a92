"""Loops over groups of rows: blocks, components and counts."""

from samewise.arrays.compiled import helper, kernel
from samewise.arrays.types import Ints, Longs


@kernel
def pairs_in_blocks(entries: Longs, row_bits: int, limit: int, window: int, out: Longs) -> int:
    """Pair the rows of each block. In one larger than `limit`, pair only `window` neighbours.

    `entries` are sorted, each a key above `row_bits` bits of row. Returns the number of pairs,
    and writes them (the lower row in the upper half) if `out` has room.
    """
    row_mask, count, start = (1 << row_bits) - 1, 0, 0
    while start < len(entries):
        end = start + 1
        while end < len(entries) and entries[end] >> row_bits == entries[start] >> row_bits:
            end += 1
        reach = limit if end - start <= limit else window
        for i in range(start, end - 1):
            for j in range(i + 1, min(i + reach + 1, end)):
                if entries[i] != entries[j]:
                    if count < len(out):
                        out[count] = (entries[i] & row_mask) << 32 | entries[j] & row_mask
                    count += 1
        start = end
    return count


@helper
def _root(parent: Ints, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


@kernel
def connect(left: Ints, right: Ints, parent: Ints) -> None:
    """Join the edges' ends. Each node's `parent` ends as the lowest node of its component."""
    for edge in range(len(left)):
        a, b = _root(parent, left[edge] + 0), _root(parent, right[edge] + 0)
        parent[max(a, b)] = min(a, b)
    for node in range(len(parent)):
        parent[node] = parent[parent[node]]


@kernel
def count_holders(cells: Ints, rows: Longs, entity: Ints, last: Ints, counts: Ints) -> None:
    """How many entities have each value. `rows` are in order of their entity."""
    for row in rows:
        for at in range(cells.shape[1]):
            value = cells[row, at, 0]
            if value >= 0 and last[value] != entity[row]:
                last[value] = entity[row]
                counts[value] += 1
