"""Write companies, and those who own or direct them, as BODS 0.4 statements."""

import datetime as dt
import hashlib
import json
from collections.abc import Iterator
from itertools import chain, groupby
from typing import Any

import polars as pl

from samewise.formats.exchange.bods_model import INTEREST_TYPES
from samewise.formats.exchange.resolved import Resolved, Value
from samewise.schema.relationships import DECIMALS, DIRECTORSHIP, EMPLOYMENT, ENDED, SHARES
from samewise.schema.shares import is_open

START = b'[\n{"statementId": "'
_SCHEME_NAMES = {
    "registrationNumber": "Registration number", "ogrnCode": "OGRN", "innCode": "INN",
    "taxNumber": "Tax number", "vatCode": "VAT number", "dunsCode": "DUNS", "leiCode": "LEI",
    "idNumber": "Identity number", "passportNumber": "Passport",
}  # fmt: skip
_SCHEMES = {"leiCode": "XI-LEI"}
_NAME_TYPES = {"name": "legal", "alias": "alternative", "previousName": "former"}
_REASONS = (
    "noBeneficialOwners", "subjectUnableToConfirmOrIdentifyBeneficialOwner",
    "interestedPartyHasNotProvidedInformation", "subjectExemptFromDisclosure",
    "interestedPartyExemptFromDisclosure", "informationUnknownToPublisher",
)  # fmt: skip

Json = dict[str, Any]
Values = dict[str, list[Value]]


def _filled(item: Json) -> Json:
    return {key: value for key, value in item.items() if value not in (None, [], {})}


def _texts(values: Values, *names: str) -> list[str]:
    return list(dict.fromkeys(value.text for name in names for value in values.get(name, ())))


def _countries(values: Values, *names: str) -> list[Json]:
    return [
        {"name": code.upper(), "code": code.upper()}
        for code in _texts(values, *names)
        if len(code) == 2
    ]


def _whole_date(values: Values, name: str) -> str | None:
    return next((text for text in _texts(values, name) if len(text) == len("2024-03-31")), None)


def _common(values: Values) -> Json:
    return {
        "identifiers": [
            _filled({"id": text, "scheme": scheme or _SCHEMES.get(name), "schemeName": words})
            for name, words in _SCHEME_NAMES.items()
            for text, scheme in values.get(name, ())
        ],
        "addresses": [{"address": text} for text in _texts(values, "address")],
    }


def _person(name: str | None, values: Values) -> Json:
    names = {
        text: kind for own, kind in reversed(_NAME_TYPES.items()) for text in _texts(values, own)
    }
    is_pep = any(topic.startswith("role.pep") for topic in _texts(values, "topics"))
    others = (
        {"type": "alternative" if kind == "legal" else kind, "fullName": text}
        for text, kind in names.items()
        if text != name
    )
    return {
        "personType": "knownPerson" if name else "anonymousPerson",
        "names": [{"type": "legal", "fullName": name}, *others] if name else None,
        "birthDate": max(_texts(values, "birthDate"), key=len, default=None),
        "nationalities": _countries(values, "nationality", "citizenship"),
        "politicalExposure": {"status": "isPep"} if is_pep else None,
    }


def _entity(name: str | None, values: Values) -> Json:
    topics = _texts(values, "topics")
    kind = "registeredEntity" if values.keys() & _SCHEME_NAMES else "legalEntity"
    return {
        "entityType": {"type": "stateBody" if "gov" in topics else kind},
        "name": name,
        "alternateNames": [text for text in _texts(values, *_NAME_TYPES) if text != name],
        "jurisdiction": next(iter(_countries(values, "jurisdiction", "country")), None),
        "foundingDate": _whole_date(values, "incorporationDate"),
        "dissolutionDate": _whole_date(values, "dissolutionDate"),
        "publicListing": {"hasPublicListing": True} if "corp.public" in topics else None,
    }


