"""Read statements of the Beneficial Ownership Data Standard, version 0.4."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from pydantic import TypeAdapter, ValidationError

from samewise.formats.exchange.bods_model import (
    INTEREST_TYPES,
    Identifier,
    Interest,
    PartyStatement,
    RelationshipStatement,
    Statement,
)
from samewise.formats.exchange.parties import (
    NUMBER_PLACE,
    NUMBER_SCHEME,
    OTHER_NAME,
    Properties,
    graph_table,
)
from samewise.formats.readers.json_lines import Placed, place_text
from samewise.formats.table import Table
from samewise.schema.errors import InputError
from samewise.schema.relationships import DIRECTORSHIP, OWNERSHIP, SHARES

_STATEMENT: TypeAdapter[Statement] = TypeAdapter(Statement)
_MEANINGS = {code: meaning for meaning, codes in INTEREST_TYPES.items() for code in codes}
# By the last part of a scheme's code, as in XI-LEI or GBR-PASSPORT.
_SCHEMES = {"LEI": "leiCode", "PASSPORT": "passportNumber", "TAXID": "taxNumber", "VAT": "vatCode"}
_NAME_TYPES = {"former": "previousName", "birth": "previousName", "alternative": "alias"}


def _parsed(place: int, item: dict[str, Any], origin: str) -> Statement:
    where = f"{origin}, {place_text(place)}"
    if "statementType" in item:
        raise InputError(f"{where}: this is BODS 0.3 or older; only 0.4 is read")
    try:
        return _STATEMENT.validate_python(item)
    except ValidationError as error:
        fault = error.errors()[0]
        path = ".".join(map(str, fault["loc"][1:])) or "recordType"
        raise InputError(f"{where}: not valid BODS 0.4 at {path}: {fault['msg'][:200]}") from error


def _add_identifier(own: Properties, identifier: Identifier, place: str, is_person: bool) -> None:
    country, _, scheme = (identifier.scheme or "").upper().partition("-")
    name = _SCHEMES.get(scheme, "idNumber" if is_person else "registrationNumber")
    own[name].append(identifier.id or "")
    if name == "registrationNumber":
        own[NUMBER_PLACE].append(place or country)
        own[NUMBER_SCHEME].append(identifier.scheme or "")


def _party(statement: PartyStatement) -> Properties:
    party, is_person = statement.record_details, statement.record_type == "person"
    place = party.jurisdiction.text if party.jurisdiction else ""
    names = sorted(party.names, key=lambda name: name.type not in ("legal", None))
    topics = {
        "role.pep": party.political_exposure and party.political_exposure.status == "isPep",
        "gov": party.entity_type and party.entity_type.type in ("state", "stateBody"),
        "corp.public": party.public_listing and party.public_listing.has_public_listing,
    }
    single = {
        "type": "person" if is_person else "company",
        "name": party.name or (names and names[0].text),
        "jurisdiction": place,
        "birthDate": party.birth_date,
        "birthPlace": party.place_of_birth and party.place_of_birth.address,
        "deathDate": party.death_date,
        "incorporationDate": party.founding_date,
        "dissolutionDate": party.dissolution_date,
    }
    own: Properties = defaultdict(list, {n: [v] for n, v in single.items() if isinstance(v, str)})
    own["alias"] += party.alternate_names
    own["nationality"] += (country.text for country in party.nationalities)
    own["topics"] += (topic for topic, applies in topics.items() if applies)
    for name in names[1:]:
        own[_NAME_TYPES.get(name.type or "", OTHER_NAME)].append(name.text)
    for identifier in (identifier for identifier in party.identifiers if identifier.id):
        _add_identifier(own, identifier, place, is_person)
    for address in party.addresses:
        own["address"].append(address.address or "")
        own["postcode"].append(address.post_code or "")
        own["country"].append(address.country.text if address.country else "")
    return {name: values for name, values in own.items() if any(values)}


def _interests(place: int, statement: RelationshipStatement) -> Iterator[dict[str, Any]]:
    details = statement.record_details
    party, subject = details.interested_party, details.subject
    closed_on = statement.statement_date[:10] if statement.record_status == "closed" else None
    for interest in details.interests or [Interest()]:
        meaning = _MEANINGS.get(interest.type or "", SHARES)
        role = None if interest.type in ("shareholding", "votingRights") else interest.type
        yield {
            "row": place,
            "id": statement.record_id,
            "stated": statement.statement_date,
            "kind": DIRECTORSHIP if meaning == DIRECTORSHIP else OWNERSHIP,
            "interest": meaning,
            "holder_ref": party if isinstance(party, str) else None,
            "subject_ref": subject if isinstance(subject, str) else None,
            "share": interest.share and interest.share.text,
            "role": role if isinstance(party, str) else party.reason,
            "start": interest.start_date,
            "end": interest.end_date or closed_on,
            "is_indirect": interest.direct_or_indirect == "indirect",
            "is_declared": interest.beneficial_ownership_or_control,
        }


def read_bods(objects: Iterator[Placed], origin: str) -> Table:
    """A party is what its latest statement says. A relationship keeps its history."""
    parties: dict[str, Properties] = {}
    dates: dict[str, str] = {}
    versions: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for place, item in objects:
        statement = _parsed(place, item, origin)
        id_, date = statement.record_id, statement.statement_date
        if isinstance(statement, RelationshipStatement):
            versions[id_, date] = list(_interests(place, statement))
        elif date >= dates.get(id_, ""):
            parties[id_], dates[id_] = _party(statement), date
    return graph_table(parties, [row for rows in versions.values() for row in rows], origin)
