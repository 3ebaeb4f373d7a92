"""Everything that a policy sees in one pair of nodes."""

from dataclasses import dataclass

import numpy as np

from samewise.arrays.types import Floats
from samewise.engine.packing import Packed
from samewise.engine.policy.comparing import COMPATIBLE
from samewise.engine.policy.judging import SCALE, Pairs
from samewise.engine.policy.keys import blocking_keys
from samewise.engine.policy.reasons import describe_ruling
from samewise.engine.policy.rulebook import Rulebook

AGREEMENTS = {1: "same", COMPATIBLE: "compatible", 0: "different", None: "missing"}


@dataclass(frozen=True)
class ValueFinding:
    value: str
    left: list[str]  # as normalised
    right: list[str]
    agreement: str  # same, compatible, different or missing
    similarity: float | None


@dataclass(frozen=True)
class PartFinding:
    part: str
    weight: float
    similarity: float | None  # None if it is missing, and so left out of the score


@dataclass(frozen=True)
class Keys:
    """Of one record."""

    blocking: list[str]
    matching: str | None  # the first rule that is a key and whose values the record has
    confidence: float | None


@dataclass(frozen=True)
class Inspection:
    ruling: str
    score: float
    band: str | None
    values: tuple[ValueFinding, ...]
    parts: tuple[PartFinding, ...]
    left_keys: Keys
    right_keys: Keys
    shared: tuple[str, ...]  # what they give that counts as missing, and why


def _figure(found: Floats) -> float | None:
    return None if np.isnan(found[0]) else round(float(found[0]), 4)


def _keys(packed: Packed, book: Rulebook, node: int) -> Keys:
    assert packed.ruled
    own = packed.ruled.take(packed.rows_of(np.array([node]))[0])
    blocking = list(dict.fromkeys(text for key in blocking_keys(own) for text in key.drop_nulls()))
    for rule in (rule for rule in book.policy.rules if rule.is_key):
        texts = [book.holdings[name].texts_of(node) for name in rule.same]
        if all(texts):
            return Keys(blocking, f"{rule.name}: {' '.join(t[0] for t in texts)}", rule.confidence)
    return Keys(blocking, None, None)


def inspect(packed: Packed, book: Rulebook, a: int, b: int) -> Inspection:
    nodes, wanted = np.array([a, b], np.int32), np.ones(1, np.bool_)
    policy, pairs = book.policy, Pairs(book, nodes[:1], nodes[1:])
    ruling = pairs.rulings()[0]
    values = (
        ValueFinding(
            name, holding.texts_of(a), holding.texts_of(b),
            AGREEMENTS[_figure(pairs.agreement(name))],
            _figure(pairs.similarity(name, wanted)),
        )
        for name, holding in book.given.items()
    )  # fmt: skip
    return Inspection(
        ruling=describe_ruling(policy, ruling),
        score=int(ruling["score"]) / SCALE,
        band=policy.bands[ruling["band"]].name if ruling["band"] >= 0 else None,
        values=tuple(value for value in values if value.left or value.right),
        parts=tuple(
            PartFinding(name, part.weight, _figure(pairs.part(part, wanted)))
            for name, part in policy.parts.items()
        ),
        left_keys=_keys(packed, book, a),
        right_keys=_keys(packed, book, b),
        shared=tuple(f"{own.value} {own.text}: {own.reason}" for own in book.shared_forms(nodes)),
    )
