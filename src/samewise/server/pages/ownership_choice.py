"""Choose the part of an ownership structure that fits in a drawing."""

from collections import defaultdict
from math import inf
from typing import NamedTuple

from samewise.ownership.analysis import FALLBACK
from samewise.workspace.browsing.ownership import Holding, Structure

_MOST_IN_A_ROW = 6
_MOST_ROWS = 6  # on each side
_MOST_PARTIES = 18  # on each side
_MOST_CROSS_LINKS = 8  # beyond the one that each party is reached by
_WATCHED = ("sanctioned", "pep", "possibly_sanctioned", "possibly_pep")


class Choice(NamedTuple):
    parties: list[str]  # the entity in question comes first
    links: list[Holding]
    more_owners: dict[str, int]  # by party, those that are left out
    more_holdings: dict[str, int]


def _steps_to_someone_of_note(structure: Structure) -> dict[str, int]:
    """0 for beneficial owners and listed parties, and more for the companies they hold through."""
    owners = structure.verdict.owners if structure.verdict else []
    found = {owner["entity"] for owner in owners if owner["status"] != FALLBACK}
    found |= {key for key, flags in structure.listed.items() if set(flags) & set(_WATCHED)}
    steps, step = dict[str, int](), 0
    while found := found - steps.keys() - {structure.focus}:
        steps |= dict.fromkeys(found, step)
        found, step = {link.asset for link in structure.above if link.owner in found}, step + 1
    return steps


def _reached(start: str, pairs: list[tuple[str, str]], of_note: dict[str, int]) -> list[str]:
    """Row by row. `pairs` lead away from `start`, the largest holding first."""
    chosen, row = [start], [start]
    for _ in range(_MOST_ROWS):
        following = dict.fromkeys(far for near, far in pairs if near in row and far not in chosen)
        room = min(_MOST_IN_A_ROW, _MOST_PARTIES + 1 - len(chosen))
        kept = sorted(following, key=lambda party: of_note.get(party, inf))[:room]
        row = [party for party in following if party in kept]
        chosen += row
    return chosen


def _left_out(
    pairs: list[tuple[str, str]], chosen: list[str], drawn: set[tuple[str, str]]
) -> dict[str, int]:
    found = defaultdict[str, int](int)
    for near, _ in (
        pair for pair in dict.fromkeys(pairs) if pair[0] in chosen and pair not in drawn
    ):
        found[near] += 1
    return found


def choose(structure: Structure) -> Choice:
    of_note, focus = _steps_to_someone_of_note(structure), structure.focus
    up = [(link.asset, link.owner) for link in structure.above]
    down = [(link.owner, link.asset) for link in structure.below]
    parties = list(dict.fromkeys([*_reached(focus, up, of_note), *_reached(focus, down, of_note)]))
    place = {party: at for at, party in enumerate(parties)}
    between = [
        k for k in (*structure.above, *structure.below) if {k.owner, k.asset} <= place.keys()
    ]
    # Each party keeps the link that it was reached by, and the largest of the others fill up.
    reaching = {
        max(place[k.owner], place[k.asset]): at
        for at, k in reversed(list(enumerate(between)))
        if k.owner != k.asset
    }
    kept = sorted(range(len(between)), key=lambda at: at not in reaching.values())[
        : len(reaching) + _MOST_CROSS_LINKS
    ]
    links = [between[at] for at in sorted(kept)]
    more_holdings = _left_out(down, parties, {(link.owner, link.asset) for link in links})
    for party in structure.unread_below.keys() & place.keys():
        more_holdings[party] += structure.unread_below[party]
    more_owners = _left_out(up, parties, {(link.asset, link.owner) for link in links})
    return Choice(parties, links, dict(more_owners), dict(more_holdings))
