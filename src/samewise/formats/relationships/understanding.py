"""Turn written statements into figures and dates, and say by line what cannot be read."""

import calendar
import datetime as dt
from dataclasses import dataclass

import numpy as np
import polars as pl

from samewise.arrays.hashing import mixed
from samewise.arrays.texts import Texts
from samewise.fields.date import order_votes
from samewise.fields.date_parsing import Order, parse_date
from samewise.formats.records import derived_id_digits
from samewise.formats.relationships.shares import parse_share
from samewise.formats.relationships.statements import Written, quoted
from samewise.schema.limits import MAX_STORED_ID_BYTES
from samewise.schema.relationships import ENDED, OWNERSHIP, ROUNDING, SHARES

_NOTHING = r"(?i)^(|-+|\?+|n/?a|#n/a|nan|null|none|unknown|undisclosed|not known|tbc|tbd)$"
_ONGOING = r"(?i)^(present|current|ongoing|open|active|now|today|to date)$|9999"
_OVER = (
    r"(?i)^(ended|inactive|ceased|closed|former|resigned|terminated|historic(al)?"
    r"|past|expired|sold)$"
)
_FORMER = r"(?i)^(former|ex|past|previous)[ -]|\b(resigned|ceased)\b"
_YEARS_AHEAD = 30  # within which a year of two digits is in the future
_NAMING = "provider", "kind", "holder_ref", "subject_ref"
_CELLS = "id", "provider", "holder_ref", "subject_ref", "share", "role", "start", "end", "status"


@dataclass(frozen=True)
class Statements:
    """`frame` has `low` and `high` in place of `share`, ISO dates, and an id in every row."""

    frame: pl.DataFrame
    written: Written
    warnings: list[str]
    doubt: str | None  # why its shares may be a hundred times too small


def _trimmed(frame: pl.DataFrame) -> pl.DataFrame:
    """Cells with nothing to say, such as "n/a", become null."""
    frame = frame.with_columns(
        pl.col(_CELLS).str.replace_all("\0", "", literal=True).str.strip_chars().replace("", None)
    )
    return frame.with_columns(
        pl.when(~pl.col(name).str.contains(_NOTHING)).then(name).alias(name)
        for name in ("id", "share", "start", "end")
    ).with_columns(end=pl.when(~pl.col("end").str.contains(_ONGOING)).then("end"))


def _with_shares(frame: pl.DataFrame) -> pl.DataFrame:
    cells = frame.select(pl.col("share").drop_nulls().unique())
    plain = cells.with_columns(low=pl.col("share").cast(pl.Float64, strict=False))
    is_plain = pl.col("low").is_between(0, 100).fill_null(False)
    spelled = [(c, *b) for c in plain.filter(~is_plain)["share"] if (b := parse_share(c))]
    plain = plain.filter(is_plain).with_columns(high="low")
    bounds = pl.concat([plain, pl.DataFrame(spelled, plain.schema, orient="row")])
    return frame.join(bounds, on="share", how="left", maintain_order="left")


def _scaled(frame: pl.DataFrame, written: Written) -> tuple[pl.DataFrame, list[str], str | None]:
    """Plain numbers that are all at most 1 may be fractions of the whole."""
    is_plain = pl.col("share").str.contains(r"^[\d.,]+([eE]-\d+)?$") & pl.col("low").is_not_null()
    plain, is_sure = frame.filter(is_plain), written.plain_shares == "fractions"
    if (
        written.plain_shares == "percent"
        or (plain["low"] > 1).any()
        or not (plain["low"] > 0).any()
    ):
        return frame, [], None
    if not is_sure:
        totals = frame.group_by("subject_ref", "interest", "provider").agg(
            pl.col("low").sum(), pl.len()
        )
        if (frame["low"] > 1).any() and ((totals["low"] - 100).abs() <= ROUNDING).any():
            return frame, [], None
        is_sure = (((totals["low"] - 1).abs() <= ROUNDING / 100) & (totals["len"] > 1)).any()
    if not is_sure:
        most = max(plain["low"])
        doubt = (
            f"No plain number among the shares in {written.origin} is above 1, so {most:g} could "
            f"mean {100 * most:g}% or {most:g}%. Write them with a % sign; as they are, they count "
            "as percent."
        )
        return frame, [], doubt
    bounds = (
        pl.when(is_plain).then((pl.col(n) * 100).round(12)).otherwise(n) for n in ("low", "high")
    )
    warning = f"The shares in {written.origin} look like fractions, so 0.25 was read as 25%."
    return frame.with_columns(bounds), [warning], None


