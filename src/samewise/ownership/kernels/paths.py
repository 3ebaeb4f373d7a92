"""Find an owner's strongest chains, best first."""

from samewise.arrays.compiled import helper
from samewise.arrays.types import Ints, Longs, Row, Table
from samewise.ownership.kernels.layout import (
    CONTROLS,
    HIGH,
    LOW,
    PATHS,
    RIGHTS_HIGH,
    RIGHTS_LOW,
    STEPS,
    Found,
)

_FAINTEST = 1e-6
_STEP_COST = 1 - 1e-9  # so that going round a cycle of 100% never ties
_TIE = 1 - 1e-12


@helper
def next_row(counts: Longs, table: int, room: int) -> int:
    counts[table] += 1
    return int(min(counts[table], room) - 1)


@helper
def rate_chains(nodes: Table, edges: Table) -> None:
    """Set each node's `strongest` chain to node 0. Control counts as 100%."""
    for edge in edges:
        own = edge["figures"]
        middle = max(own[LOW] + own[HIGH], own[RIGHTS_LOW] + own[RIGHTS_HIGH]) / 2
        edge["strength"] = _STEP_COST * (
            1.0 if edge["traits"] & CONTROLS else max(middle, _FAINTEST)
        )
    nodes[0]["strongest"], has_risen = 1.0, True
    while has_risen:
        has_risen = False
        for place in range(len(nodes) - 1, -1, -1):
            node = nodes[nodes[place]["order"]]
            for number in range(node["first"], node["end"]):
                holder, strength = nodes[edges[number]["holder"]], edges[number]["strength"]
                if node["strongest"] * strength > holder["strongest"]:
                    holder["strongest"] = node["strongest"] * strength
                    has_risen |= holder["place"] > place


@helper
def _passes(trails: Table, trail: int, node: int) -> bool:
    while trail >= 0 and trails[trail]["node"] != node:
        trail = trails[trail]["before"]
    return trail >= 0


@helper
def _most_promising(trails: Table, frontier: Ints) -> int:
    """Of equals, the latest, which is nearest to its end."""
    best = 0
    for at in range(1, len(frontier)):
        promise, to_beat = trails[frontier[at]]["promise"], trails[frontier[best]]["promise"]
        if promise * _TIE > to_beat or (
            promise >= to_beat * _TIE and frontier[at] > frontier[best]
        ):
            best = at
    return best


@helper
def _room_for(trails: Table, frontier: Ints, size: int, promise: float) -> int:
    """A free place in the frontier, or that of a weaker trail, or -1."""
    if size < len(frontier):
        return size
    worst = 0
    for at in range(1, size):
        if trails[frontier[at]]["promise"] < trails[frontier[worst]]["promise"]:
            worst = at
    return worst if trails[frontier[worst]]["promise"] < promise * _TIE else -1


@helper
def _report(trails: Table, trail: int, edges: Table, by_rights: int, found: Found) -> None:
    """Its steps run from the company up to the owner."""
    path = found.paths[next_row(found.counts, PATHS, len(found.paths))]
    path["low"], path["high"], path["steps"] = 1.0, 1.0, 0
    while trails[trail]["before"] >= 0:
        edge = edges[trails[trail]["edge"]]
        found.steps[next_row(found.counts, STEPS, len(found.steps))] = edge["link"]
        path["low"] *= edge["figures"][LOW + by_rights]
        path["high"] *= edge["figures"][HIGH + by_rights]
        path["steps"] += 1
        trail = trails[trail]["before"]


@helper
def report_paths(
    nodes: Table, edges: Table, start: int, owner: Row, most: int, trails: Table, frontier: Ints,
    found: Found,
) -> None:  # fmt: skip
    trails[0]["node"], trails[0]["before"], trails[0]["strength"] = start, -1, 1.0
    frontier[0], owner["paths"] = 0, 0
    size = made = 1
    while size and owner["paths"] < most:
        chosen = _most_promising(trails, frontier[:size])
        trail, frontier[chosen] = frontier[chosen] + 0, frontier[size - 1]
        size, number = size - 1, nodes[trails[trail]["node"]]["held"]
        if trails[trail]["node"] == 0:
            _report(trails, trail, edges, owner["by_rights"] + 0, found)
            owner["paths"] += 1
            continue
        while number >= 0 and made < len(trails):
            edge, further = edges[number], trails[made]
            further["node"], further["edge"], further["before"] = edge["subject"], number, trail
            further["strength"] = trails[trail]["strength"] * edge["strength"]
            further["promise"] = further["strength"] * nodes[edge["subject"]]["strongest"]
            at = _room_for(trails, frontier, size, further["promise"])
            if at >= 0 and not _passes(trails, trail, edge["subject"] + 0):
                frontier[at], made, size = made, made + 1, max(size, at + 1)
            number = edge["next_held"]
