"""Loops over groups of rows: blocks, components and counts."""

from samewise.arrays.compiled import helper, kernel, prefetch
from samewise.arrays.types import Ints, Longs


@kernel
def pairs_in_blocks(
    entries: Longs, row_bits: int, limit: int, window: int, left: Ints, right: Ints
) -> int:
    """Pair the rows of each block. In one larger than `limit`, pair only `window` neighbours.

    `entries` are sorted, each a key above `row_bits` bits of row. Returns the number of pairs,
    and writes them (the lower row on the left) if there is room.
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
                    if count < len(left):
                        left[count], right[count] = entries[i] & row_mask, entries[j] & row_mask
                    count += 1
        start = end
    return count


@kernel
def drop_repeats(partners: Ints, starts: Longs, node: Ints, met_by: Ints, left: Ints) -> int:
    """Keep each row's partners once, and none of its own node. Returns how many pairs remain."""
    count = 0
    for row in range(len(starts) - 1):
        for index in range(starts[row], starts[row + 1]):
            partner = partners[index]
            if met_by[partner] != row and node[partner] != node[row]:
                met_by[partner], left[count], partners[count] = row, row, partner
                count += 1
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
def count_holders(cells: Ints, rows: Ints, entity: Ints, tallies: Ints) -> None:
    """Count the entities that have each value. `rows` are in order of their entity.

    `tallies` holds, for each value, the count and then the last entity counted.
    """
    for index, row in enumerate(rows):
        ahead = rows[min(index + 8, len(rows) - 1)]
        prefetch(cells[rows[min(index + 16, len(rows) - 1)], 0], 0)
        for at in range(cells.shape[1]):
            prefetch(tallies, 2 * cells[ahead, at, 0])
            place = 2 * cells[row, at, 0]
            if place >= 0 and tallies[place + 1] != entity[row] + 1:
                tallies[place], tallies[place + 1] = tallies[place] + 1, entity[row] + 1
