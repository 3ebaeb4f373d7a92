"""Addresses: the same building, or only the same area."""

from collections.abc import Iterator

import numpy as np

from samewise.arrays.hashing import mixed
from samewise.arrays.types import Ints, Longs, Mask
from samewise.arrays.words import HAS_DIGIT
from samewise.engine.kernels.rating import UNSEEN
from samewise.engine.search import Keyed
from samewise.fields.keys import ALL_WORDS, Key
from samewise.fields.lexicon import lexicon
from samewise.schema.sweep import Signal
from samewise.succession.claims import CITY, PLACE_PARTS, POSTCODE, REGION
from samewise.succession.holdings import Holdings, count_holders
from samewise.succession.measures.base import (
    Context,
    Findings,
    Measure,
    Pairs,
    exclusiveness,
    findings,
)
from samewise.succession.measures.worded import Worded

_KEPT = np.array([1, 0.95, 0.95, 0.9, 0, 0, 0])  # by the level at which the streets agree
_OTHER_UNIT, _ONE_UNIT, _NO_NUMBER, _NO_TOWN = 0.55, 0.9, 0.5, 0.8
_AREA_SHARES = 1, 0.85, 0.45  # the most that each part of a place proves
_RARE_AREA_BITS = 10


def _joined(a: Longs, b: Longs) -> Longs:
    """0 if the first is unknown."""
    key: Longs = mixed(mixed(a) + b) * (a != 0)
    return key


def _agreement(left: Longs, right: Longs) -> tuple[Mask, Mask]:
    """Where both are known and equal, and where both are known and differ."""
    are_known = (left != 0) & (right != 0)
    return are_known & (left == right), are_known & (left != right)


class Site(Worded):
    """The same house number and street in the same town. Other tenants lower its worth."""

    notes = "", "another unit of the building", "no house number"

    def __init__(self, held: Holdings, signal: Signal, context: Context) -> None:
        super().__init__(held, signal, context)
        held.rated(0)
        words = self.words()
        names_a_road = words.after(lexicon("address_terms", "numbered road").holds(words))
        numbers = words.keep(words.has(HAS_DIGIT) & ~names_a_road)
        self._number = numbers.keep(numbers.is_first).value_hashes()
        self._unit = self.cells[1] + 1 if self.slots[1:] else np.zeros(words.count, np.int32)
        self._street = self.slot_keys(0, Key(ALL_WORDS))[0]
        town = np.where(held.place[CITY], held.place[CITY], held.place[POSTCODE])
        building = _joined(self._street.take(held.code), town)
        self._tenants = count_holders(held.company, building)
        unit = self._unit.take(held.code).astype(np.int64)
        self._unit_tenants = count_holders(held.company, _joined(building, unit))

    def keys(self) -> Iterator[Keyed]:
        held = self.held
        yield self.keyed(self._street)
        for part in (POSTCODE, CITY):
            number = self._number.take(held.code)
            yield Keyed(held.company, _joined(held.place[part], number) * (number != 0))

    def _in_one_town(self, found: Ints) -> tuple[Mask, Mask]:
        """Where they may be, and where they are known to be."""
        same, differs = _agreement(*(self.held.place.take(side, axis=1) for side in found[1:]))
        is_known = same[POSTCODE] | (same[CITY] & ~differs[REGION])
        return is_known | ~differs.any(axis=0), is_known

    def judge(self, pairs: Pairs) -> Findings:
        found = self.crossed(pairs)
        found = found[:, np.equal(*self._number.take(self.held.code.take(found[1:])))]
        may_be, is_known = self._in_one_town(found)
        found, is_known = found[:, may_be], is_known[may_be]
        codes = self.held.code.take(found[1:])
        same_unit, other_unit = _agreement(*self._unit.take(codes).astype(np.int64))
        one_unit = np.not_equal(*(self._unit.take(codes) > 0))
        tenants = np.where(
            same_unit, self._unit_tenants.take(found[1:]), self._tenants.take(found[1:])
        )
        holders, no_number = np.maximum(tenants.max(axis=0), 2), self._number.take(codes[0]) == 0
        score = _KEPT.take(self.compare(0, *codes)[0]) * exclusiveness(holders)
        no_town = ~is_known & self.held.place.take(found[1], axis=1)[REGION].astype(np.bool_)
        score[other_unit] *= _OTHER_UNIT
        score[one_unit] *= _ONE_UNIT
        score[no_number] *= _NO_NUMBER
        score[no_town] *= _NO_TOWN
        return findings(found, score, holders, np.where(no_number, 2, other_unit)).best()


class Locality(Measure):
    """Both are in one postcode, town or region. It finds no candidates."""

    notes = tuple(f"the same {part}" for part in PLACE_PARTS)
    shows_values = False

    def __init__(self, held: Holdings, signal: Signal, context: Context) -> None:
        super().__init__(held, signal, context)
        postcode, city, region = map(held.homes, range(len(PLACE_PARTS)))
        self._areas = postcode, _joined(city, region), region
        everyone = np.arange(len(region), dtype=np.int32)
        self._sizes = [count_holders(everyone, area) for area in self._areas]

    def has_value(self) -> Mask:
        return np.asarray(np.any(self._areas, axis=0))

    def judge(self, pairs: Pairs) -> Findings:
        parts = []
        for at, (area, sizes) in enumerate(zip(self._areas, self._sizes, strict=True)):
            pair = np.flatnonzero(_agreement(area.take(pairs.left), area.take(pairs.right))[0])
            left, right = pairs.left.take(pair), pairs.right.take(pair)
            bits = np.log2((len(area) + UNSEEN) / sizes.take(left))
            found = np.array(
                [pair, self.held.home.take(left), self.held.home.take(right)], np.int32
            )
            score = np.minimum(bits / _RARE_AREA_BITS, _AREA_SHARES[at])
            parts.append(findings(found, score, sizes.take(left), at))
        return Findings(*map(np.concatenate, zip(*parts, strict=True))).best()
