"""What a module declares to add a kind of value."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from anyascii import anyascii

from samewise.arrays.texts import Texts
from samewise.arrays.types import Floats, Mask
from samewise.arrays.words import Words
from samewise.fields.keys import Key
from samewise.schema.settings import Column, EntityType

# What a slot is to the engine's rules.
NAME = 1  # part of the name
DISTINCTIVE = 2  # agreement is about the entity itself, not only its surroundings
IDENTIFIES = 4  # agreement can outweigh a veto
SUPPORTS = 8  # agreement lifts a veto that applies only to matches on name alone
SITE = 16  # tells the branches of a chain apart
LOCAL = 32  # agreement shows one branch, even if its address is written otherwise
VETO_ONLY = 64  # its agreement is counted elsewhere
ONLY_HELPS = 128  # each source knows only some of its values, so a difference says nothing

# Slots of one group describe one fact, so they count about once.
PLACE, WEB, OTHER = "place", "web", "other"

SYLLABLE = re.compile(r"([\u4e00-\u9fff\uac00-\ud7a3])")


class Odds(NamedTuple):
    """How often each level of agreement occurs."""

    same: float
    close: float = 0.001
    variant: float = 0.001
    part: float = 0.001
    overlap: float = 0.001
    different: float = 0.001
    conflict: float = 0.001


@dataclass(frozen=True)
class Veto:
    """Levels that keep two entities apart, whatever the score."""

    reason: str
    levels: tuple[int, ...]
    lifted_by: int = 0  # the roles whose agreement, outside the name, lifts it
    yields_to_noise: bool = False  # dropped where the data shows that this slot is often wrong


@dataclass(frozen=True)
class Prior:
    """What a slot proves about one type of entity, before the data is seen."""

    match: Odds  # between two records of one entity
    related: Odds | None = None  # within a household or group; None if no different from `match`
    role: int = 0
    group: str | None = None
    veto: Veto | None = None
    max_holders: int | None = None  # a value that more names share is ignored
    uniqueness: int = 0  # bits that a whole value is rarer than its words, being chosen to differ


def fixed_bits(bits: float) -> Callable[[Words], Floats]:
    return lambda words: np.full(len(words), bits)


def bits_by_length(per_character: float, most: float) -> Callable[[Words], Floats]:
    return lambda words: np.minimum(words.size * per_character, most)


@dataclass(frozen=True)
class Slot:
    """One comparable piece of a value, such as the family name within a name."""

    name: str | None  # None for the piece that goes by the field's own name
    comparer: int
    word_bits: Callable[[Words], Floats]  # each word's rarity in the world at large
    person: Prior | None = None
    company: Prior | None = None
    keys: tuple[Key, ...] = ()
    annotate: Callable[[Words], Words] | None = None  # sets the flags that the comparer reads
    swaps_with_next: bool = False  # people enter this slot and the next the wrong way round
    between_words: str | None = " "  # when shown; None shows only the first

    def prior(self, entity_type: EntityType) -> Prior | None:
        return self.person if entity_type == "person" else self.company

    def spell(self, words: Words) -> list[str | None]:
        """Cleaned values as text."""
        if self.between_words is None:
            return words.keep(words.is_first).strings()
        return words.strings(self.between_words)


def in_words(text: str) -> str:
    """Transliterate, making a word of each ideograph or Korean syllable."""
    return anyascii(" ".join(SYLLABLE.split(text)))


class Sample:
    """Some filled cells of a column, transliterated, for recognising what it holds."""

    def __init__(self, values: list[str]) -> None:
        self.values = [in_words(value).strip() for value in values]

    @cached_property
    def texts(self) -> Texts:
        return Texts.of(self.values)

    @cached_property
    def words(self) -> Words:
        return Words.split(self.texts)

    def share(self, test: Callable[[str], object]) -> float:
        """The share of cells that pass."""
        return sum(1 for value in self.values if test(value)) / max(len(self.values), 1)

    def share_matching(self, pattern: str) -> float:
        return self.share(re.compile(pattern, re.IGNORECASE | re.DOTALL).fullmatch)

    def share_owning(self, words: Words, mask: Mask | None = None) -> float:
        """The share of cells that have any of these words."""
        owners = words.owner if mask is None else words.owner[mask]
        return len(set(owners.tolist())) / max(len(self.values), 1)


class Separator(NamedTuple):
    """What divides several values in one cell. Only cells that hold a marker are searched."""

    markers: tuple[bytes, ...]
    pattern: re.Pattern[str]

    @classmethod
    def any_of(cls, characters: str) -> Separator:
        markers = tuple(character.encode() for character in characters)
        return cls(markers, re.compile(f"[{re.escape(characters)}]"))


@dataclass(frozen=True)
class Kind:
    """How to recognise, clean, key and compare one kind of value."""

    name: str
    field: str | None  # where its columns go by default; None for a field per header
    slots: tuple[Slot, ...]
    # Takes ASCII cells, with parts joined by part breaks, and returns the words of each slot.
    clean: Callable[[Texts, Column], tuple[Words, ...]]
    # The share of a sample that can be read as this kind, and that is hardly anything else.
    accepts: Callable[[Sample], float]
    recognises: Callable[[Sample], float] = lambda sample: 0.0
    parts: tuple[str, ...] = ("whole",)
    separator: Separator | None = None
    extract: Callable[[str], str] | None = None  # finds the value in a cell that has a comma
    transliterate: Callable[[str], str] = anyascii
    numeric: bool = False  # spreadsheets may have turned these cells into floats
    borrows: Mapping[str, str] | None = None  # part: the kind of column that supplies it if absent
    also_read_as: str | None = None  # a kind that these cells stand in for when a record lacks it
