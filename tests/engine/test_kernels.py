"""Each engine kernel against a plain Python reference."""

import math
from collections import Counter, defaultdict
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import samewise
from samewise.arrays.hashing import mixed
from samewise.arrays.runs import grouped, stable_order
from samewise.engine.graph import components
from samewise.engine.kernels import grouping, keys, pairs
from samewise.engine.kernels.evidence import VALUE_BITS, VERDICT
from samewise.engine.kernels.rating import UNSEEN
from samewise.engine.rarity import Rater
from samewise.engine.reasons import compare_nodes
from samewise.engine.scoring import judge, new_findings
from samewise.fields.compare.levels import BIT, DIFFERENT, MISSING
from samewise.fields.keys import ALL_WORDS, FIRST_LETTERS, FIRST_WORD, LAST_LETTERS, RARE_WORDS

edge_lists = st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), max_size=25)


def sides(edges):
    return np.array(edges, np.int32).reshape(-1, 2).T.copy()


def partition(labels):
    groups = defaultdict(set)
    for at, label in enumerate(labels):
        groups[label].add(at)
    return sorted(map(sorted, groups.values()))


@pytest.fixture
def resolution(crowd):
    return samewise.resolve(crowd(150).drop("entity"))._populations[0].resolution


@given(edge_lists)
def test_components(edges):
    lowest = list(range(10))
    for _ in range(10):
        for a, b in edges:
            lowest[a] = lowest[b] = min(lowest[a], lowest[b])
    assert components(10, *sides(edges)).tolist() == lowest


@given(st.lists(st.integers(-2, 2), max_size=20), st.integers(2, 5))
def test_pairs_in_blocks(row_keys, limit):
    expected = set()
    for rows in partition(row_keys):
        reach = limit if len(rows) <= limit else 2
        expected |= {
            (rows[i], rows[j]) for i, j in combinations(range(len(rows)), 2) if j - i <= reach
        }
    entries = np.sort(np.array(row_keys, np.int64) << 8 | np.arange(len(row_keys)))
    left, right = np.empty((2, 400), np.int32)
    count = grouping.pairs_in_blocks(entries, 8, limit, 2, left, right)
    assert sorted(zip(left[:count], right[:count], strict=True)) == sorted(expected)


@given(edge_lists)
def test_drop_repeats(edges):
    left, right = sides(edges)
    partners, starts = grouped(left, right, 10)
    node, met_by = np.arange(10, dtype=np.int32) // 2, np.full(10, -1, np.int32)
    count = grouping.drop_repeats(partners, starts, node, met_by, left)
    expected = sorted({(a, b) for a, b in edges if a // 2 != b // 2})
    assert sorted(zip(left[:count], partners[:count], strict=True)) == expected


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-1, 4)), max_size=25))
def test_count_holders(rows):
    entity, cells = sides(rows)
    tallies = np.zeros(10, np.int32)
    grouping.count_holders(cells.reshape(-1, 1, 1), stable_order(entity), entity, tallies)
    assert tallies[::2].tolist() == [len({e for e, v in rows if v == value}) for value in range(5)]


@given(st.lists(st.tuples(*[st.integers(1, 5)] * 4), max_size=20))
def test_joint_entries(rows):
    table, out = np.array(rows, np.int32).reshape(-1, 4), np.empty(len(rows) + 1, np.int64)
    count = keys.joint_entries(table[:, :2].copy(), table[:, 2:].copy(), (1, 2), 15, 8, out)
    chosen = [at for at, (_, a, _, b) in enumerate(rows) if a > 1 and b > 2 and a * b <= 15]
    assert (out[:count] & 255).tolist() == chosen
    blocks = partition(out[:count] >> 8)
    for block in partition([(rows[at][0], rows[at][2]) for at in chosen]):
        assert any(set(block) <= set(found) for found in blocks)


@given(st.lists(st.integers(9, 12) | st.just(-1)))
def test_add_hashes(cells):
    hashes, out = np.arange(100, 104), np.ones(len(cells), np.int64)
    keys.add_hashes(hashes, 9, np.array(cells, np.int32), 5, out)
    assert out.tolist() == [1 + (mixed(hashes, 5)[c - 9] if c >= 0 else 0) for c in cells]


