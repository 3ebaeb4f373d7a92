"""Find the record that a reference means: `SOURCE:ID`, or a bare id that only one record fits."""

from collections.abc import Collection

import polars as pl

from samewise.formats.relationships.statements import quoted
from samewise.schema.relationships import OWNERSHIP
from samewise.schema.settings import Settings

ENDS = ("holder", "subject")
_MEANINGS_LISTED = 3


def addressed(references: pl.DataFrame, sources: Collection[str]) -> pl.DataFrame:
    """Adds `target_id` and `target_source`. The name of an unknown source stays in the id."""
    names = "|".join(map(pl.escape_regex, sorted(sources, key=len, reverse=True)))
    named = pl.col("reference").str.extract(f"^({names}):")
    given = ["target_source"] if "target_source" in references else []
    return references.with_columns(
        target_id=pl.col("reference").str.replace(f"^({names}):", ""),
        target_source=pl.coalesce(named, *given),
    )


def best_fits(
    references: pl.DataFrame, records: pl.DataFrame, settings: Settings, key: list[str]
) -> pl.DataFrame:
    """A row for each record that fits a reference as well as any does.

    `references` are `addressed`, and have the type `wanted`, their `home` source and their
    `target` so far, and perhaps the `record` that makes them. `records` have `number, source, id,
    is_live`.
    """
    types = {name: s.type for name, s in settings.sources.items() if not s.is_mixed}
    held = pl.col("source").replace_strict(types, default=None, return_dtype=pl.String)
    found = references.join(records.with_columns(held=held), left_on="target_id", right_on="id")
    suits = (pl.col("wanted") == pl.col("held")).fill_null(True)
    # Lists that count from 1 share ids by chance, so there a record of the wrong type is no fit.
    is_chance = pl.col("target_source").is_null() & pl.col("target_id").str.contains(r"^\d+$")
    found = found.filter((pl.col("source") == pl.col("target_source")).fill_null(True))
    found = found.filter(suits | ~is_chance)
    if "record" in found:
        found = found.filter(pl.col("number") != pl.col("record"))
    merit = (
        8 * pl.col("source").eq_missing(pl.col("home"))
        + 4 * pl.col("number").eq_missing(pl.col("target"))
        + 2 * suits
        + pl.col("is_live")
    )
    found = found.filter(merit == merit.max().over(key))
    is_global = pl.any_horizontal(
        False, *(pl.col("target_id").str.starts_with(s) for s in settings.global_id_starts)
    )
    return found.filter(~is_global | (pl.col("number") == pl.col("number").min().over(key)))


def _wanted(end: str) -> pl.Expr:
    if end == "subject":
        return pl.lit("company")
    return pl.when(pl.col("kind") != OWNERSHIP).then(pl.lit("person"))


_KEY = ["home", "reference", "wanted", "target"]


def _as_references(statements: pl.DataFrame, end: str) -> pl.DataFrame:
    return statements.select(
        "home", reference=f"{end}_ref", wanted=_wanted(end), target=pl.col(end).cast(pl.Int64)
    )


def references_in(statements: pl.DataFrame, sources: Collection[str]) -> pl.DataFrame:
    """Each once. `statements` have their source as `home`, and the records at their ends so far."""
    references = pl.concat(_as_references(statements, end) for end in ENDS)
    return addressed(references.drop_nulls("reference").unique(), sources).with_row_index("key")


def with_ends(
    statements: pl.DataFrame, references: pl.DataFrame, records: pl.DataFrame, settings: Settings
) -> pl.DataFrame:
    """Sets `holder` and `subject`, and adds the `fault` of a statement that lacks one."""
    fits = best_fits(references, records, settings, ["key"])
    is_alone = pl.col("key").is_unique()
    rivals = fits.filter(~is_alone).group_by("key")
    meanings = pl.format("{}:{}", "source", "target_id").sort().head(_MEANINGS_LISTED)
    found = (
        references.join(fits.filter(is_alone).select("key", "number"), on="key", how="left")
        .join(rivals.agg(meanings=meanings.str.join(" or ")), on="key", how="left")
        .with_columns(pl.col("number").fill_null(pl.col("target")))
    )
    cause = pl.coalesce(
        pl.format("{} could be {}; write SOURCE:ID", quoted("reference"), "meanings"),
        pl.format("there is no record {}", quoted("reference")),
    )
    found = found.select(*_KEY, "number", fault=pl.when(pl.col("number").is_null()).then(cause))
    holder, subject = (
        _as_references(statements, end).join(
            found, on=_KEY, how="left", nulls_equal=True, maintain_order="left"
        )
        for end in ENDS
    )
    faults = pl.concat_str(holder["fault"], subject["fault"], separator="; ", ignore_nulls=True)
    return statements.with_columns(
        holder=holder["number"], subject=subject["number"], fault=faults.replace("", None)
    )
