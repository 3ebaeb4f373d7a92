"""Queries that face stored entities, and what comes of that."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from samewise.arrays.types import Floats, Ints, Longs, Mask
from samewise.engine.packing import Packed

OUTCOMES = "match", "review", "name_only", "vetoed"
MATCH, REVIEW, NAME_ONLY, VETOED = range(len(OUTCOMES))
LEAST_NAME_SCORE = 0.51  # one of two names with a typo, or a company's name with a word more
SAME_NAME_SCORE = 0.7  # the same words reach it, however they are ordered or divided into parts


class Meetings(NamedTuple):
    """A meeting is of one query and one entity. Its pairs are of that query and some members."""

    packed: Packed
    size: int
    meeting: Ints  # of each pair
    query: Ints  # nodes, as is `member`
    member: Ints
    entity: Ints  # for each node, the first node of its entity
    is_preferred: Mask  # for each pair: the member is of a source that was asked for
    sketches: Longs  # of each row's name
    is_keyed: Mask  # for each meeting: not just a like spelling brought it about


@dataclass(frozen=True, slots=True)
class FieldMatch:
    field: str
    level: str  # of agreement
    bits: float | None  # the evidence for a match; None under a policy
    similarity: float | None  # under a policy


Explained = list[tuple[str, list[FieldMatch]]]  # a reason, and the evidence


class Judged(NamedTuple):
    """The meetings that are worth reporting."""

    pair: Longs  # with the member that fits best
    outcome: Ints
    score: Floats
    name_score: Floats
    strength: Ints  # breaks ties
    explain: Callable[[Longs], Explained]  # some of them
