"""The dated facts of a lead, in order."""

from typing import Any, NamedTuple


class Moment(NamedTuple):
    day: str
    side: str  # predecessor or successor
    what: str  # started, shutdown, last_seen or first_seen
    signal: str = ""  # by which it was seen


def _sightings(document: dict[str, Any], side: str, what: str) -> list[Moment]:
    return sorted(
        Moment(day, side, what, signal["signal_name"])
        for signal in document["signals"]
        for value in signal["values"]
        if (day := value[f"{side}_{what}"])
    )


def timeline(document: dict[str, Any]) -> list[Moment]:
    """Of the vehicles and the like that both had, only the last and the first sighting count."""
    old, new = document["predecessor"], document["successor"]
    moments = [
        Moment(old["entity_started"], "predecessor", "started"),
        *_sightings(document, "predecessor", "last_seen")[-1:],
        Moment(old["shutdown_date"], "predecessor", "shutdown"),
        Moment(new["entity_started"], "successor", "started"),
        *_sightings(document, "successor", "first_seen")[:1],
    ]
    return sorted((moment for moment in moments if moment.day), key=lambda moment: moment.day)
