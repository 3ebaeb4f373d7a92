"""Turn decisions and global ids into constraints on the engine."""

from dataclasses import replace

import numpy as np
import polars as pl

from samewise.arrays.types import Ints, Longs
from samewise.engine.constraints import Constraints
from samewise.engine.graph import components, no_pairs
from samewise.formats.decisions import Decision, decided_pairs
from samewise.formats.exchange.fragments import with_fragments
from samewise.formats.records import Records
from samewise.schema.errors import DecisionError
from samewise.schema.settings import Settings


def decided_constraints(decisions: list[Decision], records: Records) -> Constraints:
    decisions = [decision for decision in decisions if decision.verdict != "unsure"]
    if not decisions:
        return Constraints()
    pairs = decided_pairs(decisions, records)
    is_same = np.array([decision.verdict == "same" for decision in decisions])
    group = components(len(records), pairs[is_same, 0], pairs[is_same, 1])
    for at in np.flatnonzero(~is_same & (group[pairs[:, 0]] == group[pairs[:, 1]]))[:1]:
        left, right = map(records.reference, pairs[at])
        raise DecisionError(
            f"{decisions[at].place} says that {left} and {right} are different, "
            "but other decisions make them the same"
        )
    return Constraints(pairs[is_same], pairs[~is_same])


def has_global_id(settings: Settings) -> pl.Expr:
    starts = (pl.col("id").str.starts_with(start) for start in settings.global_id_starts)
    return pl.any_horizontal(False, *starts)


def pairs_with_one_id(records: pl.DataFrame) -> Ints:
    """From columns `record` and `id`: each record with the first that has its id."""
    pairs = records.select(first=pl.col("record").min().over("id"), record="record")
    return pairs.filter(pl.col("first") != pl.col("record")).to_numpy().astype(np.int32)


def constrain(
    records: Records, decided: Constraints, settings: Settings
) -> tuple[Records, Constraints]:
    """Adds global ids, and parts a relationship's ends. Records declared the same get one type."""
    constraints = replace(decided, link=settings.link)
    if len(records.sheets) > 1:
        ids = records.ids.to_frame("id").with_row_index("record")
        records, fragments = with_fragments(records, settings)
        same_id = pairs_with_one_id(ids.filter(has_global_id(settings)))
        constraints = replace(constraints, same_id=np.concatenate([same_id, fragments]))
    ends = records.connections.pairs if records.connections else no_pairs()
    if len(constraints.declared):
        wanted = np.concatenate([constraints.same_id, constraints.alongside])
        joined = constraints.joinable(wanted, len(records))
        group = components(len(records), joined[:, 0], joined[:, 1])
        records, ends = records.with_one_type(group), ends[np.not_equal(*group.take(ends).T)]
    if len(ends):
        constraints = replace(
            constraints, also_apart=np.concatenate([constraints.also_apart, ends])
        )
    return records, constraints


def positions_in(numbers: Longs | Ints, sought: Longs | Ints) -> Ints:
    """Where each of `sought` is among the distinct `numbers`, or -1."""
    if not sought.size:
        return sought.astype(np.int32)
    position = np.full(max(numbers.max(initial=0), sought.max()) + 1, -1, np.int32)
    position[numbers] = np.arange(len(numbers))
    return position.take(sought)


def among(constraints: Constraints, members: Longs | Ints) -> Constraints:
    """The constraints between these records, renumbered by their position in `members`."""
    return constraints.renumbered(lambda pairs: positions_in(members, pairs))
