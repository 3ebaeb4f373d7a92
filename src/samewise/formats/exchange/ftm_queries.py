"""Read a FollowTheMoney entity as a record to look up among fields of any origin."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import islice, product

from samewise.fields.registry import KINDS
from samewise.formats.exchange.ftm_reading import NAME_PARTS, PARTY_TYPES
from samewise.formats.exchange.naming import property_of_field
from samewise.formats.exchange.parties import COLUMNS, Properties
from samewise.formats.mapping import Field
from samewise.schema.errors import InputError

_NAMES = "name", "alias", "previousName"
_MOST_NAMES_FROM_PARTS = 200
_COUNTRIES = "jurisdiction", "country", "mainCountry", "nationality", "citizenship"
_TYPES: dict[str, list[str]] = {"thing": []} | {s.lower(): own for s, own in PARTY_TYPES.items()}
_POSTCODE = re.compile(r"\b(?:[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|\d{4,6}(?:-\d{4})?|\d\d-\d{3})\b")
_OTHER_SCHEMAS = (
    "address", "airplane", "bankaccount", "cryptowallet", "position", "security", "territory",
    "useraccount", "vehicle", "vessel",
)  # fmt: skip


def types_meant(schema: str, types: Collection[str]) -> list[str]:
    """Those among `types`. One that settings added answers to its own name, as Vessel."""
    name = schema.lower()
    if name in _TYPES:
        return [own for own in _TYPES[name] or types if own in types]
    named = [own for own in types if own.replace("_", "").lower() == name]
    if not named and name not in _OTHER_SCHEMAS:
        raise InputError(f"{schema!r} cannot be matched; use Person, Company or LegalEntity")
    return named


def _address_parts(addresses: list[str]) -> Properties:
    """What could be each part, for sources that keep them apart. The best fit counts."""
    found: Properties = {"address": [], "city": [], "postcode": []}
    for text in addresses:
        first, *others = (piece.strip() for piece in text.split(","))
        is_numbered = any(map(str.isdigit, first))
        places = others if is_numbered else [first, *others]
        towns = [town for piece in places if (town := _POSTCODE.sub("", piece).strip())]
        found["city"] += towns
        found["postcode"] += (code for piece in places for code in _POSTCODE.findall(piece))
        if is_numbered or towns[1:] or (not others and " " in first):  # not just a town
            found["address"] += [text, first]
    return found


class QueryReader:
    """`fields` has the kind of each field."""

    def __init__(self, fields: Mapping[str, str]) -> None:
        exported = defaultdict(list)
        for field in map(Field._make, fields.items()):
            exported[property_of_field(field)].append(field.name)
        # A number that could be one of several would be held against each of the others.
        self._headers = {name: own[0] for name, own in exported.items() if name and not own[1:]}
        self._headers |= {field + end: field for field in fields for end in ("Number", "Code")}
        self._places = [field for field in ("city", "postcode") if field in fields]
        for name, column in COLUMNS.items():
            loaded_as = column.kind in KINDS and (column.field or KINDS[column.kind].field)
            if loaded_as and loaded_as in fields and column.part == "whole":
                self._headers[name] = loaded_as
        if country := next(filter(None, map(self._headers.get, _COUNTRIES)), None):
            self._headers = dict.fromkeys(_COUNTRIES, country) | self._headers
        self._headers |= dict.fromkeys((*_NAMES, *NAME_PARTS), "name")

    def header(self, name: str) -> str:
        """Where a property goes."""
        return self._headers.get(name, name)

    def record(self, properties: Properties) -> Properties:
        names = [name for own in _NAMES for name in properties.get(own, ())]
        parts = [values for own in NAME_PARTS if (values := properties.get(own))]
        if parts and (not names or {"firstName", "lastName"} <= properties.keys()):
            names += map(" ".join, islice(product(*parts), _MOST_NAMES_FROM_PARTS))
        record = {"name": names} if names else {}
        for name, values in properties.items():
            if name not in _NAMES and name not in NAME_PARTS:
                record.setdefault(self.header(name), []).extend(values)
        if self._places and "address" in record:
            split = _address_parts(record.pop("address"))
            record = {f: split[f] for f in ("address", *self._places) if split[f]} | record
        return {header: list(dict.fromkeys(values)) for header, values in record.items()}
