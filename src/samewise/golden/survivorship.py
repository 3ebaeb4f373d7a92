"""Choose the claim that stands for an entity in each field, and fetch its original cells."""

import numpy as np
import polars as pl

from samewise.arrays.hashing import distinct, mixed
from samewise.arrays.runs import highest
from samewise.arrays.threads import in_parallel
from samewise.arrays.types import Ints, Longs, Mask
from samewise.formats.claims import Claims, Origin
from samewise.formats.columns import Cells
from samewise.formats.records import Records
from samewise.schema.settings import IGNORE, Settings

_PART_SEPARATORS = {"birth_date": "-", "date": "-", "coordinates": ", "}
_MANY_ROWS = 50_000
_ADDRESS_PARTS = ("city", "postcode", "region")


def _winners(claims: Claims, entity: Ints, size: int, favoured: Mask | None = None) -> Longs:
    """The value that most records give, then the fullest, then one that is not all capitals."""
    owner = entity.take(claims.record)
    agreeing = distinct(mixed(claims.items.hash.take(claims.item) + owner)).codes
    merit = (np.minimum(np.bincount(agreeing), (1 << 20) - 1) << 40).take(agreeing)
    merit |= claims.items.polish.take(claims.item)
    standing = [-1 if o.feed.stands_in else o.is_main << 61 for o in claims.origins]
    merit |= np.array(standing, np.int64).take(claims.origin) if standing[1:] else standing[0]
    if favoured is not None:
        merit[favoured.take(claims.record)] |= 1 << 60
    return highest(merit, owner, size)


def _trimmed(column: Cells, rows: Ints) -> pl.Series:
    """The cells of these rows; null for -1 and for placeholders."""
    unwanted = (
        np.flatnonzero((column.codes.take(rows) | rows) < 0)
        if len(column.codes)
        else np.arange(len(rows))
    )
    # Picking rows from one chunk is ten times as fast.
    series = column.series.rechunk() if len(rows) > _MANY_ROWS else column.series
    cells = series.gather(pl.Series(rows.copy()).scatter(unwanted, None))
    return cells.str.strip_chars() if column.has_padding else cells


def _cells(origin: Origin, rows: Ints) -> pl.Series:
    parts = [_trimmed(origin.sheet.columns[header], rows) for header in origin.feed.own_headers]
    if len(parts) == 1:
        return parts[0]
    between = _PART_SEPARATORS.get(origin.feed.kind.name, " ")
    joined = pl.concat_str(pl.all(), separator=between, ignore_nulls=True)
    return pl.DataFrame(parts).select(pl.when(joined != "").then(joined)).to_series()


def original_cells(claims: Claims, chosen: Longs) -> pl.Series:
    """The text behind each chosen claim; null for -1."""
    found, (origin, rows) = np.flatnonzero(chosen >= 0), np.full((2, len(chosen)), -1, np.int32)
    origin[found], rows[found] = claims.origin[chosen[found]], claims.row[chosen[found]]
    if len(claims.origins) == 1:
        return _cells(claims.origins[0], rows).alias(claims.field.name)
    pieces, place = [pl.Series([None], dtype=pl.String)], np.zeros(len(chosen), np.uint32)
    for number, source in enumerate(claims.origins):
        if len(own := np.flatnonzero(origin == number)):
            place[own] = np.arange(len(own)) + sum(map(len, pieces))
            pieces.append(_cells(source, rows.take(own)))
    return pl.concat(pieces, rechunk=True).gather(place).alias(claims.field.name)


def golden_values(fields: list[Claims], entity: Ints, size: int) -> list[pl.Series]:
    """A column for each field. Town and postcode come from the records with the chosen street."""
    street = next((claims for claims in fields if claims.field.kind == "address"), None)
    at_street = np.zeros(len(entity), np.bool_)
    if street is not None:
        street_winners, hashes = _winners(street, entity, size), street.items.hash.take(street.item)
        at_street[street.record] = hashes == hashes.take(
            street_winners.take(entity.take(street.record))
        )

    def column(claims: Claims) -> pl.Series:
        if claims is street:
            return original_cells(claims, street_winners)
        favoured = at_street if claims.field.name in _ADDRESS_PARTS else None
        return original_cells(claims, _winners(claims, entity, size, favoured))

    return in_parallel(column, fields)


def record_values(fields: list[Claims], chosen: Longs, record_count: int) -> list[pl.Series]:
    """For each field, the main value of each chosen record."""
    numbers = np.full(record_count, -1, np.int32)
    numbers[chosen] = np.arange(len(chosen))
    wanted, columns = numbers >= 0, []
    for claims in fields:
        own = claims.keep(wanted.take(claims.record))
        columns.append(
            original_cells(own, _winners(own, numbers, len(chosen)).take(numbers.take(chosen)))
        )
    return columns


def carried_values(
    records: Records, settings: Settings, entity: Ints, size: int
) -> list[pl.Series]:
    """One cell for each entity from every ignored column that names a field."""
    columns = []
    for sheet, of_row in sorted(
        zip(records.sheets, records.of_row, strict=True), key=lambda s: s[0].name
    ):
        for header, column in settings.sources[sheet.name].columns.items():
            if column.kind == IGNORE and column.field:
                cells = sheet.columns[header]
                rows = np.flatnonzero(cells.codes >= 0)
                merit = cells.hashes.take(cells.codes.take(rows)) & np.iinfo(np.int64).max
                chosen = np.append(rows, -1).take(
                    highest(merit, entity.take(of_row.take(rows)), size)
                )
                columns.append(_trimmed(cells, chosen.astype(np.int32)).alias(column.field))
    return columns
