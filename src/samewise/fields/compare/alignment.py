"""Compare two values word by word, in any order, weighing each word by its rarity."""

from samewise.arrays.compiled import helper
from samewise.arrays.types import Bytes, Row
from samewise.arrays.words import HAS_DIGIT
from samewise.fields.compare.comparers import COMPANY, FAMILY_NAME, WORDS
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
    abbreviates,
    are_established,
    is_short_typo,
    is_typo,
    sound_alike,
    typo_rarity,
)
from samewise.fields.compare.spelling import shared_prefix, slips_between
from samewise.fields.compare.store import BRACKETED, FILLER, SIBLING_MARK, Store

# Which words of each side are matched (a bit each), the rarest match, the sum of all matches,
# and the loosest level that was needed.
Alignment = tuple[int, int, int, int, int]

_LONG_FILLER = len("group")
_GENERIC = 10 * BIT  # a word that one company in a thousand has
_NEARLY_UNIQUE = 10 * BIT  # what a company name adds to its words when all of them match


@helper
def pooled(rarest: int, total: int) -> int:
    """The rarity of several words together. They are not independent, so all but one count less."""
    return rarest + (total - rarest) * 3 // 4


@helper
def _with_match(found: Alignment, a_words: int, b_words: int, rarity: int, level: int) -> Alignment:
    a_used, b_used, rarest, total, loosest = found
    rarest, loosest = max(rarest, rarity), max(loosest, level)
    return a_used | a_words, b_used | b_words, rarest, total + rarity, loosest


@helper
def _is_close(text: Bytes, a: Row, b: Row, comparer: int) -> bool:
    """Among short family names one letter matters: Wang is not Yang."""
    if comparer != FAMILY_NAME:
        return is_typo(text, a, b)
    established = are_established(a, b)
    if established and max(a["size"], b["size"]) <= 4:
        return False
    if is_typo(text, a, b) or is_short_typo(text, a, b):
        return True
    return not established and sound_alike(text, a, b, slips_between(text, a, b), established)


@helper
def _match_words(
    store: Store, a: Row, b: Row, found: Alignment, level: int, comparer: int
) -> Alignment:
    """Pair off free words that are equal (SAME), typos (CLOSE) or abbreviations (VARIANT)."""
    shortest = 2 if found[0] & (found[0] - 1) else 3  # two matched words vouch for "El"
    for i in range(a["count"]):
        for j in range(b["count"]):
            if (found[0] >> i | found[1] >> j) & 1:
                continue
            x, y = store.words[a["first"] + i], store.words[b["first"] + j]
            if level == SAME:
                matches = x["hash"] == y["hash"]
            elif level == CLOSE:
                matches = not x["flags"] & y["flags"] & SIBLING_MARK and _is_close(
                    store.text, x, y, comparer
                )
            else:
                matches = abbreviates(store.text, x, y, shortest) or abbreviates(
                    store.text, y, x, shortest
                )
            if matches:
                rarity = min(x["rarity"], y["rarity"]) + 0 if level == SAME else typo_rarity(x, y)
                found = _with_match(found, 1 << i, 1 << j, rarity, level)
    return found


@helper
def _run_spelling(store: Store, word: Row, value: Row, used: int, initials: bool) -> int:
    """The run of two or more free words that `word` spells in full, or by their initials."""
    initial = store.text[word["start"]]
    for first in range(value["count"] - 1):
        if store.text[store.words[value["first"] + first]["start"]] != initial:
            continue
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
            level = SAME if not initials else VARIANT if found[0] else PART
            found = _with_match(found, 1 << i, run, rarity, level)
    return found[1], found[0], found[2], found[3], found[4]


@helper
def _align(store: Store, a: Row, b: Row, comparer: int) -> Alignment:
    found = (0, 0, 0, 0, 0)
    for level in range(VARIANT + 1 if comparer == COMPANY else VARIANT):
        found = _match_words(store, a, b, found, level, comparer)
        if found[0] + 1 == 1 << a["count"] or found[1] + 1 == 1 << b["count"]:
            break
        if level != CLOSE:
            found = _match_runs(store, a, b, found, level == VARIANT)
            found = _match_runs(store, b, a, found, level == VARIANT)
    return found


