"""Each array kernel against a plain Python reference."""

import re

import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from samewise.arrays.hashing import are_among, distinct, mixed, places_among
from samewise.arrays.runs import grouped, highest, stable_order
from samewise.arrays.texts import Texts
from samewise.arrays.words import MAX_WORDS, UNBROKEN, Words, letter_hashes

ascii_texts = st.lists(st.text("abAB19 ,.'-", max_size=20), max_size=8)
any_texts = st.lists(
    st.text(st.characters(codec="utf-8", exclude_characters="\t")), min_size=1, max_size=6
)
labels = st.lists(st.integers(0, 6), max_size=30)


def signed(number):
    return (number + 2**63) % 2**64 - 2**63


def plain_mix(value):
    for shift in (32, 29):
        value %= 2**64
        value = (value ^ value >> shift) * 0x2545F4914F6CDD1D
    value %= 2**64
    return signed(value ^ value >> 32)


def plain_hash(text):
    state = 0x4BF29CE484222325
    for byte in text.encode():
        state = (state ^ byte) * 0x100000001B3 % 2**64
    return plain_mix(state)


@given(any_texts)
def test_hashes_are_fixed_functions_of_the_text(strings):
    assert Texts.of(strings).hashes().tolist() == [plain_hash(text) for text in strings]


@given(st.lists(st.integers(-(2**62), 2**62)), st.integers(0, 99))
def test_mixing(values, salt):
    assert mixed(np.array(values, np.int64), salt).tolist() == [plain_mix(v + salt) for v in values]


@given(labels, labels)
def test_distinct_numbers_in_order_of_appearance(values, wanted):
    order = list(dict.fromkeys(values))
    numbered = distinct(mixed(np.array(values, np.int64)))
    assert numbered.codes.tolist() == [order.index(value) for value in values]
    assert numbered.firsts.tolist() == [values.index(value) for value in order]
    found = numbered.find(mixed(np.array(wanted, np.int64)))
    assert found.tolist() == [order.index(v) if v in order else -1 for v in wanted]


@given(any_texts, st.data())
def test_texts_survive_a_series_and_taking(strings, data):
    chosen = data.draw(st.lists(st.integers(-1, len(strings) - 1)))
    texts = Texts.of_series(pl.Series(strings, dtype=pl.String))
    assert texts.take(np.array(chosen, np.int64)).strings() == [[*strings, ""][at] for at in chosen]


@given(ascii_texts)
def test_holding(strings):
    found = Texts.of(strings).holding([b",", b"."]).tolist()
    assert found == [at for at, text in enumerate(strings) if "," in text or "." in text]


@given(ascii_texts)
def test_splitting(strings):
    plain = [re.findall("[a-z0-9]+", text.lower().replace("'", "")) for text in strings]
    words = Words.of(strings)
    assert words.strings() == [" ".join(own) or None for own in plain]
    assert words.hash.tolist() == [plain_hash(word) for own in plain for word in own]
    hashes = words.value_hashes().tolist()
    assert [hashes.index(h) for h in hashes] == [plain.index(own) for own in plain]
    letters = ["".join(own) for own in plain]
    expected = [plain_hash(text) if text else 0 for text in letters]
    assert letter_hashes(Texts.of(strings), UNBROKEN).tolist() == expected


def test_a_long_value_keeps_its_first_words():
    assert Words.of(["ab " * 500, "cd"]).strings() == [" ".join(["ab"] * MAX_WORDS), "cd"]


@given(labels)
def test_grouping_is_a_stable_sort(values):
    array = np.array(values, np.int32)
    assert stable_order(array).tolist() == sorted(range(len(values)), key=values.__getitem__)
    assert np.diff(grouped(array, array, 7)[1]).tolist() == [values.count(v) for v in range(7)]


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-1, 9))))
def test_highest(entries):
    group, merit = np.array(entries, np.int64).reshape(-1, 2).T.copy()
    eligible = [
        [at for at, (g, m) in enumerate(entries) if g == own and m >= 0] for own in range(4)
    ]
    expected = [max(own, key=lambda at: entries[at][1], default=-1) for own in eligible]
    assert highest(merit, group.astype(np.int32), 4).tolist() == expected


@given(labels, labels)
def test_sorted_keys_are_searched_as_numpy_does(known, keys):
    known, keys = np.array(sorted(known), np.int64) - 3, np.array(keys, np.int64) - 3
    assert places_among(known, keys).tolist() == known.searchsorted(keys).tolist()
    assert are_among(known, keys).tolist() == np.isin(keys, known).tolist()
