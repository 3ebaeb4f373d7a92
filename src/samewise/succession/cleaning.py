"""Clean the distinct spellings of one value, with the engine's kinds."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from samewise.arrays.hashing import mixed
from samewise.arrays.runs import offsets_of
from samewise.arrays.texts import Texts
from samewise.arrays.threads import in_parallel, slices
from samewise.arrays.types import Floats, Ints, Longs, Mask
from samewise.arrays.words import Words
from samewise.engine.search import Lists
from samewise.fields.encoded import Encoded, assemble, number_filled, number_values
from samewise.fields.lexicon import Lexicon, frequencies
from samewise.fields.placeholders import is_placeholder
from samewise.fields.registry import KINDS
from samewise.formats.mapping import Feed
from samewise.schema.errors import SettingsError
from samewise.schema.settings import Column
from samewise.schema.sweep import SweepValue
from samewise.succession.ids import id_hashes

# The kinds that are compared word by word, and how many of their slots are.
_WORDED = {"company_name": 1, "person_name": 2, "address": 2, "text": 1}
_BATCH = 100_000


@dataclass(frozen=True)
class Cleaned:
    """Equal values have one code."""

    codes: Lists  # of each spelling; -1 for a piece of it that is no usable value
    is_generic: Mask  # for each spelling: it has only common words
    in_full: Longs  # for each spelling: a hash of it with its common words; 0 if it has none
    hashes: Longs  # for each code
    sizes: Ints  # in characters
    encoded: Encoded | None  # a row for each code, if it has words


class _Batch(NamedTuple):
    slots: list[Words]
    counts: Longs
    is_generic: Mask
    in_full: Longs


def slots_of(kind: str, cells: Texts) -> tuple[list[Words], Longs]:
    """The words of each slot, and how many values each cell held. Placeholders have no words."""
    feed = Feed(KINDS[kind], Column(kind=kind), (("whole", ""),))
    slots, counts = feed.clean([cells])
    is_usable = np.repeat(~is_placeholder(cells)[0], counts)
    return [words.keep(is_usable.take(words.owner)) for words in slots], counts


def _without(cells: pl.Series, pattern: str | None) -> pl.Series:
    try:
        return cells.str.replace_all(pattern, "") if pattern else cells
    except pl.exceptions.PolarsError as error:
        raise SettingsError(f"remove = {pattern!r} is no regular expression") from error


def _clean_batch(cells: pl.Series, value: SweepValue, common: Lexicon) -> _Batch:
    slots, counts = slots_of(value.kind, Texts.of_series(_without(cells, value.remove)))
    words, is_generic = slots[0], np.zeros(len(cells), np.bool_)
    if value.min_length:
        words = words.keep(
            (np.bincount(words.owner, words.size) >= value.min_length).take(words.owner)
        )
    if value.last_characters:
        size = np.minimum(words.size, value.last_characters)
        words = words.resized(words.start + words.size - size, size)
    in_full = np.zeros(len(cells), np.int64)
    if value.drops_common_words:
        is_common = common.holds(words)
        owners = words.owner[~words.beside(~is_common)]
        is_generic[np.repeat(np.arange(len(cells)), counts).take(owners)] = True
        in_full = words.keep(words.beside(is_common)).value_hashes().take(offsets_of(counts)[:-1])
        words = words.keep(~is_common)
    return _Batch([words, *slots[1 : _WORDED.get(value.kind, 1)]], counts, is_generic, in_full)


def _trader_word_bits(words: Words) -> Floats:
    """A sole trader goes by a person's name, so given names are common words here."""
    as_company = KINDS["company_name"].slots[0].word_bits(words)
    return np.minimum(as_company, frequencies("given_names").bits(words.hash) + 2)


def _encoded(kind: str, batches: list[_Batch], hashes: list[Longs], items: Longs) -> Encoded:
    own = replace(KINDS[kind], slots=KINDS[kind].slots[: len(hashes)])
    if kind == "company_name":
        own = replace(own, slots=(replace(own.slots[0], word_bits=_trader_word_bits),))
    values = [
        number_values(slot, {n: batch.slots[at] for n, batch in enumerate(batches)}, hashes[at])
        for at, slot in enumerate(own.slots)
    ]
    entity_type, unused = "person" if kind == "person_name" else "company", np.empty(0, np.int32)
    fields = [(kind, own, values, items.astype(np.int32))]
    return assemble(entity_type, fields, unused, unused, np.empty(0, np.int64))


def clean(spellings: pl.Series, value: SweepValue, common: Lexicon) -> Cleaned:
    if value.kind == "company_id":
        codes, hashes, items = number_filled(id_hashes(spellings))
        sizes = spellings.gather(items).str.len_chars().cast(pl.Int32).to_numpy()
        lists = Lists(np.arange(len(codes) + 1), codes)
        return Cleaned(
            lists,
            np.zeros(len(codes), np.bool_),
            np.zeros(len(codes), np.int64),
            hashes,
            sizes,
            None,
        )
    batches = in_parallel(
        lambda span: _clean_batch(spellings[span], value, common), slices(len(spellings), _BATCH)
    )
    by_slot = [
        np.concatenate(in_parallel(Words.value_hashes, own))
        for own in zip(*(batch.slots for batch in batches), strict=True)
    ]
    is_usable = by_slot[0] != 0
    if value.kind == "person_name":
        is_usable &= by_slot[1] != 0
    whole = by_slot[0] if len(by_slot) == 1 else mixed(mixed(by_slot[0]) + by_slot[1])
    codes, hashes, items = number_filled(whole * is_usable)
    firsts = (batch.slots[0] for batch in batches)
    sizes = np.concatenate([np.bincount(w.owner, w.size, w.count).astype(np.int32) for w in firsts])
    has_words = value.kind in _WORDED and len(items)
    return Cleaned(
        Lists(offsets_of(np.concatenate([batch.counts for batch in batches])), codes),
        np.concatenate([batch.is_generic for batch in batches]),
        np.concatenate([batch.in_full for batch in batches]),
        hashes,
        sizes.take(items),
        _encoded(value.kind, batches, by_slot, items) if has_words else None,
    )
