"""Clean and resolve the records of one entity type."""

from dataclasses import dataclass

import numpy as np

from samewise.arrays.threads import in_parallel
from samewise.arrays.types import Ints, Longs
from samewise.engine.constraints import Constraints
from samewise.engine.packing import Packed, pack
from samewise.engine.resolution import Resolution, resolve_records
from samewise.fields.encoded import Encoded, Values
from samewise.formats.claims import Claims, collect_claims, fields_of
from samewise.formats.encoding import encode
from samewise.formats.records import Records
from samewise.formats.relationships.evidence import as_further_source, is_from_relationships
from samewise.formats.ruled_claims import collect_ruled
from samewise.pipeline.constraints import among
from samewise.schema.progress import Progress
from samewise.schema.settings import EntityType, Settings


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
    members = {t: np.flatnonzero(records.of_type(t)) for t in records.types}
    return {entity_type: found for entity_type, found in members.items() if len(found)}


def clean_fields(
    records: Records, settings: Settings, entity_type: EntityType
) -> list[tuple[Claims, list[Values]]]:
    """Each field's claims by the records of one type, and the values of its slots."""
    wanted = records.of_type(entity_type)
    fields = fields_of(records, settings, entity_type)
    return in_parallel(lambda field: collect_claims(records, wanted, field, fields[field]), fields)


def claims_by_type(records: Records, settings: Settings) -> dict[EntityType, list[Claims]]:
    return {
        entity_type: [claims for claims, _ in clean_fields(records, settings, entity_type)]
        for entity_type in members_by_type(records)
    }


def clean_and_encode(
    records: Records, settings: Settings, entity_type: EntityType, members: Longs
) -> tuple[list[Claims], Encoded, int]:
    """The claims of each field, the engine's input, and how many values did not fit in it."""
    policy, ruled = settings.policy_for(entity_type), []
    records, settings = as_further_source(records, settings, roles=bool(policy))
    cleaned = clean_fields(records, settings, entity_type)
    if policy:
        ruled = collect_ruled(records, settings, entity_type, policy, records.of_type(entity_type))
    encoded, left_out = encode(records, members, entity_type, cleaned, policy, ruled)
    own = [claims for claims, _ in cleaned if not is_from_relationships(claims.field)]
    return own, encoded, left_out


def clean_and_pack(
    records: Records, settings: Settings, entity_type: EntityType, members: Longs
) -> tuple[list[Claims], Packed, int]:
    fields, encoded, left_out = clean_and_encode(records, settings, entity_type, members)
    return fields, pack(encoded), left_out


def resolve_populations(
    records: Records, settings: Settings, constraints: Constraints, progress: Progress
) -> list[Population]:
    """Each type is resolved apart, with weights or rules of its own."""
    populations = []
    for entity_type, members in members_by_type(records).items():
        progress(f"Cleaning {len(members):,} {entity_type} records")
        fields, packed, left_out = clean_and_pack(records, settings, entity_type, members)
        resolution = resolve_records(packed, settings, among(constraints, members), progress)
        populations.append(Population(entity_type, members, fields, left_out, resolution))
    return populations
