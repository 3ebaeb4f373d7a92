"""Which entity types a query is held against, and how it is read for each."""

from collections.abc import Sequence
from typing import NamedTuple

from samewise.formats.inference.guess import NAME_KINDS
from samewise.schema.errors import InputError
from samewise.schema.settings import BUILT_IN_TYPES, EntityType
from samewise.workspace.matching.headers import Reading, could_be
from samewise.workspace.matching.shelves import Shelves


class Attempt(NamedTuple):
    reading: Reading
    is_doubted: bool  # the query seems to be of another type, so only a like name is reported


Attempts = dict[EntityType, Attempt]


def _has_name(reading: Reading) -> bool:
    return any(column.kind in NAME_KINDS for column in reading.columns.values())


def attempts_for(shelves: Shelves, asked: EntityType | None, headers: tuple[str, ...]) -> Attempts:
    """Either side's type may be a wrong guess, which must not hide a name."""
    readings = {name: own.headers.read(headers) for name, own in shelves.types.items()}
    if asked is None:
        used = tuple(header for own in readings.values() for header in own.columns)
        fitting = [name for name in readings if could_be(name, used)] or list(readings)
        doubted = list(readings)
    else:
        fitting, doubted = [asked], list(BUILT_IN_TYPES) if asked in BUILT_IN_TYPES else []
    return {
        name: Attempt(reading, name not in fitting)
        for name, reading in readings.items()
        if (reading.columns if name in fitting else name in doubted and _has_name(reading))
    }


def check_comparable(shelves: Shelves, asked: EntityType | None, headers: Sequence[str]) -> None:
    """For a request that led to no attempt. An empty answer would pass for a clean result."""
    readers = [own.headers for own in shelves.types.values()]
    is_read = any(reader.read(tuple(headers)).columns for reader in readers)
    if readers and (asked in shelves.types or not is_read):
        known = dict.fromkeys(field.name for reader in readers for field in reader.fields)
        raise InputError(
            f"nothing here compares with {', '.join(map(repr, headers[:5]))}; "
            f"use {', '.join(known)}"
        )
