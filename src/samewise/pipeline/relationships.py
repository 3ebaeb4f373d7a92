"""The relationships among the sources of one run, and the table that lists any."""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from samewise.formats.records import Records
from samewise.formats.relationships.evidence import connected, record_names
from samewise.formats.relationships.references import references_in, with_ends
from samewise.formats.relationships.timeline import with_periods
from samewise.formats.relationships.understanding import understood
from samewise.formats.table import Table
from samewise.schema.relationships import EMPLOYMENT, ENDED, ROLES
from samewise.schema.settings import Settings
from samewise.schema.shares import share_texts

OfRecords = Callable[[pl.Series], pl.Series]

_COLUMNS = (
    "record", "entity", "role", "target", "target_entity", "interest", "percentage", "position",
    "start", "end", "statement",
)  # fmt: skip


@dataclass(frozen=True)
class Related:
    records: Records  # with their connections
    statements: pl.DataFrame | None  # with the records at their ends
    warnings: list[str]


def relate(records: Records, tables: list[Table], settings: Settings) -> Related:
    stated = [(table.name, understood(w)) for table in tables for w in table.relationships]
    if not any(own.written.frame.height for _, own in stated):
        return Related(records, None, [])
    known = pl.DataFrame([records.source_names, records.ids])
    known = known.with_columns(number=pl.int_range(pl.len()), is_live=True)
    frames, warnings = [], list[str]()
    for name, own in stated:
        frame = with_periods(own.frame).with_columns(home=pl.lit(name), holder=None, subject=None)
        frames.append(with_ends(frame, references_in(frame, settings.sources), known, settings))
        warnings += filter(None, [*own.warnings, own.doubt])
        warnings += own.written.messages(frames[-1].drop_nulls("fault"))
    statements = pl.concat(frames)
    names = record_names(records, settings)
    return Related(connected(records, settings, statements, names), statements, warnings)


def ever_held() -> pl.Expr:
    """False for a version that was overtaken from its start."""
    return pl.col("stated").is_null() | (pl.col("since") < pl.col("until")).fill_null(True)


def no_relationships() -> pl.DataFrame:
    return pl.DataFrame(schema=dict.fromkeys(_COLUMNS, pl.String))


def relationship_table(
    statements: pl.DataFrame, address_of: OfRecords, entity_of: OfRecords
) -> pl.DataFrame:
    """`target` is the `role` of `record`."""
    statements = statements.filter(ever_held())
    is_job = statements["kind"] == EMPLOYMENT

    def end(of_job: str, of_others: str) -> list[pl.Series]:
        record, reference = (
            statements[of_job + suffix].zip_with(is_job, statements[of_others + suffix])
            for suffix in ("", "_ref")
        )
        return [address_of(record).fill_null(reference), entity_of(record)]

    cells: list[pl.Expr | pl.Series] = [
        *end("holder", "subject"),
        pl.col("kind").replace(ROLES),
        *end("subject", "holder"),
        pl.when("is_indirect").then("indirect " + pl.col("interest")).otherwise("interest"),
        share_texts(statements["low"], statements["high"]),
        pl.col("role"),
        pl.col("since"),
        pl.col("until").replace(ENDED, "ended"),
        pl.format("{}:{}", "home", "id"),
    ]
    return statements.select(**dict(zip(_COLUMNS, cells, strict=True)))
