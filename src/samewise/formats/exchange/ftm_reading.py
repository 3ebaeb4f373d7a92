"""Read FollowTheMoney entities."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple

from samewise.formats.exchange.parties import (
    OTHER_NAME,
    REFERENTS,
    SCHEMA,
    Properties,
    graph_table,
)
from samewise.formats.readers.json_lines import Placed, place_text, too_deep
from samewise.formats.relationships.shares import parse_share
from samewise.formats.table import Table
from samewise.schema.errors import InputError
from samewise.schema.limits import MAX_JSON_DEPTH, MAX_VALUES_PER_FIELD
from samewise.schema.relationships import (
    CONTROL,
    DIRECTORSHIP,
    EMPLOYMENT,
    OTHER_INTEREST,
    OWNERSHIP,
    PROFITS,
    SHARES,
    VOTES,
)


class Edge(NamedTuple):
    kind: str
    holder: str  # the properties that name its ends
    subject: str


EDGES = {
    "Ownership": Edge(OWNERSHIP, "owner", "asset"),
    "Directorship": Edge(DIRECTORSHIP, "director", "organization"),
    "Employment": Edge(EMPLOYMENT, "employee", "employer"),
    "Control": Edge(OWNERSHIP, "controller", "controlled"),
}
PARTY_TYPES = {
    "LegalEntity": [],
    "Person": ["person"],
    **{schema: ["company"] for schema in ("Organization", "Company", "PublicBody")},
}
_INTERESTS = {
    "share": SHARES,
    "vot": VOTES,
    "profit": PROFITS,
    "control": CONTROL,
    "other": OTHER_INTEREST,
}
_DOCUMENTS = {"Passport": "passportNumber", "Identification": "idNumber"}
_ASSETS = "Asset", "Vessel", "Airplane", "Vehicle", "RealEstate", "BankAccount", "Security"
_NOT_VALUES = "id", "datasets", "addressEntity", "parent", "proof", "riskSource"
_HEADER = re.compile(r"[a-zA-Z][\w.]{0,99}")
NAME_PARTS = "firstName", "middleName", "fatherName", "lastName"
_ADDRESS_PARTS = "street", "city", "postalCode", "region"


@dataclass
class _Entity:
    place: int
    schema: str
    caption: str
    properties: Properties = field(default_factory=dict)

    def __getitem__(self, name: str) -> list[str]:
        return self.properties.get(name, [])

    def add(self, name: str, values: list[str]) -> None:
        self.properties[name] = list(dict.fromkeys([*self[name], *values]))

    def first(self, name: str) -> str | None:
        return next(iter(self[name]), None)

    def joined(self, parts: tuple[str, ...], between: str) -> list[str]:
        return list(filter(None, [between.join(filter(None, map(self.first, parts)))]))


def _collect(
    entities: dict[str, _Entity], item: dict[str, Any], place: int, origin: str, depth: int = 0
) -> str:
    """Fragments with one id combine, and a nested entity is taken out. Returns the id."""
    id_, schema, properties = item.get("id"), item.get("schema"), item.get("properties") or {}
    if not (
        isinstance(id_, str) and id_ and isinstance(schema, str) and isinstance(properties, dict)
    ):
        cause = "a FollowTheMoney entity needs an id, a schema and an object of properties"
        raise InputError(f"{origin}, {place_text(place)}: {cause}")
    if depth > MAX_JSON_DEPTH:
        raise too_deep(origin, max(place, 1))
    entity = entities.setdefault(id_, _Entity(place, schema, str(item.get("caption"))))
    if entity.schema in ("LegalEntity", "Organization", "Asset") and schema in PARTY_TYPES:
        entity.schema = entity.schema if schema == "LegalEntity" else schema
    for name, values in (
        properties | {key: item.get(key) for key in (REFERENTS, "datasets")}
    ).items():
        listed = (
            _collect(entities, value, place, origin, depth + 1)
            if isinstance(value, dict)
            else value
            for value in (values if isinstance(values, list) else [values])
        )
        if texts := [value for value in listed if isinstance(value, str) and value.strip()]:
            entity.add(name, texts)
    return id_


def _party(entity: _Entity, entities: dict[str, _Entity]) -> Properties:
    for address in filter(None, map(entities.get, entity["addressEntity"])):
        entity.add("address", address["full"] or address.joined(_ADDRESS_PARTS, ", "))
    if entity.schema == "PublicBody":
        entity.add("topics", ["gov"])
    names = entity["name"] or entity.joined(NAME_PARTS, " ")
    names = sorted(names, key=lambda name: name != entity.caption)
    own = {
        n: v for n, v in entity.properties.items() if n not in _NOT_VALUES and _HEADER.fullmatch(n)
    }
    return own | {
        "type": PARTY_TYPES[entity.schema],
        SCHEMA: [entity.schema],
        "name": names[:1],
        OTHER_NAME: names[1:],
    }


def _describes_party(entity: _Entity) -> tuple[list[str], str, list[str]] | None:
    """The parties that a document, listing or office is about, and a property that it gives."""
    if entity.schema in _DOCUMENTS:
        numbers = entity["number"] + entity["passportNumber"]
        return entity["holder"], _DOCUMENTS[entity.schema], numbers
    if entity.schema == "Occupancy":
        return entity["holder"], "topics", ["role.pep"]
    if entity.schema != "Sanction":
        return None
    is_over = max(entity["endDate"], default="9999") < dt.date.today().isoformat()
    name = entity.first("program") or entity.first("authority") or "listed"
    return entity["entity"], "sanction.program", [] if is_over else [name]


def _share(figures: list[str]) -> str | None:
    """Several figures for one holding give the range that spans them."""
    bounds = [bound for text in figures for bound in parse_share(text) or ()]
    if len(set(bounds)) > 1 and figures[1:]:
        return f"{min(bounds):.6f}-{max(bounds):.6f}"
    return next(iter(figures), None)


def _statements(id_: str, entity: _Entity, current: dict[str, str]) -> Iterator[dict[str, Any]]:
    edge, said = EDGES[entity.schema], " ".join(entity["ownershipType"]).lower()
    interests = [
        interest for start, interest in _INTERESTS.items() if re.search(rf"\b{start}", said)
    ]
    shared = {
        "row": entity.place,
        "id": id_,
        "provider": ", ".join(sorted(entity["datasets"] + entity["publisher"])),
        "kind": edge.kind,
        "interest": CONTROL if entity.schema == "Control" else next(iter(interests), None),
        "share": _share(entity["percentage"]),
        "role": "; ".join(entity["role"] or entity["sharesType"]),
        "start": min(entity["startDate"], default=None),
        "end": max(entity["endDate"], default=None),
        "status": entity.first("status"),
        "is_indirect": "indirect" in " ".join([said, *entity["role"]]).lower(),
        "is_declared": "beneficial" in said,
    }
    holders, subjects = (
        list(dict.fromkeys(current.get(end, end) for end in entity[name]))[:MAX_VALUES_PER_FIELD]
        for name in (edge.holder, edge.subject)
    )
    for holder, subject in product(holders or [""], subjects or [""]):
        yield shared | {"holder_ref": holder, "subject_ref": subject}


def read_ftm(objects: Iterator[Placed], origin: str) -> Table:
    entities: dict[str, _Entity] = {}
    for place, item in objects:
        _collect(entities, item, place, origin)
    parties = {id_: own for id_, own in entities.items() if own.schema in PARTY_TYPES}
    current = {
        old: id_ for id_, own in parties.items() for old in own[REFERENTS] if old not in entities
    }
    things = {id_ for id_, own in entities.items() if own.schema in _ASSETS}
    statements, skipped = list[dict[str, Any]](), Counter[str]()
    for id_, entity in entities.items():
        if entity.schema in EDGES and things.isdisjoint(entity["asset"]):
            statements += _statements(id_, entity, current)
        elif about := _describes_party(entity):
            for party in (current.get(own, own) for own in about[0]):
                is_elsewhere = party not in entities  # another file has the rest of it
                if party in parties or is_elsewhere:
                    fragment = _Entity(entity.place, "LegalEntity", "")
                    parties.setdefault(party, fragment).add(*about[1:])
        elif id_ in parties:
            statements += (
                {"row": entity.place, "kind": OWNERSHIP, "subject_ref": id_}
                | {"holder_ref": current.get(parent, parent)}
                for parent in entity["parent"]
            )
        elif entity.schema != "Address":
            skipped[entity.schema] += 1
    table = graph_table(
        {i: _party(own, entities) for i, own in parties.items()}, statements, origin
    )
    counts = ", ".join(f"{count:,} {schema[:60]}" for schema, count in skipped.most_common(9))
    return table.noting(f"skipped {counts}") if counts else table
