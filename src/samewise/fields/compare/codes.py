"""Compare values that are read letter by letter: phones, emails, postcodes and other codes."""

from samewise.arrays.compiled import helper
from samewise.arrays.types import Bytes, Row
from samewise.fields.compare.levels import (
    BIT,
    CLOSE,
    CONFLICT,
    DIFFERENT,
    MISSING,
    NEITHER,
    OVERLAP,
    SAME,
    VARIANT,
    Match,
)
from samewise.fields.compare.spelling import shared_prefix, slips_between
from samewise.fields.compare.store import JURISDICTION, SCHEME, Store

_SMALL_A = ord("a")
_NEIGHBOURS = 6 * BIT  # a code has about 64 others one slip away


@helper
def _lacks_prefix(text: Bytes, short: Row, long: Row) -> bool:
    """Whether `short` is `long` less a dialling code or the letters before a number."""
    size, extra = short["size"] + 0, long["size"] - short["size"]
    if extra <= 0 or size < 5 or text[short["start"]] >= _SMALL_A:
        return False
    if size < 7 and text[long["start"] + extra - 1] < _SMALL_A:
        return False
    return bool(shared_prefix(text, short["start"] + 0, long["start"] + extra, size) == size)


@helper
def compare_codes(text: Bytes, a: Row, b: Row) -> Match:
    rarity = min(a["rarity"], b["rarity"]) + 0
    distance = slips_between(text, a, b)
    if distance == 0:
        return SAME, rarity, NEITHER
    if _lacks_prefix(text, a, b) or _lacks_prefix(text, b, a):
        return VARIANT, rarity, NEITHER
    if distance == 1 and max(a["size"], b["size"]) >= 4:
        return CLOSE, max(rarity - _NEIGHBOURS, 0), NEITHER
    return DIFFERENT, 0, NEITHER


@helper
def compare_postcodes(text: Bytes, a: Row, b: Row) -> Match:
    """Postcodes that start alike are near each other."""
    found = compare_codes(text, a, b)
    limit = min(a["size"], b["size"]) + 0
    if found[0] == DIFFERENT and shared_prefix(text, a["start"] + 0, b["start"] + 0, limit) >= 3:
        return OVERLAP, min(a["rarity"], b["rarity"]) * 3 // 5, NEITHER
    return found


@helper
def _qualifiers_differ(store: Store, a: Row, b: Row, flag: int) -> bool:
    for i in range(a["first"] + 1, a["first"] + a["count"]):
        for j in range(b["first"] + 1, b["first"] + b["count"]):
            if store.words[i]["flags"] & store.words[j]["flags"] & flag:
                return bool(store.words[i]["hash"] != store.words[j]["hash"])
    return False


@helper
def compare_identifiers(store: Store, a: Row, b: Row) -> Match:
    """Numbers of two schemes say nothing. Numbers of two jurisdictions are an OVERLAP."""
    if _qualifiers_differ(store, a, b, SCHEME):
        return MISSING, 0, NEITHER
    if _qualifiers_differ(store, a, b, JURISDICTION):
        same_number = store.words[a["first"]]["hash"] == store.words[b["first"]]["hash"]
        return MISSING if same_number else OVERLAP, 0, NEITHER
    return compare_codes(store.text, store.words[a["first"]], store.words[b["first"]])


@helper
def compare_legal_forms(store: Store, a: Row, b: Row) -> Match:
    """Each has three words: the form, its family, and whether it is a partnership."""
    if store.words[a["first"] + 2]["hash"] != store.words[b["first"] + 2]["hash"]:
        return CONFLICT, 0, NEITHER
    same_family = store.words[a["first"] + 1]["hash"] == store.words[b["first"] + 1]["hash"]
    return (VARIANT, BIT, NEITHER) if same_family else (DIFFERENT, 0, NEITHER)


@helper
def is_other_series(store: Store, a: Row, b: Row) -> bool:
    """As 1-2 and 2-1, or 1-10 and 11-0."""
    differs = False
    for at in range(a["count"] if a["count"] == b["count"] > 1 else 0):
        differs |= store.words[a["first"] + at]["hash"] != store.words[b["first"] + at]["hash"]
    return differs
