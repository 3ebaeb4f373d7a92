"""Clean every record's values, field by field, keeping track of the cells they came from."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from samewise.arrays.hashing import distinct, mixed
from samewise.arrays.runs import offsets_of, ranges
from samewise.arrays.threads import in_parallel, slices
from samewise.arrays.types import Ints, Longs, Mask
from samewise.arrays.words import Words
from samewise.fields.encoded import Values, item_hashes, number_values
from samewise.formats.columns import Sheet
from samewise.formats.mapping import Feed, Field, feeds_of
from samewise.formats.records import Records
from samewise.schema.settings import EntityType, Settings

_REPORTED_UNUSABLE = 5
_VALUES_PER_BATCH = 60_000  # small enough to stay in the processor's cache


class Origin(NamedTuple):
    sheet: Sheet
    feed: Feed
    is_main: bool  # the first feed of its source for this field, or a fallback for it
    unusable: int  # filled cells that gave no value
    often_unusable: list[tuple[str, int]]  # those among them that repeat, with their counts


class Items(NamedTuple):
    """What is known of each distinct cell value."""

    hash: Longs  # of the cleaned value; 0 if there is none
    polish: Longs  # 40 bits: the fuller value is higher, then mixed case, the longer cell, the hash


@dataclass(frozen=True)
class Claims:
    """Each claim says that a row gives its record an item as a value of this field."""

    field: Field
    origins: list[Origin]
    items: Items
    record: Ints
    item: Ints
    origin: Ints
    row: Ints

    @property
    def is_own(self) -> Mask:
        """For each claim: its column really holds this field, and does not only stand in."""
        return np.array([not origin.feed.stands_in for origin in self.origins]).take(self.origin)

    def keep(self, mask: Mask) -> Claims:
        at = np.flatnonzero(mask)
        return replace(
            self,
            record=self.record[at],
            item=self.item[at],
            origin=self.origin[at],
            row=self.row[at],
        )


class _Cleaned(NamedTuple):
    words: tuple[Words, ...]  # for each slot
    hashes: list[Longs]
    items: Items
    counts: Longs  # how many items each cell gave


class _Part(NamedTuple):
    batches: list[_Cleaned]
    row: Longs
    item: Ints
    unusable_rows: Longs


def _distinct_cells(sheet: Sheet, feed: Feed, rows: Longs) -> tuple[Ints, list[Ints]]:
    """Number the rows' distinct combinations of cells. Also returns each one's value per column."""
    columns = [sheet.columns[header] for _, header in feed.parts]
    codes = [column.codes.take(rows) for column in columns]
    if len(columns) == 1:
        used = np.bincount(codes[0], minlength=len(columns[0].values)) > 0
        numbers = np.cumsum(used, dtype=np.int32) - 1
        return numbers.take(codes[0]), [np.flatnonzero(used).astype(np.int32)]
    salted = [mixed(part, at << 32) for at, part in enumerate(codes)]
    numbered = distinct(mixed(np.sum(salted, axis=0)))
    return numbered.codes, [part.take(numbered.firsts) for part in codes]


def _clean_values(sheet: Sheet, feed: Feed, chosen: list[Ints]) -> _Cleaned:
    """`chosen` has, for each of the feed's columns, the distinct values to clean together."""
    columns = [sheet.columns[header] for _, header in feed.parts]
    cells = [column.values.take(values) for column, values in zip(columns, chosen, strict=True)]
    words, counts = feed.clean(cells)
    cell_hashes = [
        c.hashes.take(values) * (values >= 0) for c, values in zip(columns, chosen, strict=True)
    ]
    cell_sizes = np.minimum(np.sum([part.sizes for part in cells], axis=0), 127)
    spelling = item_hashes(cell_hashes) & 0xFFFFFF  # tells swapped cells apart too
    looks = (cells[0].has_mixed_case() * 128 + cell_sizes) << 24 | spelling
    letters = np.sum([np.bincount(slot.owner, slot.size, slot.count) for slot in words[:2]], axis=0)
    polish = np.minimum(letters, 255).astype(np.int64) << 32 | np.repeat(looks, counts)
    slot_hashes = [slot.value_hashes() for slot in words]
    hashes = item_hashes(slot_hashes)
    return _Cleaned(words, slot_hashes, Items(hashes, polish), counts)


