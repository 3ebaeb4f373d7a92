"""The ways of finding rows that may match."""

from typing import NamedTuple

from samewise.fields.encoded import EncodedSlot
from samewise.fields.keys import Key

SMALL_JOB = 150_000  # records; it can afford looser keys


class Lookup(NamedTuple):
    name: str
    strong: bool
    topic: str | None  # two keys on one topic are little more selective than either


WHOLE_NAME = Lookup("whole name", True, None)


def lookups_of(slot: EncodedSlot, records: int) -> dict[Lookup, Key]:
    """The keys that suit a job of this many records."""
    return {
        Lookup(f"{slot.key} {at}", key.strong, slot.prior.group or slot.label): key
        for at, key in enumerate(slot.slot.keys)
        if records <= SMALL_JOB or not key.small_jobs_only
    }
