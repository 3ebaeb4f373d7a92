"""Why two records are together or apart."""

from dataclasses import dataclass

import numpy as np

from samewise.engine.scoring import probability_of
from samewise.engine.tracing import Outcome, trace
from samewise.fields.compare.levels import BIT, LEVELS
from samewise.formats.records import Records
from samewise.golden.survivorship import original_cells
from samewise.pipeline.population import Population


@dataclass(frozen=True)
class FieldEvidence:
    field: str
    left: list[str]  # the original cells
    right: list[str]
    left_cleaned: list[str]  # what was compared; empty if unusable or ignored
    right_cleaned: list[str]
    level: str
    bits: float


@dataclass(frozen=True)
class Merge:
    """Two records that brought their entities together."""

    left: str
    right: str
    probability: float
    by_decision: bool


@dataclass(frozen=True)
class Explanation:
    left: str
    right: str
    left_entity: str
    right_entity: str
    outcome: Outcome
    reason: str
    compared: bool = False
    probability: float = 0.0  # for the two records alone, as are the figures below
    prior_bits: float | None = None
    bits_against_strangers: float | None = None
    bits_against_related: float | None = None
    fields: tuple[FieldEvidence, ...] = ()
    path: tuple[Merge, ...] = ()


def _originals(population: Population, field: str, record: int) -> list[str]:
    cells = [
        cell
        for claims in population.fields
        if claims.field.name == field
        for cell in original_cells(claims, np.flatnonzero(claims.record == record))
    ]
    return list(dict.fromkeys(cells))


def _cleaned(population: Population, at: int, node: int) -> list[str]:
    packed = population.resolution.packed
    values = packed.cells[packed.row_starts[node] : packed.row_starts[node + 1], at, 0]
    spelled = packed.slots[at].slot.spell(packed.store.words_of(values[values >= 0]))
    return list(filter(None, dict.fromkeys(spelled)))


def _probability(score: int) -> float:
    return round(float(probability_of(np.array([score]))[0]), 4)


def explain_pair(
    records: Records, populations: list[Population], pair: tuple[int, int], entities: list[str]
) -> Explanation:
    heading = records.reference(pair[0]), records.reference(pair[1]), entities[0], entities[1]
    if records.is_company[pair[0]] != records.is_company[pair[1]]:
        return Explanation(
            *heading, "separate", "never compared: one is a person and one a company"
        )
    is_company = records.is_company[pair[0]]
    population = next(p for p in populations if (p.entity_type == "company") == is_company)
    a, b = population.nodes_of(np.array(pair)).tolist()
    traced = trace(population.resolution, a, b)
    fields = [
        FieldEvidence(
            slot.label,
            _originals(population, slot.field, pair[0]),
            _originals(population, slot.field, pair[1]),
            _cleaned(population, at, a),
            _cleaned(population, at, b),
            LEVELS[traced.findings[at]["level"]],
            int(traced.findings[at]["bits"]) / BIT,
        )
        for at, slot in enumerate(population.resolution.packed.slots)
    ]
    path = [
        Merge(
            records.reference(population.record_of(link.left)),
            records.reference(population.record_of(link.right)),
            1.0 if link.decided else _probability(link.score),
            link.decided,
        )
        for link in traced.path
    ]
    is_vetoed = traced.verdict["rule"] >= 0
    return Explanation(
        *heading,
        outcome=traced.outcome,
        reason=traced.reason,
        compared=traced.compared,
        probability=0.0 if is_vetoed else _probability(int(traced.verdict["score"])),
        prior_bits=population.resolution.weights.strangers_prior / BIT,
        bits_against_strangers=int(traced.verdict["strangers"]) / BIT,
        bits_against_related=int(traced.verdict["related"]) / BIT,
        fields=tuple(
            field
            for field, slot in zip(fields, population.resolution.packed.slots, strict=True)
            if field.left_cleaned
            or field.right_cleaned
            or (not slot.slot.name and (field.left or field.right))
        ),
        path=tuple(path),
    )
