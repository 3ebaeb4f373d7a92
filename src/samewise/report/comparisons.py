"""The chosen pairs, each with its two records side by side and what became of it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from samewise.arrays.types import Ints, Row
from samewise.engine.clustering import Clusters
from samewise.engine.kernels.evidence import AMBIGUOUS
from samewise.engine.policy.judging import KEEP, SCALE
from samewise.engine.policy.reasons import describe_ruling
from samewise.engine.reasons import VOUCHED_FOR
from samewise.engine.scoring import probability_of
from samewise.formats.records import Records
from samewise.pipeline.adjudication import Adjudication
from samewise.pipeline.explanation import trace_nodes
from samewise.pipeline.population import Population
from samewise.pipeline.tables import Entities
from samewise.report.examples import Examples
from samewise.report.findings import Findings, findings_of
from samewise.schema.adjudication import Answer


class Side(NamedTuple):
    reference: str
    entity: str
    entity_size: int


class Comparison(NamedTuple):
    left: Side
    right: Side
    outcome: str  # merge, review, kept or separate
    score: float | None  # between their entities
    reason: str | None
    findings: Findings
    answer: Answer | None  # the LLM's


def _around(population: Population, nodes: Ints) -> Population:
    """With only the edges and constraints of these nodes' entities, which is faster to trace."""
    resolution, clusters = population.resolution, population.resolution.clusters
    is_near = np.zeros(len(clusters.entity), np.bool_)
    is_near[clusters.entity.take(nodes)] = True
    is_near = is_near.take(clusters.entity)
    resolution = replace(
        resolution,
        clusters=Clusters(
            clusters.entity, clusters.edges.compress(is_near.take(clusters.edges["left"]))
        ),
        constraints=resolution.constraints.renumbered(lambda n: np.where(is_near.take(n), n, -1)),
    )
    return replace(population, resolution=resolution)


class Comparer:
    def __init__(
        self, records: Records, population: Population, entities: Entities, sizes: pl.Series,
        adjudication: Adjudication | None,
    ) -> None:  # fmt: skip
        """`sizes` are those of the entities as they are listed."""
        self._records, self._population = records, population
        self._entities, self._sizes, self._book = entities, sizes, population.resolution.rulebook
        pairs, answers = (
            (adjudication.pairs.tolist(), adjudication.answers) if adjudication else ([], [])
        )
        self._answers = dict(zip(map(frozenset, pairs), answers, strict=True))

    def _side(self, record: int) -> Side:
        entity = int(self._entities.of_record[record])
        size = self._sizes[int(self._entities.place[entity])]
        return Side(self._records.reference(record), self._entities.names[entity], size)

    def _score(self, edge: Row) -> float:
        """As review.csv gives it."""
        if self._book:
            return int(edge["score"]) / SCALE
        return float(probability_of(np.array(0 if edge["rule"] == AMBIGUOUS else edge["score"])))

    def _verdict(
        self, group: str, edge: Row, near: Population
    ) -> tuple[str, float | None, str | None]:
        """The outcome, the score and the reason."""
        if group == "by_llm":
            return "merge", None, VOUCHED_FOR
        if group == "weakest":
            reason = describe_ruling(self._book.policy, edge) if self._book else None
            return "merge", self._score(edge), reason
        traced = trace_nodes(self._records, near, int(edge["left"]), int(edge["right"]))
        if group == "barred":
            return traced.outcome, None, traced.reason
        is_kept = self._book and edge["action"] == KEEP and traced.outcome == "separate"
        return "kept" if is_kept else traced.outcome, self._score(edge), traced.reason

    def compare(self, examples: Examples) -> dict[str, list[Comparison]]:
        """By the names of the lists in `examples`."""
        found: dict[str, list[Comparison]] = {group: [] for group in examples._fields}
        chosen = [(group, edge) for group, own in examples._asdict().items() for edge in own]
        if not chosen:
            return found
        pairs = np.array([(edge["left"], edge["right"]) for _, edge in chosen], np.int32)
        near = _around(self._population, pairs.ravel())
        findings = findings_of(self._records, self._population, pairs)
        for (group, edge), nodes, own in zip(chosen, pairs, findings, strict=True):
            records = [self._population.record_of(node) for node in nodes]
            left, right = map(self._side, records)
            outcome, score, reason = self._verdict(group, edge, near)
            answer = self._answers.get(frozenset(records))
            found[group].append(Comparison(left, right, outcome, score, reason, own, answer))
        found["closest"].sort(key=lambda pair: -(pair.score or 0))
        found["barred"] = [pair for pair in found["barred"] if pair.outcome == "separate"]
        return found
