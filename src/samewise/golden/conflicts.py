"""Find where an entity's records disagree, and where a record lacks what its source supplies."""

import numpy as np
import polars as pl

from samewise.arrays.types import Ints, Longs
from samewise.formats.claims import Claims, has_field
from samewise.formats.records import Records
from samewise.schema.settings import Settings


def disagreements(claims: Claims, entity: Ints) -> pl.DataFrame:
    """`entity, values` where no cleaned value is common to all the records that have the field.

    `values` are the hashes of the cleaned values, in order.
    """
    is_stated = np.array([o.is_main and not o.feed.stands_in for o in claims.origins])
    claims = claims.keep(is_stated.take(claims.origin))
    stated = pl.DataFrame(
        {
            "entity": entity.take(claims.record),
            "record": claims.record,
            "value": claims.items.hash.take(claims.item),
        }
    ).unique()
    return (
        stated.with_columns(backers=pl.len().over("entity", "value"))
        .filter(pl.col("backers").max().over("entity") < pl.col("record").n_unique().over("entity"))
        .group_by("entity")
        .agg(values=pl.col("value").unique().sort())
    )


def gaps(records: Records, fields: list[Claims], settings: Settings) -> dict[str, Longs]:
    """For each field, the records that lack a usable value although their source supplies it."""
    supplied = [settings.sources[sheet.name].supplies for sheet in records.sheets]
    found = {}
    for name in sorted({name for own in supplied for name in own}):
        lacks = np.array([name in own for own in supplied]).take(records.source)
        lacks &= ~has_field(records, fields, name)
        for sheet, of_row in zip(records.sheets, records.of_row, strict=True):
            for header, column in settings.sources[sheet.name].columns.items():
                if column.is_carried and column.field == name:
                    lacks[of_row[sheet.columns[header].codes >= 0]] = False
        found[name] = np.flatnonzero(lacks)
    return found
