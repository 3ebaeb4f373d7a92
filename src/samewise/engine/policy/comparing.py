"""Compare two forms of one value. Results run from 0 to 1, and are NaN if nothing can be said."""

import numpy as np
from rapidfuzz import distance, process

from samewise.arrays.types import Floats, Ints, Longs
from samewise.fields.compare import measures
from samewise.fields.compare.measures import measured
from samewise.fields.ruled import Vocabulary
from samewise.schema.policy import Measure

COMPATIBLE = 0.5  # neither the same nor different, as a year and a date in it
EARTH_METRES = 6_371_000
_COMPATIBILITY = {
    "start": measures.STARTS,
    "first_words": measures.STARTS_WITH_WORDS,
    "words": measures.CONTAINS,
}


def _metres(vocabulary: Vocabulary, a: Ints, b: Ints) -> Floats:
    """The haversine distance."""
    (north_a, east_a), (north_b, east_b) = (np.radians(vocabulary.degrees[own]).T for own in (a, b))
    across = np.cos(north_a) * np.cos(north_b) * np.sin((east_b - east_a) / 2) ** 2
    haversine = np.sin((north_b - north_a) / 2) ** 2 + across
    metres: Floats = 2 * EARTH_METRES * np.arcsin(np.sqrt(np.minimum(haversine, 1)))
    return metres


def _unequal(vocabulary: Vocabulary, a: Ints, b: Ints) -> Longs:
    return np.flatnonzero(vocabulary.hashes.take(a) != vocabulary.hashes.take(b))


def _within_scopes(vocabulary: Vocabulary, a: Ints, b: Ints, found: Floats) -> Floats:
    """Numbers of two jurisdictions or schemes say nothing about each other."""
    for scope in vocabulary.scopes:
        x, y = scope.take(a), scope.take(b)
        found[(x != y) & (x != 0) & (y != 0)] = np.nan
    return found


def agreement(vocabulary: Vocabulary, a: Ints, b: Ints) -> Floats:
    """1 for the same, 0 for different, or COMPATIBLE."""
    setting, found, at = vocabulary.setting, np.ones(len(a)), _unequal(vocabulary, a, b)
    x, y = a.take(at), b.take(at)
    if setting.form == "point":
        found[at] = _metres(vocabulary, x, y) <= setting.metres
    elif setting.compare == "equal":
        found[at] = 0
    else:
        measure = _COMPATIBILITY[setting.compare]
        found[at] = COMPATIBLE * measured(vocabulary.texts, x, y, measure, setting.shortest_word)
    return _within_scopes(vocabulary, a, b, found)


def _measure(vocabulary: Vocabulary, name: Measure, a: Ints, b: Ints) -> Floats:
    if name in ("trigram", "words"):
        measure = measures.TRIGRAM if name == "trigram" else measures.WORDS
        return measured(vocabulary.texts, a, b, measure)
    scorer = distance.JaroWinkler if name == "jaro_winkler" else distance.Levenshtein
    sides = vocabulary.strings.take(a).tolist(), vocabulary.strings.take(b).tolist()
    return process.cpdist(*sides, scorer=scorer.normalized_similarity, dtype=np.float64)


def similarity(vocabulary: Vocabulary, a: Ints, b: Ints) -> Floats:
    """The mean of the value's measures; for points, 1 at one spot and 0 at its `metres`."""
    setting = vocabulary.setting
    if setting.form == "point":
        return np.maximum(1 - _metres(vocabulary, a, b) / setting.metres, 0)
    if not setting.measures:
        return agreement(vocabulary, a, b)
    found, at = np.ones(len(a)), _unequal(vocabulary, a, b)
    x, y = a.take(at), b.take(at)
    found[at] = np.mean([_measure(vocabulary, name, x, y) for name in setting.measures], axis=0)
    return _within_scopes(vocabulary, a, b, found)
