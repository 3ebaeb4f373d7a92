import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from samewise.arrays.hashing import mixed
from samewise.engine.search import Keyed, Lists, SearchIndex

SETS = st.lists(st.sets(st.integers(1, 8), max_size=4), min_size=1, max_size=12)


def flat(sets):
    return (
        np.array([(row, item) for row, own in enumerate(sets) for item in own], np.int32)
        .reshape(-1, 2)
        .T
    )


@given(SETS)
def test_shared_items_are_the_intersections(sets):
    lists = Lists.of(*flat(sets), len(sets))
    left, right = np.divmod(np.arange(len(sets) ** 2, dtype=np.int32), len(sets))
    pair, here, there = lists.shared(left, right)
    assert lists.items[here].tolist() == lists.items[there].tolist()
    assert (here >= lists.starts[left[pair]]).all() and (here < lists.starts[left[pair] + 1]).all()
    expected = [
        (n, item)
        for n, (a, b) in enumerate(zip(left, right, strict=True))
        for item in sorted(sets[a] & sets[b])
    ]
    assert list(zip(pair, lists.items[here], strict=True)) == expected


@given(SETS, st.lists(st.integers(0, 12), min_size=3, max_size=3), st.integers(1, 5), st.booleans())
def test_a_search_finds_all_that_share_a_key_or_says_that_it_was_cut(
    sets, bounds, limit, exhaustive
):
    rows, keys = flat(sets)
    always, low, high = sorted(bounds)
    index = SearchIndex([Keyed(rows, mixed(keys))], np.ones(len(sets), np.bool_))
    searches = np.array([(row, low, high) for row in range(len(sets))])
    found = index.search(searches, always, limit, exhaustive=exhaustive)
    for row, own in enumerate(sets):
        within = (n for n in range(len(sets)) if n < always or low <= n < high)
        expected = {n for n in within if n != row and own & sets[n]}
        taken = found.row[found.search == row].tolist()
        assert set(taken) <= expected
        assert len(set(taken)) == len(taken) == min(len(expected), limit)
        assert found.is_cut[row] == (len(expected) > limit)


def test_a_crowded_key_is_narrowed_down():
    rows = np.arange(300, dtype=np.int32)
    index = SearchIndex(
        [Keyed(rows, mixed(rows * 0 + 1))], rows == 0, [mixed(rows % 2), mixed(rows % 100)]
    )
    found = index.search(np.array([[0, 0, 300]]), 0, 500, exhaustive=False)
    assert found.row.tolist() == [100, 200]
