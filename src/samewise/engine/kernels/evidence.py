"""Compare two profiles, weigh what was found, and apply the rules.

A profile holds the distinct values of each slot, for a row, a record or a whole entity.
"""

from typing import NamedTuple

import numpy as np

from samewise.arrays.compiled import helper, inlined
from samewise.arrays.types import Ints, Row, Table
from samewise.fields.compare.dispatch import compare_unequal
from samewise.fields.compare.levels import (
    BIT,
    CLOSE,
    DIFFERENT,
    MISSING,
    NEITHER,
    OVERLAP,
    PART,
    SAME,
    VARIANT,
)
from samewise.fields.compare.spelling import spells_both
from samewise.fields.compare.store import Store
from samewise.fields.kind import (
    DISTINCTIVE,
    IDENTIFIES,
    LOCAL,
    NAME,
    ONLY_HELPS,
    SITE,
    SUPPORTS,
    VETO_ONLY,
)

VAGUE = (
    1 << 30
)  # set on a profile's value when the profile also holds a fuller form of it, or if it is an alias
VALUE_BITS = VAGUE - 1

SLOT = np.dtype(
    [
        ("comparer", "i4"),
        ("group", "i4"),  # slots of one group are adjacent
        ("role", "i4"),
        ("vetoes", "i4"),  # a bit for each level
        ("lifted_by", "i4"),
        ("swaps_with_next", "i4"),
        ("tells_from_related", "i4"),
        ("miss", "i4"),  # how rarely strangers differ
        ("match", "i4", (MISSING + 1,)),  # log-odds of each level
        ("related", "i4", (MISSING + 1,)),
    ]
)
FINDING = np.dtype([("level", "i2"), ("rarity", "i2"), ("bits", "i2")])
VERDICT = np.dtype(
    [("score", "i2"), ("strangers", "i2"), ("related", "i2"), ("rule", "i2"), ("swapped", "i2")]
)

# A verdict's rule is the slot that vetoed, or one of these.
NO_RULE = -1
NOT_DISTINCTIVE = -2
TOO_COMMON = -3
AMBIGUOUS = -4
SAME_SOURCE = -5
DECIDED_APART = -6
ELSEWHERE = -7
VOUCHED = -8  # of an edge: the LLM holds its ends to be the same

_NEVER = -10_000
_LIMIT = 500 * BIT
_SWAP_COST = 3 * BIT

# The score, the log-odds against being strangers and against being merely related, and the rule.
Verdict = tuple[int, int, int, int]


class Weights(NamedTuple):
    slots: Table
    ungrouped: int  # how many slots, names first, precede those in groups
    strangers_prior: int
    related_priors: tuple[int, int]  # for pairs that share no site or contact, and those that do
    merge_at: int
    needed: int  # agreement that singles out one entity in the world
    needed_by_name: int  # the same, when nothing but the name agrees


@helper
def doublings(count: int) -> int:
    steps = 0
    while count > 1:
        count, steps = count >> 1, steps + 1
    return steps


