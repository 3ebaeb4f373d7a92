"""People and companies with FollowTheMoney's properties, which BODS is read into as well."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from samewise.formats.readers.json_lines import place_text
from samewise.formats.relationships.statements import WRITTEN, Written
from samewise.formats.table import Table, check_width
from samewise.schema.errors import InputError
from samewise.schema.settings import ANY_NAME, IGNORE, TYPE_COLUMN, Column, Source

Properties = dict[str, list[str]]

PROPERTY = "a FollowTheMoney property"  # the note on a column whose header is one
REFERENTS, SCHEMA, OTHER_NAME = "referents", "schema", "otherName"
NUMBER_PLACE, NUMBER_SCHEME = "registrationNumber.jurisdiction", "registrationNumber.scheme"
_GLOBAL_PREFIX = "NK"  # nomenklatura's canonical ids are random


def _property(kind: str, field: str | None = None, fallback: bool = False) -> Column:
    return Column(kind=kind, field=field, fallback=fallback, note=PROPERTY)


# In order of precedence. The first property of each field is the one that exports give it.
COLUMNS = {
    "type": Column(kind=TYPE_COLUMN),
    "name": _property(ANY_NAME),
    OTHER_NAME: Column(kind=ANY_NAME),
    "alias": _property(ANY_NAME),
    "previousName": _property(ANY_NAME),
    "birthDate": _property("birth_date"),
    "birthPlace": _property("city", "birth_place"),
    "birthCountry": _property("country", "birth_country"),
    "gender": _property("gender"),
    "nationality": _property("country", "nationality"),
    "citizenship": _property("country", "nationality"),
    "jurisdiction": _property("country"),
    "country": _property("country", fallback=True),
    "incorporationDate": _property("date", "incorporation_date"),
    "registrationNumber": _property("register_number", "registration_number"),
    NUMBER_PLACE: Column(kind="register_number", field="registration_number", part="jurisdiction"),
    NUMBER_SCHEME: Column(kind="register_number", field="registration_number", part="scheme"),
    "ogrnCode": _property("register_number", "registration_number"),
    "leiCode": _property("unique_number", "lei"),
    "dunsCode": _property("unique_number", "duns"),
    "taxNumber": _property("unique_number", "tax_id"),
    "innCode": _property("unique_number", "tax_id"),
    "idNumber": _property("unique_number", "national_id"),
    "socialSecurityNumber": _property("unique_number", "ssn"),
    "wikidataId": _property("unique_number", "wikidata"),
    "passportNumber": _property("document_number", "passport"),
    "vatCode": _property("document_number", "vat_number"),
    "address": _property("address"),
    "postcode": Column(kind="postcode"),
    "phone": _property("phone"),
    "email": _property("email"),
    "website": _property("website"),
    SCHEMA: Column(kind=IGNORE, note="the source's own type"),
    REFERENTS: Column(kind=IGNORE, note="the source's earlier ids"),
}


def _column(header: str) -> Column:
    return COLUMNS.get(header) or Column(kind=IGNORE, note=None if "." in header else PROPERTY)


def _party_frame(parties: Mapping[str, Properties], origin: str) -> pl.DataFrame:
    """A party has as many rows as its longest list. Its jurisdiction applies to all of them."""
    present = {header: None for own in parties.values() for header, cells in own.items() if cells}
    check_width(len(present), origin)
    heights = [max(map(len, own.values()), default=1) or 1 for own in parties.values()]
    ids = [id_ for id_, height in zip(parties, heights, strict=True) for _ in range(height)]
    cells: dict[str, list[Any]] = {
        header: [None] * len(ids) for header in {**COLUMNS, **present} if header in present
    }
    row = 0
    for own, height in zip(parties.values(), heights, strict=True):
        for header, values in own.items():
            if header == "jurisdiction" and len(values) == 1:
                values = values * min(height, len(own.get("registrationNumber", "-")) or 1)
            if values:
                cells[header][row : row + len(values)] = values
        row += height
    return pl.DataFrame({"id": ids} | cells, dict.fromkeys(["id", *cells], pl.String))


def graph_table(
    parties: Mapping[str, Properties], statements: list[dict[str, Any]], origin: str
) -> Table:
    """Each statement has some columns of `WRITTEN`, and as its `row` its place in the file."""
    try:
        frame = _party_frame(parties, origin) if parties else pl.DataFrame()
        stated = pl.from_dicts(statements, WRITTEN)
    except UnicodeEncodeError as error:
        raise InputError(f"{origin}: {error.object[:40]!r} holds half a character") from error
    written = Written(stated, origin, lambda places: list(map(place_text, places)))
    source = Source(id="id", columns={header: _column(header) for header in frame.columns[1:]})
    if any(id_.startswith(f"{_GLOBAL_PREFIX}-") for id_ in parties):
        source = source.under(Source(global_prefixes=(_GLOBAL_PREFIX,)))
    return Table(frame, source=source if parties else Source(), relationships=(written,))


def is_from_ftm(source: Source) -> bool:
    return source.columns.get(SCHEMA) == COLUMNS[SCHEMA]
