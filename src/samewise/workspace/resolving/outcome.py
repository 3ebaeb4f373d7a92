"""Records that were resolved, and which of them the result holds for."""

from dataclasses import dataclass
from functools import cached_property

from samewise.arrays.types import Ints, Mask
from samewise.formats.claims import Claims
from samewise.pipeline.population import Population
from samewise.pipeline.tables import number_entities
from samewise.workspace.contents import Opened


@dataclass(frozen=True)
class Outcome:
    opened: Opened
    populations: list[Population]
    in_scope: Mask  # whole entities, old and new; the others were read only to be compared
    is_whole: bool = False  # these are all the live records

    @cached_property
    def cluster(self) -> Ints:
        """For each record, a number that those of its entity share."""
        return number_entities(self.opened.records, self.populations).of_record

    @property
    def fields(self) -> list[Claims]:
        return [claims for population in self.populations for claims in population.fields]
