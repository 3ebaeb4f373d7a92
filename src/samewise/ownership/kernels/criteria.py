"""The tests of a beneficial owner, after articles 52 to 54 of the EU's AMLR."""

from samewise.arrays.compiled import helper
from samewise.arrays.types import Floats, Table
from samewise.ownership.kernels.flows import choose_figure, flow_from, flow_to
from samewise.ownership.kernels.layout import (
    BY_CONTROL,
    BY_CONTROLLED_HOLDER,
    BY_CONTROLLER,
    BY_SHARE,
    CONTROLS,
    HIGH,
    INDIRECT,
    PERSON,
    TOLERANCE,
)

_MAJORITY = 0.5 + TOLERANCE


@helper
def _meets(share: float, threshold: float) -> bool:
    return share > 0 and share >= threshold - TOLERANCE


@helper
def _take_control(nodes: Table, edges: Table, holder: int) -> float:
    """Mark what `holder` controls. Returns what it and those companies hold of node 0."""
    nodes[holder]["controlled_by"], nodes[0]["queue"] = holder, holder
    at, size = 0, 1
    while at < size:
        number = nodes[nodes[at]["queue"]]["held"]
        while number >= 0:
            edge, subject = edges[number], nodes[edges[number]["subject"]]
            if subject["tallied_for"] != holder:
                subject["tallied_for"], subject["tally"] = holder, 0.0
            if not edge["traits"] & INDIRECT:
                subject["tally"] += edge["figure"]
            rules = edge["traits"] & CONTROLS or max(subject["tally"], edge["figure"]) > _MAJORITY
            if rules and subject["controlled_by"] != holder:
                subject["controlled_by"], nodes[size]["queue"] = holder, edge["subject"]
                size += 1
            number = edge["next_held"]
        at += 1
    return float(nodes[0]["tally"]) if nodes[0]["tallied_for"] == holder else 0.0


@helper
def _test_control(nodes: Table, edges: Table, figure: int, threshold: float) -> None:
    for node in nodes:
        node["tallied_for"] = node["controlled_by"] = -1
        node["tests"][figure] = node["is_controller"] = 0
    for at in range(1, len(nodes)):
        held = _take_control(nodes, edges, at)
        controls = nodes[0]["controlled_by"] == at
        nodes[at]["is_controller"] = controls and not nodes[at]["marks"] & PERSON
        nodes[at]["tests"][figure] = BY_CONTROL * controls | BY_CONTROLLED_HOLDER * _meets(
            held, threshold
        )


@helper
def mark_declarations(nodes: Table, edges: Table) -> None:
    """The holders of a declared indirect interest, and everyone above them."""
    has_spread = True
    while has_spread:
        has_spread = False
        for edge in edges:
            is_due = edge["traits"] & INDIRECT or nodes[edge["subject"]]["has_declaration"]
            if is_due and not nodes[edge["holder"]]["has_declaration"]:
                nodes[edge["holder"]]["has_declaration"] = has_spread = True


@helper
def _count_declarations(nodes: Table, edges: Table, at: int, figure: int, threshold: float) -> None:
    person, is_high = nodes[at], figure >= HIGH
    flow_to(nodes, edges, at, is_high)
    person["shares"][figure] = max(nodes[0]["flow"], person["shares"][figure] * (not is_high))
    for node in nodes:
        if node["is_controller"] and _meets(node["flow"], threshold):
            person["tests"][figure] |= BY_CONTROLLER


@helper
def apply_tests(nodes: Table, edges: Table, figure: int, threshold: float, matrix: Floats) -> None:
    """Set every node's share and tests, by one of the links' figures."""
    choose_figure(nodes, edges, figure)
    _test_control(nodes, edges, figure, threshold)
    for origin in range(len(nodes)):
        if origin == 0 or nodes[origin]["is_controller"]:
            flow_from(nodes, edges, origin, matrix)
            for node in nodes:
                if origin == 0:
                    node["shares"][figure] = node["flow"]
                elif _meets(node["flow"], threshold):
                    node["tests"][figure] |= BY_CONTROLLER
    for at in range(len(nodes)):
        if nodes[at]["marks"] & PERSON:
            if nodes[at]["has_declaration"]:
                _count_declarations(nodes, edges, at, figure, threshold)
            nodes[at]["tests"][figure] |= BY_SHARE * _meets(nodes[at]["shares"][figure], threshold)
