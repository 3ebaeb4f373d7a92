"""Let a record's place in relationships settle its type, where only its name's looks did."""

import numpy as np
import polars as pl

from samewise.arrays.texts import Texts
from samewise.arrays.types import Ints, Mask
from samewise.arrays.words import HAS_DIGIT, Words
from samewise.fields.kind import in_words
from samewise.formats.records import Records
from samewise.formats.row_types import could_be_personal
from samewise.schema.settings import ANY_NAME, TYPE_COLUMN, Settings

_TELLING_KINDS = (
    TYPE_COLUMN,
    "person_name",
    "company_name",
    "birth_date",
    "gender",
    "register_number",
)


def _typed_by_looks(records: Records, settings: Settings) -> Mask:
    by_looks = np.zeros(len(records), np.bool_)
    for sheet, of_row in zip(records.sheets, records.of_row, strict=True):
        kinds = {header: own.kind for header, own in settings.sources[sheet.name].columns.items()}
        if ANY_NAME in kinds.values():
            by_looks[of_row] = True
            for header in (header for header, kind in kinds.items() if kind in _TELLING_KINDS):
                by_looks[of_row[sheet.columns[header].codes >= 0]] = False
    return by_looks


def _at(end: pl.Series, size: int) -> Mask:
    return np.bincount(end.filter(end >= 0).to_numpy(), minlength=size) > 0


def _could_be_people(names: pl.Series) -> Mask:
    """A last word that is a number or a letter marks one of several companies."""
    words = Words.split(Texts.of_series(names).in_ascii(in_words))
    possible = could_be_personal(words)
    possible[words.owner[words.has(HAS_DIGIT) | (words.is_last & (words.size == 1))]] = False
    return possible


def types_by_role(
    records: Records, settings: Settings, ends: pl.DataFrame, names: pl.DataFrame
) -> Ints:
    """What is owned or directed is a company. What only holds is a person, if its name allows."""
    types, by_looks = records.type_number.copy(), _typed_by_looks(records, settings)
    is_subject, is_holder = (_at(ends[end], len(records)) for end in ("subject", "holder"))
    types[by_looks & is_subject & records.of_type("person")] = records.types.index("company")
    holders = np.flatnonzero(by_looks & is_holder & ~is_subject & records.of_type("company"))
    if len(holders):
        named = names.filter(pl.col("record").is_in(pl.Series(holders, dtype=pl.Int32).implode()))
        people = named["record"].to_numpy()[_could_be_people(named["name"])]
        types[people] = records.types.index("person")
    return types
