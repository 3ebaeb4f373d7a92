"""The tables that the search reads, works in and fills. Shares are fractions of 1."""

from typing import NamedTuple

import numpy as np

from samewise.arrays.types import Floats, Ints, Longs, Table

# A link's four figures: the bounds of its share of the capital, and of votes or profits.
LOW, RIGHTS_LOW, HIGH, RIGHTS_HIGH = range(4)
FIGURES = 4
# A link's traits.
CONTROLS, INDIRECT, DECLARED = 1, 2, 4
# The tests that an owner can pass.
BY_SHARE, BY_CONTROL, BY_CONTROLLED_HOLDER, BY_CONTROLLER, BY_DECLARATION = 1, 2, 4, 8, 16

# A party's marks are bits in this order, and then one for being a person.
MARKS = (
    "unexplained", "over_100", "unknown_share", "disputed_share", "several_lines", "depth", "cycle",
    "self_owned", "undecided_owner", "state_owned", "publicly_traded", "sanctioned",
    "possibly_sanctioned", "pep", "possibly_pep",
)  # fmt: skip
MARK_COUNT, FIRST_LISTING = len(MARKS), MARKS.index("sanctioned")
UNEXPLAINED, CUT, CYCLE, SELF_OWNED, UNDECIDED = (
    1 << MARKS.index(name)
    for name in ("unexplained", "depth", "cycle", "self_owned", "undecided_owner")
)
ABOUT_HOLDERS, PERSON = CUT - 1, 1 << MARK_COUNT

TOLERANCE = 1e-11  # far above rounding errors, and far below the mark of an open bound

# Parties with an undecided match share a `twin`, which is 0 for the others.
PARTY = np.dtype([*((name, "i4") for name in ("first", "end", "marks", "twin")), ("gap", "f8")])
LINK = np.dtype([("holder", "i4"), ("traits", "i4"), ("figures", "f8", (FIGURES,))])

_NODE_COUNTS = (
    "party", "level", "marks",
    "first", "end",  # the edges to its holders
    "held",  # the first edge on which it is the holder, or -1
    "order", "place",  # the node at this place, holders first, and this node's place
    "block", "is_cyclic",  # the first place of the nodes that hold each other
    "visit", "reach", "cursor", "caller", "queue",
    "tallied_for", "controlled_by", "is_controller", "has_declaration", "is_below",
    "is_reported",
)  # fmt: skip
_NODE_SHARES = (
    "flow", "inflow", "passed", "tally", "strongest", "weight",
    "direct", "chains", "declared", "declared_by_others",  # the parts of one person's stake
)  # fmt: skip
NODE = np.dtype(
    [(name, "i4") for name in _NODE_COUNTS]
    + [(name, "f8") for name in _NODE_SHARES]
    + [("shares", "f8", (FIGURES,)), ("tests", "i4", (FIGURES,))],
    align=True,
)
EDGE = np.dtype(
    [(name, "i4") for name in ("link", "holder", "subject", "traits", "next_held")]
    + [("figures", "f8", (FIGURES,))]
    + [(name, "f8") for name in ("figure", "carries", "strength")],
    align=True,
)
TRAIL = np.dtype(
    [("node", "i4"), ("edge", "i4"), ("before", "i4"), ("strength", "f8"), ("promise", "f8")],
    align=True,
)

OWNER = np.dtype(
    [(name, "i4") for name in ("company", "party", "sure", "possible", "by_rights", "paths")]
    + [("low", "f8"), ("high", "f8")]
)
PATH = np.dtype([("low", "f8"), ("high", "f8"), ("steps", "i8")])
FINDING = np.dtype(
    [(name, "i4") for name in ("company", "mark", "party", "unlisted")]
    + [("low", "f8"), ("high", "f8")]
)
OWNERS, PATHS, STEPS, FINDINGS = range(4)


class Graph(NamedTuple):
    parties: Table
    links: Table  # those into one party are adjacent


class Rules(NamedTuple):
    threshold: float
    depth: int
    paths: int  # the most to give for an owner


class Scratch(NamedTuple):
    """Node 0 is the company in question."""

    node_of: Ints  # for each party, its node plus 1
    nodes: Table
    edges: Table
    matrix: Floats
    trails: Table
    frontier: Ints


class Found(NamedTuple):
    """Rows that do not fit are counted all the same, so that the caller can make room."""

    owners: Table
    paths: Table
    steps: Ints  # links
    findings: Table
    counts: Longs
