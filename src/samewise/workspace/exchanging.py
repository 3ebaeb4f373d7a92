"""Write a workspace in other programs' formats."""

import datetime as dt
from collections.abc import Collection
from pathlib import Path

import polars as pl

from samewise.formats.exchange import bods_writing, ftm_writing, judgements
from samewise.formats.exchange.parties import is_from_ftm
from samewise.formats.exchange.resolved import Resolved
from samewise.formats.output import write_files
from samewise.ownership.holdings import HOLDING, holdings_of, in_force, sources_of
from samewise.pipeline.relationships import ever_held
from samewise.schema.errors import InputError
from samewise.workspace.catalog import Catalog
from samewise.workspace.deciding.judgements import judgements_of
from samewise.workspace.exporting import Export
from samewise.workspace.operation import stored_settings
from samewise.workspace.relating.graph import Graph
from samewise.workspace.relating.listings import listings

_FILES = {
    "ftm": ("entities.ftm.jsonl", ftm_writing.START),
    "bods": ("statements.bods.json", bods_writing.START),
    "nomenklatura": ("resolver.ijson", judgements.START),
}
_FILE_SUFFIXES = ".json", ".jsonl", ".ijson", ".ndjson", ".ftm"
TOPICS = {"sanctioned": "sanction", "pep": "role.pep"}
_FIGURES = ["low", "high", "role", "since", "until", "is_declared"]


def _referents(export: Export) -> pl.DataFrame:
    """An id from FollowTheMoney stands alone, unless it is in two entities."""
    ftm = [name for name, source in export.settings.sources.items() if is_from_ftm(source)]
    is_bare = pl.col("source").is_in(ftm)
    is_bare &= pl.col("entity").filter(is_bare).n_unique().over("id") == 1
    addressed = pl.format("{}:{}", "source", "id")
    return export.clusters.with_columns(
        record=export.numbers,
        referent=pl.when(is_bare).then("id").otherwise(addressed) if ftm else addressed,
    )


def relationships_of(graph: Graph, subjects: Collection[int] | None) -> pl.DataFrame:
    """Today's holdings, and each different statement about another time."""
    statements = graph.statements(subjects).filter(ever_held())
    current = in_force(statements, dt.date.today())
    others = statements.join(current, on="number", how="anti")
    today = holdings_of(current).join(sources_of(current, HOLDING), on=HOLDING, nulls_equal=True)
    found = pl.concat(
        own.select(*HOLDING, *_FIGURES, "sources")
        for own in (today, sources_of(others, [*HOLDING, *_FIGURES]))
    )
    return found.sort(*HOLDING, *_FIGURES).with_columns(
        pl.when(pl.col(end) > 0)
        .then(graph.catalog.id_start + pl.col(end).cast(pl.String))
        .alias(end)
        for end in ("holder", "subject")
    )


def _resolved(catalog: Catalog, export: Export) -> Resolved:
    graph = Graph(catalog, stored_settings(catalog.db)[0])
    retired = export.redirects.drop_nulls().rename({"retired": "referent"})
    known = (
        pl.concat([_referents(export), retired], how="diagonal")
        .group_by("entity")
        .agg(referents="referent", datasets=pl.col("source").drop_nulls().unique().sort())
    )
    entities = export.entities
    entities = entities.select(
        "entity", "type", name="name" if "name" in entities else pl.lit(None, pl.String)
    )
    topics = listings(graph, None).select(
        entity=catalog.id_start + pl.col("entity").cast(pl.String),
        property=pl.lit("topics"),
        value=pl.col("flag").replace_strict(TOPICS, default=None, return_dtype=pl.String),
    )
    return Resolved(
        entities.join(known, on="entity", maintain_order="left"),
        pl.concat([export.properties, topics.drop_nulls()], how="diagonal"),
        relationships_of(graph, None),
    )


def write_exchange(catalog: Catalog, export: Export, format: str, out: Path) -> None:
    """`out` is the file if it is named like one, and otherwise its folder."""
    if format not in _FILES:
        raise InputError(f"there is no format {format!r}; use csv, {', '.join(_FILES)}")
    name, start = _FILES[format]
    path = out if out.suffix.lower() in _FILE_SUFFIXES and not out.is_dir() else out / name
    if format == "nomenklatura":
        lines = judgements.judgement_lines(judgements_of(catalog, _referents(export)))
    else:
        lines = (ftm_writing.ftm_lines if format == "ftm" else bods_writing.bods_lines)(
            _resolved(catalog, export)
        )
    write_files(path.parent, {path.name: lines}, start)
