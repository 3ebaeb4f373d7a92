"""A policy's blocking keys, and the keys that bring together whatever its rules could match."""

from collections.abc import Iterator, Sequence
from functools import cache, reduce
from itertools import product

import numpy as np
import polars as pl

from samewise.arrays.hashing import mixed
from samewise.arrays.texts import Texts
from samewise.arrays.types import Longs
from samewise.engine.lookups import SMALL_JOB, Lookup
from samewise.engine.policy.comparing import EARTH_METRES
from samewise.engine.policy.guards import guards_of, vetoes_before
from samewise.fields.compare.measures import lowest_trigrams
from samewise.fields.ruled import Ruled, Vocabulary
from samewise.schema.policy import KEY_PIECE, Policy

_GRIDS = 4  # in space, two near points share a cell in one of this many shifted grids
_SKETCHES = 20  # keys of two trigrams each; names of similarity 0.6 nearly always share one


def _pieces(vocabulary: Vocabulary, size: int) -> Texts:
    """The first letters of each form, spaces aside. A point is rounded to that many decimals."""
    if vocabulary.setting.form == "point":
        rounded = vocabulary.degrees.round(size) + 0.0
        return Texts.of(f"{y:.{size}f},{x:.{size}f}" for y, x in rounded.tolist())
    return vocabulary.texts.cut_to(2 * size).without(b" ").cut_to(size)


def _filled(ruled: Ruled, template: str) -> pl.Series:
    """The template for each row; null if the row lacks one of its values."""
    literals, parts = KEY_PIECE.split(template)[::3], []
    for at, (name, size) in enumerate(KEY_PIECE.findall(template)):
        cut = _pieces(ruled.vocabularies[name], int(size)).series() if size else None
        parts += [pl.lit(literals[at]), pl.lit(ruled.spelled(name, cut))]
    return pl.select(key=pl.concat_str(*parts, pl.lit(literals[-1]))).to_series()


def blocking_keys(ruled: Ruled) -> list[pl.Series]:
    """For each key, the first of its templates that each row can fill."""
    keys = []
    for first, *others in ruled.policy.blocking:
        keys.append(key := _filled(ruled, first))
        for template in others:
            if len(lacking := key.is_null().arg_true()):
                key.scatter(lacking, _filled(ruled.take(lacking.to_numpy()), template))
    return keys


def _blocking_hashes(ruled: Ruled, key: Sequence[str]) -> Longs:
    """One of `blocking_keys` as a hash, which takes no strings to make."""

    def hashes(name: str, size: str) -> Longs:
        vocabulary = ruled.vocabularies[name]
        return by_row(
            ruled, name, _pieces(vocabulary, int(size)).hashes() if size else vocabulary.hashes
        )

    filled = (
        _combined([hashes(*piece) for piece in KEY_PIECE.findall(template)], []) for template in key
    )
    return reduce(lambda first, later: np.where(first, first, later), filled)


def by_row(ruled: Ruled, name: str, of_form: Longs) -> Longs:
    return np.append(of_form, 0).take(ruled.columns[name])


def cells_of(vocabulary: Vocabulary, metres: float, shift: float) -> Longs:
    """For each point, a hash of its cube in a grid through the earth."""
    north, east = np.radians(vocabulary.degrees).T
    cells = np.zeros(len(north), np.int64)
    for axis in (np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)):
        cells = mixed(cells + np.floor(axis * EARTH_METRES / metres + shift).astype(np.int64), 1)
    return cells


def _equal_keys(ruled: Ruled, name: str) -> list[Longs]:
    """Rows that have the same value share at least one of these."""
    vocabulary = ruled.vocabularies[name]
    if vocabulary.setting.form != "point":
        return [by_row(ruled, name, vocabulary.hashes)]
    side = _GRIDS * vocabulary.setting.metres
    return [by_row(ruled, name, cells_of(vocabulary, side, at / _GRIDS)) for at in range(_GRIDS)]


def _combined(needed: Sequence[Longs], details: Sequence[Longs]) -> Longs:
    """Details that a row lacks leave its key as it is."""
    key = np.zeros(len(needed[0]), np.int64)
    for own in needed:
        key = mixed(key + own)
    for own in details:
        key += own
    return np.where(np.all([own != 0 for own in needed], axis=0), key, 0)


def _wanted(policy: Policy) -> Iterator[tuple[tuple[str, ...], list[str]]]:
    """The values that a key needs, and those that refine it.

    In a large block only neighbours meet, and a guard may part those. So rows also meet in the
    block of those that are equal in what the guards look at.
    """
    yield from (((name,), []) for name, value in policy.values.items() if value.can_be_shared)
    for at, rule in enumerate(policy.rules):
        if rule.same:
            yield rule.same, []
        if rule.same and rule.then in ("merge", None):
            yield rule.same, sorted({*rule.same, *vetoes_before(policy, at)})
            yield rule.same, sorted({*rule.same, *guards_of(policy, at)})


def _rule_keys(ruled: Ruled) -> dict[Lookup, Longs]:
    """Keys that come to the same in these rows are one array."""

    def detail(name: str, same: tuple[str, ...]) -> Longs:
        vocabulary = ruled.vocabularies[name]
        return vocabulary.scope if name in same else vocabulary.scoped_hashes

    @cache
    def keys(same: tuple[str, ...], others: tuple[str, ...]) -> list[Longs]:
        details = [by_row(ruled, name, detail(name, same)) for name in others]
        choices = product(*(_equal_keys(ruled, name) for name in same))
        return [_combined(needed, details) for needed in choices]

    return {
        Lookup(f"same {same} and {others} {at}", True, None): key
        for same, others in _wanted(ruled.policy)
        if all(len(ruled.vocabularies[name].texts) for name in same)
        for at, key in enumerate(keys(same, tuple(n for n in others if detail(n, same).any())))
    }


def _sketch_keys(ruled: Ruled, name: str) -> dict[Lookup, Longs]:
    lowest = lowest_trigrams(ruled.vocabularies[name].texts, 2 * _SKETCHES)
    return {
        Lookup(f"like {name} {at}", False, None): by_row(ruled, name, mixed(mixed(one) + two))
        for at, (one, two) in enumerate(zip(lowest[::2], lowest[1::2], strict=True))
    }


def policy_keys(ruled: Ruled, records: int) -> dict[Lookup, Longs]:
    """A hash for each row, or 0, in the keys that suit a job of this many records."""
    policy, keys = ruled.policy, _rule_keys(ruled)
    for at, key in enumerate(policy.blocking):
        keys[Lookup(f"blocking {at}", not policy.own_candidates, None)] = _blocking_hashes(
            ruled, key
        )
    if policy.own_candidates and records <= SMALL_JOB:
        for name in sorted({rule.similar for rule in policy.rules if rule.similar}):
            keys |= _sketch_keys(ruled, name)
    return keys
