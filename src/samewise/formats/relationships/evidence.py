"""Give each record the names at the other end of its relationships, as evidence for matching.

They are the other records' own names, so the evidence does not depend on what has merged.
"""

from dataclasses import replace

import numpy as np
import polars as pl

from samewise.arrays.runs import rank_in_run
from samewise.arrays.texts import Texts
from samewise.formats.columns import Sheet
from samewise.formats.mapping import Field, feeds_of, name_kind
from samewise.formats.records import Connections, Records
from samewise.formats.relationships.roles import types_by_role
from samewise.formats.table import Table
from samewise.schema.relationships import OWNERSHIP
from samewise.schema.settings import Column, Settings, Source

GENERATIONS, PARENT_SHARE = 9, 50
_ANCESTORS_PER_PARENT = 10
_SOURCE = " relationships"  # the name of no source, as those are never padded
_KINDS = {
    "related_people": "related_person",  # who own, direct or work for a company
    "parent_companies": "related_company",
    "related_companies": "related_company",  # that someone owns, directs or works for
    "related_roles": "text",
}
_MOST_NAMES = 10  # in each field of a record. Chosen by hash, so two records choose alike


def record_names(records: Records, settings: Settings) -> pl.DataFrame:
    """`record, name, is_person`, for the records that have a name."""
    parts = [pl.DataFrame(schema={"record": pl.Int32, "name": pl.String, "is_person": pl.Boolean})]
    for sheet, of_row in zip(records.sheets, records.of_row, strict=True):
        for entity_type in records.types:
            fields = feeds_of(settings.sources[sheet.name], entity_type)
            feeds = fields.get(Field("name", name_kind(entity_type)), [])
            spellings = [
                pl.concat_str(f.own_headers, separator=" ", ignore_nulls=True).replace("", None)
                for f in feeds
                if f is feeds[0] or f.fallback
            ]
            if spellings and (own := records.of_type(entity_type).take(of_row)).any():
                names = sheet.table.frame.select(
                    record=of_row, name=pl.coalesce(spellings), is_person=entity_type == "person"
                )
                parts.append(names.filter(own).drop_nulls())
    names = pl.concat(parts)
    return names.sort("name").unique("record") if names["record"].n_unique() < len(names) else names


def _values(ends: pl.DataFrame, names: pl.DataFrame) -> pl.DataFrame:
    """`record, field, value`."""
    of_holder = pl.when("is_person").then(pl.lit("related_people"))
    values = [
        ends.join(names, left_on="holder", right_on="record").select(
            record="subject", field=of_holder.otherwise(pl.lit("parent_companies")), value="name"
        ),
        ends.join(names, left_on="subject", right_on="record").select(
            record="holder", field=pl.lit("related_companies"), value="name"
        ),
        ends.select(record="holder", field=pl.lit("related_roles"), value="role").drop_nulls(),
    ]
    return pl.concat(values).filter(pl.col("record") >= 0).unique()


def _ancestors(ends: pl.DataFrame) -> pl.DataFrame:
    """`holder, subject`: the parents of parents, for as long as they stay few."""
    parents = ends.filter("is_parent")["holder", "subject"].unique()
    found, latest = [parents.clear()], parents
    parent_counts = parents["subject"].value_counts()
    for _ in range(GENERATIONS):
        fan_out = latest.join(parent_counts, left_on="holder", right_on="subject")
        if not 0 < fan_out["count"].cast(pl.Int64).sum() <= _ANCESTORS_PER_PARENT * parents.height:
            break
        latest = latest.join(parents, left_on="holder", right_on="subject")
        latest = latest.select(holder="holder_right", subject="subject").unique()
        found.append(latest)
    return pl.concat(found).filter(pl.col("holder") != pl.col("subject"))


def connected(
    records: Records, settings: Settings, ends: pl.DataFrame, names: pl.DataFrame
) -> Records:
    """`ends` has `holder, subject, role, kind, high`. Records outside have numbers below 0."""
    ends = ends.drop_nulls(["holder", "subject"]).cast({"holder": pl.Int32, "subject": pl.Int32})
    ends = ends.filter(pl.col("holder") != pl.col("subject")).with_columns(
        is_parent=(pl.col("kind") == OWNERSHIP) & (pl.col("high").fill_null(100) >= PARENT_SHARE)
    )
    if ends.is_empty():
        return records
    values = _values(ends, names := names.cast({"record": pl.Int32}))
    order = Texts.of_series(values["value"].str.to_lowercase().str.head(4)).hashes()
    values = values.with_columns(order=order).sort("record", "field", "order", "value")
    runs = values.select(pl.struct("record", "field").rle_id()).to_series().to_numpy()
    rows = values.filter(rank_in_run(runs.astype(np.int64)) < _MOST_NAMES).select(
        "record",
        *(pl.when(pl.col("field") == field).then("value").alias(field) for field in _KINDS),
    )
    sheet = Sheet.of(Table(rows.drop("record"), _SOURCE), None)
    pairs = pl.concat([ends["holder", "subject"], _ancestors(ends)]).to_numpy(order="c")
    inside = pairs[(pairs >= 0).all(axis=1)].astype(np.int32)
    return replace(
        records,
        type_number=types_by_role(records, settings, ends, names),
        connections=Connections(sheet, rows["record"].to_numpy(), inside),
    )


def as_further_source(
    records: Records, settings: Settings, roles: bool
) -> tuple[Records, Settings]:
    """For cleaning alone. Roles say little, and only a policy compares them."""
    if records.connections is None:
        return records, settings
    sheet, of_row, _ = records.connections
    columns = {
        f: Column(kind=kind, field=f) for f, kind in _KINDS.items() if roles or kind != "text"
    }
    sources = settings.sources | {_SOURCE: Source(columns=columns)}
    return (
        replace(records, sheets=[*records.sheets, sheet], of_row=[*records.of_row, of_row]),
        settings.model_copy(update={"sources": sources}),
    )


def is_from_relationships(field: Field) -> bool:
    return _KINDS.get(field.name) == field.kind