def iso_day(text: str, order: Order = "dmy", *, is_end: bool = False) -> str | None:
    """A year or month stands for its first day, or for the last if it is an end."""
    year = dt.date.today().year + _YEARS_AHEAD
    latest = dt.date(year, 12, 31)
    found = parse_date(text, order, latest) or parse_date(text, order, dt.date(2999, 12, 31))
    if found is None:
        return None
    year, month = found[0], found[1] or (12 if is_end else 1)
    day = found[2] or (calendar.monthrange(year, month)[1] if is_end else 1)
    return dt.date(year, month, day).isoformat()


def _with_days(frame: pl.DataFrame, origin: str) -> tuple[pl.DataFrame, list[str]]:
    cells = {name: frame[name].drop_nulls().unique().to_list() for name in ("start", "end")}
    votes = order_votes({*cells["start"], *cells["end"]})
    frame = frame.with_columns(
        pl.col(name)
        .replace_strict(
            own, [iso_day(cell, votes.order, is_end=name == "end") for cell in own], default=None
        )
        .cast(pl.String)
        .alias(f"{name}_day")
        for name, own in cells.items()
    )
    warning = (
        f"The dates in {origin} could be day first or month first; those that fit both were read "
        f"as {votes.order}. Write them as 2024-03-31 if that is wrong."
    )
    return frame, [warning] if votes.is_unsure else []


def _is_unfit(name: str) -> pl.Expr:
    return (pl.col(name).str.len_bytes() > MAX_STORED_ID_BYTES).fill_null(False)


def _fatal_fault() -> pl.Expr:
    too_long = pl.any_horizontal(map(_is_unfit, ("id", "holder_ref", "subject_ref")))
    return pl.coalesce(
        pl.when(pl.col("subject_ref").is_null()).then(pl.lit("left out, as it names no company")),
        pl.when(pl.col("kind").is_null()).then(
            pl.lit("left out, as it is no ownership, directorship or employment")
        ),
        pl.when(too_long).then(
            pl.lit(f"left out, as an id has over {MAX_STORED_ID_BYTES:,} bytes")
        ),
    )


def _lesser_faults(frame: pl.DataFrame) -> list[pl.DataFrame]:
    unread = {
        ("share", "low"): "the share {} is no percentage from 0 to 100, and counts as unknown",
        ("start", "start_day"): "the start {} is no date, and counts as unknown",
        ("end", "end_day"): "the end {} is no date, so the relationship counts as current",
    }
    faults = [
        frame.filter(pl.col(cell).is_not_null(), pl.col(value).is_null()).select(
            "row", fault=pl.format(message, quoted(cell))
        )
        for (cell, value), message in unread.items()
    ]
    backwards = frame.filter(pl.col("end_day") < pl.col("start_day"))
    nameless = frame.filter(pl.col("holder_ref").is_null(), pl.col("stated").is_null())
    return [
        *faults,
        backwards.select("row", fault=pl.lit("it ends before it starts, and never counts")),
        nameless.select("row", fault=pl.lit("it names no holder, who counts as undisclosed")),
    ]


def _ids(frame: pl.DataFrame) -> pl.Series:
    """Without an id of their own, all rows about the same two records are one statement."""
    hashes = np.zeros(frame.height, np.int64)
    for name in _NAMING:
        hashes = mixed(hashes + Texts.of_series(frame[name]).hashes())
    return frame["id"].fill_null("r" + derived_id_digits(hashes))


def understood(written: Written) -> Statements:
    frame = _trimmed(written.frame).with_columns(fault=_fatal_fault())
    left_out = frame.drop_nulls("fault").select("row", "fault")
    frame, unsure = _with_days(
        _with_shares(frame.filter(pl.col("fault").is_null())), written.origin
    )
    frame, scaled, doubt = _scaled(frame, written)
    faults = written.messages(pl.concat([left_out, *_lesser_faults(frame)]))
    is_ownership = pl.col("kind") == OWNERSHIP
    is_over = pl.col("status").str.contains(_OVER) | pl.col("role").str.contains(_FORMER)
    frame = frame.select(
        "row",
        _ids(frame),
        "stated",
        *_NAMING,
        "role",
        pl.when(is_ownership)
        .then(pl.col("is_indirect", "is_declared").replace(False, None))
        .name.keep(),
        pl.when(is_ownership).then(pl.col("low", "high")).name.keep(),
        interest=pl.when(is_ownership).then(pl.col("interest").fill_null(SHARES)),
        start="start_day",
        end=pl.coalesce("end_day", pl.when(is_over).then(pl.lit(ENDED))),
    )
    return Statements(frame, written, [*faults, *unsure, *scaled], doubt)
