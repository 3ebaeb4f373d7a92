"""When two different words may stand for the same one."""

from samewise.arrays.compiled import helper
from samewise.arrays.types import Bytes, Row
from samewise.arrays.words import HAS_DIGIT
from samewise.fields.compare.levels import BIT
from samewise.fields.compare.spelling import begins, contracts, slips_between, sound, syllables
from samewise.fields.compare.store import KNOWN

UNLISTED_NAME_BITS = 19
_COMMON = 10 * BIT
_TWO_CONSONANTS, _THREE_CONSONANTS = 1 << 5, 1 << 10


@helper
def typo_rarity(a: Row, b: Row) -> int:
    """A typo is as telling as the word it garbles, unless both spellings are common."""
    commoner, rarer = min(a["rarity"], b["rarity"]), max(a["rarity"], b["rarity"])
    return int(max(min(commoner - BIT, rarer - 5 * BIT), BIT))


@helper
def are_established(a: Row, b: Row) -> bool:
    """Both are words in their own right, in the world or in this data."""
    both_common = max(a["rarity"], b["rarity"]) < min(
        _COMMON, min(a["rarity"], b["rarity"]) + 2 * BIT
    )
    return bool(a["flags"] & b["flags"] & KNOWN or both_common)


@helper
def is_typo(text: Bytes, a: Row, b: Row) -> bool:
    """One slip in a word of four letters, or two in one of seven. Numbers have no typos."""
    longest = max(a["size"], b["size"])
    if longest < 4 or a["flags"] & b["flags"] & HAS_DIGIT:
        return False
    if (a["flags"] | b["flags"]) & HAS_DIGIT and a["size"] != b["size"]:
        return False
    return bool(slips_between(text, a, b) <= 1 + (longest >= 7 and a["size"] + b["size"] > 13))


@helper
def is_short_typo(text: Bytes, a: Row, b: Row) -> bool:
    """In three letters, a slip counts only if it turns a usual name into no name at all."""
    is_no_name = max(a["prior"], b["prior"]) >= UNLISTED_NAME_BITS * BIT
    if a["size"] != 3 or b["size"] != 3 or not is_no_name or not (a["flags"] | b["flags"]) & KNOWN:
        return False
    return bool(slips_between(text, a, b) == 1)


@helper
def sound_alike(text: Bytes, a: Row, b: Row, distance: int, established: bool) -> bool:
    """Names with the same consonants. The fewer those are, the closer the spelling must be."""
    longest = max(a["size"], b["size"])
    if (distance > 2 and (established or longest < 6)) or abs(a["size"] - b["size"]) > 3:
        return False
    a_syllables, b_syllables = syllables(text, a), syllables(text, b)
    if distance > 2 and a_syllables != b_syllables and min(a_syllables, b_syllables) > 1:
        return False  # Mohamed is not Mahmoud
    code = sound(text, a)
    if code < _TWO_CONSONANTS or (a["flags"] | b["flags"]) & HAS_DIGIT or code != sound(text, b):
        return False
    return bool(code >= _THREE_CONSONANTS or (longest >= 5 and distance <= 2 - established))


@helper
def abbreviates(text: Bytes, short: Row, long: Row, shortest: int) -> bool:
    if short["size"] < shortest or long["size"] < short["size"] + 2 or not long["flags"] & KNOWN:
        return False
    return begins(text, short, long) or contracts(text, short, long)
