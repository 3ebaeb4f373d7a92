"""Say in words what a policy ruled, and which of its rulings wait for someone."""

import numpy as np

from samewise.arrays.hashing import distinct, mixed
from samewise.arrays.types import Ints, Row, Table
from samewise.engine.kernels.evidence import DECIDED_APART, NO_RULE, SAME_SOURCE
from samewise.engine.obstacle_words import OBSTACLES
from samewise.engine.policy.judging import (
    ALONE,
    ASK,
    INCOMPLETE,
    KEEP,
    REVIEW,
    SEPARATE,
    differing_value,
)
from samewise.engine.policy.rulebook import Rulebook
from samewise.schema.policy import Policy

BY_SCORE = "weighted score"


def waiting(policy: Policy, edges: Table) -> Ints:
    """For edges between two entities: SEPARATE, KEEP, REVIEW or ASK."""
    vetoes = [at for at, rule in enumerate(policy.rules) if rule.then == "apart"]
    action, obstacle = edges["action"].astype(np.int32), edges["rule"]
    action[(action > ASK) | ((action > KEEP) & (obstacle != NO_RULE))] = REVIEW
    action[np.isin(obstacle, [DECIDED_APART, SAME_SOURCE, *vetoes])] = SEPARATE
    return action


def rule_name(policy: Policy, fired: int) -> str:
    return policy.rules[fired].name if fired < len(policy.rules) else BY_SCORE


def describe_obstacle(policy: Policy, code: int) -> str | None:
    if code >= 0:
        return (
            f"{'veto' if policy.rules[code].then == 'apart' else 'rule'}: {policy.rules[code].name}"
        )
    if value := differing_value(policy, code):
        return f"they or their entities differ in {value}"
    if code == ALONE:
        lone = (name for name, part in policy.parts.items() if part.alone == "review")
        return f"they match on {' or '.join(lone)} alone"
    if code == INCOMPLETE:
        needed = (v for part in policy.parts.values() if part.required for v in part.values)
        return f"one of them lacks {' or '.join(needed)}"
    return OBSTACLES.get(code)


def describe_ruling(policy: Policy, ruling: Row) -> str:
    fired, obstacle = int(ruling["pair_rule"]), int(ruling["rule"])
    objection = describe_obstacle(policy, obstacle)
    if objection and obstacle == fired:
        return objection
    words = f"rule: {rule_name(policy, fired)}" if fired < len(policy.rules) else BY_SCORE
    if ruling["band"] >= 0:
        words += f"; band: {policy.bands[ruling['band']].name}"
    elif fired >= len(policy.rules):
        words = "no rule fires" + ", and the score is below every band" * bool(policy.bands)
    return f"{words}; but {objection}" if objection else words


def describe_rulings(book: Rulebook, edges: Table) -> tuple[list[str], Ints]:
    """The distinct descriptions of these edges, and which of them each has."""
    pattern = (edges["pair_rule"].astype(np.int64) * 256 + edges["band"] << 20) + edges["rule"]
    patterns = distinct(mixed(pattern))
    return [describe_ruling(book.policy, edges[at]) for at in patterns.firsts], patterns.codes
