"""Judge lists of pairs."""

from samewise.arrays.compiled import helper, kernel, prefetch
from samewise.arrays.types import Ints, Mask, Row, Table
from samewise.engine.kernels.evidence import VALUE_BITS, Verdict, Weights, compare_slots, weigh
from samewise.fields.compare.levels import MISSING
from samewise.fields.compare.store import Store
from samewise.fields.kind import SUPPORTS

_LOOK_AHEAD = 3


@helper
def _record(target: Row, verdict: Verdict) -> None:
    target["score"], target["strangers"], target["related"], target["rule"] = verdict


@helper
def _fetch_early(store: Store, profiles: Ints, nodes: Ints, pair: int) -> None:
    """Most of a comparison is waiting for memory, so ask for each link of the chain in advance."""
    if pair + 3 * _LOOK_AHEAD >= len(nodes):
        return
    prefetch(profiles[nodes[pair + 3 * _LOOK_AHEAD], 0], 0)
    later, sooner = nodes[pair + 2 * _LOOK_AHEAD], nodes[pair + _LOOK_AHEAD]
    for at in range(profiles.shape[1]):
        prefetch(store.values, profiles[later, at, 0] & VALUE_BITS)
        if profiles[sooner, at, 0] >= 0:
            value = store.values[profiles[sooner, at, 0] & VALUE_BITS]
            prefetch(store.words, value["first"])
            prefetch(store.text, value["start"])


@kernel
def judge_pairs(
    store: Store, weights: Weights, profiles: Ints, left: Ints, right: Ints,
    findings: Table, verdicts: Table, detailed: bool,
) -> None:  # fmt: skip
    """If `detailed`, `findings` has a row for each pair. If not, a firm veto ends the work early."""
    slots, ungrouped = weights.slots, weights.ungrouped
    for pair in range(len(left)):
        _fetch_early(store, profiles, left, pair)
        _fetch_early(store, profiles, right, pair)
        a, b, found = profiles[left[pair]], profiles[right[pair]], findings[pair * detailed]
        for at in range(ungrouped, len(slots)):
            found[at]["level"] = MISSING
        for first, end in ((0, ungrouped), (ungrouped, len(slots))):
            compare_slots(store, slots, a, b, found, first, end)
            verdict = weigh(weights, found, 0)
            _record(verdicts[pair], verdict)
            if not detailed and verdict[3] >= 0 and not slots[verdict[3]]["lifted_by"] & SUPPORTS:
                break


@kernel
def reweigh(weights: Weights, findings: Table, verdicts: Table) -> None:
    for pair in range(len(findings)):
        _record(verdicts[pair], weigh(weights, findings[pair], 0))


@kernel
def equal_value_bits(
    values: Table, groups: Ints, is_site: Mask, cells: Ints, left: Ints, right: Ints, out: Ints
) -> None:
    """For each pair of rows, the rarity of the values they share, the rarest of each group.

    It is negated where they are at different sites and share no other: branches of a chain.
    """
    for pair in range(len(left)):
        a, b = cells[left[pair]], cells[right[pair]]
        total = rarest = sites = shared_sites = 0
        for at in range(len(groups)):
            if at and groups[at] != groups[at - 1]:
                total, rarest = total + rarest, 0
            if a[at, 0] >= 0 and b[at, 0] >= 0:
                sites += is_site[at]
                if a[at, 0] == b[at, 0]:
                    rarest = max(rarest, values[a[at, 0]]["rarity"])
                    shared_sites += is_site[at]
        out[pair] = -(total + rarest) if sites and not shared_sites else total + rarest
