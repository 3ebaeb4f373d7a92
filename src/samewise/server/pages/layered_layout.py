"""Place a directed graph in rows, so that its edges run down and seldom cross."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from graphlib import TopologicalSorter
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

Node = Hashable
Edge = tuple[Node, Node]

_SWEEPS = 6


class Layout(NamedTuple):
    x: dict[Node, float]  # of centres, with 0 as the left edge
    row: dict[Node, int]
    # For each edge, from top to bottom: its upper end, a node in each row between, its lower end.
    routes: dict[Edge, list[Node]]
    upward: set[Edge]  # those that close a cycle
    width: float


def _closing_cycles(nodes: Sequence[Node], edges: Sequence[Edge]) -> set[Edge]:
    """Walks up from the first node, so that what leads to it stays above it."""
    closing, done = set[Edge](), set[Node]()

    def climb(node: Node, path: set[Node]) -> None:
        done.add(node)
        for upper, lower in edges:
            if lower == node and upper in path:
                closing.add((upper, lower))
            elif lower == node and upper not in done:
                climb(upper, path | {upper})

    for node in nodes:
        if node not in done:
            climb(node, {node})
    return closing


def _rows(nodes: Sequence[Node], edges: Sequence[Edge]) -> dict[Node, int]:
    uppers = {node: [upper for upper, lower in edges if lower == node] for node in nodes}
    order, row = list(TopologicalSorter(uppers).static_order()), dict[Node, int]()
    for node in order:
        row[node] = max((row[upper] + 1 for upper in uppers[node]), default=0)
    for node in reversed(order):  # then each comes down as far as it can
        row[node] = min((row[b] - 1 for a, b in edges if a == node), default=row[node])
    return row


def _spread(wanted: list[float], widths: list[float]) -> list[float]:
    """The nearest places, in this order, at which no two overlap."""
    offsets = [sum(widths[:at]) + width / 2 for at, width in enumerate(widths)]
    blocks: list[list[float]] = []  # of neighbours that touch: where each would have them start
    for place, offset in zip(wanted, offsets, strict=True):
        blocks.append([place - offset])
        while blocks[1:] and fmean(blocks[-2]) > fmean(blocks[-1]):
            blocks[-2:] = [blocks[-2] + blocks[-1]]
    starts = (fmean(block) for block in blocks for _ in block)
    return [start + offset for start, offset in zip(starts, offsets, strict=True)]


def _places(
    row: dict[Node, int], steps: list[Edge], widths: dict[Node, float]
) -> dict[Node, float]:
    """Sweeps up and down, each time drawing nodes towards their neighbours in the last row."""
    rows: list[list[Node]] = [[n for n in widths if row[n] == at] for at in sorted({*row.values()})]
    above, below, x = defaultdict(list), defaultdict(list), dict[Node, float]()
    for upper, lower in steps:
        above[lower].append(upper)
        below[upper].append(lower)
    for sweep in range(_SWEEPS + 1):
        neighbours = above if sweep % 2 else below
        for own in rows if sweep % 2 else rows[::-1]:
            pulls = {n: [x[m] for m in neighbours[n] if m in x] or [x.get(n, 0)] for n in own}
            own.sort(key=lambda node: round(fmean(pulls[node])))
            places = _spread([fmean(pulls[node]) for node in own], [widths[node] for node in own])
            x.update(zip(own, places, strict=True))
    return x


def lay_out(nodes: Sequence[Node], edges: Sequence[Edge], width: float, lane: float) -> Layout:
    """A node takes `width` of its row, and an edge that crosses the row takes `lane`."""
    upward = _closing_cycles(nodes, edges)
    downward = {edge: edge[::-1] if edge in upward else edge for edge in edges}
    row = _rows(nodes, [(a, b) for a, b in downward.values() if a != b])
    widths, routes = dict.fromkeys(nodes, width), {}
    for edge, (upper, lower) in downward.items():
        between = {(edge, at): at for at in range(row[upper] + 1, row[lower])}
        row |= between
        widths |= dict.fromkeys(between, lane)
        routes[edge] = [upper, *between, lower]
    steps = [(a, b) for route in routes.values() for a, b in pairwise(route) if a != b]
    x = _places(row, steps, widths)
    left = min(x[node] - widths[node] / 2 for node in x)
    right = max(x[node] + widths[node] / 2 for node in x)
    return Layout({node: own - left for node, own in x.items()}, row, routes, upward, right - left)
