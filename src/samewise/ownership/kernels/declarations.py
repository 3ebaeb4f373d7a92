"""Count declared indirect interests, which stand for their chains and are never added to them."""

from samewise.arrays.compiled import helper
from samewise.arrays.types import Row, Table
from samewise.ownership.kernels.flows import MOST_SWEEPS, SETTLED
from samewise.ownership.kernels.layout import INDIRECT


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
def queue_below(nodes: Table, edges: Table, person: int) -> int:
    """Queue `person` and all that it holds. Returns how many that is."""
    nodes[0]["queue"], nodes[person]["is_below"] = person, True
    at, size = 0, 1
    while at < size:
        number = nodes[nodes[at]["queue"]]["held"]
        while number >= 0:
            if not nodes[edges[number]["subject"]]["is_below"]:
                nodes[edges[number]["subject"]]["is_below"] = True
                nodes[size]["queue"], size = edges[number]["subject"], size + 1
            number = edges[number]["next_held"]
        at += 1
    for at in range(size):
        nodes[nodes[at]["queue"]]["is_below"] = False
    return size


@helper
def _pass_down(edge: Row, subject: Row, stake: float, is_own: bool) -> None:
    if not edge["traits"] & INDIRECT:
        subject["direct"] += edge["carries"] * is_own
        subject["chains"] += edge["carries"] * stake * (not is_own)
    elif is_own:
        subject["declared"] = edge["figure"]
    else:
        subject["declared_by_others"] = max(subject["declared_by_others"], edge["figure"] * stake)


@helper
def _stake(node: Row, takes_their_word: bool) -> float:
    indirect = max(node["declared"], node["chains"], node["declared_by_others"])
    if takes_their_word and node["declared"] >= 0:
        indirect = node["declared"]
    return float(min(node["direct"] + indirect, 1.0))


@helper
def flow_to(nodes: Table, edges: Table, size: int, takes_their_word: bool) -> None:
    """Set the `flow` of each queued node to the share of it that the first one has."""
    for at in range(size):
        nodes[nodes[at]["queue"]]["flow"] = at == 0
    for _ in range(MOST_SWEEPS):
        for at in range(size):
            node = nodes[nodes[at]["queue"]]
            node["direct"] = node["chains"] = node["declared_by_others"] = 0.0
            node["declared"] = -1.0
        for at in range(size):
            number, stake = nodes[nodes[at]["queue"]]["held"], nodes[nodes[at]["queue"]]["flow"]
            while number >= 0:
                _pass_down(edges[number], nodes[edges[number]["subject"]], stake, at == 0)
                number = edges[number]["next_held"]
        moved = 0.0
        for at in range(1, size):
            node = nodes[nodes[at]["queue"]]
            stake = _stake(node, takes_their_word)
            moved, node["flow"] = moved + stake - node["flow"], stake
        if moved < SETTLED:
            return