@helper
def _repeats_a_match(store: Store, value: Row, used: int, word: Row) -> bool:
    """As the second "Tarn" of "Tarn House Tarn", or the "TPW" of "Tarn Pump Works TPW"."""
    for index in range(value["count"]):
        if used >> index & 1 and store.words[value["first"] + index]["hash"] == word["hash"]:
            return True
    return word["size"] > 2 and _run_spelling(store, word, value, ~used, True) > 0


@helper
def _leftovers(store: Store, value: Row, used: int) -> tuple[int, int, int]:
    """Of the unmatched words: the rarest that adds something, their count, and their flags."""
    rarest = count = flags = 0
    for index in range(value["count"]):
        if not used >> index & 1:
            word = store.words[value["first"] + index]
            count += 1
            flags |= word["flags"] & BRACKETED
            if word["size"] >= _LONG_FILLER and not word["flags"] & BRACKETED:
                flags |= word["flags"] & FILLER
            if not word["flags"] & FILLER and not _repeats_a_match(store, value, used, word):
                rarest, flags = max(rarest, word["rarity"], 1), flags | word["flags"]
    return rarest, count, flags


@helper
def compare_words(store: Store, a: Row, b: Row, comparer: int) -> Match:
    """In a company's name, an extra number, place or rarer word marks a sibling."""
    whole_slips, as_a_whole = slips_between(store.text, a, b), min(a["rarity"], b["rarity"]) + 0
    if whole_slips == 0:
        return SAME, as_a_whole, NEITHER
    if whole_slips > 2 and a["count"] + b["count"] == 2 and comparer == WORDS:
        return DIFFERENT, 0, NEITHER
    is_company = comparer == COMPANY
    a_used, b_used, rarest, total, level = _align(store, a, b, comparer)
    a_left, a_count, a_flags = _leftovers(store, a, a_used)
    b_left, b_count, b_flags = _leftovers(store, b, b_used)
    rarity = min(pooled(rarest, total), max(a["rarity"], b["rarity"]))
    marks_sibling = (a_flags | b_flags) & (HAS_DIGIT | SIBLING_MARK)
    space_moved = a_count + b_count > 2 and min(a_count, b_count) > 0 and not marks_sibling
    if space_moved and whole_slips <= min(min(a["size"], b["size"]) // 6, 2):
        return CLOSE, typo_rarity(a, b), NEITHER
    if a_used == 0:
        return DIFFERENT, 0, NEITHER
    if a_flags & b_flags & BRACKETED and not a_flags & b_flags & SIBLING_MARK:
        return OVERLAP, rarity, NEITHER
    if a_left + b_left == 0:
        if level == PART:  # an acronym of the whole name, which many names have
            return VARIANT if min(a["size"], b["size"]) > 2 else PART, rarity, NEITHER
        rarity = min(as_a_whole, rarity + is_company * _NEARLY_UNIQUE)
        return max(level, VARIANT if a_count + b_count else SAME), rarity, NEITHER
    if min(a_left, b_left) == 0:
        vaguer = RIGHT if a_left else LEFT
        replaces_filler = (b_flags if a_left else a_flags) & FILLER  # Tarn Holdings, Tarn Services
        if is_company and (
            marks_sibling or replaces_filler or rarest + 5 * BIT < max(a_left, b_left)
        ):
            return OVERLAP, rarity, vaguer
        if is_company and level != PART and max(a_left, b_left) <= min(_GENERIC, rarity - 2 * BIT):
            return VARIANT, min(as_a_whole, rarity + _NEARLY_UNIQUE // 2), vaguer
        return PART, rarity, vaguer
    if max(rarest + 2 * BIT, rarity - is_company * 6 * BIT) < min(a_left, b_left):
        return DIFFERENT, 0, NEITHER
    return (
        (CONFLICT, 0, NEITHER) if a_flags & b_flags & SIBLING_MARK else (OVERLAP, rarity, NEITHER)
    )
