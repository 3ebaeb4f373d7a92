"""Multiply shares along every chain and add the chains up, without listing them."""

from samewise.arrays.compiled import helper
from samewise.arrays.types import Floats, Table
from samewise.ownership.kernels.layout import HIGH, INDIRECT, LOW, SELF_OWNED

_LEAST_LEAK = 1e-12  # what leaves a group that wholly owns itself, so that its sums stay finite
SETTLED, _ALIKE = 1e-15, 1e-13
MOST_SWEEPS = 10_000


@helper
def _is_inside(nodes: Table, edges: Table, edge: int) -> bool:
    return bool(nodes[edges[edge]["holder"]]["block"] == nodes[edges[edge]["subject"]]["block"])


@helper
def _limit_cycle(nodes: Table, edges: Table, at: int, figure: int) -> float:
    """Holdings over 100% would grow with each round, so they shrink. Returns what goes round."""
    stated = inside = 0.0
    for edge in range(nodes[at]["first"], nodes[at]["end"]):
        if not edges[edge]["traits"] & INDIRECT:
            stated += edges[edge]["figures"][figure % HIGH]
            inside += edges[edge]["carries"] * _is_inside(nodes, edges, edge)
    scale = max(1.0, stated, inside)
    for edge in range(nodes[at]["first"], nodes[at]["end"]):
        if _is_inside(nodes, edges, edge):
            edges[edge]["carries"] /= scale
    return inside / scale


@helper
def choose_figure(nodes: Table, edges: Table, figure: int) -> None:
    """A declared indirect interest carries nothing, as its own chain does that."""
    for edge in edges:
        edge["figure"] = edge["figures"][figure]
        edge["carries"] = 0.0 if edge["traits"] & INDIRECT else edge["figure"]
    end = len(nodes)
    while end:
        first, least = nodes[nodes[end - 1]["order"]]["block"], 1.0
        if nodes[nodes[first]["order"]]["is_cyclic"]:
            for place in range(first, end):
                least = min(least, _limit_cycle(nodes, edges, nodes[place]["order"] + 0, figure))
            for place in range(first, end if figure == LOW and least > 0.9989 else first):
                nodes[nodes[place]["order"]]["marks"] |= SELF_OWNED
        end = first


@helper
def _eliminate(nodes: Table, edges: Table, first: int, size: int, matrix: Floats) -> None:
    """Solve a cycle's equations. The last column of `matrix` holds what flows into it."""
    for row in range(size):
        for column in range(size):
            matrix[row, column] = row == column
        matrix[row, size] = nodes[nodes[first + row]["order"]]["flow"]
    for column in range(size):
        node = nodes[nodes[first + column]["order"]]
        for edge in range(node["first"], node["end"]):
            if _is_inside(nodes, edges, edge):
                matrix[nodes[edges[edge]["holder"]]["place"] - first, column] -= edges[edge][
                    "carries"
                ]
    for pivot in range(size):
        matrix[pivot, pivot] = max(matrix[pivot, pivot], _LEAST_LEAK)
        for row in range(pivot + 1, size):
            factor = matrix[row, pivot] / matrix[pivot, pivot]
            for column in range(pivot, size + 1 if factor else 0):
                matrix[row, column] -= factor * matrix[pivot, column]
    for row in range(size - 1, -1, -1):
        for column in range(row + 1, size):
            matrix[row, size] -= matrix[row, column] * matrix[column, size]
        matrix[row, size] = min(matrix[row, size] / matrix[row, row], 1 / _LEAST_LEAK)
        nodes[nodes[first + row]["order"]]["flow"] = matrix[row, size]


@helper
def _pass_round(
    nodes: Table, edges: Table, first: int, end: int, ratio: float
) -> tuple[float, float]:
    """Returns how much moved, and how far that was from `ratio` times the round before."""
    moved = deviation = 0.0
    for place in range(end - 1, first - 1, -1):
        node = nodes[nodes[place]["order"]]
        amount, node["inflow"] = node["inflow"], 0.0
        moved, deviation = moved + amount, deviation + abs(amount - ratio * node["passed"])
        node["flow"], node["passed"] = node["flow"] + amount, amount
        for edge in range(node["first"], node["end"]):
            if _is_inside(nodes, edges, edge):
                nodes[edges[edge]["holder"]]["inflow"] += amount * edges[edge]["carries"]
    return moved, deviation


@helper
def _circulate(nodes: Table, edges: Table, first: int, end: int) -> None:
    """For a cycle too large to solve at once. Once the rounds are alike, the rest is a series."""
    for place in range(first, end):
        node = nodes[nodes[place]["order"]]
        node["inflow"], node["flow"], node["passed"] = node["flow"], 0.0, 0.0
    ratio, before = 0.0, 1.0
    for _ in range(MOST_SWEEPS):
        moved, deviation = _pass_round(nodes, edges, first, end, ratio)
        if moved < SETTLED:
            return
        ratio, before = moved / before, moved
        if deviation < _ALIKE * moved:
            break
    for place in range(first, end):
        node = nodes[nodes[place]["order"]]
        node["flow"] += node["passed"] * ratio / max(1 - ratio, _LEAST_LEAK)


@helper
def flow_from(nodes: Table, edges: Table, origin: int, matrix: Floats) -> None:
    """Set each node's `flow` to its share of `origin`."""
    for node in nodes:
        node["flow"] = 0.0
    nodes[origin]["flow"] = 1.0
    end = len(nodes)
    while end:
        last = nodes[nodes[end - 1]["order"]]
        first = last["block"] + 0
        if last["is_cyclic"] and end - first < len(matrix):
            _eliminate(nodes, edges, first, end - first, matrix)
        elif last["is_cyclic"]:
            _circulate(nodes, edges, first, end)
        for place in range(first, end):
            node = nodes[nodes[place]["order"]]
            for edge in range(node["first"], node["end"] if node["flow"] else 0):
                if not _is_inside(nodes, edges, edge):
                    nodes[edges[edge]["holder"]]["flow"] += node["flow"] * edges[edge]["carries"]
        end = first
