"""A workspace's types, fields and entities in the reconciliation API's terms."""

from collections.abc import Callable, Iterable, Mapping

from samewise.api.workspace import Workspace
from samewise.server.pages.rendering import TEMPLATES
from samewise.server.protocols.reconciliation_models import Named
from samewise.workspace.operation import stored_settings

RECORDS, SOURCES = "samewise:records", "samewise:sources"  # properties that are no fields
_TELLING = "birth_date", "registration_number", "city", "country", "nationality"
_DESCRIBING_VALUES, _LONGEST_VALUE = 4, 60
_label: Callable[[str], str] = TEMPLATES.filters["label"]


def named(id_: str) -> Named:
    """A type or a property."""
    return {"id": id_, "name": _label(id_.removeprefix("samewise:")) or id_}


def description(golden: Mapping[str, str]) -> str:
    """Enough to tell namesakes apart."""
    fields = dict.fromkeys(own for own in (*_TELLING, *golden) if own in golden and own != "name")
    values = [golden[field][:_LONGEST_VALUE] for field in fields]
    return " · ".join(values[:_DESCRIBING_VALUES])


def properties_of(workspace: Workspace, entity_type: str = "") -> list[Named]:
    """For a type that it does not have, those of all."""
    types = list(workspace.fields())
    with workspace.snapshot() as catalog:
        settings, stored = stored_settings(catalog.db)[1].sources, catalog.sources.values()
    fields = [
        field
        for own in ([entity_type] if entity_type in types else types)
        for source in stored
        if source.size and (settings[source.name].is_mixed or settings[source.name].type == own)
        for field, _, _ in source.fields.get(own, ())
    ]
    return list(map(named, dict.fromkeys([*fields, RECORDS, SOURCES])))


def starting_with(prefix: str, choices: Iterable[Named]) -> list[Named]:
    """Those whose id, or a word of whose name, does."""
    start = prefix.strip().lower()
    return [
        own
        for own in choices
        if own["id"].lower().startswith(start) or f" {start}" in f" {own['name'].lower()}"
    ]
