"""Work out each entity's golden values, conflicts and canonical record, and each record's gaps."""

import json
from typing import NamedTuple

import numpy as np
import polars as pl
import sqlalchemy as sa

from samewise.arrays.types import Longs
from samewise.formats.claims import Claims
from samewise.golden.canonical import canonical_records, completeness, stated_contacts
from samewise.golden.conflicts import disagreements, gaps
from samewise.golden.survivorship import carried_values, golden_values, winning_claims
from samewise.pipeline.constraints import positions_in
from samewise.pipeline.tables import in_reading_order
from samewise.workspace.contents import json_objects
from samewise.workspace.resolving.outcome import Outcome
from samewise.workspace.store import bulk, tables
from samewise.workspace.store.queries import among


class Conflict(NamedTuple):
    cluster: int
    field: str
    hashes: str
    settled_by: int | None = None
    winner: int = -1  # the claim that a person picked


class Goldens(NamedTuple):
    entities: pl.DataFrame  # cluster, type, golden, origins, canonical
    conflicts: list[Conflict]
    gaps: pl.DataFrame  # record, field


NO_GOLDENS = Goldens(
    pl.DataFrame(
        schema=dict.fromkeys(("cluster", "canonical"), pl.Int64)
        | dict.fromkeys(("type", "golden", "origins"), pl.String)
    ),
    [],
    pl.DataFrame(schema={"record": pl.Int32, "field": pl.String}),
)


def _conflicts(db: sa.Connection, outcome: Outcome, claims: Claims) -> list[Conflict]:
    """A pick holds while its record has a value and no value joins those that it overruled."""
    field, picks = claims.field.name, tables.picks.c
    if not outcome.opened.settings.rule_for(field).significant:
        return []
    disputed = dict(disagreements(claims, outcome.cluster).rows())
    found = {c: Conflict(c, field, json.dumps(hashes)) for c, hashes in disputed.items()}
    query = sa.select(tables.picks).where(picks.field == field, picks.undone_by.is_(None))
    picked = db.execute(query.order_by(picks.event)).all()
    positions = positions_in(outcome.opened.numbers, np.array([p.record for p in picked], np.int32))
    first_claim = np.full(len(outcome.cluster) + 1, -1)
    first_claim[claims.record[::-1]] = np.arange(len(claims.record))[::-1]
    for pick, position in zip(picked, positions, strict=True):
        cluster, claim = int(outcome.cluster[position]), int(first_claim[position])
        if claim >= 0 and cluster in found and {*disputed[cluster]} <= {*json.loads(pick.hashes)}:
            found[cluster] = found[cluster]._replace(settled_by=pick.event, winner=claim)
    return list(found.values())


def _by_field(columns: list[tuple[pl.Series, Longs]]) -> tuple[list[pl.Series], list[pl.Series]]:
    """One column of values and one of records for each field, from the first that has a value."""
    values: dict[str, pl.Series] = {}
    origins: dict[str, pl.Series] = {}
    for value, records in columns:
        name = value.name
        origin = pl.Series(name, records).set(value.is_null(), None)
        values[name] = values[name].fill_null(value) if name in values else value
        origins[name] = origins[name].fill_null(origin) if name in origins else origin
    return [values[name] for name in sorted(values)], [origins[name] for name in sorted(values)]


def _values(db: sa.Connection, outcome: Outcome, size: int) -> tuple[pl.DataFrame, list[Conflict]]:
    opened, columns, conflicts = outcome.opened, [], []
    numbers, changed_at = opened.numbers.astype(np.int64), opened.info["changed_at"].to_numpy()
    for population in outcome.populations:
        fields = in_reading_order(population.fields)
        winners = winning_claims(
            fields, population.entity_type, outcome.cluster, size, opened.settings, changed_at
        )
        for claims, chosen in zip(fields, winners, strict=True):
            conflicts += (found := _conflicts(db, outcome, claims))
            for conflict in (c for c in found if c.settled_by):
                chosen[conflict.cluster] = conflict.winner
        for claims, chosen, value in zip(
            fields, winners, golden_values(fields, winners), strict=True
        ):
            columns.append((value, numbers.take(np.append(claims.record, 0).take(chosen))))
    carried = carried_values(opened.records, opened.settings, outcome.cluster, size)
    values, origins = _by_field([*columns, *((value, numbers.take(at)) for value, at in carried)])
    frame = {"golden": json_objects(values, size), "origins": json_objects(origins, size)}
    return pl.DataFrame(frame), conflicts


def _contacts(db: sa.Connection, outcome: Outcome) -> Longs:
    """For each record, the count that it states, or else how many people refer to it."""
    links, numbers = tables.links.c, outcome.opened.numbers
    query = sa.select(links.target, sa.func.count().label("count")).group_by(links.target)
    query = query.where(
        links.role != "parent",
        links.target.is_not(None) if outcome.is_whole else among(db, links.target, numbers),
    )
    counted, contacts = bulk.fetch(db, query), stated_contacts(outcome.opened.records)
    at = positions_in(numbers, counted["target"].to_numpy())
    np.maximum.at(contacts, at[at >= 0], counted["count"].to_numpy()[at >= 0])
    return contacts


def goldens_of(db: sa.Connection, outcome: Outcome) -> Goldens:
    opened, size = outcome.opened, int(outcome.cluster.max()) + 1
    records, settings = opened.records, opened.settings
    values, conflicts = _values(db, outcome, size)
    contacts = _contacts(db, outcome)
    canonical = canonical_records(
        opened.info.with_columns(
            entity=outcome.cluster.astype(np.int64),
            contacts=contacts,
            completeness=completeness(records, outcome.fields, contacts, settings.canonical),
        )
    )
    type_number = np.zeros(size, np.int32)
    type_number[outcome.cluster] = records.type_number
    entities = values.with_columns(
        cluster=pl.int_range(size),
        type=pl.Series(records.types).gather(type_number),
        canonical=canonical.sort("entity")["canonical"],
    )
    lacking = [
        pl.DataFrame({"record": opened.numbers.take(at[outcome.in_scope.take(at)]), "field": name})
        for name, at in gaps(records, outcome.fields, settings).items()
    ]
    return Goldens(entities, conflicts, pl.concat([NO_GOLDENS.gaps, *lacking]))
