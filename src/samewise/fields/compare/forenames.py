"""Compare given and middle names."""

from samewise.arrays.compiled import helper
from samewise.arrays.types import Longs, Row
from samewise.fields.compare.levels import (
    BIT,
    CLOSE,
    CONFLICT,
    DIFFERENT,
    LEFT,
    NEITHER,
    OVERLAP,
    PART,
    RIGHT,
    SAME,
    VARIANT,
    Match,
)
from samewise.fields.compare.likeness import (
    are_established,
    is_short_typo,
    is_typo,
    sound_alike,
    typo_rarity,
)
from samewise.fields.compare.spelling import begins, slips_between
from samewise.fields.compare.store import FEMALE, HAS_NICKNAMES, KNOWN, MALE, Store


@helper
def _holds(keys: Longs, key: int) -> bool:
    low, high = 0, len(keys)
    while low < high:
        middle = (low + high) // 2
        if keys[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low < len(keys) and keys[low] == key


@helper
def _relate(store: Store, a: Row, b: Row) -> tuple[int, int]:
    """The level and rarity of two single names."""
    rarity = min(a["rarity"], b["rarity"]) + 0
    short, long = (a, b) if a["size"] <= b["size"] else (b, a)
    if short["size"] == 1:
        same_initial = store.text[a["start"]] == store.text[b["start"]]
        return (PART, 4 * BIT) if same_initial else (DIFFERENT, 0)
    if a["hash"] == b["hash"]:
        return SAME, rarity
    both, either = a["flags"] & b["flags"], a["flags"] | b["flags"]
    pair = a["hash"] + b["hash"]
    if both & HAS_NICKNAMES and _holds(store.nicknames, pair):
        return VARIANT, max(rarity - BIT, BIT)
    if either & MALE and either & FEMALE:
        return (OVERLAP, BIT) if is_typo(store.text, a, b) else (DIFFERENT, 0)
    established = are_established(a, b)
    distance = slips_between(store.text, a, b)
    if sound_alike(store.text, a, b, distance, established):
        return CLOSE, max(rarity - BIT, BIT)
    if not established and (is_typo(store.text, a, b) or is_short_typo(store.text, a, b)):
        return CLOSE, typo_rarity(a, b)
    if short["size"] >= 3 and begins(store.text, short, long):
        return VARIANT, typo_rarity(a, b)
    if both & HAS_NICKNAMES and _holds(store.nicknames, pair + 1):
        return PART, min(rarity, 6 * BIT)
    return (OVERLAP, typo_rarity(a, b)) if distance == 1 else (DIFFERENT, 0)


@helper
def _best_later_match(store: Store, word: Row, value: Row, used: int) -> tuple[int, int, int]:
    """The best relation of `word` to a middle name of `value` that is not used, and its bit."""
    best = (DIFFERENT + 0, 0, 0)
    for index in range(1, value["count"]):
        level, rarity = _relate(store, word, store.words[value["first"] + index])
        if level < best[0] and not used >> index & 1:
            best = level, rarity, 1 << index
    return best


@helper
def _middle_names(store: Store, fewer: Row, more: Row) -> int:
    """What the middle names add, or -1 if one of them has no counterpart."""
    added = used = 0
    for index in range(fewer["first"] + 1, fewer["first"] + fewer["count"]):
        level, rarity, match = _best_later_match(store, store.words[index], more, used)
        if level > PART:
            return -1
        added, used = added + rarity * 3 // 4, used | match
    return added


@helper
def _misspelt(a: Row, b: Row) -> int:
    """A misspelling is the vaguer side: it may be as close to another name."""
    if not (a["flags"] ^ b["flags"]) & KNOWN:
        return NEITHER
    return RIGHT if a["flags"] & KNOWN else LEFT


@helper
def compare_forenames(store: Store, a: Row, b: Row) -> Match:
    """A missing middle name is no contradiction. Another middle name is."""
    if a["count"] != b["count"] and slips_between(store.text, a, b) == 0:
        return SAME, min(a["rarity"], b["rarity"]), NEITHER
    x, y = store.words[a["first"]], store.words[b["first"]]
    level, rarity = _relate(store, x, y)
    shorter = LEFT if a["size"] < b["size"] else RIGHT if b["size"] < a["size"] else NEITHER
    if level <= PART:
        added = (
            _middle_names(store, a, b) if a["count"] <= b["count"] else _middle_names(store, b, a)
        )
        if added < 0:
            return CONFLICT, 0, NEITHER
        if level == CLOSE and a["count"] == b["count"]:
            return level, rarity + added, _misspelt(x, y)
        return level, rarity + added, shorter
    if a["count"] != b["count"] and a["size"] > 4 and slips_between(store.text, a, b) == 1:
        return CLOSE, typo_rarity(a, b), NEITHER
    for word, other in ((x, b), (y, a)):  # someone who goes by a middle name
        as_middle, middle_rarity, _ = _best_later_match(store, word, other, 0)
        if as_middle < PART:
            return PART, middle_rarity, shorter if a["count"] != b["count"] else NEITHER
    return level, rarity, NEITHER
