"""Gather what the files say each company has: names, addresses, phones, vehicles."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import polars as pl

from samewise.arrays.hashing import distinct
from samewise.arrays.runs import highest, offsets_of
from samewise.arrays.texts import Texts
from samewise.arrays.types import Ints, Longs
from samewise.schema.sweep import Place, SweepSettings
from samewise.succession.cleaning import slots_of
from samewise.succession.register import COMPANY, DAY, Rows

PLACE_PARTS = "postcode", "city", "region"
POSTCODE, CITY, REGION, CITY_WORD = range(4)  # the last is the longest word of the city


class Claims(NamedTuple):
    """One for each filled cell."""

    spellings: pl.Series  # distinct
    spelling: Ints
    company: Ints
    day: Ints
    column: Ints  # its place among the value's columns
    place: Longs  # [part, claim]: hashes, 0 for unknown. No rows unless the value has places


def _distinct_cells(cells: pl.Series) -> tuple[pl.Series, Ints]:
    found = distinct(Texts.of_series(cells).hashes())
    return cells.gather(found.firsts), found.codes


def _place_hashes(frame: pl.DataFrame, place: Place) -> Longs:
    hashes = np.zeros((CITY_WORD + 1, frame.height), np.int64)
    for at, kind in enumerate(PLACE_PARTS):
        if (column := getattr(place, kind)) in frame.columns:
            cells, codes = _distinct_cells(frame[column])
            (words,), counts = slots_of(kind, Texts.of_series(cells))
            firsts = offsets_of(counts).take(codes)
            hashes[at] = words.value_hashes().take(firsts)
            if at == CITY:
                longest = highest(words.size, words.owner, words.count)
                hashes[CITY_WORD] = np.append(words.hash, 0).take(longest).take(firsts)
    return hashes


@dataclass
class ClaimBook:
    settings: SweepSettings
    wanted: set[str]
    columns: dict[str, list[str]] = field(default_factory=dict)  # those that some file has
    _parts: dict[str, list[Claims]] = field(default_factory=dict)

    def _claims(self, frame: pl.DataFrame, name: str, column: str, has_places: bool) -> Claims:
        place = self.settings.places.get(column, Place())
        around = [own for own in dict(place).values() if own in frame.columns]
        frame = frame.select(*dict.fromkeys([COMPANY, DAY, column, *around]))
        frame = frame.filter(pl.col(COMPANY) >= 0, pl.col(column).is_not_null())
        return Claims(
            *_distinct_cells(frame[column]),
            frame[COMPANY].to_numpy(),
            frame[DAY].to_numpy(),
            np.full(frame.height, self.columns[name].index(column), np.int32),
            _place_hashes(frame, place) if has_places else np.empty((0, frame.height), np.int64),
        )

    def add(self, rows: Rows) -> None:
        for name, columns in self.settings.tables[rows.table].values.items():
            has_places = self.settings.values[name].kind == "address" or any(
                column in self.settings.places
                for table in self.settings.tables.values()
                for column in table.values.get(name, ())
            )
            for column in columns:
                if name in self.wanted and column in rows.frame.columns and rows.frame.height:
                    if column not in self.columns.setdefault(name, []):
                        self.columns[name].append(column)
                    claims = self._claims(rows.frame, name, column, has_places)
                    self._parts.setdefault(name, []).append(claims)

    def largest_first(self) -> list[str]:
        return sorted(
            self._parts, key=lambda name: -sum(len(own.company) for own in self._parts[name])
        )

    def take(self, name: str) -> Claims:
        """All claims to a value, which the book then lets go of."""
        parts = self._parts.pop(name)
        spellings, codes = _distinct_cells(pl.concat(part.spellings for part in parts))
        own = np.split(codes, np.cumsum([len(part.spellings) for part in parts]))
        spelling = np.concatenate(
            [c.take(part.spelling) for c, part in zip(own, parts, strict=False)]
        )
        rest = (np.concatenate(arrays, axis=-1) for arrays in list(zip(*parts, strict=True))[2:])
        return Claims(spellings, spelling, *rest)
