"""Choose the predecessors: the companies that were shut down, and when."""

from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from samewise.formats.headers import matches
from samewise.schema.sweep import Closing, Event, Patterns, SweepSettings
from samewise.succession.ids import plain_ids
from samewise.succession.register import COMPANY, Rows

_MOST_DATES = 10  # of one company
_EVENTS = {
    "source": pl.String,
    "id": pl.String,
    "company": pl.Int32,
    "date": pl.Date,
    "reason": pl.String,
    "is_standing": pl.Boolean,
    "is_lifted": pl.Boolean,
}


def _fits(frame: pl.DataFrame, patterns: Patterns) -> pl.Expr:
    tests = (
        pl.col(column).is_in(
            [text for text in frame[column].drop_nulls().unique() if matches(text, own)]
        )
        for column, own in patterns.items()
    )
    return pl.all_horizontal(pl.lit(True), *tests).fill_null(False)


class Selection(NamedTuple):
    shutdowns: pl.DataFrame  # company, date, reason: one row for each search
    sources: list[str]
    without_company: pl.DataFrame  # id, date
    lifted: int
    counts: pl.DataFrame  # company, and how many dates of shutdown each source has for it


@dataclass
class ShutdownLog:
    settings: SweepSettings
    _closed: list[pl.DataFrame] = field(default_factory=list)
    _reopened: list[pl.DataFrame] = field(default_factory=list)
    _sources: set[str] = field(default_factory=set)

    def _events(self, frame: pl.DataFrame, event: Event) -> pl.DataFrame:
        def optional(column: str | None) -> pl.Expr:
            return pl.col(column) if column in frame.columns else pl.lit(None, pl.String)

        closing = event if isinstance(event, Closing) else Closing(date=event.date)
        frame = frame.filter(pl.col(event.date).is_not_null(), _fits(frame, event.where))
        return frame.select(
            source=pl.lit(event.source),
            id=pl.when(pl.col(COMPANY) < 0).then(plain_ids(frame[self.settings.id])),
            company=COMPANY,
            date=event.date,
            reason=optional(closing.reason),
            is_standing=_fits(frame, closing.standing),
            is_lifted=optional(closing.lifted).is_not_null(),
        ).head(frame.height)

    def add(self, rows: Rows) -> None:
        table = self.settings.tables[rows.table]
        if table.closes and rows.frame.height:
            self._sources.add(table.closes.source)
            self._closed.append(self._events(rows.frame, table.closes))
        if table.reopens:
            self._reopened.append(self._events(rows.frame, table.reopens))

    def _with_lifting(self, closed: pl.DataFrame) -> pl.DataFrame:
        key = "source", "company", "id"
        reopened = pl.concat([pl.DataFrame(schema=_EVENTS), *self._reopened])
        latest = reopened.group_by(key).agg(reopened=pl.col("date").max())
        is_lifted = pl.col("is_lifted") | (pl.col("reopened") >= pl.col("date")).fill_null(False)
        return closed.join(latest, on=key, how="left", nulls_equal=True).with_columns(
            is_lifted=is_lifted & self.settings.shutdowns.heed_lifting
        )

    def select(self) -> Selection:
        rules = self.settings.shutdowns
        sources = [source for source in rules.sources if source in self._sources]
        sources = sources[:1] if rules.select == "first" else sources
        every = pl.concat([pl.DataFrame(schema=_EVENTS), *self._closed])
        closed = self._with_lifting(every.filter(pl.col("source").is_in(sources)))
        recent = closed.filter(
            "is_standing", pl.col("date") >= rules.since if rules.since else True
        )
        standing = recent.filter(~pl.col("is_lifted"))
        chosen = standing.filter(pl.col("company") >= 0)
        lifted = recent.filter(pl.col("company") >= 0).join(chosen, on="company", how="anti")
        if rules.select == "both":
            chosen = chosen.filter(
                pl.col("source").n_unique().over("company") == len(rules.sources)
            )
        first = chosen.group_by("company").agg(first=pl.col("date").min())
        chosen = closed.join(first, on="company").filter(
            pl.col("date") >= pl.col("first"), ~pl.col("is_lifted")
        )
        shutdowns = (
            chosen.sort(
                "company", "date", "reason", descending=[False, True, False], nulls_last=True
            )
            .unique(["company", "date"], keep="first", maintain_order=True)
            .filter(
                pl.int_range(pl.len()).over("company")
                < (1 if rules.dated_by == "latest" else _MOST_DATES)
            )
            .select("company", "date", "reason")
        )
        unknown = standing.drop_nulls("id").group_by("id").agg(pl.col("date").max()).sort("id")
        counts = (
            every.join(shutdowns, on="company", how="semi")
            .group_by("company")
            .agg(
                pl.col("date").filter(pl.col("source") == s).n_unique().alias(s)
                for s in sorted(self._sources)
            )
        )
        return Selection(shutdowns, sources, unknown, lifted["company"].n_unique(), counts)
