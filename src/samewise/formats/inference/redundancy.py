"""Make repeated columns count once, and columns that prove nothing not at all."""

from collections import defaultdict
from itertools import combinations

import numpy as np

from samewise.fields.kind import Sample
from samewise.fields.registry import KINDS
from samewise.formats.columns import Sheet
from samewise.formats.inference.guess import IDENTIFIER_KINDS, UNTYPED_KINDS, Guess
from samewise.schema.settings import Column

CONSTANT, _NO_REPEATS = "constant", "no value repeats"
_WEAK_KINDS = (*UNTYPED_KINDS, "date", "identifier")
_BROAD_KINDS = ("city", "region", "country", "postcode", "gender")
_ROWS_TO_CALL_CONSTANT = 20
_MAX_COMPARED = 60  # columns searched for repeats, which takes a look at every two

WordSets = list[set[int]]


def _word_sets(guesses: list[Guess], sheet: Sheet) -> WordSets:
    rows = sheet.sample_rows()[:150]
    sets: WordSets = [set() for _ in rows]
    for guess in guesses:
        words = Sample(guess.cells.at(rows)).words
        for owner, word in zip(words.owner.tolist(), words.hash.tolist(), strict=True):
            sets[owner].add(word)
    return sets


def _within(inner: WordSets, outer: WordSets) -> bool:
    both = [a <= b for a, b in zip(inner, outer, strict=True) if a and b]
    return bool(both) and sum(both) >= 0.9 * len(both)


def mark_repeats(guesses: list[Guess], sheet: Sheet) -> None:
    """Of two versions of one value, the lesser is only a fallback. Other repeats are ignored."""
    units: dict[tuple[str, str | None, str | None], list[Guess]] = defaultdict(list)
    for guess in guesses:
        if guess.kind in KINDS and guess.part not in ("jurisdiction", "scheme"):
            alone = guess.header if guess.part == "whole" else guess.group
            units[guess.kind, guess.field, alone].append(guess)
    ranked = sorted(units.values(), key=lambda unit: (unit[0].kind in _WEAK_KINDS, -len(unit)))
    words = [(unit, _word_sets(unit, sheet)) for unit in ranked[:_MAX_COMPARED]]
    for (first, first_words), (second, second_words) in combinations(words, 2):
        a, b = first[0], second[0]
        if a.kind not in KINDS or b.kind not in KINDS or a.fallback or b.fallback:
            continue
        second_within, first_within = (
            _within(second_words, first_words),
            _within(first_words, second_words),
        )
        if a.kind == b.kind and a.column().field == b.column().field:
            prefer_first = second_within or (first_within and a.kind == "address")
            for guess in second if prefer_first else first if first_within else []:
                guess.fallback, guess.note = True, f"repeats {(a if prefer_first else b).header}"
        elif second_within and len(second) == 1 and (b.kind in _WEAK_KINDS or b.kind == a.kind):
            covers = all(
                outer or not inner for inner, outer in zip(second_words, first_words, strict=True)
            )
            if covers and b.cells.distinct > 1:
                b.ignore(
                    f"repeats {a.header}", keep_in_output=b.kind != a.kind and not first_within
                )


def _value_hashes(guess: Guess) -> np.ndarray:
    return guess.cells.hashes[guess.cells.counts > 0]


def _by_field(sources: list[list[Guess]]) -> dict[str, list[tuple[int, Guess]]]:
    fields: dict[str, list[tuple[int, Guess]]] = defaultdict(list)
    for number, guesses in enumerate(sources):
        for guess in guesses:
            if guess.kind in KINDS and guess.part == "whole":
                fields[guess.column().field or guess.kind].append((number, guess))
    return dict(sorted(fields.items()))


def align_fields(sources: list[list[Guess]]) -> None:
    """Columns of two sources are one field if their headers or many of their values agree."""
    for members in _by_field(sources).values():
        kinds = {guess.kind for _, guess in members}
        if len(kinds) > 1 and kinds <= set(_WEAK_KINDS):
            for _, guess in members:
                guess.become(max(kinds, key=("category", "text", "date", "identifier").index))
    loose = [
        (field, members)
        for field, members in _by_field(sources).items()
        if members[0][1].kind in (*IDENTIFIER_KINDS, *UNTYPED_KINDS) and len(members) < len(sources)
    ]
    loose.sort(key=lambda entry: entry[1][0][1].kind in _WEAK_KINDS)
    for (field, a), (_, b) in combinations(loose[:_MAX_COMPARED], 2):
        if not a or not b or {number for number, _ in a} & {number for number, _ in b}:
            continue
        x, y = a[0][1], b[0][1]
        if y.kind not in _WEAK_KINDS or (x.kind in IDENTIFIER_KINDS) != (
            y.kind in IDENTIFIER_KINDS
        ):
            continue
        shared = np.isin(_value_hashes(x), _value_hashes(y)).sum()
        if shared >= 0.2 * min(x.cells.distinct, y.cells.distinct) and (
            x.is_wordy or x.kind in IDENTIFIER_KINDS
        ):
            for _, guess in b:
                guess.become(x.kind, field=field)
            a += b
            b.clear()


def ignore_uninformative(sources: list[list[Guess]], kept: set[str]) -> None:
    """Fields that always agree, or never do, except those that are `kept`."""
    for field, members in _by_field(sources).items():
        guesses = [guess for _, guess in members]
        kind, filled = guesses[0].kind, sum(guess.cells.filled for guess in guesses)
        if kind not in (*_WEAK_KINDS, *_BROAD_KINDS) or field in kept:
            continue
        different = len(np.unique(np.concatenate([_value_hashes(guess) for guess in guesses])))
        rows = sum(len(guess.cells.codes) for guess in guesses)
        constant = different == 1 and (
            filled >= _ROWS_TO_CALL_CONSTANT
            or (kind in (*UNTYPED_KINDS, "date") and filled == rows)
        )
        if constant or (different == filled and kind in ("category", "identifier")):
            for guess in guesses:
                guess.ignore(CONSTANT if constant else _NO_REPEATS, keep_in_output=True)


def depends_on_other_sources(column: Column) -> bool:
    """Whether it says so little by itself that other sources could change how it is read."""
    return column.kind in _WEAK_KINDS or column.note in (CONSTANT, _NO_REPEATS)
