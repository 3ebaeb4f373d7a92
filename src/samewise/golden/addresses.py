"""The addresses that rows give, and the one that stands for each entity."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from samewise.arrays.runs import highest, offsets_of
from samewise.arrays.types import Floats, Ints, Longs
from samewise.arrays.words import UNBROKEN, Words
from samewise.fields.kind import in_words
from samewise.formats.claims import Claims
from samewise.formats.columns import Cells, Sheet
from samewise.formats.headers import matches
from samewise.schema.policy import Merit
from samewise.schema.settings import Settings

ADDRESS_FIELDS = ("address", "city", "postcode", "region", "coordinates")


def _cell_merits(cells: Cells, order: tuple[str, ...]) -> Floats:
    """For each distinct value, and then for none; -inf if it has no merit."""
    if order:
        letters = Words.split(cells.values.in_ascii(in_words), UNBROKEN).texts().series()
        merits = pl.coalesce(
            pl.when(letters.str.starts_with(start or "")).then(-float(at))
            for at, start in enumerate(Words.of(map(in_words, order), UNBROKEN).strings())
        )
    else:
        texts = pl.Series(cells.values.strings(), dtype=pl.String).str.strip_chars()
        number = texts.str.strip_chars("% ").str.replace(",", ".").cast(pl.Float64, strict=False)
        merits = (
            pl.when(texts.str.ends_with("%")).then(number / 100).otherwise(number).fill_nan(None)
        )
    return np.append(pl.select(merits.fill_null(-np.inf)).to_series().to_numpy(), -np.inf)


@dataclass(frozen=True)
class AddressRows:
    """The rows of the sources, end to end. Those with any part of an address are members."""

    sheets: list[Sheet]
    record: Ints  # of each row; -1 unless it is a member
    claims: dict[str, tuple[Claims, Longs]]  # by field, with each row's main claim or -1

    @classmethod
    def of(cls, fields: list[Claims], sheets: list[Sheet]) -> Self:
        starts = offsets_of(np.array([sheet.height for sheet in sheets], np.int64))
        start_of = {sheet.name: start for sheet, start in zip(sheets, starts, strict=False)}
        record, found = np.full(starts[-1], -1, np.int32), {}
        for claims in (c for c in reversed(fields) if c.field.name in (*ADDRESS_FIELDS, "country")):
            rows = (
                np.take([start_of[o.sheet.name] for o in claims.origins], claims.origin)
                + claims.row
            )
            of_row = np.full(len(record), -1)
            of_row[rows[::-1]] = np.arange(len(rows))[::-1]
            found[claims.field.name] = claims, of_row
            if claims.field.name in ADDRESS_FIELDS:
                record[rows] = claims.record
        return cls(sheets, record, found)

    def _merit(self, merit: Merit) -> Longs:
        """For each row, from 0 upwards."""
        if merit.has:
            count = np.zeros(len(self.record), np.int64)
            for field in self.claims.keys() & merit.has:
                count += self.claims[field][1] >= 0
            return count
        found = []
        for sheet in self.sheets:
            found.append(own := np.full(sheet.height, -np.inf))
            for cells in (c for h, c in sheet.columns.items() if matches(h, merit.columns)):
                np.maximum(own, _cell_merits(cells, merit.order).take(cells.codes), out=own)
        merits = np.concatenate(found)
        return np.searchsorted(np.unique(merits[merits > -np.inf]), merits, side="right")

    def _content(self) -> Longs:
        """Settles ties: the better written address, and then a hash."""
        content = np.zeros(len(self.record), np.int64)
        for claims, of_row in self.claims.values():
            content += np.append(claims.items.polish.take(claims.item), 0).take(of_row)
        return content

    def golden(self, entity: Ints, size: int, settings: Settings) -> Longs:
        """For each entity, its best member or -1. `entity` is by record."""
        trust = np.unique(
            [settings.sources[s.name].trust for s in self.sheets], return_inverse=True
        )[1]
        prefer = settings.addresses.prefer if settings.addresses else ()
        rows, by_trust = (
            np.flatnonzero(self.record >= 0),
            np.repeat(trust, [s.height for s in self.sheets]),
        )
        owner = entity.take(self.record.take(rows))
        for merit in (*map(self._merit, prefer), by_trust, self._content()):
            if merit.any():
                own = merit.take(rows)
                leads = own == own.take(highest(own, owner, size).take(owner))
                rows, owner = rows[leads], owner[leads]
        best = np.full(size, -1)
        best[owner[::-1]] = rows[::-1]
        return best
