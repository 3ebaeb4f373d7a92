"""What is known about each type of entity before any data is seen. Figures are in bits."""

from typing import NamedTuple

from samewise.schema.settings import EntityType


class EntityTraits(NamedTuple):
    identifying_bits: int  # agreement needed to single one out in the world, not just in the file
    identifying_name_bits: int  # the same, when only the name agrees
    same_per_related: float  # the odds that two records of one household or group are the same
    same_per_related_range: tuple[float, float]  # how far the data may move those odds


TRAITS: dict[EntityType, EntityTraits] = {
    "person": EntityTraits(22, 27, 1.0, (0.0, 8.0)),
    "company": EntityTraits(0, 0, 0.5, (0.0, 2.5)),
}
