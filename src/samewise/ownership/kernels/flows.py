"""Multiply shares along every chain and add the chains up, without listing them."""

from samewise.arrays.compiled import helper
from samewise.arrays.types import Floats, Table
from samewise.ownership.kernels.layout import HIGH, INDIRECT, LOW, SELF_OWNED

_LEAST_LEAK = 1e-12  # what leaves a group that wholly owns itself, so that its sums stay finite
_SETTLED = 1e-15
_MOST_SWEEPS = 10_000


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
def _circulate(nodes: Table, edges: Table, first: int, end: int) -> None:
    """For a cycle too large to solve at once: pass shares round until nothing is left."""
    for place in range(first, end):
        node = nodes[nodes[place]["order"]]
        node["inflow"], node["flow"] = node["flow"], 0.0
    for _ in range(_MOST_SWEEPS):
        moved = 0.0
        for place in range(end - 1, first - 1, -1):
            node = nodes[nodes[place]["order"]]
            amount, node["inflow"] = node["inflow"], 0.0
            node["flow"] += amount
            moved += amount
            for edge in range(node["first"], node["end"]):
                if _is_inside(nodes, edges, edge):
                    nodes[edges[edge]["holder"]]["inflow"] += amount * edges[edge]["carries"]
        if moved < _SETTLED:
            return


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


@helper
def _stake(nodes: Table, edges: Table, at: int, person: int, is_high: bool) -> float:
    """A declaration stands for the chains behind it, and is never added to them."""
    direct = chains = declared_by_others = 0.0
    declared = -1.0
    for number in range(nodes[at]["first"], nodes[at]["end"]):
        edge, held = edges[number], nodes[edges[number]["holder"]]["flow"]
        if edge["holder"] == person and edge["traits"] & INDIRECT:
            declared = edge["figure"]
        elif edge["holder"] == person:
            direct += edge["carries"]
        elif edge["traits"] & INDIRECT:
            declared_by_others = max(declared_by_others, edge["figure"] * held)
        else:
            chains += edge["carries"] * held
    indirect = declared if is_high and declared >= 0 else max(declared, chains, declared_by_others)
    return min(direct + indirect, 1.0)


@helper
def flow_to(nodes: Table, edges: Table, person: int, is_high: bool) -> None:
    """Set each node's `flow` to the share of it that `person` has, counting declarations."""
    for node in nodes:
        node["flow"] = 0.0
    nodes[person]["flow"] = 1.0
    for _ in range(_MOST_SWEEPS):
        moved = 0.0
        for place in range(len(nodes)):
            at = nodes[place]["order"] + 0
            if at != person:
                stake = _stake(nodes, edges, at, person, is_high)
                moved += (stake - nodes[at]["flow"]) * nodes[at]["is_cyclic"]
                nodes[at]["flow"] = stake
        if moved < _SETTLED:
            return
