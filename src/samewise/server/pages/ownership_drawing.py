"""The boxes, arrows and labels of an ownership graph, with owners above what they hold."""

from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

from samewise.server.pages.layered_layout import Edge, Layout, Node, lay_out
from samewise.server.pages.ownership_choice import choose
from samewise.workspace.browsing.ownership import Party, Structure

_WIDTH, _HEIGHT, _GAP, _LANE, _BETWEEN_ROWS, _MARGIN = 180, 72, 16, 44, 70, 14
_LOOP = 15
_LABEL_HEIGHT, _LETTER_WIDTH, _LONGEST_LABEL = 18, 7.6, 22
_LABEL_PLACES = (0.26, 0.5, 0.74, 0.38, 0.62)  # along a curve, from its less crowded end

_Point = tuple[float, float]


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int
    party: Party
    more_owners: int
    more_holdings: int


class Label(NamedTuple):
    x: int  # of its centre
    y: int
    width: int
    text: str


class Arrow(NamedTuple):
    path: str
    label: Label
    title: str
    closes_cycle: bool


class Drawing(NamedTuple):
    width: int
    height: int
    boxes: list[Box]
    arrows: list[Arrow]
    is_whole: bool


def _top(layout: Layout, node: Node) -> float:
    return _MARGIN + layout.row[node] * (_HEIGHT + _BETWEEN_ROWS)


def _curves(layout: Layout, boxes: list[str]) -> dict[Edge, list[tuple[_Point, _Point]]]:
    """For each edge, its way across each gap between rows. Ends are spread along their box."""
    leaving, arriving = defaultdict(list), defaultdict(list)
    for edge, route in layout.routes.items():
        for upper, lower in (step for step in pairwise(route) if step[0] != step[1]):
            leaving[upper].append((layout.x[lower], edge))
            arriving[lower].append((layout.x[upper], edge))

    def port(node: Node, edge: Edge, ends: list[tuple[float, Edge]]) -> float:
        place = [own for _, own in sorted(ends, key=lambda end: end[0])].index(edge)
        width = _WIDTH if node in boxes else 0
        return layout.x[node] + width * ((place + 1) / (len(ends) + 1) - 0.5)

    return {
        edge: [
            (
                (port(upper, edge, leaving[upper]), _top(layout, upper) + _HEIGHT),
                (port(lower, edge, arriving[lower]), _top(layout, lower)),
            )
            for upper, lower in pairwise(route)
            if upper != lower
        ]
        for edge, route in layout.routes.items()
    }


def _path(curves: list[tuple[_Point, _Point]]) -> str:
    parts = (
        f"L{x0:.0f} {y0:.0f}C{x0:.0f} {middle:.0f} {x1:.0f} {middle:.0f} {x1:.0f} {y1:.0f}"
        for (x0, y0), (x1, y1) in curves
        for middle in [(y0 + y1) / 2]
    )
    return "M" + "".join(parts)[1:]


def _reversed(curves: list[tuple[_Point, _Point]]) -> list[tuple[_Point, _Point]]:
    return [(end, start) for start, end in reversed(curves)]


def _along(curve: tuple[_Point, _Point], t: float) -> _Point:
    (x0, y0), (x1, y1) = curve
    return x0 + (x1 - x0) * t * t * (3 - 2 * t), y0 + (y1 - y0) * t * (1.5 - 1.5 * t + t * t)


def _in_short(interests: list[str]) -> str:
    text = " / ".join(
        interest.partition(", ")[0] + " indirect" * ("indirect" in interest)
        for interest in interests
    )
    text = text.replace(" of votes or profits", " votes") or "interest"
    return text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1]}…"


def _label(text: str, places: list[_Point], earlier: list[Label]) -> Label:
    """At the place where it covers the fewest earlier ones."""
    width = round(len(text) * _LETTER_WIDTH) + 10

    def covered(label: Label) -> int:
        return sum(
            abs(label.x - own.x) < (width + own.width) / 2 and abs(label.y - own.y) < _LABEL_HEIGHT
            for own in earlier
        )

    return min((Label(round(x), round(y), width, text) for x, y in places), key=covered)


def _loop(layout: Layout, node: Node) -> tuple[str, list[_Point]]:
    """For a company that holds its own shares."""
    x, y = layout.x[node] + _WIDTH / 2, _top(layout, node) + _HEIGHT
    path = f"M{x - _LOOP:.0f} {y:.0f}A{_LOOP} {_LOOP} 0 1 0 {x:.0f} {y - _LOOP:.0f}"
    return path, [(x, y + _LOOP + 8)]


def draw(structure: Structure) -> Drawing | None:
    """None if there is no holding to draw."""
    choice, parties = choose(structure), structure.parties
    interests: dict[Edge, list[str]] = defaultdict(list)
    titles: dict[Edge, str] = {}
    for owner, asset, interest, *_ in choice.links:
        interests[owner, asset].append(interest)
        titles[owner, asset] = f"{parties[owner].name} in {parties[asset].name}"
    if not interests:
        return None
    layout = lay_out(choice.parties, list(interests), _WIDTH + _GAP, _LANE)
    tops, bottoms = (Counter(route[end] for route in layout.routes.values()) for end in (0, -1))
    arrows: list[Arrow] = []
    for edge, curves in _curves(layout, choice.parties).items():
        upper, *_, lower = layout.routes[edge]
        is_fan = tops[upper] > bottoms[lower]
        ordered = _reversed(curves) if is_fan else curves
        places = [_along(curve, t) for t in _LABEL_PLACES for curve in ordered]
        curves = _reversed(curves) if edge in layout.upward else curves
        path, places = (_path(curves), places) if curves else _loop(layout, edge[0])
        text = "↑ " * (bool(curves) and edge in layout.upward) + _in_short(interests[edge])
        label = _label(text, places, [arrow.label for arrow in arrows])
        title = f"{titles[edge]}: {'; '.join(interests[edge])}"
        arrows.append(Arrow(path, label, title, edge in layout.upward))
    boxes = [
        Box(
            round(layout.x[key] - _WIDTH / 2), round(_top(layout, key)), _WIDTH, _HEIGHT,
            parties[key], choice.more_owners.get(key, 0), choice.more_holdings.get(key, 0),
        )
        for key in choice.parties
    ]  # fmt: skip
    boxes.sort(key=lambda box: (box.y, box.x))  # the order in which Tab reaches them
    bottom = max(boxes[-1].y + _HEIGHT, *(arrow.label.y for arrow in arrows))
    is_whole = not (choice.more_owners or choice.more_holdings)
    return Drawing(round(layout.width) + _LANE, bottom + _MARGIN, boxes, arrows, is_whole)
