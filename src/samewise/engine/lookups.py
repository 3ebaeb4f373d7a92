"""The ways of finding rows that may match."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from samewise.fields.encoded import EncodedSlot
from samewise.fields.keys import Key

SMALL_JOB = 150_000  # records; it can afford looser keys


class Lookup(NamedTuple):
    name: str
    strong: bool
    topic: str | None  # two keys on one topic are little more selective than either


WHOLE_NAME = Lookup("whole name", True, None)


def lookups_of(slot: EncodedSlot, records: int) -> Mapping[Lookup, Key]:
    """The keys that suit a job of this many records."""
    return _lookups(slot.key, slot.prior.group or slot.label, slot.slot.keys, records <= SMALL_JOB)


@lru_cache(1024)
def _lookups(name: str, topic: str, keys: tuple[Key, ...], is_small: bool) -> Mapping[Lookup, Key]:
    return {
        Lookup(f"{name} {at}", key.strong, topic): key
        for at, key in enumerate(keys)
        if is_small or not key.small_jobs_only
    }
