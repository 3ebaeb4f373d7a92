"""Clean the values that a policy compares, from the columns that feed their fields."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from samewise.arrays.threads import in_parallel
from samewise.arrays.types import Ints, Mask
from samewise.fields.encoded import Values
from samewise.fields.forms import kind_for, reading
from samewise.fields.ruled import Ruled, Vocabulary
from samewise.formats.claims import Claims, collect_claims
from samewise.formats.headers import matches
from samewise.formats.mapping import Feed, Field, feeds_of
from samewise.formats.records import Records
from samewise.schema.policy import Policy
from samewise.schema.settings import EntityType, Settings, Source


class RuledClaims(NamedTuple):
    """Values that are made from the same cells."""

    claims: Claims
    values: dict[str, Values]


def feeds_for(source: Source, entity_type: EntityType, policy: Policy, value: str) -> list[Feed]:
    """A column that only stands in for a field gives a policy nothing, and nor does an alias."""
    fields, found, setting = feeds_of(source, entity_type), list[Feed](), policy.values[value]
    for name in policy.fields_of(value):
        own = [f for field in fields if field.name == name for f in fields[field]]
        own = [feed for feed in own if not feed.stands_in]
        own = [f for f in own if matches(f.own_headers[0], setting.prefer_headers)] or own
        if name == "name" and not setting.aliases:
            own = [feed for feed in own if feed is own[0] or feed.fallback]
        found += [replace(feed, fallback=True) for feed in own] if found else own
    return found


def collect_ruled(
    records: Records, settings: Settings, entity_type: EntityType, policy: Policy, wanted: Mask
) -> list[RuledClaims]:
    groups: dict[object, list[str]] = defaultdict(list)
    for name, value in policy.values.items():
        groups[policy.fields_of(name), reading(value)] += [name]
    by_name = sorted(enumerate(records.sheets), key=lambda entry: entry[1].name)

    def collect(names: list[str]) -> RuledClaims | None:
        values = [policy.values[name] for name in names]
        feeds = [
            (number, [replace(f, kind=kind_for(f.kind, values, settings.words)) for f in own])
            for number, sheet in by_name
            if (own := feeds_for(settings.sources[sheet.name], entity_type, policy, names[0]))
        ]
        if not feeds:
            return None
        field = Field(names[0], feeds[0][1][0].kind.name)
        claims, slots = collect_claims(records, wanted, field, feeds)
        return RuledClaims(claims, dict(zip(names, slots, strict=True)))

    return list(filter(None, in_parallel(collect, groups.values())))


def as_ruled(policy: Policy, found: Sequence[RuledClaims], items: list[Ints], rows: int) -> Ruled:
    """`items` has, for each of `found`, each row's item or -1."""
    values = {name: own for group in found for name, own in group.values.items()}
    columns = dict.fromkeys(policy.values, np.full(rows, -1, np.int32))
    for group, item in zip(found, items, strict=True):
        for name, own in group.values.items():
            columns[name] = np.append(own.of_item, np.int32(-1)).take(item)
    vocabularies = in_parallel(
        lambda name: Vocabulary.of(
            policy.values[name], values[name].pieces if name in values else []
        ),
        policy.values,
    )
    return Ruled(policy, dict(zip(policy.values, vocabularies, strict=True)), columns)
