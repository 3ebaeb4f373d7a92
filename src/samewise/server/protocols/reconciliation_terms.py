"""A workspace's types, fields and entities in the reconciliation API's terms."""

from collections.abc import Callable, Iterable, Mapping

from samewise.api.workspace import Workspace
from samewise.server.pages.rendering import TEMPLATES
from samewise.server.protocols.reconciliation_models import Named

RECORDS, SOURCES = "samewise:records", "samewise:sources"  # properties that are no fields
_DESCRIBING_VALUES, _LONGEST_VALUE = 4, 60
_label: Callable[[str], str] = TEMPLATES.filters["label"]


def named(id_: str) -> Named:
    """A type or a property."""
    return {"id": id_, "name": _label(id_.removeprefix("samewise:")) or id_}


def description(golden: Mapping[str, str]) -> str:
    """Enough to tell namesakes apart."""
    values = [value[:_LONGEST_VALUE] for field, value in golden.items() if field != "name"]
    return " · ".join(values[:_DESCRIBING_VALUES])


def properties_of(workspace: Workspace, entity_type: str | None) -> list[Named]:
    """For a type that it does not have, those of all."""
    fields = workspace.fields()
    types = [entity_type] if entity_type and entity_type in fields else list(fields)
    with workspace.snapshot() as catalog:
        sources = catalog.sources.values()
        carried = [own[0] for source in sources for t in types for own in source.fields.get(t, ())]
    compared = [name for own in types for name in fields[own]]
    return list(map(named, dict.fromkeys([*compared, *carried, RECORDS, SOURCES])))


def starting_with(prefix: str, choices: Iterable[Named]) -> list[Named]:
    """Those whose id, or a word of whose name, does."""
    start = prefix.strip().lower()
    return [
        own
        for own in choices
        if own["id"].lower().startswith(start) or f" {start}" in f" {own['name'].lower()}"
    ]
