"""Count the entities of each edition of a list, and tell who came and went between two."""

from dataclasses import dataclass

import polars as pl

from samewise.formats.headers import field_name
from samewise.formats.labels import CLUSTER_COLUMNS
from samewise.pipeline.tables import names_in
from samewise.schema.errors import InputError


@dataclass(frozen=True)
class Count:
    edition: str
    value: str | None  # of the chosen column; None for a blank, or for the whole edition
    records: int
    entities: int


@dataclass(frozen=True)
class Member:
    entity: str
    name: str | None


@dataclass(frozen=True)
class Turnover:
    earlier: str
    later: str
    new: list[Member]
    returning: list[Member]
    gone: list[Member]


@dataclass(frozen=True)
class Editions:
    entities: int  # in all editions together
    editions: list[Count]
    column: str | None
    by_column: list[Count]
    turnover: Turnover | None
    review_pairs: int  # each is counted as two entities


def _counts(rows: pl.DataFrame, editions: list[str]) -> list[Count]:
    """Values that differ only in case or spacing are one, shown in their commonest spelling."""
    counted = rows.group_by("source", key=pl.col("value").str.to_lowercase()).agg(
        pl.col("value").mode().min(), pl.col("id").n_unique(), pl.col("entity").n_unique()
    )
    order = pl.col("source").cast(pl.Enum(editions)), "key"
    return [Count(*row) for row in counted.sort(order, nulls_last=True).drop("key").rows()]


def _values(records: pl.DataFrame, by: str) -> pl.Expr:
    """Editions may spell the header differently."""
    own = [header for header in records.columns if header not in CLUSTER_COLUMNS]
    named = [h for h in own if field_name(h) in (field_name(by), field_name(f"input_{by}"))]
    if not named:
        raise InputError(f"no source has a column {by!r}; they have {', '.join(own)}")
    cells = pl.col(named).str.replace_all(r"\s+", " ").str.strip_chars().replace("", None)
    return pl.coalesce(cells)


def _turnover(records: pl.DataFrame, names: pl.DataFrame, earlier: str, later: str) -> Turnover:
    was, now = (
        pl.col("entity").is_in(records.filter(source=edition)["entity"].implode())
        for edition in (earlier, later)
    )
    names = names.sort(pl.col("name").str.to_lowercase(), "entity", nulls_last=True)
    groups = (names.filter(own).rows() for own in (now & ~was, now & was, was & ~now))
    return Turnover(earlier, later, *([Member(*row) for row in rows] for rows in groups))


def count_editions(
    records: pl.DataFrame, entities: pl.DataFrame, editions: list[str], by: str | None,
    between: tuple[str, str] | None, review_pairs: int,
) -> Editions:  # fmt: skip
    """From the result tables. `editions` are the sources; if only two, they are compared."""
    for name in (name for name in between or () if name not in editions):
        raise InputError(f"there is no edition {name!r}; the sources are {', '.join(editions)}")
    between = between or ((editions[0], editions[1]) if len(editions) == 2 else None)
    whole = records.select(*CLUSTER_COLUMNS, value=pl.lit(None, pl.String))
    totals = {count.edition: count for count in _counts(whole, editions)}
    names = pl.DataFrame([entities["entity"], names_in(entities, entities.height).alias("name")])
    return Editions(
        entities=entities.height,
        editions=[totals.get(name, Count(name, None, 0, 0)) for name in editions],
        column=by,
        by_column=_counts(records.select(*CLUSTER_COLUMNS, value=_values(records, by)), editions)
        if by
        else [],
        turnover=_turnover(records, names, *between) if between else None,
        review_pairs=review_pairs,
    )
