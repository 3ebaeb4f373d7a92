"""Gather what the search for owners needs: statements, the parties in them, and their faults."""

import datetime as dt
from collections.abc import Collection

import polars as pl
import sqlalchemy as sa

from samewise.fields.registry import KINDS
from samewise.formats.mapping import feeds_of
from samewise.ownership.analysis import Facts
from samewise.ownership.holdings import in_force
from samewise.ownership.notes import NOTE
from samewise.schema.errors import InputError
from samewise.schema.relationships import DIRECTORSHIP, OWNERSHIP
from samewise.schema.settings import Settings
from samewise.workspace.catalog import Catalog
from samewise.workspace.contents import json_cells
from samewise.workspace.reading.entity import entity_now
from samewise.workspace.relating.graph import Graph
from samewise.workspace.relating.listings import listings, undecided_pairs
from samewise.workspace.store import bulk, tables
from samewise.workspace.store.queries import among, narrowed

_ENTITIES = tables.entities.c
_KINDS = OWNERSHIP, DIRECTORSHIP
_PARTIES = sa.select(
    _ENTITIES.number.label("entity"),
    _ENTITIES.type,
    sa.func.coalesce(_ENTITIES.golden, "{}").label("golden"),
).where(_ENTITIES.state == "live")
_NUMBER, _NO_TEXT = pl.col("entity").cast(pl.String), pl.lit(None, pl.String)


def _only(
    catalog: Catalog, column: sa.Column[int], entities: Collection[int] | None
) -> list[sa.ColumnElement[bool]]:
    return [] if entities is None else [among(catalog.db, column, entities)]


def _expected_fields(reading: Settings) -> set[tuple[str, str]]:
    """The significant fields, each with a type that some source has it for."""
    significant = {name for name, rule in reading.fields.items() if rule.significant}
    return {
        (field.name, entity_type)
        for source in (reading.sources.values() if significant else ())
        for entity_type in (reading.entity_types if source.is_mixed else [source.type or ""])
        for field in feeds_of(source, entity_type)
        if field.name in significant
        and KINDS[field.kind].slots[0].prior(entity_type)
        and not (source.is_mixed and (field.kind, entity_type) == ("register_number", "person"))
    }


def _field_faults(
    catalog: Catalog, stored: pl.DataFrame, reading: Settings, entities: Collection[int] | None
) -> pl.DataFrame:
    """Rows of `NOTE`."""
    if not (reading.fields or any(source.supplies for source in reading.sources.values())):
        return NOTE.to_frame()
    conflicts, gaps, members = tables.conflicts.c, tables.gaps.c, tables.members.c
    disputed = sa.select(conflicts.entity, conflicts.field).where(
        conflicts.settled_by.is_(None), *_only(catalog, conflicts.entity, entities)
    )
    lacking = sa.select(members.entity, gaps.field).where(
        members.record == gaps.record, *_only(catalog, members.entity, entities)
    )
    expected = [
        stored.filter(type=entity_type).select("entity", field=pl.lit(field))
        for field, entity_type in _expected_fields(reading)
    ]
    wanted = pl.concat([bulk.fetch(catalog.db, lacking), *expected]).unique()
    fields = wanted["field"].unique().to_list()
    golden = json_cells(stored["golden"], fields)
    missing = (
        wanted.filter(
            pl.col("entity").is_in(stored["entity"].filter(column.is_null()).implode()),
            field=column.name,
        )
        for column in golden
    )
    faults = [
        (bulk.fetch(catalog.db, disputed), "disputed_field", "its sources disagree on {}"),
        *((own, "missing_field", "it has no {}") for own in missing),
    ]
    return pl.concat(
        own.select("entity", flag=pl.lit(flag), note=pl.format(note, "field"))
        for own, flag, note in faults
    )


def _with_absent(parties: pl.DataFrame, statements: pl.DataFrame) -> pl.DataFrame:
    """Adds the holders who are not on record."""
    if not (statements["holder"].to_numpy() < 0).any():
        return parties
    absent = statements.filter(pl.col("holder") < 0).unique("holder")
    reason = pl.col("role").str.replace_all("([A-Z])", " $1").str.to_lowercase()
    absent = absent.select(
        entity="holder",
        type=pl.lit("unknown"),
        label=pl.col("holder_ref").fill_null("Undisclosed"),
        absence=pl.when(pl.col("holder_ref").is_not_null())
        .then(pl.lit("no one record has this id"))
        .otherwise(
            pl.concat_str(
                pl.lit("the source does not name the holder"),
                reason,
                separator=": ",
                ignore_nulls=True,
            )
        ),
    )
    return pl.concat([parties, absent], how="diagonal")


def _twins(entities: pl.Series, undecided: set[tuple[int, int]]) -> pl.Series:
    """The lowest of each entity and its undecided matches, or 0 if it has none."""
    lowest: dict[int, int] = {}
    for entity, other in undecided:
        lowest[entity] = min(lowest.get(entity, entity), other)
    return pl.Series([lowest.get(entity, 0) for entity in entities.to_list()], dtype=pl.Int64)


def _company(catalog: Catalog, reference: str) -> tuple[int, str]:
    entity = entity_now(catalog, reference)
    if entity.state != "live":
        raise InputError(f"the entity of {reference} was removed")
    return entity.number, entity.type


def facts_about(
    graph: Graph, reading: Settings, reference: str | None, day: dt.date, depth: int
) -> Facts:
    """About one company, or without a `reference` about all."""
    catalog, entities = graph.catalog, None
    if reference is None:
        statements = in_force(graph.statements(None, _KINDS), day)
    else:
        company, entity_type = _company(catalog, reference)
        statements = in_force(graph.statements(graph.above(company, depth), _KINDS), day)
        statements = statements.filter(
            (pl.col("kind") == OWNERSHIP) | (pl.col("subject") == company)
        )
        if entity_type == "person" and company not in statements["subject"]:
            raise InputError(f"{reference} is a person; `show` lists what they own")
        ends = statements["subject"].to_list() + statements["holder"].to_list()
        entities = {company, *(end for end in ends if end > 0)}
    stored = bulk.fetch(catalog.db, *narrowed(catalog.db, _PARTIES, _ENTITIES.number, entities))
    name, id_ = json_cells(stored["golden"], ["name"])["name"], pl.lit(catalog.id_start) + _NUMBER
    undecided = undecided_pairs(catalog, entities)
    parties = stored.select(
        "entity",
        "type",
        name,
        id=id_,
        label=pl.coalesce(name, id_),
        absence=_NO_TEXT,
        twin=_twins(stored["entity"], undecided),
    )
    notes = pl.concat(
        [listings(graph, entities, undecided), _field_faults(catalog, stored, reading, entities)]
    )
    is_held = pl.col("entity").is_in(statements["subject"].implode())
    companies = (
        pl.Series([company])
        if reference is not None
        else parties.filter((pl.col("type") != "person") | is_held)["entity"]
    )
    return Facts(
        companies,
        statements,
        _with_absent(parties, statements),
        notes.filter(pl.col("entity").is_in(stored["entity"].implode())) if notes.height else notes,
    )
