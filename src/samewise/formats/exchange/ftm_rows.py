"""A few records' values under FollowTheMoney's names. An export's tables are slow to set up."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

from samewise.arrays.texts import Texts
from samewise.fields.placeholders import is_placeholder
from samewise.formats.exchange import naming
from samewise.formats.exchange.parties import Properties
from samewise.formats.exchange.spelling import LONGEST_ADDRESS, spelled
from samewise.formats.mapping import Feed, feeds_of
from samewise.schema.settings import EntityType, Source

Rows = list[dict[str, str]]  # of one record

_SPELLINGS_KEPT = 2_000


class _Reading(NamedTuple):
    field: str
    name: str  # of the property
    feed: Feed
    headers: list[str]
    spell: Callable[[str, str | None], str | None]


def empty_cells(records: Iterable[Rows]) -> set[str]:
    """Those that stand for no value, such as "n/a"."""
    cells = list({cell for rows in records for row in rows for cell in row.values()})
    placeholder, blank = is_placeholder(Texts.of(cells))
    return set(compress(cells, (placeholder | blank).tolist()))


def _speller(feed: Feed) -> Callable[[str, str | None], str | None]:
    def spell(text: str, country: str | None) -> str | None:
        return spelled([text], [country], feed)[0]

    has_few_values = feed.kind.name in ("country", "gender")
    return lru_cache(_SPELLINGS_KEPT)(spell) if has_few_values else spell


def _whole_addresses(parts: Properties) -> list[str]:
    streets, *others = (parts.get(part, []) for part in naming.ADDRESS_PARTS)
    place = ", ".join(value for values in others for value in values)
    whole = [street if place in street else f"{street}, {place}" for street in streets]
    return [text[:LONGEST_ADDRESS] for text in whole or [place] if text]


class PropertyReader:
    """For one source's records of one type."""

    def __init__(self, source: Source, entity_type: EntityType) -> None:
        readings = [
            _Reading(field.name, name, feed, feed.own_headers, _speller(feed))
            for field, feeds in feeds_of(source, entity_type).items()
            for feed in feeds
            if (name := naming.property_of(field, feed, feed is feeds[0] or feed.fallback))
            and (entity_type == "person" or name not in naming.ONLY_OF_PEOPLE)
        ]
        # Countries come first, as a phone number may need one.
        self._readings = sorted(readings, key=lambda own: own.feed.kind.name != "country")
        self._passed_on = [h for h, own in source.columns.items() if naming.is_passed_on(h, own)]

    def read(self, rows: Rows, empty: Collection[str]) -> Iterator[tuple[str, str]]:
        """Each property and value."""
        given, country = set[str](), None
        places: list[Properties] = [{} for _ in rows]
        for field, name, feed, headers, spell in self._readings:
            if feed.fallback and field in given:
                continue
            for row, place in zip(rows, places, strict=True):
                cells = [row[h].strip() for h in headers if h in row and row[h] not in empty]
                if not cells:
                    continue
                cell, separator = feed.between_parts.join(cells), feed.kind.separator
                for piece in separator.pattern.split(cell) if separator else [cell]:
                    if not (value := spell(piece.strip(), country)):
                        continue
                    given.add(field)
                    country = country or (value if name in naming.PHONE_COUNTRIES else None)
                    if name in naming.ADDRESS_PARTS:
                        place.setdefault(name, []).append(value)
                    else:
                        yield name, value
        yield from (("address", text) for place in places for text in _whole_addresses(place))
        yield from ((h, row[h]) for h in self._passed_on for row in rows if h in row)
