"""Measures for values that are equal or not: phones, numbers, agents, vehicles."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from samewise.arrays.texts import Texts
from samewise.arrays.types import Floats, Ints, Longs, Mask
from samewise.arrays.words import Words
from samewise.engine.search import Keyed, Lists
from samewise.fields.lexicon import Lexicon
from samewise.succession.dates import NO_DAY
from samewise.succession.measures.base import Findings, Measure, Pairs, exclusiveness, findings

_USUAL_PARTNERS = 4  # a company that shares its assets with no more others is no fleet
_FLEET_PARTNERS = 64  # one that is named as a lessor counts as having this many
_MOST_HOLDERS = 20  # that count as partners through one asset
_LOSS_PER_DOUBLING_OF_PARTNERS = 0.08
_WRONG_WAY = 0.75


class Equal(Measure):
    """1 for a shared value."""

    adds_up = True

    def keys(self) -> Iterator[Keyed]:
        yield self.keyed(self.held.cleaned.hashes)

    def score(self, code: Ints) -> Floats:
        return np.ones(len(code))

    def judge(self, pairs: Pairs) -> Findings:
        found = self.held.codes.shared(pairs.left, pairs.right)
        code = self.held.code.take(found[1])
        return findings(found, self.score(code), self.held.holders.take(code))


class Rare(Equal):
    """For a value that many have as a rule. It finds no candidates."""

    adds_up = False

    def keys(self) -> Iterator[Keyed]:
        return iter(())

    def score(self, code: Ints) -> Floats:
        total = max(int(self.held.holders.sum()), 2)
        score: Floats = np.log(total / self.held.holders.take(code)) / np.log(total)
        return score

    def judge(self, pairs: Pairs) -> Findings:
        return super().judge(pairs).best()


class Unique(Equal):
    """For a value that should belong to one company."""

    def score(self, code: Ints) -> Floats:
        held = self.held
        whole = np.minimum(held.cleaned.sizes.take(code) / max(held.value.full_length, 1), 1)
        score: Floats = exclusiveness(held.holders.take(code)) * whole
        return score


class Declared(Unique):
    """The successor gives the predecessor's id as its earlier one."""

    def judge(self, pairs: Pairs) -> Findings:
        found, own_id = super().judge(pairs), len(self.held.columns) - 1
        return found.take(np.flatnonzero(self.held.column.take(found.left) == own_id))


class Asset(Unique):
    """For a thing that changes hands. It proves less if it moves through a fleet."""

    notes = (
        "",
        "it may have moved through a leasing or resale fleet",
        "the successor had it first",
    )

    def _is_named_a_fleet(self) -> Mask:
        is_fleet = np.zeros_like(self.held.has_value)
        if names := self.context.holdings.get("name"):
            own = np.flatnonzero(self.held.codes.sizes(names.company))
            words = Words.split(Texts.of_series(names.spellings.gather(names.spelling.take(own))))
            listed = Lexicon(Texts.of(self.context.settings.fleet_words)).holds(words)
            is_fleet[names.company.take(own.take(words.owner[listed]))] = True
        return is_fleet

    @cached_property
    def _busiest_holder(self) -> Longs:
        """For each code: the most other companies that one of its holders shares assets with."""
        held, size = self.held, len(self.held.has_value)
        holders, codes = Lists.of(held.code, held.company, len(held.holders)), np.unique(held.code)
        one, other = holders.items.take(holders.crossed(codes, codes, _MOST_HOLDERS)[1:])
        partners = Lists.of(one[one != other], other[one != other], size).sizes()
        partners = np.maximum(partners, self._is_named_a_fleet() * _FLEET_PARTNERS)
        busiest = np.ones(len(held.holders), np.int64)
        np.maximum.at(busiest, held.code, partners.take(held.company))
        return busiest

    def judge(self, pairs: Pairs) -> Findings:
        held, found = self.held, super().judge(pairs)
        doublings = np.log2(
            np.maximum(self._busiest_holder.take(held.code.take(found.left)) / _USUAL_PARTNERS, 1)
        )
        last_seen = held.last_day.take(found.right)
        wrong_way = (last_seen != NO_DAY) & (last_seen < held.first_day.take(found.left))
        share = np.maximum(1 - _LOSS_PER_DOUBLING_OF_PARTNERS * doublings, 0.3)
        in_fleet = (doublings >= 1) | (found.holders > 3)
        return found._replace(
            score=found.score * share * np.where(wrong_way, _WRONG_WAY, 1),
            note=np.where(wrong_way, 2, in_fleet).astype(np.int32),
        )
