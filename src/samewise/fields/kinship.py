"""Whether company names could be of one company or group, judged by fixed word lists alone."""

from typing import NamedTuple, Self

import numpy as np

from samewise.arrays.texts import Texts
from samewise.arrays.types import Ints, Longs, Mask
from samewise.arrays.words import HAS_DIGIT, UNBROKEN, Words
from samewise.fields.compare import measures
from samewise.fields.compare.measures import measured
from samewise.fields.country import countries
from samewise.fields.lexicon import frequencies, lexicon

_GENERIC_BITS, _COMMON_BITS = 7.5, 11.5  # as "services", and as "northern"
_ALIKE = 0.6  # trigram similarity


class Names(NamedTuple):
    whole: Texts
    core: Texts  # without generic words
    telling: Texts  # from the first word that is neither common nor a place; else the core in one
    family: Longs  # a hash of that word, and of any numbers

    @classmethod
    def of(cls, whole: Texts) -> Self:
        words = Words.split(whole)
        is_generic = frequencies("company_words").bits(words.hash) < _GENERIC_BITS
        core = words.drop_unless_all(is_generic | lexicon("company_terms", "filler").holds(words))
        core = Words.split(core.texts())
        is_common = frequencies("company_words").bits(core.hash) < _COMMON_BITS
        for places in (frequencies("cities"), countries(), lexicon("regions")):
            is_common |= places.holds(core)
        has_one = core.beside(~is_common)
        kept = core.onwards(~is_common) | ~has_one
        telling = core.keep(kept).glued(~has_one[kept])
        marks, family = (
            telling.keep(telling.is_first | telling.has(HAS_DIGIT)),
            np.zeros(len(whole), np.int64),
        )
        np.add.at(family, marks.owner, marks.hash)
        return cls(whole, core.texts(), telling.texts(), family)

    def are_kin(self, a: Ints, b: Ints) -> Mask:
        return (
            (measured(self.telling, a, b, measures.SHARES_LEAD) > 0)
            | (measured(self.core, a, b, measures.CONTAINS) > 0)
            | (measured(self.whole.without(b" "), a, b, measures.STARTS) > 0)
            | (measured(self.whole, a, b, measures.INITIALS) > 0)
            | (measured(self.whole, a, b, measures.TRIGRAM) >= _ALIKE)
        )

    def are_spelled_by(self, links: Texts) -> Mask:
        """For each name and its link: one holds its telling word, or the name starts with it."""
        labels = links.series().str.extract(r"([^/.]*)[^/]*$")
        label, name = (
            Words.split(own, UNBROKEN).texts() for own in (Texts.of_series(labels), self.whole)
        )
        own = np.arange(len(links), dtype=np.int32)
        holds = measured(Texts.concat([self.telling, links]), own, own + len(own), measures.SPELLS)
        begins = measured(Texts.concat([label, name]), own, own + len(own), measures.STARTS)
        return np.logical_or(holds, (begins > 0) & (label.sizes > 2))
