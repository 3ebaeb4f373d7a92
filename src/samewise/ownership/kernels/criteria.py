"""The tests of a beneficial owner, after articles 52 to 54 of the EU's AMLR."""

from samewise.arrays.compiled import helper
from samewise.arrays.types import Floats, Ints, Table
from samewise.ownership.kernels.declarations import flow_to, queue_below
from samewise.ownership.kernels.flows import choose_figure, flow_from
from samewise.ownership.kernels.layout import (
    BY_CONTROL,
    BY_CONTROLLED_HOLDER,
    BY_CONTROLLER,
    BY_SHARE,
    CONTROLS,
    HIGH,
    INDIRECT,
    LOW,
    PERSON,
    RIGHTS_LOW,
    TOLERANCE,
    UNDECIDED,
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
def _count_declarations(nodes: Table, edges: Table, at: int, figure: int, threshold: float) -> None:
    """A sure owner's declaration also gives the upper bound, unless the chains show more."""
    person, size = nodes[at], queue_below(nodes, edges, at)
    if figure >= HIGH and person["tests"][figure - HIGH]:
        flow_to(nodes, edges, size, True)
        if nodes[0]["flow"] >= person["shares"][figure - HIGH] - TOLERANCE:
            person["shares"][figure] = nodes[0]["flow"]
            return
    flow_to(nodes, edges, size, False)
    person["shares"][figure] = max(nodes[0]["flow"], person["shares"][figure])
    for place in range(size):
        node = nodes[nodes[place]["queue"]]
        if node["is_controller"] and _meets(node["flow"], threshold):
            person["tests"][figure] |= BY_CONTROLLER


@helper
def _test_shares(nodes: Table, edges: Table, figure: int, threshold: float, matrix: Floats) -> int:
    """Returns how many people have passed no test so far."""
    flow_from(nodes, edges, 0, matrix)
    for node in nodes:
        node["shares"][figure] = node["flow"]
    undecided = 0
    for at in range(len(nodes)):
        if nodes[at]["marks"] & PERSON:
            if nodes[at]["has_declaration"]:
                _count_declarations(nodes, edges, at, figure, threshold)
            nodes[at]["tests"][figure] |= BY_SHARE * _meets(nodes[at]["shares"][figure], threshold)
            undecided += not nodes[at]["tests"][figure]
    return undecided


@helper
def apply_tests(nodes: Table, edges: Table, figure: int, threshold: float, matrix: Floats) -> None:
    """Set every node's share and tests, by one of the links' figures."""
    choose_figure(nodes, edges, figure)
    _test_control(nodes, edges, figure, threshold)
    undecided = _test_shares(nodes, edges, figure, threshold, matrix)
    for origin in range(len(nodes)):
        if (
            undecided
            and nodes[origin]["is_controller"]
            and nodes[origin]["end"] > nodes[origin]["first"]
        ):
            flow_from(nodes, edges, origin, matrix)
            for node in nodes:
                if (
                    node["marks"] & PERSON
                    and not node["tests"][figure]
                    and _meets(node["flow"], threshold)
                ):
                    node["tests"][figure], undecided = BY_CONTROLLER, undecided - 1


@helper
def _add_up_twins(parties: Table, nodes: Table, first_of: Ints) -> None:
    """Each group's first node gets the `tally`, and `first_of` that node plus 1."""
    for at in range(len(nodes)):
        group = parties[nodes[at]["party"]]["twin"] - 1
        nodes[at]["tally"] = 0.0
        if group >= 0:
            first = first_of[group] - 1 if first_of[group] else at
            nodes[first]["tally"] += nodes[at]["shares"][LOW]
            first_of[group] = first + 1


@helper
def mark_undecided(parties: Table, nodes: Table, threshold: float, first_of: Ints) -> None:
    """People who fall short, and would not if they were one. `first_of` is zero, and stays so."""
    _add_up_twins(parties, nodes, first_of)
    for at in range(len(nodes)):
        group, tests = parties[nodes[at]["party"]]["twin"] - 1, nodes[at]["tests"]
        if group >= 0 and not tests[LOW] | tests[RIGHTS_LOW]:
            nodes[at]["marks"] |= UNDECIDED * _meets(nodes[first_of[group] - 1]["tally"], threshold)
    for at in range(len(nodes)):
        first_of[max(parties[nodes[at]["party"]]["twin"] - 1, 0)] = 0
