"""Why two records are together or apart."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from samewise.engine.kernels.evidence import DECIDED_APART
from samewise.engine.obstacle_words import OBSTACLES
from samewise.engine.policy.inspecting import Inspection, inspect
from samewise.engine.policy.judging import SCALE
from samewise.engine.reasons import compare_nodes
from samewise.engine.scoring import probability_of
from samewise.engine.tracing import Link, Outcome, Trace, rule_behind, trace
from samewise.fields.compare.levels import BIT, LEVELS
from samewise.formats.records import Records
from samewise.pipeline.population import Population
from samewise.pipeline.values import cleaned_values, written_values
from samewise.schema.adjudication import Verdict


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
    by_llm: bool = False
    rule: str | None = None  # under a policy, where `probability` is its score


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
    rule: str | None = None  # under a policy: the one that settled it, unless a chain did
    policy: Inspection | None = None  # takes the place of the figures and fields above
    verdicts: tuple[Verdict, ...] = ()  # the LLM's, on these two or on the path between them


def _probability(score: int) -> float:
    return round(float(probability_of(np.array([score]))[0]), 4)


def _merge(records: Records, population: Population, link: Link) -> Merge:
    book = population.resolution.rulebook
    left, right = (records.reference(population.record_of(end)) for end in (link.left, link.right))
    score = 1.0 if link.decided else link.score / SCALE if book else _probability(link.score)
    return Merge(left, right, score, link.decided, link.vouched, rule_behind(book, link))


def _with_evidence(
    found: Explanation, records: Records, population: Population, pair: tuple[int, int]
) -> Explanation:
    resolution, nodes = population.resolution, population.nodes_of(np.array(pair))
    (findings,), (verdict,) = compare_nodes(resolution, nodes)
    written = written_values(records, population, np.array(pair))
    cleaned = cleaned_values(resolution.packed, nodes)
    fields = [
        FieldEvidence(
            slot.label,
            written[slot.field][0],
            written[slot.field][1],
            cleaned[at][0],
            cleaned[at][1],
            LEVELS[findings[at]["level"]],
            int(findings[at]["bits"]) / BIT,
        )
        for at, slot in enumerate(resolution.packed.slots)
    ]
    return replace(
        found,
        probability=0.0 if verdict["rule"] >= 0 else _probability(int(verdict["score"])),
        prior_bits=resolution.weights.strangers_prior / BIT,
        bits_against_strangers=int(verdict["strangers"]) / BIT,
        bits_against_related=int(verdict["related"]) / BIT,
        fields=tuple(
            field
            for field, slot in zip(fields, resolution.packed.slots, strict=True)
            if field.left_cleaned
            or field.right_cleaned
            or (not slot.slot.name and (field.left or field.right))
        ),
    )


def _are_related(records: Records, population: Population, a: int, b: int) -> bool:
    """Whether a relationship runs between the entities of these nodes."""
    if records.connections is None:
        return False
    entity, packed = population.resolution.clusters.entity, population.resolution.packed
    sides = (population.members.take(packed.record_of_node[entity == entity[n]]) for n in (a, b))
    has_one, has_other = (np.isin(records.connections.pairs, side).any(axis=1) for side in sides)
    return bool((has_one & has_other).any())


def trace_nodes(records: Records, population: Population, a: int, b: int) -> Trace:
    """As `trace`, which takes the two ends of a relationship for a decision."""
    traced, decided = trace(population.resolution, a, b), OBSTACLES[DECIDED_APART]
    if decided in traced.reason and _are_related(records, population, a, b):
        reason = traced.reason.replace(decided, "one owns, directs or employs the other")
        return traced._replace(reason=reason)
    return traced


def explain_pair(
    records: Records, populations: list[Population], pair: tuple[int, int], entities: list[str]
) -> Explanation:
    heading = records.reference(pair[0]), records.reference(pair[1]), entities[0], entities[1]
    one, other = sorted(map(records.type_of, pair), key=records.types.index)
    if one != other:
        return Explanation(
            *heading, "separate", f"never compared: one is a {one} and one a {other}"
        )
    population = next(p for p in populations if p.entity_type == one)
    resolution, (a, b) = population.resolution, population.nodes_of(np.array(pair)).tolist()
    traced = trace_nodes(records, population, a, b)
    path = tuple(_merge(records, population, link) for link in traced.path)
    found = Explanation(*heading, traced.outcome, traced.reason, traced.compared, path=path)
    if resolution.rulebook is None:
        return _with_evidence(found, records, population, pair)
    seen = inspect(resolution.packed, resolution.rulebook, a, b)
    return replace(found, probability=seen.score, rule=traced.rule, policy=seen)


def with_verdicts(found: Explanation, verdicts: Iterable[Verdict]) -> Explanation:
    pairs = [{found.left, found.right}, *({merge.left, merge.right} for merge in found.path)]
    return replace(found, verdicts=tuple(v for v in verdicts if {v.left, v.right} in pairs))
