"""Between many entities and their ids and records at once."""

from collections.abc import Collection, Iterable

from samewise.workspace.catalog import Catalog, as_number
from samewise.workspace.store import tables


def live_entities(catalog: Catalog, texts: Collection[str]) -> dict[str, int]:
    """For each text that is an entity's id or `SOURCE:ID`. A name could look like a bare id."""
    start, names = catalog.id_start, [source.name for source in catalog.sources.values()]
    numbers = {t: as_number(t[len(start) :]) or 0 for t in texts if t.startswith(start)}
    addresses = [(n, t[len(n) + 1 :]) for t in texts for n in names if t.startswith(f"{n}:")]
    records = [r for r in catalog.located(addresses).values() if r.state == "live"]
    entity_of = catalog.entities_of(record.number for record in records)
    numbers |= {catalog.reference(record): entity_of[record.number] for record in records}
    rows = catalog.rows(tables.entities.c.number, numbers.values())
    current = {row.number: catalog.survivor(row) for row in rows}
    live = {number: row.number for number, row in current.items() if row.state == "live"}
    return {text: live[number] for text, number in numbers.items() if number in live}


def records_of(catalog: Catalog, entities: Iterable[int]) -> dict[int, list[tuple[str, str]]]:
    """The source and id of each live record."""
    members = catalog.live_members(entities)
    rows = catalog.rows(tables.records.c.number, (n for own in members.values() for n in own))
    addresses = {row.number: (catalog.sources[row.source].name, row.id) for row in rows}
    return {entity: [addresses[number] for number in own] for entity, own in members.items()}
