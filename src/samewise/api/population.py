"""Clean and resolve the records of one entity type."""

from dataclasses import dataclass

import numpy as np

from samewise.api.constraints import among
from samewise.api.job import Progress
from samewise.arrays.threads import in_parallel
from samewise.arrays.types import Ints, Longs
from samewise.engine.clustering import Constraints
from samewise.engine.resolution import Resolution, resolve_records
from samewise.formats.claims import Claims, collect_claims, fields_of
from samewise.formats.encoding import encode
from samewise.formats.records import Records
from samewise.schema.settings import ENTITY_TYPES, EntityType, Settings


@dataclass(frozen=True)
class Population:
    entity_type: EntityType
    members: Longs  # its records, in order
    fields: list[Claims]
    values_left_out: int
    resolution: Resolution

    def nodes_of(self, records: Longs | Ints) -> Ints:
        return self.resolution.packed.node_of_record.take(np.searchsorted(self.members, records))

    def record_of(self, node: int) -> int:
        return int(self.members[self.resolution.packed.record_of_node[node]])


def members_by_type(records: Records) -> dict[EntityType, Longs]:
    members = {t: np.flatnonzero(records.is_company == (t == "company")) for t in ENTITY_TYPES}
    return {entity_type: found for entity_type, found in members.items() if len(found)}


def clean_fields(records: Records, settings: Settings, entity_type: EntityType) -> list[Claims]:
    wanted = np.equal(records.is_company, entity_type == "company")
    fields = fields_of(records, settings, entity_type)
    return in_parallel(lambda field: collect_claims(records, wanted, field, fields[field]), fields)


def resolve_populations(
    records: Records, settings: Settings, constraints: Constraints, progress: Progress
) -> list[Population]:
    """People and companies are resolved apart, each with weights of their own."""
    populations = []
    for entity_type, members in members_by_type(records).items():
        progress(f"Cleaning {len(members):,} {entity_type} records")
        fields = clean_fields(records, settings, entity_type)
        encoded, left_out = encode(records, members, entity_type, fields)
        resolution = resolve_records(encoded, settings, among(constraints, members), progress)
        populations.append(Population(entity_type, members, fields, left_out, resolution))
    return populations
