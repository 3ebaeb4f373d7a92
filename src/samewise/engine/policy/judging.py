"""Judge pairs of nodes: the first rule that fires, or else the score and its band."""

from functools import cache

import numpy as np

from samewise.arrays.threads import in_parallel, slices
from samewise.arrays.types import Floats, Ints, Mask, Table
from samewise.engine.kernels.evidence import NO_RULE
from samewise.engine.policy.comparing import COMPATIBLE
from samewise.engine.policy.rulebook import Rulebook
from samewise.schema.policy import Part, Policy, Rule

RULING = np.dtype(
    [
        ("left", "i4"),
        ("right", "i4"),
        ("score", "i2"),  # in 1/SCALE
        ("pair_rule", "i2"),  # that fired; past the last come the score, and then the LLM
        ("rule", "i2"),  # what stands in the way: a rule that objects, or a negative code
        ("band", "i1"),  # -1 for none
        ("action", "i1"),
        ("tied", "?"),  # they give one form of a value that could be shared
        ("decided", "?"),
        ("merged", "?"),
    ],
    align=True,
)
SCALE = 10_000
SEPARATE, KEEP, REVIEW, ASK, MERGE = range(5)
ALONE = -20  # codes, continuing those of the evidence kernels
INCOMPLETE = -21
_DIFFERS = -100

_ACTIONS = {"apart": SEPARATE, "keep": KEEP, "review": REVIEW, "ask": ASK, "merge": MERGE}
_DECIMALS = 9  # so that rounding errors cannot move a score across a boundary
_PAIRS_PER_TASK = 100_000


def differs_code(policy: Policy, value: str) -> int:
    return _DIFFERS - list(policy.values).index(value)


def differing_value(policy: Policy, code: int) -> str | None:
    return list(policy.values)[_DIFFERS - code] if code <= _DIFFERS else None


def _mean(columns: list[Floats], weights: list[float]) -> Floats:
    """Over those that are not NaN."""
    total, weight = np.zeros((2, len(columns[0])))
    for column, own in zip(columns, weights, strict=True):
        is_known = ~np.isnan(column)
        total += np.where(is_known, column * own, 0)
        weight += is_known * own
    mean = np.full(len(total), np.nan)
    np.divide(total, weight, out=mean, where=weight > 0)
    return mean


class Pairs:
    """Some pairs of nodes. Each value is compared once, and measured only where that matters."""

    def __init__(self, book: Rulebook, a: Ints, b: Ints) -> None:
        self._policy, self._holdings, self._a, self._b = book.policy, book.holdings, a, b
        self.agreement = cache(lambda name: book.holdings[name].agreement(a, b))
        self._measured = cache(lambda _: (np.full(len(a), np.nan), np.zeros(len(a), np.bool_)))

    def similarity(self, name: str, wanted: Mask) -> Floats:
        found, is_done = self._measured(name)
        at = np.flatnonzero(wanted & ~is_done)
        found[at] = self._holdings[name].similarity(self._a.take(at), self._b.take(at))
        is_done[at] = True
        return found

    def _differ(self, names: tuple[str, ...]) -> Mask:
        differ = np.zeros(len(self._a), np.bool_)
        for name in names:
            differ |= self.agreement(name) == 0
        return differ

    def _fires(self, rule: Rule, is_open: Mask) -> Mask:
        fires = is_open & ~self._differ(rule.unless_different)
        if rule.different:
            fires &= self._differ(rule.different)
        for name in rule.same:
            fires &= self.agreement(name) == 1
        for single in (self._holdings[name].single for name in rule.neither):
            fires &= (single.take(self._a) == -1) & (single.take(self._b) == -1)
        if rule.similar:
            found = self.similarity(rule.similar, fires).round(_DECIMALS)
            fires &= (found >= rule.at_least) & (found <= rule.at_most)
        return fires

    def part(self, part: Part, wanted: Mask) -> Floats:
        found = _mean(
            [self.similarity(name, wanted) for name in part.values], [1] * len(part.values)
        )
        return (
            np.where(np.isnan(self.agreement(part.needs)), np.nan, found) if part.needs else found
        )

    def _weighted(self, wanted: Mask) -> tuple[Floats, Ints]:
        """The score, and what keeps it from merging."""
        parts, obstacle = list(self._policy.parts.values()), np.full(len(wanted), NO_RULE, np.int32)
        found = [self.part(part, wanted) for part in parts]
        score = _mean(found, [part.weight for part in parts]) if parts else np.zeros(len(wanted))
        agreeing = np.sum([own > COMPATIBLE for own in found], axis=0)
        for part, own in zip(parts, found, strict=True):
            if part.alone == "review":
                obstacle[agreeing == (own > COMPATIBLE)] = ALONE
            if part.required:
                score[np.isnan(own)], obstacle[np.isnan(own)] = 0, INCOMPLETE
        for name in reversed(self._policy.unless_different):
            obstacle[self.agreement(name) == 0] = differs_code(self._policy, name)
        return np.nan_to_num(score), obstacle

    def _apply_bands(self, rulings: Table, score: Floats, wanted: Mask, obstacle: Ints) -> None:
        for at, band in reversed(list(enumerate(self._policy.bands))):
            is_within = wanted & (score >= band.at_least)
            rulings["band"][is_within], rulings["action"][is_within] = at, _ACTIONS[band.then]
        is_held = wanted & (rulings["action"] >= REVIEW) & (obstacle != NO_RULE)
        rulings["rule"][is_held] = obstacle[is_held]

    def rulings(self) -> Table:
        rules, size = self._policy.rules, len(self._a)
        rulings, stated = np.zeros(size, RULING), np.full(size, np.nan)
        rulings["left"], rulings["right"] = self._a, self._b
        rulings["rule"], rulings["band"] = NO_RULE, -1
        fired, by_score = np.full(size, len(rules), np.int16), np.ones(size, np.bool_)
        for at, rule in enumerate(rules):
            fires = self._fires(rule, fired == len(rules))
            fired[fires], by_score[fires] = at, rule.then is None
            rulings["action"][fires] = _ACTIONS[rule.then or "apart"]
            if rule.then == "apart":
                rulings["rule"][fires], stated[fires] = at, 0
            elif rule.confidence is not None:
                stated[fires] = rule.confidence
            elif rule.similar:
                stated[fires] = self.similarity(rule.similar, fires)[fires]
            elif not self._policy.parts:
                stated[fires] = 1
        weighted, obstacle = self._weighted(by_score | np.isnan(stated))
        by_rule = ~np.isnan(stated) & ~by_score
        score = np.where(by_rule, stated, np.fmax(stated, weighted)).round(_DECIMALS)
        self._apply_bands(rulings, score, by_score, obstacle)
        rulings["pair_rule"] = fired
        rulings["score"] = np.floor((score * SCALE).round(3))
        return rulings


def judge_by_rules(book: Rulebook, a: Ints, b: Ints) -> Table:
    """The rulings that come to something, and those on tied pairs."""

    def run(part: slice) -> Table:
        rulings = Pairs(book, a[part], b[part]).rulings()
        rulings["tied"] = book.share_a_watched_form(a[part], b[part])
        return rulings.compress((rulings["action"] > SEPARATE) | rulings["tied"])

    return np.concatenate(in_parallel(run, slices(len(a), _PAIRS_PER_TASK)))
