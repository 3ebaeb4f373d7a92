"""Compare two values word by word, in any order, weighing each word by its rarity."""

from samewise.arrays.compiled import helper
from samewise.arrays.types import Bytes, Row
from samewise.arrays.words import HAS_DIGIT
from samewise.fields.compare.levels import (
    BIT,
    CLOSE,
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
from samewise.fields.compare.spelling import begins, contracts, shared_prefix, slips_between
from samewise.fields.compare.store import FILLER, KNOWN, Store

# Which words of each side are matched (a bit each), the rarest match, the sum of all matches,
# and the loosest level that was needed.
Alignment = tuple[int, int, int, int, int]

_NEARLY_UNIQUE = 10 * BIT  # what a company name adds to its words when all of them match


@helper
def pooled(rarest: int, total: int) -> int:
    """The rarity of several words together. They are not independent, so all but one count less."""
    return rarest + (total - rarest) * 3 // 4


@helper
def typo_rarity(a: Row, b: Row) -> int:
    """A typo is as telling as the word it garbles, unless both spellings are common."""
    commoner, rarer = min(a["rarity"], b["rarity"]), max(a["rarity"], b["rarity"])
    return int(max(min(commoner - BIT, rarer - 5 * BIT), BIT))


@helper
def is_typo(text: Bytes, a: Row, b: Row) -> bool:
    """One slip in a word of four letters, or two in one of seven. Numbers have no typos."""
    longest = max(a["size"], b["size"])
    if longest < 4 or a["flags"] & b["flags"] & HAS_DIGIT:
        return False
    if (a["flags"] | b["flags"]) & HAS_DIGIT and a["size"] != b["size"]:
        return False
    return bool(slips_between(text, a, b) <= 1 + (longest >= 7))


@helper
def _abbreviates(text: Bytes, short: Row, long: Row) -> bool:
    if short["size"] < 3 or long["size"] < short["size"] + 2 or not long["flags"] & KNOWN:
        return False
    return begins(text, short, long) or contracts(text, short, long)


@helper
def _with_match(found: Alignment, a_words: int, b_words: int, rarity: int, level: int) -> Alignment:
    a_used, b_used, rarest, total, loosest = found
    rarest, loosest = max(rarest, rarity), max(loosest, level)
    return a_used | a_words, b_used | b_words, rarest, total + rarity, loosest


@helper
def _match_words(store: Store, a: Row, b: Row, found: Alignment, level: int) -> Alignment:
    """Pair off free words that are equal (SAME), typos (CLOSE) or abbreviations (VARIANT)."""
    for i in range(a["count"]):
        for j in range(b["count"]):
            if (found[0] >> i | found[1] >> j) & 1:
                continue
            x, y = store.words[a["first"] + i], store.words[b["first"] + j]
            if level == SAME:
                matches, rarity = x["hash"] == y["hash"], min(x["rarity"], y["rarity"]) + 0
            elif level == CLOSE:
                matches, rarity = is_typo(store.text, x, y), typo_rarity(x, y)
            else:
                matches = _abbreviates(store.text, x, y) or _abbreviates(store.text, y, x)
                rarity = typo_rarity(x, y)
            if matches:
                found = _with_match(found, 1 << i, 1 << j, rarity, level)
    return found


@helper
def _run_spelling(store: Store, word: Row, value: Row, used: int, initials: bool) -> int:
    """The run of two or more free words that `word` spells in full, or by their initials."""
    for first in range(value["count"] - 1):
        spelled, run = 0, 0
        for index in range(first, value["count"]):
            piece = store.words[value["first"] + index]
            size = 1 if initials else piece["size"] + 0
            if used >> index & 1 or spelled + size > word["size"]:
                break
            if shared_prefix(store.text, word["start"] + spelled, piece["start"] + 0, size) < size:
                break
            spelled, run = spelled + size, run | 1 << index
            if spelled == word["size"] and index > first:
                return run
    return 0


@helper
def _match_runs(store: Store, a: Row, b: Row, found: Alignment, initials: bool) -> Alignment:
    """Match words of `a` to runs of `b`. The sides come back swapped, ready for the other way."""
    for i in range(a["count"]):
        word = store.words[a["first"] + i]
        run = 0 if found[0] >> i & 1 else _run_spelling(store, word, b, found[1], initials)
        if run:
            rarity = min(word["rarity"], word["size"] * (3 if initials else 2) * BIT)
            found = _with_match(found, 1 << i, run, rarity, PART if initials else SAME)
    return found[1], found[0], found[2], found[3], found[4]


@helper
def _align(store: Store, a: Row, b: Row, is_company: bool) -> Alignment:
    found = (0, 0, 0, 0, 0)
    for level in range(VARIANT + 1 if is_company else VARIANT):
        found = _match_words(store, a, b, found, level)
        if found[0] + 1 == 1 << a["count"] or found[1] + 1 == 1 << b["count"]:
            break
        if level != CLOSE:
            found = _match_runs(store, a, b, found, level == VARIANT)
            found = _match_runs(store, b, a, found, level == VARIANT)
    return found


@helper
def _leftovers(store: Store, value: Row, used: int) -> tuple[int, int, bool]:
    """Of the unmatched words: the rarest that is no filler, their count, and if any is a number."""
    rarest = count = flags = 0
    for index in range(value["count"]):
        if not used >> index & 1:
            word = store.words[value["first"] + index]
            count, flags = count + 1, flags | word["flags"]
            if not word["flags"] & FILLER:
                rarest = max(rarest, word["rarity"], 1)
    return rarest, count, bool(flags & HAS_DIGIT)


@helper
def compare_words(store: Store, a: Row, b: Row, is_company: bool) -> Match:
    """Company names may also be abbreviated, and their numbers and rarest words must be shared."""
    whole_slips = slips_between(store.text, a, b)
    if whole_slips == 0:
        return SAME, min(a["rarity"], b["rarity"]), NEITHER
    a_used, b_used, rarest, total, level = _align(store, a, b, is_company)
    a_left, a_count, a_number = _leftovers(store, a, a_used)
    b_left, b_count, b_number = _leftovers(store, b, b_used)
    as_a_whole = min(a["rarity"], b["rarity"]) + 0
    rarity = min(pooled(rarest, total), max(a["rarity"], b["rarity"]))
    nearly_whole = min(as_a_whole, rarity + is_company * _NEARLY_UNIQUE)
    if a_count + b_count == 0:
        return level, rarity if level == PART else nearly_whole, NEITHER
    space_moved = a_count + b_count > 2 and min(a_count, b_count) > 0
    if space_moved and whole_slips <= min(a["size"] // 6, 2) and not (a_number or b_number):
        return CLOSE, typo_rarity(a, b), NEITHER
    if a_used == 0:
        return DIFFERENT, 0, NEITHER
    if a_left + b_left == 0:
        return max(level, VARIANT), rarity if level == PART else nearly_whole, NEITHER
    if min(a_left, b_left) == 0:
        says_more = a_number or b_number or rarest + 5 * BIT < max(a_left, b_left)
        if is_company and says_more:
            return OVERLAP, rarity, NEITHER
        return PART, rarity, RIGHT if a_left else LEFT
    if max(rarest + 2 * BIT, 0 if is_company else rarity) >= min(a_left, b_left):
        return OVERLAP, rarity, NEITHER
    return DIFFERENT, 0, NEITHER
