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


def value_groups(policy: Policy) -> list[list[str]]:
    """The values that are made from the same cells in one pass."""
    groups: dict[object, list[str]] = defaultdict(list)
    for name, value in policy.values.items():
        groups[policy.fields_of(name), reading(value)] += [name]
    return list(groups.values())


def group_feeds(
    source: Source, settings: Settings, entity_type: EntityType, policy: Policy, names: list[str]
) -> list[Feed]:
    """Each has a slot for each of these values."""
    values = [policy.values[name] for name in names]
    feeds = feeds_for(source, entity_type, policy, names[0])
    return [replace(feed, kind=kind_for(feed.kind, values, settings.words)) for feed in feeds]


def collect_ruled(
    records: Records, settings: Settings, entity_type: EntityType, policy: Policy, wanted: Mask
) -> list[RuledClaims]:
    by_name = sorted(enumerate(records.sheets), key=lambda entry: entry[1].name)

    def collect(names: list[str]) -> RuledClaims | None:
        feeds = [
            (number, own)
            for number, sheet in by_name
            if (
                own := group_feeds(
                    settings.sources[sheet.name], settings, entity_type, policy, names
                )
            )
        ]
        if not feeds:
            return None
        field = Field(names[0], feeds[0][1][0].kind.name)
        claims, slots = collect_claims(records, wanted, field, feeds)
        return RuledClaims(claims, dict(zip(names, slots, strict=True)))

    return list(filter(None, in_parallel(collect, value_groups(policy))))


def as_ruled(
    policy: Policy, groups: Sequence[dict[str, Values]], items: list[Ints], rows: int
) -> Ruled:
    """`items` has, for each of the groups of values, each row's item or -1."""
    values = {name: own for group in groups for name, own in group.items()}
    columns = dict.fromkeys(policy.values, np.full(rows, -1, np.int32))
    for group, item in zip(groups, items, strict=True):
        for name, own in group.items():
            columns[name] = np.append(own.of_item, np.int32(-1)).take(item)
    vocabularies = in_parallel(
        lambda name: Vocabulary.of(
            policy.values[name], values[name].pieces if name in values else []
        ),
        policy.values,
    )
    return Ruled(policy, dict(zip(policy.values, vocabularies, strict=True)), columns)
