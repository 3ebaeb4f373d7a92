"""Groups of entities that are related but not the same: households, corporate groups, agents."""

from typing import NamedTuple

import numpy as np
import polars as pl

from samewise.arrays.hashing import distinct, mixed
from samewise.arrays.runs import highest
from samewise.arrays.threads import in_parallel
from samewise.arrays.types import Ints, Longs
from samewise.fields.registry import KINDS
from samewise.formats.claims import Claims
from samewise.golden.survivorship import original_cells
from samewise.schema.settings import EntityType

# What sharing each kind of value makes of a few entities, and of more than the kind's limit.
_RELATIONS: dict[EntityType, dict[str, tuple[str, str | None]]] = {
    "person": dict.fromkeys(("address", "phone", "email"), ("household", "shared agent")),
    "company": {
        "website": ("corporate group", None),
        **dict.fromkeys(("address", "phone", "email"), ("shared office", "shared agent")),
        "officer": ("shared officer", "shared agent"),
    },
}
_USUAL_LIMIT = 10


class _Groups(NamedTuple):
    descriptions: pl.DataFrame  # of each group: its key, relation and reason
    group: Longs  # of each membership
    entity: Ints


def _localities(fields: list[Claims], record_count: int) -> Longs:
    """Each record's postcode, or else its town. Many towns have a 12 High Street."""
    places = np.zeros(record_count, np.int64)
    for kind in ("city", "postcode"):
        for claims in (c for c in fields if c.field.name == kind):
            own = np.zeros_like(places)
            np.add.at(own, claims.record, claims.items.hash.take(claims.item))
            places = np.where(own != 0, own, places)
    return places


def _sharing(claims: Claims, values: Longs, entity: Ints, entity_type: EntityType) -> _Groups:
    """`values` has a hash for each claim; 0 for one that cannot relate anything."""
    owner, codes = entity.take(claims.record), distinct(values).codes
    someone = np.empty(len(codes), np.int32)
    someone[codes] = owner
    is_shared = np.zeros(len(codes), np.bool_)
    is_shared[codes[(someone.take(codes) != owner) & (values != 0)]] = True
    shared = np.flatnonzero(is_shared.take(codes))
    groups = distinct(values.take(shared))
    spelling = highest(
        claims.items.polish.take(claims.item.take(shared)), groups.codes, len(groups.firsts)
    )
    members = distinct(mixed(values.take(shared) + owner.take(shared))).firsts
    group, member = groups.codes.take(members), owner.take(shared.take(members))
    keys = np.zeros(len(groups.firsts), np.int64)
    np.add.at(keys, group, mixed(member))
    prior = KINDS[claims.field.kind].slots[0].prior(entity_type)
    few, many = _RELATIONS[entity_type][claims.field.kind]
    sizes = np.bincount(group, minlength=len(keys))
    relation = pl.Series([few, many], dtype=pl.String).gather(
        (sizes > ((prior and prior.max_holders) or _USUAL_LIMIT)).astype(np.uint32)
    )
    value = original_cells(claims, shared.take(spelling))
    reason = f"same {claims.field.name}: " + value
    return _Groups(
        pl.DataFrame({"key": keys, "relation": relation, "reason": reason}),
        keys.take(group),
        member,
    )


def related_groups(fields: list[Claims], entity: Ints, entity_type: EntityType) -> pl.DataFrame:
    """A row for each member of each group: `group, relation, entity, reason`.

    Values that the very same entities share make one group, with each of them as a reason.
    """
    places = _localities(fields, len(entity))

    def groups_of(claims: Claims) -> _Groups:
        values = claims.items.hash.take(claims.item)
        if claims.field.kind == "address" and places.any():
            place = places.take(claims.record)
            values = mixed(values + place) * (place != 0)
        return _sharing(claims, values, entity, entity_type)

    relating = [
        c
        for kind in _RELATIONS.get(entity_type, ())
        for c in sorted(fields, key=lambda c: c.field)
        if c.field.kind == kind
    ]
    found = in_parallel(groups_of, relating)
    if not found:
        return pl.DataFrame(
            schema={
                "group": pl.Int64,
                "relation": pl.String,
                "entity": pl.Int32,
                "reason": pl.String,
            }
        )
    descriptions = (
        pl.concat(part.descriptions.drop_nulls().sort("reason") for part in found)
        .group_by("key")
        .agg(pl.col("relation").first(), pl.col("reason").str.join("; "))
    )
    members = pl.concat(pl.DataFrame({"key": part.group, "entity": part.entity}) for part in found)
    table = (
        members.unique()
        .join(descriptions, on="key")
        .with_columns(first=pl.col("entity").min().over("key"))
    )
    table = table.sort("first", "key", "entity")
    return table.select(
        pl.col("key").rle_id().cast(pl.Int64).alias("group"), "relation", "entity", "reason"
    )