@helper
def _best_match(store: Store, slot: Row, left: Ints, right: Ints) -> tuple[int, int]:
    """The best level and rarity of any two values. Vague ones cannot hide a contradiction."""
    best = firm = (_NEVER + 0, MISSING + 0, 0)
    tries = 0
    for x in left:
        if x < 0:
            break
        for y in right:
            if y < 0:
                break
            a, b = x & VALUE_BITS, y & VALUE_BITS
            level, rarity, vaguer = SAME + 0, store.values[a]["rarity"] + 0, NEITHER + 0
            if a != b:
                level, rarity, vaguer = compare_unequal(store, slot["comparer"] + 0, a, b)
            if level == MISSING:
                continue
            tries += 1
            merit = slot["match"][level] + rarity - (slot["vetoes"] >> level & 1) * _LIMIT
            if merit > best[0]:
                best = merit, level, rarity
            names_the_other = not x & y & VAGUE and level <= CLOSE and vaguer == NEITHER
            if merit > firm[0] and (names_the_other or not (x | y) & VAGUE):
                firm = merit, level, rarity
    _, level, rarity = firm if OVERLAP <= firm[1] < MISSING else best
    return level, max(rarity - doublings(tries) * BIT // 2, 0)


@helper
def _note(finding: Row, level: int, rarity: int) -> None:
    finding["level"], finding["rarity"] = level, max(rarity, 0)


@helper
def _runs_together(store: Store, lone: Ints, both: Ints, at: int) -> bool:
    """Whether one profile's only name is the other's two names without a space."""
    if min(lone[at, 0], lone[at + 1, 0]) >= 0 or min(both[at, 0], both[at + 1, 0]) < 0:
        return False
    whole = max(lone[at, 0], lone[at + 1, 0])
    given, family = (
        store.values[both[at, 0] & VALUE_BITS],
        store.values[both[at + 1, 0] & VALUE_BITS],
    )
    return whole >= 0 and spells_both(store.text, store.values[whole & VALUE_BITS], given, family)


@inlined
def _try_swapped(store: Store, slots: Table, at: int, a: Ints, b: Ints, found: Table) -> bool:
    """Look for each family name among the other's given names. True if both were swapped."""
    given, family = found[at], found[at + 1]
    for lone, both in ((a, b), (b, a)):
        if _runs_together(store, lone, both, at):
            _note(given, CLOSE, store.values[both[at, 0] & VALUE_BITS]["rarity"] + 0)
            _note(family, CLOSE, store.values[both[at + 1, 0] & VALUE_BITS]["rarity"] + 0)
            return False
    one = _best_match(store, slots[at + 1], a[at], b[at + 1])
    two = _best_match(store, slots[at + 1], a[at + 1], b[at])
    left, right = a[at + 1], b[at]
    if (two[0], -two[1]) < (one[0], -one[1]):
        one, left, right = two, a[at], b[at + 1]
    if one[0] > PART:
        return False
    if given["level"] <= PART:
        if one[0] == PART:
            _note(family, PART, one[1])
        return False
    two = _best_match(store, slots[at], left, right)
    _note(family, one[0], one[1] - _SWAP_COST)
    _note(given, two[0], two[1] - _SWAP_COST)
    return two[0] <= PART


@helper
def _is_single(profile: Ints, at: int) -> bool:
    return bool(profile.shape[1] == 1 or profile[at, 1] < 0)


@helper
def compare_slots(
    store: Store, slots: Table, a: Ints, b: Ints, found: Table, first: int, end: int
) -> bool:
    """Fill `found` for a span of slots. True if one side has its names the wrong way round."""
    for at in range(first, end):
        x, y = a[at, 0], b[at, 0]
        if x < 0 or y < 0:
            level, rarity = MISSING + 0, 0
        elif x == y and _is_single(a, at) and _is_single(b, at):
            level, rarity = SAME + 0, store.values[x & VALUE_BITS]["rarity"] + 0
        else:
            level, rarity = _best_match(store, slots[at], a[at], b[at])
        _note(found[at], level, rarity)
    for at in range(first, end):
        if slots[at]["swaps_with_next"] and found[at + 1]["level"] > PART:
            return _try_swapped(store, slots, at, a, b, found)
    return False


@helper
def _evidence(slot: Row, finding: Row) -> tuple[int, int]:
    """Bits for being the same rather than strangers, and rather than related."""
    level, rarity = finding["level"], finding["rarity"] + 0
    if level == MISSING or slot["role"] & VETO_ONLY:
        return 0, 0
    match, related = slot["match"][level] + 0, slot["related"][level] + 0
    if level >= DIFFERENT:
        bits = min(match + slot["miss"], 0)
    else:
        floor = 0 if level == SAME else min(slot["match"][DIFFERENT] + slot["miss"], 0)
        bits = max(match + rarity, floor)
        related = max(related, -rarity)
    if slot["role"] & ONLY_HELPS:
        return max(bits, 0), 0
    return bits, (match - related) * slot["tells_from_related"]


@helper
def _pool(pool: tuple[int, int, int], bits: int) -> tuple[int, int, int]:
    return max(pool[0], bits), min(pool[1], bits), pool[2] + bits


@helper
def _pooled(pool: tuple[int, int, int]) -> int:
    """A group's best and worst evidence count in full, and the rest a quarter."""
    best, worst, total = pool
    return best + worst + (total - best - worst) // 4


@helper
def _lifted(slots: Table, found: Table, end: int) -> int:
    """The roles in which findings lift vetoes. Three rare agreements count as an identifier."""
    roles = rare_agreements = 0
    names_agree = slots[0]["role"] & NAME > 0
    for at in range(end):
        level, rarity, role = found[at]["level"], found[at]["rarity"], slots[at]["role"] + 0
        if role & NAME:
            names_agree &= level <= VARIANT
        elif level <= PART and rarity >= 8 * BIT and not (level == CLOSE and role & DISTINCTIVE):
            roles |= role & (DISTINCTIVE | IDENTIFIES | SUPPORTS | LOCAL)
            rare_agreements += role & DISTINCTIVE > 0 and rarity >= 13 * BIT
    return roles | IDENTIFIES if rare_agreements + names_agree >= 3 else roles


@helper
def first_veto(slots: Table, found: Table, end: int, assumed: int) -> int:
    """The first slot before `end` whose veto stands, if the `assumed` roles lift vetoes too."""
    for at in range(end):
        is_broken = slots[at]["vetoes"] >> found[at]["level"] & 1
        if is_broken and not slots[at]["lifted_by"] & (assumed | _lifted(slots, found, end)):
            return at
    return NO_RULE


@helper
def _rule(weights: Weights, found: Table, agreement: int, beyond_name: int) -> int:
    veto, distinctive = first_veto(weights.slots, found, len(found), 0), 0
    if veto != NO_RULE:
        return veto
    contradicted = 0
    for at in range(len(found)):
        distinctive |= weights.slots[at]["role"] & DISTINCTIVE * (found[at]["bits"] > 0)
        contradicted |= weights.slots[at]["role"] * (found[at]["level"] == DIFFERENT)
    is_elsewhere = contradicted & (SITE | LOCAL) == SITE | LOCAL
    if is_elsewhere and not _lifted(weights.slots, found, len(found)):
        return ELSEWHERE
    if not distinctive:
        return NOT_DISTINCTIVE
    needed = weights.needed if beyond_name >= 4 * BIT else weights.needed_by_name
    return TOO_COMMON if agreement < needed else NO_RULE


@helper
def is_near(slots: Table, found: Table) -> int:
    """1 if the two share a site or a contact, and are not known to be at different sites."""
    near = 0
    for at in range(len(slots)):
        if found[at]["level"] <= PART:
            near |= slots[at]["role"] & SUPPORTS > 0
        elif found[at]["level"] != MISSING and slots[at]["role"] & SITE:
            return 0
    return near


@helper
def weigh(weights: Weights, found: Table, penalty: int) -> Verdict:
    """Two records are the same only if that beats both "strangers" and "merely related"."""
    slots = weights.slots
    strangers, related = weights.strangers_prior - penalty, 0
    agreement = beyond_name = 0
    pool = related_pool = (0, 0, 0)
    for at in range(len(slots)):
        bits, related_bits = _evidence(slots[at], found[at])
        found[at]["bits"] = bits
        pool, related_pool = _pool(pool, bits), _pool(related_pool, related_bits)
        if at + 1 == len(slots) or slots[at + 1]["group"] != slots[at]["group"]:
            group = _pooled(pool)
            strangers, related = strangers + group, related + _pooled(related_pool)
            agreement += max(group, 0)
            beyond_name += 0 if slots[at]["role"] & NAME else max(group, 0)
            pool = related_pool = (0, 0, 0)
    related += weights.related_priors[is_near(slots, found)]
    strangers, related = min(max(strangers, -_LIMIT), _LIMIT), min(max(related, -_LIMIT), _LIMIT)
    score, rule = min(strangers, related), _rule(weights, found, agreement, beyond_name)
    if rule != NO_RULE:
        score = min(score, weights.merge_at - BIT)
    return score, strangers, related, rule
