"""Comparisons of two spans of text."""

from samewise.arrays.compiled import helper
from samewise.arrays.types import Bytes, Row

_VOWELS = sum(1 << (letter & 31) for letter in b"aeiouy")
_SILENT = _VOWELS | sum(1 << (letter & 31) for letter in b"hw")
_C, _F, _G, _H, _J, _K, _P, _Q, _S, _V, _Z = b"cfghjkpqsvz"


@helper
def shared_prefix(text: Bytes, a: int, b: int, limit: int) -> int:
    """How many letters agree from positions a and b, up to `limit`."""
    size = 0
    while size < limit and text[a + size] == text[b + size]:
        size += 1
    return size


@helper
def _within_one_slip(text: Bytes, a: int, a_end: int, b: int, b_end: int) -> bool:
    if abs((a_end - a) - (b_end - b)) > 1:
        return False
    while a < a_end and b < b_end and text[a] == text[b]:
        a, b = a + 1, b + 1
    while a < a_end and b < b_end and text[a_end - 1] == text[b_end - 1]:
        a_end, b_end = a_end - 1, b_end - 1
    if a_end - a == 2 and b_end - b == 2:
        return bool(text[a] == text[b + 1] and text[a + 1] == text[b])
    return a_end - a < 2 and b_end - b < 2


@helper
def slips(text: Bytes, a: int, a_size: int, b: int, b_size: int) -> int:
    """Letters added, lost, changed or swapped with a neighbour: 0, 1, 2, or 3 for more."""
    if abs(a_size - b_size) > 2:
        return 3
    a_end, b_end = a + a_size, b + b_size
    shared = shared_prefix(text, a, b, min(a_size, b_size))
    a, b = a + shared, b + shared
    if a == a_end or b == b_end:
        return abs(a_size - b_size)
    if _within_one_slip(text, a, a_end, b, b_end):
        return 1
    swapped = a + 1 < a_end and b + 1 < b_end and text[a] == text[b + 1] and text[a + 1] == text[b]
    for a_step, b_step in ((1, 1), (1, 0), (0, 1), (2, 2)):
        if (a_step < 2 or swapped) and _within_one_slip(text, a + a_step, a_end, b + b_step, b_end):
            return 2
    return 3


@helper
def slips_between(text: Bytes, a: Row, b: Row) -> int:
    """`slips` for two words or two values."""
    return slips(text, a["start"] + 0, a["size"] + 0, b["start"] + 0, b["size"] + 0)


@helper
def begins(text: Bytes, short: Row, long: Row) -> bool:
    """Whether `long` starts with `short` and goes on."""
    size = short["size"] + 0
    if size >= long["size"]:
        return False
    return bool(shared_prefix(text, short["start"] + 0, long["start"] + 0, size) == size)


@helper
def spells_both(text: Bytes, whole: Row, first: Row, second: Row) -> bool:
    """Whether `whole` is `first` followed by `second`."""
    rest, size = whole["start"] + first["size"], second["size"] + 0
    if whole["size"] != first["size"] + size or not begins(text, first, whole):
        return False
    return bool(shared_prefix(text, rest, second["start"] + 0, size) == size)


@helper
def contracts(text: Bytes, short: Row, long: Row) -> bool:
    """Whether `short` is the start of `long` and some later consonants, as in "Mfg"."""
    shared = shared_prefix(text, short["start"] + 0, long["start"] + 0, short["size"] + 0)
    if not shared:
        return False
    position, end = long["start"] + shared, long["start"] + long["size"]
    for index in range(short["start"] + shared, short["start"] + short["size"]):
        while position < end and text[position] != text[index]:
            position += 1
        if position == end or _VOWELS >> (text[index] & 31) & 1:
            return False
        position += 1
    return True


@helper
def syllables(text: Bytes, word: Row) -> int:
    count = previous = 0
    for letter in text[word["start"] : word["start"] + word["size"]]:
        is_vowel = _VOWELS >> (letter & 31) & 1
        count, previous = count + (is_vowel > previous), is_vowel
    return count


@helper
def sound(text: Bytes, word: Row) -> int:
    """A word's consonants, five bits each, with those that transliterations confuse made one."""
    code = previous = 0
    end = word["start"] + word["size"]
    for position in range(word["start"], end):
        letter = text[position] + 0
        if letter in (_C, _Q):
            letter = _K
        elif letter == _Z:
            letter = _S
        elif letter == _J:
            letter = _G
        elif letter == _V or (letter == _P and position + 1 < end and text[position + 1] == _H):
            letter = _F
        silent = _VOWELS if position == word["start"] else _SILENT
        if letter != previous and not silent >> (letter & 31) & 1:
            code = (code << 5 | letter & 31) & (1 << 55) - 1
        previous = letter
    return code
