"""Every usable value of every record, under FollowTheMoney's name for its property."""

import numpy as np
import polars as pl

from samewise.formats.claims import Claims
from samewise.formats.exchange import naming
from samewise.formats.exchange.spelling import spelled
from samewise.formats.records import Records
from samewise.golden.survivorship import original_cells
from samewise.schema.settings import EntityType, Settings

_VALUE = pl.Schema(
    {"record": pl.Int32, "row": pl.Int32}
    | dict.fromkeys(("property", "value", "scheme"), pl.String)
)


def _from_origin(claims: Claims, number: int, countries: pl.DataFrame) -> pl.DataFrame:
    origin = claims.origins[number]
    feed, chosen = origin.feed, np.flatnonzero(claims.origin == number)
    if not len(chosen) or not (name := naming.property_of(claims.field, feed, origin.is_main)):
        return no_values()
    rows, schemes = claims.row.take(chosen), dict(feed.parts).get("scheme")
    cells = pl.DataFrame({"record": claims.record.take(chosen), "row": rows}).with_columns(
        cell=original_cells(claims, chosen),
        scheme=origin.sheet.columns[schemes].series.gather(rows) if schemes else None,
    )
    cells = cells.join(
        countries.head(countries.height * (feed.kind.name == "phone")),
        on="record",
        how="left",
        maintain_order="left",
    )
    separator = feed.kind.separator
    pieces = [
        (cell, country, piece.strip())
        for cell, country in cells.select("cell", "country")
        .unique(maintain_order=True)
        .drop_nulls("cell")
        .iter_rows()
        for piece in (separator.pattern.split(cell) if separator else [cell])
    ]
    found = pl.DataFrame(
        pieces, dict.fromkeys(("cell", "country", "value"), pl.String), orient="row"
    )
    values = spelled(found["value"].to_list(), found["country"].to_list(), feed)
    found = found.with_columns(value=pl.Series(values, dtype=pl.String)).drop_nulls("value")
    cells = cells.join(found, on=["cell", "country"], nulls_equal=True, maintain_order="left")
    return cells.with_columns(property=pl.lit(name)).select(*_VALUE).cast(_VALUE)


def _with_whole_addresses(values: pl.DataFrame) -> pl.DataFrame:
    is_part = pl.col("property").is_in(naming.ADDRESS_PARTS)
    parts = values.filter(is_part).sort(
        pl.col("property").cast(pl.Enum(naming.ADDRESS_PARTS)), maintain_order=True
    )
    is_street = pl.col("property") == "address"
    places = (
        parts.filter(~is_street).group_by("record", "row").agg(place=pl.col("value").str.join(", "))
    )
    whole = parts.filter(is_street).join(
        places, on=["record", "row"], how="full", coalesce=True, maintain_order="left_right"
    )
    is_said = pl.col("value").str.contains(pl.col("place"), literal=True)
    joined = pl.concat_str("value", "place", separator=", ", ignore_nulls=True).str.head(1024)
    whole = whole.with_columns(
        value=pl.when(is_said).then("value").otherwise(joined), property=pl.lit("address")
    )
    return pl.concat([values.filter(~is_part), whole.select(*_VALUE)])


def _of_type(fields: list[Claims], entity_type: EntityType) -> pl.DataFrame:
    """Countries come first, as a phone number may need one."""
    parts = [no_values()]
    for is_country in (True, False):
        countries = pl.concat(parts).filter(pl.col("property").is_in(naming.PHONE_COUNTRIES))
        countries = countries.unique("record", keep="first").select("record", country="value")
        parts += [
            _from_origin(claims, number, countries)
            for claims in fields
            if (claims.field.kind == "country") == is_country
            for number in range(len(claims.origins))
        ]
    values = _with_whole_addresses(pl.concat(parts))
    return (
        values
        if entity_type == "person"
        else values.filter(~pl.col("property").is_in(naming.ONLY_OF_PEOPLE))
    )


def _passed_on(records: Records, settings: Settings) -> list[pl.DataFrame]:
    """The properties that came as such and are not compared."""
    return [
        pl.DataFrame({"record": of_row, "value": sheet.columns[header].series})
        .drop_nulls()
        .with_columns(property=pl.lit(header))
        for sheet, of_row in zip(records.sheets, records.of_row, strict=True)
        for header, column in settings.sources[sheet.name].columns.items()
        if naming.is_passed_on(header, column)
    ]


def no_values() -> pl.DataFrame:
    return _VALUE.to_frame()


def property_values(
    records: Records, fields: dict[EntityType, list[Claims]], settings: Settings
) -> pl.DataFrame:
    """`record, property, value, scheme`."""
    parts = [_of_type(own, entity_type) for entity_type, own in fields.items()]
    return pl.concat([no_values(), *parts, *_passed_on(records, settings)], how="diagonal").drop(
        "row"
    )
