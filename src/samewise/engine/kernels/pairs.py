"""Judge lists of pairs."""

from samewise.arrays.compiled import helper, kernel, prefetch
from samewise.arrays.types import Ints, Row, Table
from samewise.engine.kernels.evidence import (
    NO_RULE,
    VALUE_BITS,
    Verdict,
    Weights,
    compare_slots,
    first_veto,
    is_near,
    weigh,
)
from samewise.engine.kernels.profiles import fetch_spelling
from samewise.fields.compare.store import Store
from samewise.fields.kind import LOCAL, SUPPORTS

_LOOK_AHEAD = 3
_VETOED = -30_000


@helper
def _record(target: Row, verdict: Verdict) -> None:
    target["score"], target["strangers"], target["related"], target["rule"] = verdict


@helper
def _fetch_early(store: Store, profiles: Ints, left: Ints, right: Ints, pair: int) -> None:
    """Much of a comparison is waiting for memory, so ask for each link of the chain in advance."""
    if pair + 3 * _LOOK_AHEAD >= len(left):
        return
    last, later, sooner = pair + 3 * _LOOK_AHEAD, pair + 2 * _LOOK_AHEAD, pair + _LOOK_AHEAD
    prefetch(profiles[right[last], 0], 0)
    prefetch(profiles[right[last], 0], profiles.shape[1] - 1)
    for at in range(profiles.shape[1]):
        x, y = profiles[left[later], at, 0], profiles[right[later], at, 0]
        if x | y >= 0:
            prefetch(store.values, x & VALUE_BITS)
            prefetch(store.values, y & VALUE_BITS)
        x, y = profiles[left[sooner], at, 0], profiles[right[sooner], at, 0]
        if x | y >= 0 and x != y:
            fetch_spelling(store, x + 0)
            fetch_spelling(store, y + 0)


@kernel
def judge_pairs(
    store: Store, weights: Weights, profiles: Ints, left: Ints, right: Ints,
    findings: Table, verdicts: Table, detailed: bool,
) -> None:  # fmt: skip
    """If `detailed`, `findings` has a row for each pair. If not, a firm veto ends the work."""
    slots, ungrouped = weights.slots, weights.ungrouped
    for pair in range(len(left)):
        _fetch_early(store, profiles, left, right, pair)
        a, b, found = profiles[left[pair]], profiles[right[pair]], findings[pair * detailed]
        verdicts[pair]["swapped"] = compare_slots(store, slots, a, b, found, 0, ungrouped)
        veto = NO_RULE if detailed else first_veto(slots, found, ungrouped, SUPPORTS | LOCAL)
        if veto == NO_RULE:
            compare_slots(store, slots, a, b, found, ungrouped, len(slots))
            _record(verdicts[pair], weigh(weights, found, 0))
        else:
            _record(verdicts[pair], (_VETOED, _VETOED, _VETOED, veto))


@kernel
def reweigh(weights: Weights, findings: Table, verdicts: Table) -> None:
    for pair in range(len(findings)):
        _record(verdicts[pair], weigh(weights, findings[pair], 0))


@kernel
def find_near(slots: Table, findings: Table, out: Ints) -> None:
    for pair in range(len(findings)):
        out[pair] = is_near(slots, findings[pair])


@kernel
def equal_value_bits(
    values: Table, groups: Ints, cells: Ints, left: Ints, right: Ints, out: Ints
) -> None:
    """For each pair of rows, the rarity of the values they share, the rarest of each group."""
    for pair in range(len(left)):
        a, b = cells[left[pair]], cells[right[pair]]
        prefetch(cells[right[min(pair + 16, len(right) - 1)], 0], 0)
        total = rarest = 0
        for at in range(len(groups)):
            if at and groups[at] != groups[at - 1]:
                total, rarest = total + rarest, 0
            if a[at, 0] >= 0 and a[at, 0] == b[at, 0]:
                rarest = max(rarest, values[a[at, 0]]["rarity"])
        out[pair] = total + rarest
