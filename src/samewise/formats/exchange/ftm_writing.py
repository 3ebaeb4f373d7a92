"""Write resolved entities as FollowTheMoney JSON Lines."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from samewise.formats.exchange.ftm_reading import EDGES
from samewise.formats.exchange.parties import REFERENTS, SCHEMA, Properties
from samewise.formats.exchange.resolved import Resolved
from samewise.schema.relationships import ENDED, OWNERSHIP, SHARES
from samewise.schema.shares import share_texts

START = b'{"id": "'
_SCHEMAS = {edge.kind: schema for schema, edge in reversed(EDGES.items())}
_LONGEST_TEXT = 1024


def _schema(entity_type: str, stated: set[str], is_asset: bool) -> str:
    """Of the legal entities, only a Company can be owned."""
    if entity_type == "person":
        return "Person"
    if is_asset or "Company" in stated:
        return "Company"
    if entity_type == "company":
        return next((name for name in ("PublicBody", "Organization") if name in stated), "Company")
    return "LegalEntity"


def depends_on_owners(entity_type: str, properties: Properties) -> bool:
    """Whether being owned would change its schema."""
    stated = {*properties.get(SCHEMA, ())}
    return _schema(entity_type, stated, True) != _schema(entity_type, stated, False)


def entity_item(row: Mapping[str, Any], properties: Properties, is_asset: bool) -> dict[str, Any]:
    """`row` has the columns of `Resolved.entities`. `properties` becomes part of the result."""
    schema = _schema(row["type"], {*properties.pop(SCHEMA, ())}, is_asset)
    referents = [*row["referents"], *properties.pop(REFERENTS, ())]
    return {
        "id": row["entity"],
        "caption": row["name"] or schema,
        "schema": schema,
        "properties": properties,
        "referents": list(dict.fromkeys(referents)),
        "datasets": row["datasets"],
    }


def _entities(resolved: Resolved) -> Iterator[dict[str, Any]]:
    assets = set(resolved.relationships.filter(kind=OWNERSHIP)["subject"])
    for row, values in resolved.described():
        properties = {name: [value.text for value in own] for name, own in values.items()}
        yield entity_item(row, properties, row["entity"] in assets)


def relationship_items(relationships: pl.DataFrame) -> Iterator[dict[str, Any]]:
    relationships = relationships.drop_nulls("holder")
    is_plain = (pl.col("interest") == SHARES) & ~pl.col("is_indirect") & ~pl.col("is_declared")
    words = [
        pl.when("is_indirect").then(pl.lit("indirect")),
        pl.when("is_declared").then(pl.lit("beneficial")),
    ]
    stated = {
        "percentage": pl.lit(share_texts(relationships["low"], relationships["high"])),
        "ownershipType": pl.when(~is_plain & (pl.col("kind") == OWNERSHIP)).then(
            pl.concat_str(*words, "interest", separator=" ", ignore_nulls=True)
        ),
        "role": pl.col("role").str.head(_LONGEST_TEXT),
        "startDate": pl.col("since"),
        "endDate": pl.col("until").replace(ENDED, None),
        "status": pl.when(pl.col("until") == ENDED).then(pl.lit("ended")),
    }
    rows = relationships.select("kind", "holder", "subject", "sources", **stated)
    for kind, holder, subject, sources, *values in rows.iter_rows():
        edge = EDGES[_SCHEMAS[kind]]
        properties = {edge.holder: [holder], edge.subject: [subject]}
        properties |= {name: [value] for name, value in zip(stated, values, strict=True) if value}
        digest = hashlib.sha1(repr(properties).encode(), usedforsecurity=False).hexdigest()
        yield {
            "id": f"{kind}-{digest}",
            "schema": _SCHEMAS[kind],
            "properties": properties,
            "datasets": sources,
        }


def ftm_lines(resolved: Resolved) -> Iterator[str]:
    items = (_entities(resolved), relationship_items(resolved.relationships))
    encode = json.JSONEncoder(ensure_ascii=False).encode
    return (f"{encode(item)}\n" for own in items for item in own)
