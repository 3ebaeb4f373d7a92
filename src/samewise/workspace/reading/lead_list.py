"""Stored leads for a page: the little that filters need of all, and the documents of a few."""

import json
from dataclasses import dataclass
from typing import Any, NamedTuple

import polars as pl
import sqlalchemy as sa

from samewise.succession.leads import DOCUMENT, SIDES
from samewise.workspace.catalog import Catalog, time_text
from samewise.workspace.leads import LEAD_KEY, best_first, with_verdicts
from samewise.workspace.reading.feed import last_event
from samewise.workspace.reading.following import Follower
from samewise.workspace.store import bulk, tables

_LEADS, _EVENTS = tables.leads.c, tables.events.c
_FILTERED = pl.Struct({name: DOCUMENT[name] for name in ("total_score", "gap_days", "matched_on")})


class _Swept(NamedTuple):
    seen: int  # the last event then
    leads: pl.DataFrame


@dataclass(frozen=True)
class Lead:
    document: dict[str, Any]
    is_current: bool
    verdict: str
    why: str | None
    who: str | None
    at: str | None


def _outlines(db: sa.Connection) -> pl.DataFrame:
    """The database cuts the figures out of each document, which is some fifty times their size."""
    find = sa.func.instr if db.dialect.name == "sqlite" else sa.func.strpos
    start, end = (
        find(_LEADS.document, f',"{key}":', type_=sa.Integer)
        for key in ("total_score", "signals_present")
    )
    figures = sa.func.substr(_LEADS.document, start + 1, end - start - 1, type_=sa.Text)
    query = sa.select(*_LEADS[(*LEAD_KEY, "score", "is_current")], figures.label("figures"))
    parsed = ("{" + pl.col("figures") + "}").str.json_decode(_FILTERED)
    return best_first(bulk.fetch(db, query).with_columns(figures=parsed).unnest("figures"))


class LeadList(Follower[_Swept]):
    def _read(self, catalog: Catalog) -> _Swept:
        return _Swept(last_event(catalog), _outlines(catalog.db))

    def _revise(self, catalog: Catalog, state: _Swept, entities: list[int]) -> _Swept:
        sweeps = sa.exists().where(_EVENTS.number > state.seen, _EVENTS.kind == "sweep")
        if catalog.db.scalar(sa.select(sweeps)):
            return self._read(catalog)
        return state._replace(seen=last_event(catalog))

    def outlines(self, catalog: Catalog) -> pl.DataFrame:
        """Best first, with their verdicts and enough of their documents for `Leads.filter`."""
        leads = with_verdicts(catalog.db, self.current(catalog).leads)
        return leads.with_columns(pl.struct(entity_key=side).alias(side) for side in SIDES)


def in_full(catalog: Catalog, outlines: pl.DataFrame) -> list[Lead]:
    leads = []
    for own in outlines.with_columns(pl.col(SIDES).struct[0].name.keep()).iter_rows(named=True):
        query = sa.select(_LEADS.document).where(*(_LEADS[key] == own[key] for key in LEAD_KEY))
        if document := catalog.db.scalar(query):  # unless the outlines are of a later sweep
            at = own["verdict_at"] and time_text(own["verdict_at"])
            verdict = own["verdict"], own["verdict_why"], own["verdict_who"], at
            leads.append(Lead(json.loads(document), own["is_current"], *verdict))
    return leads
