"""Measures that count the tokens two values share, however common those are."""

from collections.abc import Iterator

import numpy as np

from samewise.arrays.hashing import distinct
from samewise.arrays.texts import Texts
from samewise.arrays.types import Floats, Ints, Longs, Mask
from samewise.arrays.words import Words
from samewise.engine.search import Keyed, Lists
from samewise.fields.lexicon import Lexicon, lexicon
from samewise.schema.sweep import Signal
from samewise.succession.claims import REGION
from samewise.succession.holdings import Holdings
from samewise.succession.measures.base import Context, Findings, Pairs, findings
from samewise.succession.measures.phonetics import ENCODERS, codes_of_words
from samewise.succession.measures.worded import Worded

_INEXACT, _OTHER_REGION = 0.7, 0.5


class _TokenSets:
    """One set for each code."""

    def __init__(self, owner: Ints, hashes: Longs, count: int) -> None:
        tokens = distinct(hashes)
        self.hashes, self.lists = tokens.hashes.copy(), Lists.of(owner, tokens.codes, count)

    def overlap(self, left: Ints, right: Ints) -> tuple[Floats, Floats]:
        """The shared tokens as a share of the smaller set, and of both together."""
        shared = np.bincount(self.lists.shared(left, right)[0], minlength=len(left))
        a, b = self.lists.sizes(left), self.lists.sizes(right)
        return shared / np.maximum(np.minimum(a, b), 1), shared / np.maximum(a + b - shared, 1)


class Overlap(Worded):
    """The mean of containment and Jaccard, over words or the sound codes of uncommon words."""

    def __init__(self, held: Holdings, signal: Signal, context: Context) -> None:
        super().__init__(held, signal, context)
        words = self.words()
        tokens = words.owner, words.hash
        if signal.encoder:
            context.progress(f"Encoding names with {signal.encoder}")
            is_common = Lexicon(Texts.of(context.settings.common_words)).holds(words)
            tokens = codes_of_words(words.keep(~is_common), ENCODERS[signal.encoder])
        self._sets = _TokenSets(*tokens, words.count)

    def has_value(self) -> Mask:
        is_filled = self._sets.lists.sizes(self.held.code) > 0
        return np.greater(np.bincount(self.held.company, is_filled, len(self.held.has_value)), 0)

    def keys(self) -> Iterator[Keyed]:
        """Each sound, and all of a name's together, so that the closest names come first."""
        if self.signal.encoder:
            holding, place = self._sets.lists.places(self.held.code)
            hashes = self._sets.hashes.take(self._sets.lists.items.take(place))
            whole = np.zeros(len(self.held.code), np.int64)
            np.add.at(whole, holding, hashes * 3)
            yield Keyed(self.held.company, whole)
            if self.signal.encoder == "double-metaphone":  # the other has many codes for one sound
                yield Keyed(self.held.company.take(holding), hashes)

    def judge(self, pairs: Pairs) -> Findings:
        found = self.crossed(pairs)
        containment, jaccard = self._sets.overlap(*self.held.code.take(found[1:]))
        return findings(found, (containment + jaccard) / 2, 0).best()


def _with_one_box(words: Words) -> Words:
    """Every spelling of a post office box becomes the one word."""
    is_box = lexicon("address_terms", "box").holds(words)
    announces_box = lexicon("address_terms", "before box").holds(words) & words.beside(is_box)
    return lexicon("address_terms", "box").respell(words).keep(~announces_box)


class Street(Worded):
    """1 for equal streets. Otherwise their words count, and a house number is just another word."""

    def __init__(self, held: Holdings, signal: Signal, context: Context) -> None:
        super().__init__(held, signal, context)
        words = _with_one_box(self.words())
        self._exact, self._region = words.value_hashes(), held.homes(REGION)
        words = words.keep(~lexicon("address_terms", "unit", "building").holds(words))
        words = lexicon("address_abbreviations").respell(words)
        self._sets = _TokenSets(words.owner, words.hash, words.count)

    def keys(self) -> Iterator[Keyed]:
        yield self.keyed(self._exact)

    def judge(self, pairs: Pairs) -> Findings:
        found = self.crossed(pairs)
        codes, (left, right) = self.held.code.take(found[1:]), map(self._region.take, pairs[:2])
        share = np.where((left == right) & (left != 0), _INEXACT, _INEXACT * _OTHER_REGION)
        inexact = self._sets.overlap(*codes)[0] * share.take(found[0])
        return findings(found, np.where(np.equal(*self._exact.take(codes)), 1, inexact), 0).best()
