"""Which given names are forms of one another."""

from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from nicknames import name_triplets

from samewise.arrays.texts import Texts
from samewise.arrays.types import Longs
from samewise.arrays.words import UNBROKEN, Words
from samewise.fields.lexicon import Lexicon
from samewise.fields.word_lists import read_groups


class NicknamePairs(NamedTuple):
    names: Lexicon
    keys: (
        Longs  # sorted sums of two names' hashes: as is for Robert and Bob, plus 1 for Bob and Rob
    )


def _spellings(nickname: str) -> list[str]:
    """Peggy is also spelled Peggie."""
    if len(nickname) > 4 and nickname.endswith(("y", "ie")):
        stem = nickname.removesuffix("y").removesuffix("ie")
        return [f"{stem}y", f"{stem}ie"]
    return [nickname]


@cache
def nickname_pairs() -> NicknamePairs:
    forms = {name: set(variants) for name, variants in read_groups("name_variants").items()}
    for name, _, nickname in name_triplets():
        forms.setdefault(name, set()).update([nickname, *_spellings(nickname)])
    names = list(set(forms).union(*forms.values()))
    hashes = dict(zip(names, Words.of(names, UNBROKEN).hash.tolist(), strict=True))
    direct = [(hashes[name], hashes[form]) for name, group in forms.items() for form in group]
    indirect = [
        pair for group in forms.values() for pair in combinations(map(hashes.get, group), 2)
    ]
    keys = np.append(np.array(direct).sum(axis=1), np.array(indirect).sum(axis=1) + 1)
    return NicknamePairs(Lexicon(Texts.of(names)), np.sort(keys))