def _clean_rows(sheet: Sheet, feed: Feed, rows: Longs) -> _Part:
    item, chosen = _distinct_cells(sheet, feed, rows)
    batches = in_parallel(
        lambda part: _clean_values(sheet, feed, [values[part] for values in chosen]),
        slices(len(chosen[0]), _VALUES_PER_BATCH),
    )
    unusable = np.zeros(sheet.height, np.bool_)
    unusable[rows] = True
    counts = np.concatenate([batch.counts for batch in batches])
    if counts.sum() > len(counts):
        starts, sizes = offsets_of(counts).take(item), counts.take(item)
        rows, item = np.repeat(rows, sizes), ranges(starts, sizes).astype(np.int32)
    usable = np.concatenate([batch.items.hash != 0 for batch in batches]).take(item)
    rows, item = rows[usable], item[usable]
    unusable[rows] = False
    return _Part(batches, rows, item, np.flatnonzero(unusable))


def _origin(sheet: Sheet, feed: Feed, is_main: bool, unusable_rows: Longs) -> Origin:
    if feed.stands_in:
        return Origin(sheet, feed, is_main, 0, [])
    cells = sheet.columns[feed.own_headers[0]]
    counts = np.bincount(cells.codes.take(unusable_rows) + 1)[1:]
    often = np.flatnonzero(counts > 1) if len(feed.own_headers) == 1 else counts[:0]
    often = often.take(
        np.lexsort((cells.hashes.take(often), -counts.take(often)))[:_REPORTED_UNUSABLE]
    )
    repeated = zip(cells.values.take(often).strings(), counts.take(often).tolist(), strict=True)
    return Origin(sheet, feed, is_main, len(unusable_rows), list(repeated))


def collect_claims(
    records: Records, wanted: Mask, field: Field, feeds: list[tuple[int, list[Feed]]]
) -> tuple[Claims, list[Values]]:
    """A field's claims, and the values of its slots.

    `feeds` has, for each source that has the field, its number and its feeds.
    """
    origins, parts, owners = [], [], []
    lacking = wanted.copy()
    for number, source_feeds in feeds:
        sheet, record_of_row = records.sheets[number], records.of_row[number]
        for feed in source_feeds:
            filled = np.any([sheet.columns[h].codes >= 0 for h in feed.own_headers], axis=0)
            rows = np.flatnonzero(
                filled & (lacking if feed.fallback else wanted).take(record_of_row)
            )
            parts.append(part := _clean_rows(sheet, feed, rows))
            owners.append(record_of_row.take(part.row))
            lacking[owners[-1]] = False
            is_main = feed is source_feeds[0] or feed.fallback
            origins.append(_origin(sheet, feed, is_main, part.unusable_rows))
    batches = [batch for part in parts for batch in part.batches]
    item_counts = [sum(len(batch.items.hash) for batch in part.batches) for part in parts]
    item_starts = offsets_of(np.array(item_counts)).tolist()
    claims = Claims(
        field=field,
        origins=origins,
        items=Items(*map(np.concatenate, zip(*(batch.items for batch in batches), strict=True))),
        record=np.concatenate(owners),
        item=np.concatenate(
            [part.item + start for part, start in zip(parts, item_starts, strict=False)]
        ),
        origin=np.repeat(np.arange(len(parts), dtype=np.int32), [len(part.row) for part in parts]),
        row=np.concatenate([part.row for part in parts], dtype=np.int32),
    )
    slots = feeds[0][1][0].kind.slots
    words = [dict(enumerate(batch.words[at] for batch in batches)) for at in range(len(slots))]
    hashes = [np.concatenate([batch.hashes[at] for batch in batches]) for at in range(len(slots))]
    del parts, part, batches  # so that each batch's words can go once they are stored
    return claims, list(map(number_values, slots, words, hashes, strict=True))


def fields_of(
    records: Records, settings: Settings, entity_type: EntityType
) -> dict[Field, list[tuple[int, list[Feed]]]]:
    """Every field, with the sources that feed it, in the order of the sources' names."""
    fields: dict[Field, list[tuple[int, list[Feed]]]] = {}
    for number, sheet in sorted(enumerate(records.sheets), key=lambda entry: entry[1].name):
        for field, feeds in feeds_of(settings.sources[sheet.name], entity_type).items():
            fields.setdefault(field, []).append((number, feeds))
    return fields


def has_field(records: Records, fields: list[Claims], name: str) -> Mask:
    """For each record, whether a column of its own gives it a usable value in this field."""
    has = np.zeros(len(records), np.bool_)
    for claims in (c for c in fields if c.field.name == name):
        has[claims.record[claims.is_own]] = True
    return has