def _share(row: Json) -> Json | None:
    if row["low"] is None:
        return None
    low, high = round(row["low"], DECIMALS), round(row["high"], DECIMALS)
    if low == high:
        return {"exact": low}
    return {
        "exclusiveMinimum" if is_open(row["low"]) else "minimum": low,
        "exclusiveMaximum" if is_open(row["high"]) else "maximum": high,
    }


def _interests(row: Json) -> list[Json]:
    codes = INTEREST_TYPES[DIRECTORSHIP if row["kind"] == DIRECTORSHIP else row["interest"]]
    stated = [role for role in (row["role"] or "").split("; ") if role in codes]
    if row["low"] is not None:  # a figure must not be given twice
        stated = stated[:1]
    is_vague = row["interest"] == SHARES and row["low"] is None and row["holder"] is None
    return [
        _filled(
            {
                "type": code,
                "directOrIndirect": "indirect" if row["is_indirect"] else "direct",
                "beneficialOwnershipOrControl": row["is_declared"] or None,
                "details": None if stated else row["role"],
                "share": _share(row),
                "startDate": row["since"],
                "endDate": row["until"] or None,
            }
        )
        for code in stated or ["unknownInterest" if is_vague else codes[0]]
    ]


def _statement(
    id_: str, kind: str, subject: str, details: Json, sources: list[str], status: str = "new"
) -> Json:
    today, details = dt.date.today().isoformat(), _filled({"isComponent": False, **details})
    return {
        "statementId": hashlib.sha256(repr((id_, today, status, details)).encode()).hexdigest(),
        "declarationSubject": subject,
        "statementDate": today,
        "publicationDetails": {
            "publicationDate": today,
            "bodsVersion": "0.4",
            "publisher": {"name": "samewise"},
        },
        "source": {"type": ["thirdParty"], "description": ", ".join(sources)},
        "recordId": id_,
        "recordStatus": status,
        "recordType": kind,
        "recordDetails": details,
    }


def _relationships(relationships: pl.DataFrame) -> Iterator[Json]:
    """One record for each two parties. What ended on an unknown day is a closed one of its own."""
    holder = pl.col("holder").fill_null(pl.int_range(pl.len()).over("subject").cast(pl.String))
    rows = relationships.with_columns(
        status=pl.when(pl.col("until") == ENDED).then(pl.lit("closed")).otherwise(pl.lit("new")),
    ).with_columns(key=pl.format("{}-{}-{}", "subject", holder, "status").str.strip_suffix("-new"))
    for key, group in groupby(
        rows.sort("key", maintain_order=True).iter_rows(named=True), lambda row: row["key"]
    ):
        first = (own := list(group))[0]
        reason = first["role"] if first["role"] in _REASONS else "unknown"
        details = {
            "subject": first["subject"],
            "interestedParty": first["holder"] or {"reason": reason},
            "interests": [interest for row in own for interest in _interests(row)],
        }
        sources = sorted({source for row in own for source in row["sources"]})
        yield _statement(key, "relationship", first["subject"], details, sources, first["status"])


def _parties(resolved: Resolved, relationships: pl.DataFrame) -> Iterator[Json]:
    """People who neither own nor direct anything are left out."""
    subject_of = dict(relationships.select("holder", "subject").iter_rows())
    subjects = set(relationships["subject"])
    for row, values in resolved.described():
        id_, is_person = row["entity"], row["type"] == "person" and row["entity"] not in subjects
        if not is_person or id_ in subject_of:
            details = (_person if is_person else _entity)(row["name"], values) | _common(values)
            kind, subject = ("person", subject_of[id_]) if is_person else ("entity", id_)
            yield _statement(id_, kind, subject, details, row["datasets"])


def bods_lines(resolved: Resolved) -> Iterator[str]:
    relationships = resolved.relationships.filter(pl.col("kind") != EMPLOYMENT)
    encode, opening = json.JSONEncoder(ensure_ascii=False).encode, "[\n"
    for statement in chain(_parties(resolved, relationships), _relationships(relationships)):
        yield opening + encode(statement)
        opening = ",\n"
    yield "[\n" if opening == "[\n" else "\n"
    yield "]\n"
