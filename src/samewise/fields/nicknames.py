"""Which given names are forms of one another."""

from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from nicknames import name_triplets

from samewise.arrays.texts import Texts
from samewise.arrays.types import Longs
from samewise.arrays.words import UNBROKEN, Words
from samewise.fields.lexicon import Lexicon, read_groups


class NicknamePairs(NamedTuple):
    """Pairs are sorted sums of the two names' hashes."""

    names: Lexicon
    direct: Longs  # Robert and Bob
    indirect: Longs  # Bob and Rob


def _pair_keys(pairs: list[tuple[str, str]]) -> Longs:
    hashes = Words.of((name for pair in pairs for name in pair), UNBROKEN).hash
    return np.sort(hashes[0::2] + hashes[1::2])


@cache
def nickname_pairs() -> NicknamePairs:
    forms = {name: list(variants) for name, variants in read_groups("name_variants").items()}
    for name, _, nickname in name_triplets():
        forms.setdefault(name, []).append(nickname)
    direct = [(name, form) for name, group in forms.items() for form in group]
    indirect = [pair for group in forms.values() for pair in combinations(group, 2)]
    names = Lexicon(Texts.of({name for pair in direct for name in pair}))
    return NicknamePairs(names, _pair_keys(direct), _pair_keys(indirect))