def test_keys_group_values_as_their_definitions_do(resolution):
    packed = resolution.packed
    at, slot = next((at, s) for at, s in enumerate(packed.slots) if s.label == "address")
    holders = Rater(packed).rate(np.arange(packed.size, dtype=np.int32))[at].word_holders
    streets = [text.split() for text in packed.store.words_of(np.array(slot.values)).strings()]
    definitions = {
        ALL_WORDS: lambda words: frozenset(words) - {"road"},
        FIRST_WORD: lambda words: words[0],
        FIRST_LETTERS: lambda words: "".join(words)[:2],
        LAST_LETTERS: lambda words: words[0][-2:],
    }
    for method, definition in definitions.items():
        found = keys.value_keys(packed.store, slot.values, method, 2)
        assert partition(found) == partition(map(definition, streets))
    rarest = keys.value_keys(packed.store, slot.values, RARE_WORDS, 0, holders)
    for key, value in zip(rarest, packed.store.values[list(slot.values)], strict=True):
        words = packed.store.words[value["first"] :][: value["count"] - 1]
        shared = {w["hash"]: holders[w["code"]] for w in words if holders[w["code"]] > 1}
        assert shared.get(key, 0) == min(shared.values(), default=0)


def test_rarity_follows_its_formula(resolution):
    packed = resolution.packed
    Rater(packed).rate(np.arange(packed.size, dtype=np.int32))
    holders = Counter(value for value in packed.cells[:, 0, 0] if value >= 0)
    population = holders.total() + UNSEEN
    for value, count in holders.items():
        word = packed.store.words[packed.store.values[value]["first"]]
        prior = word["prior"] / BIT
        expected = math.log2(population / (max(count - 2, 0) + UNSEEN * 2**-prior))
        expected = min(expected, max(prior, math.log2(population)))
        assert word["rarity"] == pytest.approx(expected * BIT, abs=1.01)


def test_equal_value_bits(resolution):
    packed, (left, right) = resolution.packed, resolution.candidates
    out = np.empty(len(left), np.int32)
    pairs.equal_value_bits(packed.store.values, packed.groups, packed.cells, left, right, out)
    for a, b, found in zip(packed.cells[left, :, 0], packed.cells[right, :, 0], out, strict=True):
        rarest = Counter()
        for group, value in zip(packed.groups[a == b], a[a == b], strict=True):
            rarest[group] = max(rarest[group], packed.store.values[value]["rarity"] * (value >= 0))
        assert found == rarest.total()


def test_weighing_follows_its_formula_with_or_without_the_early_exit(resolution):
    packed, weights, (left, right) = resolution.packed, resolution.weights, resolution.candidates
    findings = new_findings(len(left), weights)
    verdicts = judge(packed.store, weights, packed.cells, left, right, findings)
    for found, verdict in zip(findings[:500], verdicts, strict=False):
        groups = defaultdict(list)
        for slot, (level, rarity, _) in zip(weights.slots, found.tolist(), strict=True):
            worst = min(slot["match"][DIFFERENT] + slot["miss"], 0)
            bits = max(slot["match"][level] + rarity, worst if level else 0)
            bits = min(slot["match"][level] + slot["miss"], 0) if level >= DIFFERENT else bits
            groups[slot["group"]].append(0 if level == MISSING else bits)
        extremes = [(max(0, *own) + min(0, *own), sum(own)) for own in groups.values()]
        total = sum(outer + (whole - outer) // 4 for outer, whole in extremes)
        assert verdict["strangers"] == weights.strangers_prior + total
    again = np.zeros(len(left), VERDICT)
    pairs.reweigh(weights, findings, again)
    assert again["score"].tolist() == verdicts["score"].tolist()
    quick, allowed = judge(packed.store, weights, packed.cells, left, right), verdicts["rule"] < 0
    assert quick["rule"].tolist() == verdicts["rule"].tolist()
    assert quick[allowed].tolist() == verdicts[allowed].tolist()


def test_a_profile_holds_its_rows_values(resolution):
    packed, nodes = resolution.packed, np.arange(60, dtype=np.int32)
    profiles = packed.profiles(resolution.weights.slots, nodes, nodes // 4)
    for profile, rows in zip(profiles, packed.cells[:60, :, 0].reshape(15, 4, -1), strict=True):
        for held, cells in zip(profile, rows.T, strict=True):
            assert sorted(held[held >= 0] & VALUE_BITS) == sorted(set(cells) - {-1})


def test_clustering_is_greedy_merging_of_whole_entities(resolution):
    members = {node: (node,) for node in range(resolution.packed.size)}
    for _ in range(3):
        for left, right in resolution.clusters.edges[["left", "right"]].tolist():
            a, b = members[left], members[right]
            if a == b:
                continue
            groups = np.repeat(np.arange(2, dtype=np.int32), [len(a), len(b)])
            verdict = compare_nodes(resolution, np.array(a + b, np.int32), groups)[1][0]
            penalty = 2 * BIT * (min(len(a), len(b)).bit_length() - 1)
            if min(verdict["score"], verdict["strangers"] - penalty) >= resolution.weights.merge_at:
                members.update(dict.fromkeys(a + b, a + b))
    assert partition(resolution.clusters.entity) == partition(members.values())
