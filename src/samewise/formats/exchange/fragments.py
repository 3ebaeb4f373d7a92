"""Join the fragments of one FollowTheMoney entity that came in different files."""

from dataclasses import replace

import numpy as np
import polars as pl

from samewise.arrays.types import Ints
from samewise.formats.exchange.parties import is_from_ftm
from samewise.formats.records import Records
from samewise.schema.settings import Settings


def with_fragments(records: Records, settings: Settings) -> tuple[Records, Ints]:
    """Pairs with one id and no two names. A nameless one takes the other's type.

    An id such as "p1" may well be another file's too, so it proves nothing against a name.
    """
    parts = [
        pl.DataFrame({"record": of_row}).with_columns(
            name=sheet.columns["name"].series
            if "name" in sheet.columns
            else pl.lit(None, pl.String)
        )
        for sheet, of_row in zip(records.sheets, records.of_row, strict=True)
        if is_from_ftm(settings.sources[sheet.name])
    ]
    if not parts[1:]:
        return records, np.empty((0, 2), np.int32)
    named = pl.concat(parts).group_by("record").agg(pl.col("name").str.to_lowercase().min())
    named = named.with_columns(id=records.ids.gather(named["record"])).filter(
        pl.col("id").is_duplicated()
    )
    named = named.filter(pl.col("name").drop_nulls().n_unique().over("id") <= 1).sort(
        "name", "record", nulls_last=True
    )
    pairs = named.with_columns(first=pl.col("record").first().over("id")).filter(
        pl.col("first") != pl.col("record")
    )
    nameless, types = pairs.filter(pl.col("name").is_null()), records.type_number.copy()
    types[nameless["record"].to_numpy()] = types[nameless["first"].to_numpy()]
    return replace(records, type_number=types), pairs["first", "record"].to_numpy().astype(np.int32)
