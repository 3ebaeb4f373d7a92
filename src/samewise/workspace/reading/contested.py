"""Conflicts and held mutations, with their claims gathered by the value that they back."""

from collections import defaultdict
from dataclasses import dataclass

from samewise.arrays.texts import Texts
from samewise.fields.placeholders import is_placeholder
from samewise.workspace.catalog import Catalog
from samewise.workspace.reading.claims import Claim
from samewise.workspace.reading.headlines import Headline, headline_of
from samewise.workspace.reading.queue import (
    Conflict,
    Mutation,
    claims_on,
    read_conflicts,
    read_held,
)


@dataclass(frozen=True)
class Option:
    value: str | None
    claims: list[Claim]  # the most trusted first
    aliases: tuple[str, ...] = ()  # further values that these records give

    @property
    def is_usable(self) -> bool:
        """Not if it is like "n/a", which could never be picked."""
        return not any(found[0] for found in is_placeholder(Texts.of([self.value or ""])))


@dataclass(frozen=True)
class OpenConflict:
    conflict: Conflict
    subject: Headline | None  # None if its records are gone, as a holding's may be
    holder: Headline | None
    options: list[Option]


@dataclass(frozen=True)
class HeldChange:
    mutation: Mutation
    subject: Headline | None
    old: Option
    new: Option
    others: list[Option]


def _by_trust(claims: list[Claim]) -> list[Claim]:
    return sorted(claims, key=lambda claim: (not claim.current, -claim.trust))


def _options(claims: list[Claim]) -> list[Option]:
    """A pick names a record and takes its main value, so its other values are no options."""
    by_record, backers = defaultdict(list), defaultdict(list)
    for claim in _by_trust(claims):
        by_record[claim.record].append(claim)
    for own in by_record.values():
        backers[tuple(claim.value for claim in own)].append(own[0])
    options = [Option(values[0], own, values[1:]) for values, own in backers.items()]
    return sorted(options, key=lambda option: (-option.claims[0].trust, -len(option.claims)))


def open_conflicts(
    catalog: Catalog, offset: int, limit: int, entity: int | None = None
) -> list[OpenConflict]:
    return [
        OpenConflict(
            conflict,
            headline_of(catalog, catalog.entity_named(conflict.entity)),
            headline_of(catalog, catalog.entity_named(conflict.holder))
            if conflict.holder
            else None,
            _options(conflict.claims),
        )
        for conflict in read_conflicts(catalog, offset, limit, entity)
    ]


def _held_change(catalog: Catalog, mutation: Mutation) -> HeldChange:
    entity = catalog.entity_named(mutation.entity)
    backers = defaultdict[str | None, list[Claim]](list)
    for claim in _by_trust(claims_on(catalog, entity, mutation.field) if entity else []):
        backers[claim.value].append(claim)
    old, new = (Option(value, backers.pop(value, [])) for value in (mutation.old, mutation.new))
    others = [Option(value, own) for value, own in backers.items() if own[0].current]
    return HeldChange(mutation, headline_of(catalog, entity), old, new, others)


def held_changes(
    catalog: Catalog, offset: int, limit: int, entity: int | None = None
) -> list[HeldChange]:
    return [
        _held_change(catalog, mutation) for mutation in read_held(catalog, offset, limit, entity)
    ]
