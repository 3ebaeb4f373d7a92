"""Which FollowTheMoney property a source's columns give."""

from samewise.fields.registry import KINDS
from samewise.formats.exchange.parties import COLUMNS, OTHER_NAME, PROPERTY, REFERENTS, SCHEMA
from samewise.formats.mapping import Feed, Field
from samewise.schema.settings import IGNORE, Column

ADDRESS_PARTS = ["address", "city", "region", "postcode"]
PHONE_COUNTRIES = ["country", "jurisdiction"]  # the properties that say how to dial a number
ONLY_OF_PEOPLE = (
    "birthDate", "birthPlace", "birthCountry", "gender", "nationality", "citizenship",
    "passportNumber", "socialSecurityNumber", "deathDate",
)  # fmt: skip
_BY_FIELD: dict[str | None, str] = {
    **{
        c.field or KINDS[c.kind].field: name
        for name, c in reversed(COLUMNS.items())
        if c.kind in KINDS and c.note == PROPERTY
    },
    **{name: name for name in ("country", "jurisdiction", *ADDRESS_PARTS)},
    "ssn": "idNumber",  # socialSecurityNumber takes only valid American ones
}
_BY_KIND = {
    "register_number": "registrationNumber",
    **dict.fromkeys(("unique_number", "document_number", "identifier"), "idNumber"),
}


def property_of_field(field: Field) -> str | None:
    """A part of an address goes by its own name."""
    name, kind = _BY_FIELD.get(field.name, ""), field.kind
    expected = COLUMNS[name].kind if name in COLUMNS else name
    is_fit = kind == expected or (kind in _BY_KIND and expected in _BY_KIND)
    return name if is_fit else _BY_KIND.get(kind)


def property_of(field: Field, feed: Feed, is_main: bool) -> str | None:
    header = feed.own_headers[0]
    if feed.stands_in:
        return None
    if feed.column.note == PROPERTY:
        return header
    if field.name == "name":
        return "name" if is_main or header == OTHER_NAME else "alias"
    return property_of_field(field)


def is_passed_on(header: str, column: Column) -> bool:
    """Whether it came as a property, and is not compared."""
    return (column.kind, column.note) == (IGNORE, PROPERTY) or (
        header in (SCHEMA, REFERENTS) and column == COLUMNS[header]
    )
