"""Choose the most complete of an entity's records."""

import re

import numpy as np
import polars as pl

from samewise.arrays.types import Floats, Longs, Mask
from samewise.formats.claims import Claims, has_field
from samewise.formats.headers import field_name
from samewise.formats.records import Records
from samewise.schema.settings import Completeness

_OF_FIELDS = {"domain": "website", "country": "country", "city": "city"}
_OF_HEADERS = {
    "enrichment": re.compile(r"(.*_)?(enrichment|enriched)(_payload|_data|_json)?(_.*)?"),
    "industry": re.compile(r"(.*_)?(industry|industries|sector|naics|nace|sic)(_.*)?"),
    "size": re.compile(r"(.*_)?(size|employees|headcount|employee_(count|range))(_.*)?"),
}
_CONTACT_COUNT = re.compile(r"contacts|contacts?_count|(num|number_of)_contacts")


def _has_column(records: Records, pattern: re.Pattern[str]) -> Mask:
    has = np.zeros(len(records), np.bool_)
    for sheet, of_row in zip(records.sheets, records.of_row, strict=True):
        for header, cells in sheet.columns.items():
            if pattern.fullmatch(field_name(header)):
                has[of_row[cells.codes >= 0]] = True
    return has


def stated_contacts(records: Records) -> Longs:
    """The count that a column gives for each record, or 0."""
    counts = np.zeros(len(records), np.int64)
    for sheet, of_row in zip(records.sheets, records.of_row, strict=True):
        for header, cells in sheet.columns.items():
            if _CONTACT_COUNT.fullmatch(field_name(header)):
                numbers = cells.series.str.strip_chars().cast(pl.Float64, strict=False)
                whole = numbers.cast(pl.Int32, strict=False).fill_null(0)
                np.maximum.at(counts, of_row, whole.to_numpy())
    return counts


def completeness(
    records: Records, fields: list[Claims], contacts: Longs, weights: Completeness
) -> Floats:
    """A company's weighted sum. For other types, the number of fields with a value."""
    has = {part: has_field(records, fields, name) for part, name in _OF_FIELDS.items()}
    has |= {part: _has_column(records, pattern) for part, pattern in _OF_HEADERS.items()}
    company = sum(getattr(weights, part) * own for part, own in has.items())
    names = {claims.field.name for claims in fields}
    other = sum(has_field(records, fields, name).astype(np.int32) for name in names)
    return np.where(records.of_type("company"), company + weights.contacts * contacts, other).round(
        9
    )


def canonical_records(records: pl.DataFrame) -> pl.DataFrame:
    """`entity, canonical` from `entity, record, completeness, contacts, created_at, id, source`."""
    for criterion in (pl.col("completeness"), pl.col("contacts"), -pl.col("created_at")):
        records = records.filter(criterion == criterion.max().over("entity"))
    as_number = pl.col("id").cast(pl.Int64, strict=False)
    tied = records.filter(pl.len().over("entity") > 1)
    first = tied.sort(as_number, "id", "source", nulls_last=True).unique("entity", keep="first")
    chosen = pl.concat([records.filter(pl.len().over("entity") == 1), first])
    return chosen.select("entity", canonical="record")
