"""Copy out the part of the graph above a company, and find its cycles."""

from samewise.arrays.compiled import helper
from samewise.arrays.types import Ints, Row, Table
from samewise.ownership.kernels.layout import ABOUT_HOLDERS, CUT, CYCLE, FIGURES, PERSON, Graph


@helper
def _enter(node: Row, party: int, level: int) -> None:
    node["party"], node["level"], node["held"] = party, level, -1
    node["visit"] = node["has_declaration"] = node["is_below"] = 0
    node["block"], node["strongest"] = -1, 0.0


@helper
def gather(
    graph: Graph, company: int, depth: int, node_of: Ints, nodes: Table, edges: Table
) -> tuple[int, int]:
    """Every party within `depth` links. Returns the counts of nodes and edges."""
    _enter(nodes[0], company, 0)
    node_of[company] = size = 1
    at = edge_count = 0
    while at < size:
        node, party = nodes[at], graph.parties[nodes[at]["party"]]
        node["marks"], node["first"] = party["marks"] & ~(PERSON * (at == 0)), edge_count
        is_cut = node["level"] == depth and party["end"] > party["first"]
        if is_cut:
            node["marks"] = node["marks"] & ~ABOUT_HOLDERS | CUT
        for number in range(party["first"], party["first"] if is_cut else party["end"]):
            link, edge = graph.links[number], edges[edge_count]
            if not node_of[link["holder"]]:
                _enter(nodes[size], link["holder"] + 0, node["level"] + 1)
                node_of[link["holder"]] = size = size + 1
            holder = node_of[link["holder"]] - 1
            edge["link"], edge["holder"], edge["subject"] = number, holder, at
            edge["traits"], edge["next_held"] = link["traits"], nodes[holder]["held"]
            for figure in range(FIGURES):
                edge["figures"][figure] = link["figures"][figure]
            nodes[holder]["held"] = edge_count
            edge_count += 1
        node["end"] = edge_count
        at += 1
    for at in range(size):
        node_of[nodes[at]["party"]] = 0
    return size, edge_count


@helper
def _holds_itself(nodes: Table, edges: Table, at: int) -> bool:
    found = False
    for edge in range(nodes[at]["first"], nodes[at]["end"]):
        found |= edges[edge]["holder"] == at
    return found


@helper
def _close_block(nodes: Table, edges: Table, root: int, stacked: int, placed: int) -> int:
    """Give places to the nodes on the stack down to `root`. Returns how many."""
    count = 1
    while nodes[stacked - count]["queue"] != root:
        count += 1
    is_cyclic = count > 1 or _holds_itself(nodes, edges, root)
    for offset in range(count):
        at = nodes[stacked - 1 - offset]["queue"]
        nodes[placed + offset]["order"], nodes[at]["place"] = at, placed + offset
        nodes[at]["block"], nodes[at]["is_cyclic"] = placed, is_cyclic
        nodes[at]["marks"] |= CYCLE * is_cyclic
    return count


@helper
def order_blocks(nodes: Table, edges: Table) -> None:
    """Tarjan's strongly connected components. Holders come before what they hold."""
    at = visits = stacked = placed = 0
    nodes[0]["caller"] = -1
    while at >= 0:
        node = nodes[at]
        if not node["visit"]:
            node["visit"] = node["reach"] = visits = visits + 1
            node["cursor"], nodes[stacked]["queue"] = node["first"], at
            stacked += 1
        if node["cursor"] < node["end"]:
            holder = edges[node["cursor"]]["holder"]
            if not nodes[holder]["visit"]:
                nodes[holder]["caller"], at = at, holder
                continue
            if nodes[holder]["block"] < 0:
                node["reach"] = min(node["reach"], nodes[holder]["reach"])
            node["cursor"] += 1
            continue
        if node["reach"] == node["visit"]:
            count = _close_block(nodes, edges, at, stacked, placed)
            stacked, placed = stacked - count, placed + count
        at = node["caller"]
