"""Choose the claim that stands for an entity in each field, and fetch its original cells."""

import numpy as np
import polars as pl
from rapidfuzz import fuzz, process, utils

from samewise.arrays.hashing import distinct, mixed
from samewise.arrays.runs import highest
from samewise.arrays.threads import in_parallel
from samewise.arrays.types import Ints, Longs, Mask
from samewise.formats.claims import Claims, Origin
from samewise.formats.columns import Cells
from samewise.formats.mapping import Field
from samewise.formats.records import Records
from samewise.golden.addresses import ADDRESS_FIELDS, AddressRows
from samewise.schema.settings import EntityType, Settings

_MANY_ROWS = 50_000
_ADDRESS_PARTS = ("city", "postcode", "region")
_ALIKE_STREETS = 80  # percent, as with a typo or a flat's number


def _agreement(claims: Claims, owner: Ints) -> Longs:
    """For each claim, how many of its entity's claims have the same value."""
    agreeing = distinct(mixed(claims.items.hash.take(claims.item) + owner)).codes
    return np.minimum(np.bincount(agreeing), (1 << 20) - 1).take(agreeing)


def _winners(claims: Claims, owner: Ints, size: int, merits: list[Longs]) -> Longs:
    """Main columns first, then by each of `merits`, then the fullest and best written value."""
    standing = [-1 if o.feed.stands_in else o.is_main for o in claims.origins]
    best = np.array(standing, np.int64).take(claims.origin)
    for merit in [*merits, claims.items.polish.take(claims.item)]:
        bits = int(merit.max(initial=0)).bit_length()
        if int(best.max(initial=0)).bit_length() + bits > 62:  # keep only those level so far
            leads = np.append(best, -2).take(highest(best, owner, size))
            best = (best == leads.take(owner)) - np.int64(1)
        best = best << bits | merit
    return highest(best, owner, size)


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
    joined = pl.concat_str(pl.all(), separator=origin.feed.between_parts, ignore_nulls=True)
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


def _trust_ranks(claims: Claims, settings: Settings) -> list[Longs]:
    trust = [settings.sources[origin.sheet.name].trust for origin in claims.origins]
    ranks = np.unique(trust, return_inverse=True)[1]
    return [ranks.take(claims.origin)] if ranks.any() else []


def _golden_address(
    fields: list[Claims], entity: Ints, size: int, settings: Settings
) -> dict[Field, Longs]:
    sheets = {origin.sheet.name: origin.sheet for claims in fields for origin in claims.origins}
    rows = AddressRows.of(fields, list(sheets.values()))
    best = rows.golden(entity, size, settings)
    return {
        claims.field: np.append(of_row, -1).take(best)
        for name, (claims, of_row) in rows.claims.items()
        if name in ADDRESS_FIELDS
    }


def _without_other_places(
    part: Claims, winners: Longs, street: Claims, street_winners: Longs, at_street: Mask
) -> Longs:
    """No town or postcode is better than that of an earlier address."""
    elsewhere, street_of = ~at_street.take(street.record), np.full(len(at_street) + 1, -1)
    street_of[street.record[elsewhere]] = np.flatnonzero(elsewhere)
    other = street_of.take(np.append(part.record, -1).take(winners))
    if len(doubted := np.flatnonzero(other >= 0)):
        sides = (original_cells(street, own.take(doubted)) for own in (street_winners, other))
        likeness = process.cpdist(
            *(own.to_list() for own in sides),
            scorer=fuzz.token_set_ratio,
            processor=utils.default_process,
        )
        winners[doubted[likeness < _ALIKE_STREETS]] = -1
    return winners


def winning_claims(
    fields: list[Claims], entity_type: EntityType, entity: Ints, size: int, settings: Settings,
    changed_at: Longs | None = None,
) -> list[Longs]:  # fmt: skip
    """For each field and entity, the winning claim or -1. `changed_at` is a time for each record.

    Town and postcode come from the records with the chosen street, or all three from the golden
    address if settings say how to choose one.
    """

    def choose(claims: Claims, favoured: Mask | None = None) -> Longs:
        owner, merits = entity.take(claims.record), _trust_ranks(claims, settings)
        if favoured is not None:
            merits.append(favoured.take(claims.record).astype(np.int64))
        prefer = settings.rule_for(claims.field.name).prefer
        for preference in settings.prefer if prefer is None else prefer:
            if preference == "agreement":
                merits.append(_agreement(claims, owner))
            elif preference == "completeness":
                merits.append(claims.items.polish.take(claims.item) >> 32)
            elif changed_at is not None:
                merits.append(changed_at.take(claims.record))
        return _winners(claims, owner, size, merits)

    if settings.addresses and settings.addresses.of == entity_type:
        settled = _golden_address(fields, entity, size, settings)
        return in_parallel(lambda c: settled[c.field] if c.field in settled else choose(c), fields)
    street = next((claims for claims in fields if claims.field.kind == "address"), None)
    at_street = np.zeros(len(entity), np.bool_)
    if street is not None:
        street_winners, hashes = choose(street), street.items.hash.take(street.item)
        chosen = hashes.take(street_winners.take(entity.take(street.record)))
        at_street[street.record[hashes == chosen]] = True

    def column(claims: Claims) -> Longs:
        if claims is street:
            return street_winners
        if street is None or claims.field.name not in _ADDRESS_PARTS:
            return choose(claims)
        winners = choose(claims, at_street)
        return _without_other_places(claims, winners, street, street_winners, at_street)

    return in_parallel(column, fields)


def golden_values(fields: list[Claims], winners: list[Longs]) -> list[pl.Series]:
    return in_parallel(lambda chosen: original_cells(*chosen), zip(fields, winners, strict=True))


def record_values(fields: list[Claims], chosen: Longs, record_count: int) -> list[pl.Series]:
    """For each field, the main value of each chosen record."""
    numbers = np.full(record_count, -1, np.int32)
    numbers[chosen] = np.arange(len(chosen))
    wanted, columns = numbers >= 0, []
    for claims in fields:
        own = claims.keep(wanted.take(claims.record))
        owner = numbers.take(own.record)
        winners = _winners(own, owner, len(chosen), [_agreement(own, owner)])
        columns.append(original_cells(own, winners.take(numbers.take(chosen))))
    return columns


def carried_values(
    records: Records, settings: Settings, entity: Ints, size: int
) -> list[tuple[pl.Series, Ints]]:
    """From every ignored column that names a field: a cell for each entity, and its record."""
    columns = []
    by_trust = sorted(
        zip(records.sheets, records.of_row, strict=True),
        key=lambda source: (-settings.sources[source[0].name].trust, source[0].name),
    )
    for sheet, of_row in by_trust:
        for header, column in settings.sources[sheet.name].columns.items():
            if column.is_carried and column.field:
                cells = sheet.columns[header]
                rows = np.flatnonzero(cells.codes >= 0)
                merit = cells.hashes.take(cells.codes.take(rows)) & np.iinfo(np.int64).max
                chosen = np.append(rows, -1).take(
                    highest(merit, entity.take(of_row.take(rows)), size)
                )
                values = _trimmed(cells, chosen.astype(np.int32)).alias(column.field)
                columns.append((values, np.append(of_row, np.int32(-1)).take(chosen)))
    return columns
