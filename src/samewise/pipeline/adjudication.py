"""Put undecided pairs to an LLM, and resolve again with its verdicts."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from samewise.arrays.types import Ints
from samewise.engine.graph import distinct_pairs
from samewise.engine.resolution import form_entities
from samewise.fields.registry import KINDS
from samewise.formats.claims import Claims
from samewise.formats.records import Records
from samewise.golden.survivorship import record_values
from samewise.pipeline.pair_tables import pair_columns, review_tasks
from samewise.pipeline.population import Population
from samewise.pipeline.tables import in_reading_order
from samewise.schema.adjudication import (
    FOR_THE_LLM,
    Adjudicator,
    Answer,
    AnswerCache,
    Consultation,
    Question,
    Verdict,
)
from samewise.schema.settings import EntityType, Settings

_ANSWER = {
    "same": pl.Boolean,
    "confidence": pl.Float64,
    **dict.fromkeys(("reasoning", "model", "prompt_version"), pl.String),
}


class Adjudication(NamedTuple):
    pairs: Ints  # [n, 2] records that have an answer
    answers: list[Answer]
    consultation: Consultation

    def verdicts(self, records: Records) -> Iterator[Verdict]:
        for (a, b), answer in zip(self.pairs, self.answers, strict=True):
            yield Verdict(records.reference(a), records.reference(b), answer)


def _is_compared(claims: Claims, settings: Settings, entity_type: EntityType) -> bool:
    if policy := settings.policy_for(entity_type):
        return any(claims.field.name in policy.fields_of(value) for value in policy.values)
    return any(slot.prior(entity_type) for slot in KINDS[claims.field.kind].slots)


def questions_about(
    records: Records, fields: dict[EntityType, list[Claims]], settings: Settings, pairs: Ints
) -> list[Question]:
    """For [n, 2] pairs of records. Nothing but the compared fields goes in: no ids, no sources."""
    chosen = np.unique(pairs).astype(np.int64)
    shown: dict[int, dict[str, str]] = {record: {} for record in chosen.tolist()}
    for entity_type, own in fields.items():
        compared = [c for c in in_reading_order(own) if _is_compared(c, settings, entity_type)]
        for column in record_values([c.keep(c.is_own) for c in compared], chosen, len(records)):
            for values, text in zip(shown.values(), column, strict=True):
                if text is not None:
                    values.setdefault(column.name, text)
    return [Question(records.type_of(a), shown[a], shown[b]) for a, b in pairs.tolist()]


def adjudicate(
    records: Records, populations: list[Population], settings: Settings, adjudicator: Adjudicator,
    cache: AnswerCache,
) -> Adjudication:  # fmt: skip
    pairs = np.empty((0, 2), np.int32)
    if populations:
        tasks = pl.concat(map(review_tasks, populations)).filter(state=FOR_THE_LLM)
        tasks = tasks.sort("score", descending=True, maintain_order=True)
        pairs = tasks.select("left", "right").to_numpy().astype(np.int32)
    fields = {population.entity_type: population.fields for population in populations}
    found, consultation = adjudicator.consult(
        questions_about(records, fields, settings, pairs), cache
    )
    has_answer = np.array([answer is not None for answer in found], np.bool_)
    return Adjudication(pairs[has_answer], list(filter(None, found)), consultation)


def after_verdicts(
    population: Population, records: Records, found: Adjudication, settings: Settings
) -> Population:
    is_same = np.array([answer.same for answer in found.answers], np.bool_)
    is_sure = np.array([a.confidence >= settings.llm.confidence for a in found.answers], np.bool_)
    is_sure &= records.of_type(population.entity_type).take(found.pairs[:, 0])
    if not is_sure.any():
        return population
    old = population.resolution
    vouched, dismissed = (
        population.nodes_of(found.pairs[is_sure & m]) for m in (is_same, ~is_same)
    )
    constraints = replace(old.constraints, vouched=distinct_pairs(vouched), dismissed=dismissed)
    new = form_entities(old.packed, old.counts, old.weights, old.candidates, constraints, settings)
    return replace(population, resolution=new)


def verdict_table(records: Records, found: Adjudication | None) -> pl.DataFrame:
    """With a blank `decision`, so that a person can overrule a verdict as in review.csv."""
    pairs, answers = (found.pairs, found.answers) if found else (np.empty((0, 2), np.int32), [])
    table = pl.DataFrame(pair_columns(records, list(pairs.T.astype(np.int64))))
    table = table.hstack(pl.DataFrame(list(map(asdict, answers)), _ANSWER))
    return table.with_columns(decision=pl.lit(None, pl.String))
