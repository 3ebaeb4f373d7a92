"""Entities as yente shows them."""

from functools import lru_cache
from typing import Any, cast

from samewise.formats.exchange.ftm_reading import EDGES
from samewise.server.limits import MAX_PAGE
from samewise.server.protocols.yente_models import YenteEntity
from samewise.workspace.catalog import Catalog, time_text
from samewise.workspace.describing import Described, Describer

_RISKS = (
    "sanction", "role.pep", "role.rca", "role.oligarch", "crime", "wanted", "debarment", "poi",
    "export.", "invest.", "reg.", "corp.disqual",
)  # fmt: skip
_SEEN_FROM = {  # the property under which each end has its relationships
    "owner": "ownershipOwner",
    "asset": "ownershipAsset",
    "director": "directorshipDirector",
    "organization": "directorshipOrganization",
    "employee": "employers",
    "employer": "employees",
}


@lru_cache(1_000)  # all records of one load have the same times
def _to_seconds(microseconds: int) -> str:
    return time_text(microseconds).partition(".")[0]


def shown(entity: Described) -> YenteEntity:
    added = {
        "target": any(
            own.startswith(_RISKS) for own in entity.item["properties"].get("topics", ())
        ),
        "first_seen": _to_seconds(entity.first_seen),
        "last_seen": _to_seconds(entity.last_seen),
        "last_change": _to_seconds(entity.last_change),
    }
    return cast(YenteEntity, entity.item | added)


def shown_by_id(catalog: Catalog, ids: set[str]) -> dict[str, YenteEntity]:
    """An entity that has merged since its id was read is shown as what it is now."""
    describer = Describer(catalog)
    numbers = {id_: int(id_.removeprefix(catalog.id_start)) for id_ in ids}
    found = describer.entities(numbers.values())
    for id_ in [id_ for id_ in ids if numbers[id_] not in found]:
        if retired := catalog.entity_named(id_):
            numbers[id_] = catalog.survivor(retired).number
            found |= describer.entities([numbers[id_]])
    return {id_: shown(found[number]) for id_, number in numbers.items() if number in found}


def with_relationships(catalog: Catalog, number: int, entity: YenteEntity) -> YenteEntity:
    """Each relationship is nested in it, and the entity at the other end in that."""
    ends: list[tuple[dict[str, Any], str, str]] = []
    for edge in Describer(catalog).relationships(number, MAX_PAGE):
        _, holder, subject = EDGES[edge["schema"]]
        is_holder = edge["properties"][holder] == [entity["id"]]
        ends.append((edge, holder, subject) if is_holder else (edge, subject, holder))
    others = shown_by_id(catalog, {edge["properties"][far][0] for edge, _, far in ends})
    for edge, near, far in ends:
        edge["properties"][far] = [others.get(id_, id_) for id_ in edge["properties"][far]]
        edge |= {"caption": edge["schema"], "referents": [], "target": False}
        entity["properties"].setdefault(_SEEN_FROM[near], []).append(cast(YenteEntity, edge))
    return entity
