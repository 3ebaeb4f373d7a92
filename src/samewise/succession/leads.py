"""Result documents: read them back, choose among them, and lay them out flat."""

import io
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import polars as pl

from samewise.arrays.threads import slices
from samewise.schema.errors import InputError
from samewise.succession.ids import plain_id, plain_ids

SIDES = "predecessor", "successor"
_VALUE: dict[str, Any] = {
    **dict.fromkeys((*SIDES, "predecessor_field", "successor_field"), pl.String),
    **dict.fromkeys(("predecessor_last_seen", "successor_first_seen"), pl.String),
    "holders": pl.Int64,
    "note": pl.String,
}
_SIGNAL: dict[str, Any] = {
    **dict.fromkeys(("signal_type", "signal_name"), pl.String),
    **dict.fromkeys(("weight", "score", "contribution"), pl.Float64),
    "values": pl.List(pl.Struct(_VALUE)),
}
_PARTY = dict.fromkeys(("entity_key", "entity_name", "entity_started"), pl.String)
# The two sides also have the fields of their own register.
DOCUMENT: dict[str, Any] = {
    "id": pl.String,
    "predecessor": pl.Struct(
        _PARTY | dict.fromkeys(("shutdown_date", "shutdown_reason"), pl.String)
    ),
    "successor": pl.Struct(_PARTY),
    "total_score": pl.Float64,
    "gap_days": pl.Int64,
    "matched_on": pl.List(pl.String),
    "signals_present": pl.Int64,
    "signals": pl.List(pl.Struct(_SIGNAL)),
    "chain": pl.List(pl.String),
    "method": pl.String,
    "notice": pl.String,
}
_LINES_PER_PIECE = 20_000
_VALUES_TOLD = 3


def parse_documents(lines: bytes, origin: str) -> pl.DataFrame:
    if not lines.strip():
        return pl.DataFrame(schema=DOCUMENT)
    fixed = {name: kind for name, kind in DOCUMENT.items() if name not in SIDES}
    try:
        pairs = pl.read_ndjson(io.BytesIO(lines), infer_schema_length=None)
        pairs = pairs.cast(pl.Schema(fixed))
        pairs.head(1).select(
            pl.struct(pl.col(side).struct.field(*_PARTY)).alias(side) for side in SIDES
        )
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{origin} holds no results of `successors`: {cause}") from error
    return pairs


def as_lines(pairs: pl.DataFrame) -> Iterator[str]:
    return (piece.write_ndjson() for piece in pairs.iter_slices(_LINES_PER_PIECE))


def involves(company: str) -> pl.Expr:
    keys = (
        pl.col(side).struct.field("entity_key").map_batches(plain_ids, pl.String) for side in SIDES
    )
    return pl.any_horizontal(key == plain_id(company) for key in keys)


def _has_any(signals: str, known: Iterable[str]) -> pl.Expr:
    """`signals` has commas between types. "name" stands for every type that starts "name-"."""
    known, wanted = sorted(set(known)), []
    for name in (own.strip().lower() for own in signals.split(",")):
        if not (types := [own for own in known if name in (own, own.partition("-")[0])]):
            raise InputError(f"there is no signal {name!r}; use {', '.join(known)}")
        wanted += types
    return pl.col("matched_on").list.eval(pl.element().is_in(wanted)).list.any()


def conditions(
    known: Sequence[str], min_score: float | None, min_gap: int | None, max_gap: int | None,
    having: str | Sequence[str], without: str | Sequence[str],
) -> list[pl.Expr]:  # fmt: skip
    """A bound on the gap leaves out the pairs whose gap is unknown."""
    if min_score is not None and not 0 <= min_score <= 1:
        raise InputError(f"a score runs from 0 to 1, so {min_score:g} cannot be the least")
    having, without = ([own] if isinstance(own, str) else own for own in (having, without))
    gap = pl.col("gap_days").cast(pl.Float64)
    bounds = (pl.col("total_score").ge, min_score), (gap.ge, min_gap), (gap.le, max_gap)
    return [
        *(test(float(bound)) for test, bound in bounds if bound is not None),
        *(_has_any(own, known) for own in having),
        *(~_has_any(own, known) for own in without),
    ]


def explanations(pairs: pl.DataFrame) -> pl.Series:
    """For each pair, a line for each signal that adds to its score."""
    left, right = (pl.col(side) for side in SIDES)
    shown = pl.when(left == right).then(left).otherwise(pl.format("{} / {}", left, right))
    holders = pl.when(pl.col("holders") > 2).then(pl.format("{} have it", "holders"))
    remark = pl.concat_str("note", holders, separator="; ", ignore_nulls=True).replace("", None)
    text = pl.coalesce(pl.format("{} ({})", shown, remark), shown, remark)
    more = pl.when(pl.len() > _VALUES_TOLD).then(pl.lit(" and more")).otherwise(pl.lit(""))
    line = pl.format("{}: {}{}", "signal_name", pl.col("text").list.join(", "), "more")
    found = (
        pairs.select("signals").with_row_index().explode("signals").unnest("signals")
        .filter(pl.col("contribution") > 0, pl.col("values").list.len() > 0)
        .explode("values").unnest("values")
        .unique(["index", *SIDES, "note"], maintain_order=True, keep="first")
        .with_columns(text=text)
        .group_by("index", "signal_name", maintain_order=True)
        .agg(pl.col("text").head(_VALUES_TOLD), more=more)
        .select("index", why=line)
        .group_by("index").agg("why")
    )  # fmt: skip
    rows = pairs.select("id").with_row_index()
    return rows.join(found, on="index", how="left", maintain_order="left")["why"].fill_null([])


def _side_columns(pairs: pl.DataFrame, side: str) -> list[pl.Series]:
    fields = pairs[side].struct.unnest()
    if "record" in fields.columns:
        fields = fields.unnest("record", separator="_")
    return [own.alias(f"{side}_{own.name}") for own in fields if own.name not in _PARTY]


def flat_table(pairs: pl.DataFrame) -> pl.DataFrame:
    """One row for each pair, for spreadsheets."""
    return pairs.select(
        "total_score",
        *(column for column in ("verdict", "verdict_why", "is_current") if column in pairs.columns),
        *(column for side in SIDES for column in _side_columns(pairs, side)),
        "gap_days",
        pl.col("matched_on").list.join("; "),
        pl.concat(
            explanations(pairs[span]).list.join(" | ")
            for span in slices(pairs.height, _LINES_PER_PIECE)
        ),
        pl.col("chain").list.join(" > ").replace("", None),
        "notice",
    )
