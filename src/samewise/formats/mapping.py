"""Which columns feed which field, and how their cells are cleaned together."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from samewise.arrays.texts import Texts
from samewise.arrays.types import Longs
from samewise.arrays.words import Words
from samewise.fields.kind import Kind
from samewise.fields.placeholders import without_float_marks
from samewise.fields.registry import KINDS
from samewise.formats.headers import field_name
from samewise.schema.limits import MAX_COMPARED_BYTES
from samewise.schema.settings import ANY_NAME, Column, EntityType, Source

_PART_SEPARATORS = {"birth_date": "-", "date": "-", "coordinates": ", "}


def name_kind(entity_type: EntityType) -> str:
    return "person_name" if entity_type == "person" else "company_name"


class Field(NamedTuple):
    name: str
    kind: str


@dataclass(frozen=True)
class Feed:
    """The columns of one source that give one value of a field."""

    kind: Kind
    column: Column  # the settings of the first of them
    parts: tuple[tuple[str, str], ...]  # part and header, in the order of the kind's parts
    fallback: bool = False  # used only for records that have no other value
    stands_in: bool = False  # the columns are really something else

    @property
    def own_headers(self) -> list[str]:
        """Those that hold the value itself, and not just its scheme or jurisdiction."""
        whole = [header for part, header in self.parts if part == "whole"]
        return whole or [header for _, header in self.parts]

    @property
    def between_parts(self) -> str:
        """What joins the cells of `own_headers` when they are shown as one value."""
        return _PART_SEPARATORS.get(self.kind.name, " ")

    def clean(self, cells: list[Texts]) -> tuple[tuple[Words, ...], Longs]:
        """Clean one column of cells for each of `parts`.

        Returns the words of each slot, and how many values each cell held.
        """
        kind, counts = self.kind, np.ones(len(cells[0]), np.int64)
        cells = [part.cut_to(MAX_COMPARED_BYTES) for part in cells]
        if self.parts[0][0] == "whole" and (split := _split_cells(cells[0], kind)):
            pieces, counts = split
            origins = np.repeat(np.arange(len(counts)), counts)
            cells = [pieces, *(part.take(origins) for part in cells[1:])]
        cells = [part.in_ascii(kind.transliterate) for part in cells]
        if kind.extract and len(listing := cells[0].holding([b","])):
            cells[0] = cells[0].replaced(
                listing, map(kind.extract, cells[0].take(listing).strings())
            )
        if kind.numeric:
            cells = [without_float_marks(part) for part in cells]
        places = [kind.parts.index(part) if part in kind.parts else 0 for part, _ in self.parts]
        gaps = [place - before for before, place in zip([0, *places], places, strict=False)]
        if gaps != [0]:
            cells = [Texts.of_parts(cells, gaps)]
        return kind.clean(cells[0], self.column), counts


def _split_cells(cells: Texts, kind: Kind) -> tuple[Texts, Longs] | None:
    if kind.separator is None or not len(marked := cells.holding(kind.separator.markers)):
        return None
    split = [kind.separator.pattern.split(text) for text in cells.take(marked).strings()]
    counts = np.ones(len(cells), np.int64)
    counts[marked] = [len(pieces) for pieces in split]
    choice = np.repeat(np.arange(len(cells)), counts)
    is_piece = np.repeat(np.bincount(marked, minlength=len(cells)) > 0, counts)
    choice[is_piece] = len(cells) + np.arange(is_piece.sum())
    pieces = Texts.of(piece for pieces in split for piece in pieces)
    return Texts.concat([cells, pieces]).take(choice), counts


def _column_sets(source: Source) -> Iterator[list[tuple[str, Column]]]:
    """Parts of one field and group go together. A whole value has only its qualifiers."""
    grouped: dict[tuple[str, str | None, str | None], list[tuple[str, Column]]] = defaultdict(list)
    for header, column in source.columns.items():
        if column.kind in KINDS or column.kind == ANY_NAME:
            grouped[column.kind, column.field, column.group].append((header, column))
    for members in grouped.values():
        qualifiers = [m for m in members if m[1].part in ("jurisdiction", "scheme")]
        pieces = [m for m in members if m[1].part != "whole" and m not in qualifiers]
        if pieces:
            yield pieces
        qualifiers = [m for m in qualifiers if not m[1].fallback] or qualifiers[:1]
        yield from ([member, *qualifiers] for member in members if member[1].part == "whole")


def _borrowed(kind: Kind, parts: Mapping[str, str], source: Source) -> list[tuple[str, str]]:
    """A column whose field is the part itself comes before one of the lending kind's own field."""
    return [
        (part, header)
        for part, lender in (kind.borrows or {}).items()
        if part not in parts
        for header in [
            header
            for field in (part, None)
            for header, column in source.columns.items()
            if (column.kind, column.field) == (lender, field)
        ][:1]
    ]


def feeds_of(source: Source, entity_type: EntityType) -> dict[Field, list[Feed]]:
    """A source's fields for records of one type. Fallbacks come last."""
    fields: dict[Field, list[Feed]] = defaultdict(list)
    for members in _column_sets(source):
        header, column = members[0]
        is_name = column.kind in (ANY_NAME, "person_name", "company_name")
        declared = KINDS[name_kind(entity_type) if column.kind == ANY_NAME else column.kind]
        kind = KINDS[name_kind(entity_type)] if is_name else declared
        parts = [(member.part, name) for name, member in members]
        parts += _borrowed(kind, dict(parts), source)
        parts.sort(key=lambda part: declared.parts.index(part[0]))
        feed = Feed(kind, column, tuple(parts), column.fallback or kind is not declared)
        fields[Field(column.field or kind.field or field_name(header), kind.name)].append(feed)
        other = KINDS.get(kind.also_read_as or "")
        if other and other.slots[0].prior(entity_type):
            stand_in = replace(feed, kind=other, fallback=True, stands_in=True)
            fields[Field(other.field or other.name, other.name)].append(stand_in)
    return {field: sorted(feeds, key=lambda feed: feed.fallback) for field, feeds in fields.items()}
