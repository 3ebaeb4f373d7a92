"""What is known about each type of entity before any data is seen. Figures are in bits."""

from typing import NamedTuple

from samewise.schema.settings import EntityType


class EntityTraits(NamedTuple):
    identifying_bits: int  # agreement needed to single one out in the world, not just in the file
    identifying_name_bits: int  # the same, when only the name agrees
    same_per_related: float  # the odds that two records of one household or group are the same
    most_same_per_related: tuple[float, float]  # what the data may make of that: apart, at one site


def traits_of(entity_type: EntityType) -> EntityTraits:
    """A type that settings add starts from what is known about companies."""
    if entity_type == "person":
        return EntityTraits(22, 27, 1.0, (8.0, 8.0))
    return EntityTraits(0, 0, 0.5, (1.0, 4.0))
