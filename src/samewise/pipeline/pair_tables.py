"""Build the tables of pairs: those compared, those for review, and those kept."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from samewise.arrays.types import Longs
from samewise.engine.policy.judging import ASK, KEEP, REVIEW
from samewise.engine.review import review_pairs
from samewise.fields.kind import OTHER
from samewise.fields.registry import KINDS
from samewise.formats.cells import PAIR_COLUMNS
from samewise.formats.claims import Claims
from samewise.formats.records import Records
from samewise.golden.survivorship import (
    record_values,
)
from samewise.pipeline.population import Population
from samewise.pipeline.tables import in_reading_order, with_values
from samewise.schema.adjudication import FOR_A_PERSON, FOR_THE_LLM, KEPT
from samewise.schema.settings import EntityType

_REVIEW_KEYS = {
    **dict.fromkeys(PAIR_COLUMNS, pl.String),
    "score": pl.Float64,
    "reason": pl.String,
}
_REVIEW_FIELDS = 10
_STATES = {KEEP: KEPT, REVIEW: FOR_A_PERSON, ASK: FOR_THE_LLM}


def candidate_table(records: Records, populations: list[Population]) -> pl.DataFrame:
    parts = [pl.DataFrame(schema={**dict.fromkeys(PAIR_COLUMNS, pl.String), "merged": pl.Boolean})]
    for population in populations:
        resolution = population.resolution
        left, right = resolution.packed.node_pairs(resolution.candidates)
        entity = resolution.clusters.entity
        sides = [
            population.members.take(resolution.packed.record_of_node.take(n)) for n in (left, right)
        ]
        merged = pl.Series("merged", entity.take(left) == entity.take(right))
        parts.append(pl.DataFrame([*pair_columns(records, sides), merged]))
    return pl.concat(parts)


def pair_columns(records: Records, sides: list[Longs]) -> list[pl.Series]:
    columns = (
        column.gather(side) for side in sides for column in (records.source_names, records.ids)
    )
    return [column.alias(name) for column, name in zip(columns, PAIR_COLUMNS, strict=True)]


def _is_main(claims: Claims, entity_type: EntityType) -> bool:
    prior = KINDS[claims.field.kind].slots[0].prior(entity_type)
    return prior is not None and prior.group != OTHER


def review_tasks(population: Population) -> pl.DataFrame:
    """`left, right, score, reason, state` for each undecided pair of records, best first."""
    pairs = review_pairs(population.resolution)
    return pl.DataFrame(
        {
            "left": population.members.take(pairs.left),
            "right": population.members.take(pairs.right),
            "score": pairs.score,
            "reason": pl.Series(pairs.reasons, dtype=pl.String).gather(pairs.reason_of_pair),
            "state": pl.Series([_STATES.get(at) for at in range(ASK + 1)]).gather(pairs.action),
        }
    )


def _review_part(
    records: Records, entity_type: EntityType, fields: list[Claims], tasks: pl.DataFrame
) -> pl.DataFrame:
    sides = [tasks[side].to_numpy() for side in ("left", "right")]
    fields = sorted(in_reading_order(fields), key=lambda c: not _is_main(c, entity_type))
    shown = record_values(fields[:_REVIEW_FIELDS], np.concatenate(sides), len(records))
    values = [
        column.slice(at * tasks.height, tasks.height).alias(f"{side}_{column.name}")
        for column in shown
        for at, side in enumerate(("left", "right"))
    ]
    return with_values([*pair_columns(records, sides), tasks["score"], tasks["reason"]], values)


def empty_review() -> pl.DataFrame:
    return pl.DataFrame(schema=_REVIEW_KEYS | {"decision": pl.String})


def review_table(
    records: Records, fields: dict[EntityType, list[Claims]], tasks: dict[EntityType, pl.DataFrame]
) -> pl.DataFrame:
    """`tasks` are as `review_tasks` gives them."""
    parts = [
        _review_part(records, t, fields[t], tasks[t].filter(pl.col("state") != KEPT))
        for t in fields
    ]
    table = pl.concat([pl.DataFrame(schema=_REVIEW_KEYS), *parts], how="diagonal")
    table = table.sort("score", descending=True, maintain_order=True)
    return table.with_columns(decision=pl.lit(None, pl.String))


def kept_table(records: Records, tasks: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """The pairs that a band keeps as candidates, best first."""
    parts = [pl.DataFrame(schema=_REVIEW_KEYS)]
    for kept in (own.filter(state=KEPT) for own in tasks):
        sides = [kept[side].to_numpy() for side in ("left", "right")]
        parts.append(pl.DataFrame([*pair_columns(records, sides), kept["score"], kept["reason"]]))
    return pl.concat(parts).sort("score", descending=True, maintain_order=True)
