"""Measures that policies take of two texts, whose words are divided by single spaces."""

import numpy as np

from samewise.arrays.compiled import helper, kernel
from samewise.arrays.hashing import mix
from samewise.arrays.texts import Texts
from samewise.arrays.types import Bytes, Floats, Ints, Longs
from samewise.fields.compare.spelling import shared_prefix, slips

TRIGRAM, WORDS, STARTS, STARTS_WITH_WORDS, CONTAINS, SHARES_LEAD, INITIALS, SPELLS = range(8)
_TRIGRAMS = 37**3  # of letters, digits and padding
_MOST_TRIGRAMS = 4096  # of one text

_SPACE, _ZERO, _NINE, _SMALL_A, _SMALL_Z = b" 09az"


@helper
def _list_trigrams(text: Bytes, out: Ints) -> int:
    """As pg_trgm does: a word is a run of letters and digits, padded by two before, one after."""
    count = window = 0
    for at in range(min(len(text) + 1, len(out))):
        byte, letter = text[at] if at < len(text) else _SPACE, 0
        if _SMALL_A <= byte <= _SMALL_Z:
            letter = byte - _SMALL_A + 1
        elif _ZERO <= byte <= _NINE:
            letter = byte - _ZERO + 27
        if letter or window:
            out[count] = window = window % 37**2 * 37 + letter
            count += 1
        window *= letter > 0
    return count


@helper
def _trigram_similarity(a: Bytes, b: Bytes, listed: Ints, seen: Ints, stamp: int) -> float:
    """`seen` marks the trigrams of `a` with `stamp`, and then those of `b` with one more."""
    shared = either = 0
    for trigram in listed[: _list_trigrams(a, listed)]:
        either += seen[trigram] != stamp
        seen[trigram] = stamp
    for trigram in listed[: _list_trigrams(b, listed)]:
        shared += seen[trigram] == stamp
        either += seen[trigram] < stamp
        seen[trigram] = stamp + 1
    return shared / max(either, 1)


@helper
def _word_end(text: Bytes, start: int) -> int:
    while start < len(text) and text[start] != _SPACE:
        start += 1
    return start


@helper
def _words_found(
    a: Bytes, b: Bytes, data: Bytes, places: tuple[int, int], shortest: int
) -> tuple[int, int]:
    """How many words of `a` have at least `shortest` letters, and how many of them `b` has."""
    words = found = start = 0
    while start < len(a):
        size, other = _word_end(a, start) - start, 0
        words += size >= shortest
        while size >= shortest and other < len(b):
            end = _word_end(b, other)
            if (
                end - other
                == size
                == shared_prefix(data, places[0] + start, places[1] + other, min(size, end - other))
            ):
                found, end = found + 1, len(b)
            other = end + 1
        start += size + 1
    return words, found


@helper
def _spells_first_word(name: Bytes, other: Bytes) -> bool:
    """Whether `other`, spaces aside, holds the name's first word; a short one only at its start."""
    size = _word_end(name, 0)
    for start in range(len(other) if size > 3 else 1):
        matched, at = 0, start
        while matched < size and at < len(other):
            if other[at] == name[matched]:
                matched += 1
            elif other[at] != _SPACE:
                break
            at += 1
        if matched == size:
            return True
    return False


@helper
def _is_initials(short: Bytes, long: Bytes) -> bool:
    size, start, matched = _word_end(short, 0), 0, 0
    while matched < size and start < len(long) and long[start] == short[matched]:
        matched, start = matched + 1, _word_end(long, start) + 1
    return size > 1 and matched == size


@helper
def _share_lead(a: Bytes, b: Bytes, data: Bytes, places: tuple[int, int]) -> bool:
    """Whether the first word of one is in the other, or is its first word misspelt."""
    a_size, b_size = _word_end(a, 0), _word_end(b, 0)
    tolerated = (min(a_size, b_size) > 3) + (min(a_size, b_size) > 7)
    is_misspelt = slips(data, places[0], a_size, places[1], b_size) <= tolerated
    return is_misspelt or _spells_first_word(a, b) or _spells_first_word(b, a)


@kernel
def _measure_pairs(
    data: Bytes, offsets: Longs, left: Ints, right: Ints, measure: int, shortest: int,
    listed: Ints, seen: Ints, out: Floats,
) -> None:  # fmt: skip
    for pair in range(len(left)):
        x, y = offsets[left[pair]], offsets[right[pair]]
        a, b = data[x : offsets[left[pair] + 1]], data[y : offsets[right[pair] + 1]]
        if measure == TRIGRAM:
            out[pair] = _trigram_similarity(a, b, listed, seen, 2 * pair + 1)
        elif measure == STARTS:
            size = min(len(a), len(b))
            out[pair] = shared_prefix(data, x, y, size) == size
        elif measure == STARTS_WITH_WORDS:
            size = min(len(a), len(b))
            ends_word = _word_end(a, size) == _word_end(b, size)
            out[pair] = ends_word and shared_prefix(data, x, y, size) == size
        elif measure == SHARES_LEAD:
            out[pair] = _share_lead(a, b, data, (x, y))
        elif measure == INITIALS:
            out[pair] = _is_initials(a, b) or _is_initials(b, a)
        elif measure == SPELLS:
            out[pair] = _spells_first_word(a, b)
        else:
            a_words, a_found = _words_found(a, b, data, (x, y), shortest)
            b_words, b_found = _words_found(b, a, data, (y, x), shortest)
            if measure == CONTAINS:
                out[pair] = a_found == a_words or b_found == b_words
            else:
                out[pair] = (a_found + b_found) / max(a_words + b_words, 1)


def measured(texts: Texts, a: Ints, b: Ints, measure: int, shortest: int = 1) -> Floats:
    """From 0 to 1, for pairs of these texts. Words under `shortest` letters are passed over."""
    out, listed = np.empty(len(a)), np.empty(_MOST_TRIGRAMS, np.int32)
    if len(a):
        seen = np.zeros(_TRIGRAMS, np.int32)
        _measure_pairs(texts.data, texts.offsets, a, b, measure, shortest, listed, seen, out)
    return out


@kernel
def _find_lowest(data: Bytes, offsets: Longs, listed: Ints, out: Longs) -> None:
    for text in range(len(offsets) - 1):
        count = _list_trigrams(data[offsets[text] : offsets[text + 1]], listed)
        for order in range(len(out)):
            lowest = 1 << 62
            for trigram in listed[:count]:
                lowest = min(lowest, mix(trigram + order * _TRIGRAMS))
            out[order, text] = lowest


def lowest_trigrams(texts: Texts, orders: int) -> Longs:
    """For [order, text], a hash of its first trigram in that shuffled order.

    Two texts agree on it about as often as their trigram similarity says.
    """
    out = np.empty((orders, len(texts)), np.int64)
    _find_lowest(texts.data, texts.offsets, np.empty(_MOST_TRIGRAMS, np.int32), out)
    return out
