"""Every kind of value, by the name that settings use."""

from samewise.fields import (
    address,
    affiliation,
    company_name,
    coordinates,
    country,
    date,
    email,
    identifier,
    other,
    person_name,
    phone,
    website,
)
from samewise.fields.kind import Kind

_MODULES = (
    person_name, company_name, date, identifier, address, country, coordinates, phone, email,
    website, affiliation, other,
)  # fmt: skip

KINDS = {
    value.name: value
    for module in _MODULES
    for value in vars(module).values()
    if isinstance(value, Kind)
}
