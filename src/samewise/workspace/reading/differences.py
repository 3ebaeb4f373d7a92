"""Find the stretches in which one value differs from the most similar of some others."""

import re
from typing import NamedTuple

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Indel

from samewise.fields.kind import in_words

_WORD = re.compile(r"([^\W_]+)")
_ALIKE = 70  # percent. In words less alike, the letters that agree do so by chance
_LONGEST = 400  # characters that are compared; the rest is left plain
_LONGEST_DAY = 2  # digits, of a day or a month


class Stretch(NamedTuple):
    text: str
    differs: bool


def _plain(text: str) -> str:
    return in_words(text).lower()


def _run_together(text: str) -> str:
    return "".join(_WORD.findall(text))


def _within_word(word: str, others: list[str]) -> list[Stretch]:
    closest = process.extractOne(_plain(word), others, scorer=fuzz.ratio, score_cutoff=_ALIKE)
    if closest is None:
        return [Stretch(word, True)]
    if closest[0] == _plain(word):
        return [Stretch(word, False)]
    letters = [_plain(letter) for letter in word]  # each stays one item, even if it spells two
    steps = [step for step in Indel.opcodes(letters, list(closest[0])) if step.tag != "insert"]
    if all(step.tag == "equal" for step in steps):  # the other word has more, and shows that
        return [Stretch(word, False)]
    return [Stretch(word[step.src_start : step.src_end], step.tag != "equal") for step in steps]


def _joined(stretches: list[Stretch]) -> list[Stretch]:
    """Differing words with only spaces or marks between them make one stretch."""
    joined: list[Stretch] = []
    for own in filter(lambda own: own.text, stretches):
        if own.differs and joined[1:] and joined[-2].differs and not _WORD.search(joined[-1].text):
            joined[-1] = joined[-1]._replace(differs=True)
        while joined and joined[-1].differs == own.differs:
            own = own._replace(text=joined.pop().text + own.text)
        joined.append(own)
    return joined


def _are_numbers_in_step(own: list[str], other: list[str]) -> bool:
    """As in two dates of one format, where a number's place says what it means."""
    shapes = [[len(word) > _LONGEST_DAY for word in words] for words in (own, other)]
    return shapes[0] == shapes[1] and "".join(own + other).isdigit()


def differences(value: str, others: list[str]) -> list[Stretch]:
    """`value` in stretches. Case, accents, punctuation and the order of words do not count."""
    start, rivals = value[:_LONGEST], [_plain(other[:_LONGEST]) for other in others]
    closest = process.extractOne(_plain(start), rivals, scorer=fuzz.token_sort_ratio)
    if closest is None or _run_together(_plain(start)) in map(_run_together, rivals):
        return [Stretch(value, False)]
    words = _WORD.findall(closest[0])
    stretches, in_step = [], _are_numbers_in_step(_WORD.findall(start), words)
    for at, piece in enumerate(_WORD.split(start)):
        facing = words[at // 2 : at // 2 + 1] if in_step else words
        stretches += _within_word(piece, facing) if at % 2 else [Stretch(piece, False)]
    return _joined([*stretches, Stretch(value[_LONGEST:], False)])
