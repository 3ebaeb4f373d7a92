"""Build the tables of entities and records."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from samewise.arrays.hashing import distinct
from samewise.arrays.types import Ints
from samewise.fields.registry import KINDS
from samewise.formats.cells import without_guards
from samewise.formats.claims import Claims
from samewise.formats.labels import CLUSTER_COLUMNS
from samewise.formats.records import Records
from samewise.golden.related import related_groups
from samewise.golden.survivorship import (
    carried_values,
    golden_values,
    winning_claims,
)
from samewise.pipeline.population import Population
from samewise.schema.errors import InputError
from samewise.schema.settings import EntityType, Settings


class Entities(NamedTuple):
    """Entities are numbered type by type, in an order that depends only on their content.

    They are listed in the order of their first records, which keeps their cells close in memory.
    """

    of_record: Ints
    names: pl.Series
    listed: Ints  # the entities in that order
    place: Ints  # each entity's place in `listed`
    spans: list[slice]  # of each population


def number_entities(records: Records, populations: list[Population]) -> Entities:
    of_record, listed, spans, total = (
        np.empty(len(records), np.int32),
        [np.empty(0, np.int32)],
        [],
        0,
    )
    for population in populations:
        lowest = population.resolution.clusters.entity
        numbers = np.cumsum(lowest == np.arange(len(lowest)), dtype=np.int32) + (total - 1)
        own = numbers.take(lowest).take(population.resolution.packed.node_of_record)
        of_record[population.members] = own
        listed.append(own.take(distinct(own.astype(np.int64)).firsts))
        spans.append(slice(total, total := int(numbers[-1]) + 1))
    names = pl.select(entity=pl.format("e{}", pl.int_range(1, total + 1))).to_series().rechunk()
    order, place = np.concatenate(listed), np.empty(total, np.int32)
    place[order] = np.arange(total)
    return Entities(of_record, names, order, place, spans)


def _free_name(name: str, taken: Iterable[str]) -> str:
    reserved = set(taken)
    while name in reserved:
        name = f"input_{name}"
    return name


def with_values(leading: list[pl.Series], values: Iterable[pl.Series]) -> pl.DataFrame:
    """Values of one name make one column. None may take the name of a leading column."""
    columns: dict[str, pl.Series] = {}
    for series in values:
        name = _free_name(series.name, (column.name for column in leading))
        columns[name] = columns[name].fill_null(series) if name in columns else series.alias(name)
    return pl.DataFrame([*leading, *columns.values()])


def in_reading_order(fields: list[Claims]) -> list[Claims]:
    """Fields that some column really holds: names first, untyped ones last."""
    shown = [claims for claims in fields if not all(o.feed.stands_in for o in claims.origins)]
    return sorted(shown, key=lambda claims: list(KINDS).index(claims.field.kind))


def entity_table(
    records: Records, settings: Settings, populations: list[Population], entities: Entities
) -> pl.DataFrame:
    parts = [pl.DataFrame(schema={"entity": pl.String, "type": pl.String, "records": pl.Int64})]
    place = entities.place.take(entities.of_record)
    sizes = np.bincount(place)
    carried = carried_values(records, settings, place, len(sizes))
    for population, span in zip(populations, entities.spans, strict=True):
        count, fields = span.stop - span.start, in_reading_order(population.fields)
        leading = [
            entities.names.gather(entities.listed[span]),
            pl.repeat(population.entity_type, count, eager=True).alias("type"),
            pl.Series("records", sizes[span]),
        ]
        values = golden_values(
            fields,
            winning_claims(fields, population.entity_type, place - span.start, count, settings),
        )
        parts.append(with_values(leading, [*values, *(column[span] for column, _ in carried)]))
    return pl.concat(parts, how="diagonal")


def record_table(records: Records, clusters: pl.DataFrame) -> pl.DataFrame:
    parts = []
    for sheet, of_row in zip(records.sheets, records.of_row, strict=True):
        is_one_to_one = len(of_row) and of_row[-1] - of_row[0] + 1 == len(of_row)
        keys = clusters.slice(of_row[0], len(of_row)) if is_one_to_one else clusters[of_row]
        taken = [*keys.columns, *sheet.columns]
        inputs = (
            cells.series.alias(_free_name(name, taken) if name in keys.columns else name)
            for name, cells in sheet.columns.items()
        )
        parts.append(pl.DataFrame([*keys, *inputs]))
    return pl.concat(parts, how="diagonal")


def sources_in(
    records: pl.DataFrame, settings: Settings
) -> tuple[dict[str, pl.DataFrame], Settings]:
    """The reverse of `record_table`: each source's rows, and settings that read them."""
    frames, sources = {}, {}
    records = pl.DataFrame(
        {without_guards(pl.Series([c.name]))[0]: without_guards(c) for c in records}
    )
    for name, source in settings.sources.items():
        taken = [*CLUSTER_COLUMNS, *source.columns]
        headers = {h: _free_name(h, taken) if h in CLUSTER_COLUMNS else h for h in source.columns}
        if not {*CLUSTER_COLUMNS, *headers.values()} <= set(records.columns):
            raise InputError("records.csv does not have the columns that settings.toml names")
        id_column, rows = _free_name("id", source.columns), records.filter(pl.col("source") == name)
        frames[name] = pl.DataFrame(
            {id_column: rows["id"], **{h: rows[n] for h, n in headers.items()}}
        )
        sources[name] = source.model_copy(update={"id": id_column, "id_from": None})
    return frames, settings.model_copy(update={"sources": sources})


def related_table(
    fields: dict[EntityType, list[Claims]], entity_of_record: Ints, ids: pl.Series, names: pl.Series
) -> pl.DataFrame:
    """`ids` and `names` are those of each entity."""
    schema = dict.fromkeys(("group", "relation", "entity", "name", "reason"), pl.String)
    parts, earlier_groups = [pl.DataFrame(schema=schema)], 1
    for entity_type, own in fields.items():
        rows = related_groups(own, entity_of_record, entity_type)
        group = pl.format("g{}", pl.col("group") + earlier_groups).alias("group")
        members = (
            ids.gather(rows["entity"]).alias("entity"),
            names.gather(rows["entity"]).alias("name"),
        )
        parts.append(rows.with_columns(group, *members).select(list(schema)))
        earlier_groups += rows["group"].n_unique()
    return pl.concat(parts)


def names_in(golden: pl.DataFrame, height: int) -> pl.Series:
    unnamed = pl.repeat(None, height, dtype=pl.String, eager=True)
    return golden.get_column("name", default=unnamed).rechunk()
