"""Find the owners of companies, and whatever else is to be said of the parties above them."""

from samewise.arrays.compiled import helper, kernel
from samewise.arrays.types import Floats, Ints, Row, Table
from samewise.ownership.kernels.criteria import apply_tests, mark_undecided
from samewise.ownership.kernels.declarations import mark_declarations
from samewise.ownership.kernels.layout import (
    BY_DECLARATION,
    BY_SHARE,
    DECLARED,
    FIGURES,
    FINDINGS,
    FIRST_LISTING,
    HIGH,
    LOW,
    MARK_COUNT,
    OWNERS,
    PERSON,
    RIGHTS_HIGH,
    RIGHTS_LOW,
    UNEXPLAINED,
    Found,
    Graph,
    Rules,
    Scratch,
)
from samewise.ownership.kernels.paths import next_row, rate_chains, report_paths
from samewise.ownership.kernels.structure import gather, order_blocks

_MOST_FINDINGS, _MOST_LISTINGS = 5, 100  # of one mark, for one company


@helper
def _first_alike(edges: Table, figure: int) -> int:
    for earlier in range(figure):
        at = 0
        while at < len(edges) and edges[at]["figures"][earlier] == edges[at]["figures"][figure]:
            at += 1
        if at == len(edges):
            return earlier
    return figure


@helper
def _assess(nodes: Table, edges: Table, threshold: float, matrix: Floats) -> None:
    mark_declarations(nodes, edges)
    for figure in range(FIGURES):
        alike = _first_alike(edges, figure)
        if alike == figure:
            apply_tests(nodes, edges, figure, threshold, matrix)
        for node in nodes:
            node["shares"][figure], node["tests"][figure] = (
                node["shares"][alike],
                node["tests"][alike],
            )
    for number in range(nodes[0]["first"], nodes[0]["end"]):
        if edges[number]["traits"] & DECLARED:
            nodes[edges[number]["holder"]]["tests"][LOW] |= BY_DECLARATION


@helper
def _describe_owner(node: Row, owner: Row) -> None:
    """Votes or profits give the share only where they pass and the capital does not."""
    tests, shares = node["tests"], node["shares"]
    owner["sure"], owner["possible"] = (
        tests[LOW] | tests[RIGHTS_LOW],
        tests[HIGH] | tests[RIGHTS_HIGH],
    )
    deciding = LOW if owner["sure"] else HIGH
    by_rights = int(tests[deciding + 1] & ~tests[deciding] & BY_SHARE > 0)
    owner["party"], owner["by_rights"] = node["party"], by_rights
    owner["low"] = min(shares[LOW + by_rights], 1.0)
    owner["high"] = max(min(shares[HIGH + by_rights], 1.0), owner["low"])


@helper
def _heaviest_unreported(nodes: Table) -> int:
    best = -1
    for at in range(len(nodes)):
        if not nodes[at]["is_reported"] and (
            best < 0 or nodes[at]["weight"] > nodes[best]["weight"]
        ):
            best = at
    return best


@helper
def _report_mark(parties: Table, nodes: Table, mark: int, found: Found) -> None:
    """The parties with this mark that hold the most. A gap weighs what of the company it hides."""
    count, is_gap = 0, 1 << mark == UNEXPLAINED
    for node in nodes:
        node["is_reported"] = not node["marks"] >> mark & 1
        if not node["is_reported"]:
            count += 1
            part = parties[node["party"]]["gap"] if is_gap else 1.0
            node["weight"] = part * node["shares"][HIGH]
    for _ in range(min(count, _MOST_LISTINGS if mark >= FIRST_LISTING else _MOST_FINDINGS)):
        node = nodes[_heaviest_unreported(nodes)]
        row = found.findings[next_row(found.counts, FINDINGS, len(found.findings))]
        node["is_reported"], count = True, count - 1
        row["company"], row["mark"], row["party"] = nodes[0]["party"], mark, node["party"]
        part = parties[node["party"]]["gap"] if is_gap else 1.0
        row["low"], row["high"] = min(part * node["shares"][LOW], 1.0), min(node["weight"], 1.0)
        row["unlisted"] = 0
    found.findings[min(found.counts[FINDINGS], len(found.findings)) - 1]["unlisted"] = count


@kernel
def search(graph: Graph, companies: Ints, rules: Rules, scratch: Scratch, found: Found) -> None:
    for company in companies:
        size, edge_count = gather(
            graph, company + 0, rules.depth, scratch.node_of, scratch.nodes, scratch.edges
        )
        nodes, edges, marks = scratch.nodes[:size], scratch.edges[:edge_count], 0
        order_blocks(nodes, edges)
        _assess(nodes, edges, rules.threshold, scratch.matrix)
        mark_undecided(graph.parties, nodes, rules.threshold, scratch.node_of)
        rate_chains(nodes, edges)
        for at in range(size):
            tests = nodes[at]["tests"]
            marks |= nodes[at]["marks"]
            if nodes[at]["marks"] & PERSON and tests[0] | tests[1] | tests[2] | tests[3]:
                owner = found.owners[next_row(found.counts, OWNERS, len(found.owners))]
                owner["company"] = company
                _describe_owner(nodes[at], owner)
                report_paths(
                    nodes, edges, at, owner, rules.paths, scratch.trails, scratch.frontier, found
                )
        for mark in range(MARK_COUNT):
            if marks >> mark & 1:
                _report_mark(graph.parties, nodes, mark, found)
