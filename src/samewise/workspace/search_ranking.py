"""Which entities have every word of a query, and which of them come first."""

import numpy as np
import polars as pl

from samewise.arrays.types import Ints

_TEXT, _NAME_SIZE = pl.col("text"), pl.col("name_size")
_SHORTEST_INNER_NUMBER = 3
_SHORTEST_CODE = 6
_MOST_RANKED_BY_OTHER_VALUES = 50_000


def _pattern(word: str) -> str:
    """Digits may stand anywhere in a number, since groups and country codes vary."""
    return word if word.isdigit() and len(word) >= _SHORTEST_INNER_NUMBER else f" {word}"


def _holding(lines: pl.DataFrame, words: list[str]) -> pl.DataFrame:
    """The lines of entities that have all the words, with whether their own names do."""
    size = int(lines["entity"].to_numpy().max(initial=0)) + 1
    in_name, rows = np.ones(lines.height, np.bool_), lines
    for word in sorted(set(words), key=len, reverse=True):  # the longest is likely to be the rarest
        at = rows["text"].str.find(_pattern(word), literal=True)
        entities, has_word = rows["entity"].to_numpy(), np.zeros(size, np.bool_)
        has_word[entities.compress(at.is_not_null().to_numpy())] = True
        kept = has_word.take(entities)
        in_name = (in_name & (at + 1 < rows["name_size"]).fill_null(False).to_numpy()).compress(
            kept
        )
        rows = rows.filter(pl.Series(kept))
    return rows.with_columns(in_name=in_name)


def matching(lines: pl.DataFrame, words: list[str]) -> pl.DataFrame:
    """A code that was typed in groups is also sought as one word."""
    found, code = _holding(lines, words), "".join(words)
    if words[1:] and sum(map(str.isdigit, code)) >= _SHORTEST_CODE:
        return pl.concat([found, _holding(lines, [code])])
    return found


def _whole(lines: pl.DataFrame, words: list[str], in_name: bool) -> pl.Series:
    """For each line, how many of the words it has whole."""
    places = [_TEXT.str.find(f" {word} ", literal=True) for word in words]
    has = [(at + 1 < _NAME_SIZE).fill_null(False) if in_name else at.is_not_null() for at in places]
    return lines.select(pl.sum_horizontal(has)).to_series()


def ranked(found: pl.DataFrame, words: list[str], count: int) -> list[int]:
    """The first `count` entities: by name, then by whole words, and then the shortest name."""
    first: dict[int, None] = {}
    for in_name in (True, False):
        if len(first) >= count:
            break
        lines = found.filter(pl.col("in_name") == in_name)
        keys = lines["entity"].to_numpy().astype(np.int64)
        if in_name:
            keys |= np.minimum(lines["main_size"].to_numpy(), 0xFFFF).astype(np.int64) << 32
        if in_name or lines.height <= _MOST_RANKED_BY_OTHER_VALUES:
            keys |= (len(words) - _whole(lines, words, in_name).to_numpy().astype(np.int64)) << 48
        first |= dict.fromkeys(_distinct(np.sort(keys).astype(np.int32), count))
    return list(first)[:count]


def _distinct(entities: Ints, count: int) -> list[int]:
    """At least the first `count`, without reading far past them."""
    taken = 4 * count
    while len(found := dict.fromkeys(entities[:taken].tolist())) < count and taken < len(entities):
        taken *= 4
    return list(found)


def count_entities(found: pl.DataFrame) -> int:
    return int(np.count_nonzero(np.bincount(found["entity"].to_numpy())))
