"""Put the review tasks to an LLM, and store what it says. No lock is held while it is asked."""

from dataclasses import asdict
from itertools import compress
from typing import NamedTuple

import numpy as np
import polars as pl
import sqlalchemy as sa

from samewise.engine.graph import components
from samewise.pipeline.adjudication import questions_about
from samewise.pipeline.constraints import positions_in
from samewise.pipeline.population import claims_by_type
from samewise.schema.adjudication import FOR_THE_LLM, Answer, Question
from samewise.schema.settings import Settings
from samewise.workspace.catalog import Catalog
from samewise.workspace.changes import Changes
from samewise.workspace.contents import fetch_records, open_records
from samewise.workspace.deciding.verdicts import VERDICTS, answer_in, unlapsed
from samewise.workspace.operation import Operation
from samewise.workspace.store import bulk, tables

_PAIR = "left_record", "right_record"


class Asking(NamedTuple):
    left_record: int
    right_record: int
    left_gist: int
    right_gist: int
    question: Question


def _faced(catalog: Catalog, pairs: list[tuple[int, int]]) -> list[frozenset[int]]:
    entity = catalog.entities_of({record for pair in pairs for record in pair})
    return [frozenset((entity[a], entity[b])) for a, b in pairs]


def _unanswered(catalog: Catalog, pairs: list[tuple[int, int]]) -> list[bool]:
    """Whether no verdict, even an undone one, is between the entities of each pair."""
    answered = set(_faced(catalog, bulk.fetch(catalog.db, unlapsed(*VERDICTS[_PAIR])).rows()))
    return [own not in answered for own in _faced(catalog, pairs)]


def open_questions(catalog: Catalog, settings: Settings) -> list[Asking]:
    """Best first."""
    tasks = tables.tasks.c
    query = sa.select(*tasks[_PAIR]).where(tasks.state == FOR_THE_LLM)
    found = bulk.fetch(catalog.db, query.order_by(tasks.score.desc(), *tasks[_PAIR]))
    pairs = found.filter(pl.Series(_unanswered(catalog, found.rows()), dtype=pl.Boolean)).to_numpy()
    if not len(pairs):
        return []
    opened = open_records(
        catalog, fetch_records(catalog.db, np.unique(pairs)), settings, infer=False
    )
    at = positions_in(opened.numbers, pairs)
    records = opened.records.with_one_type(components(len(opened.records), *at.T))
    questions = questions_about(
        records, claims_by_type(records, opened.settings), opened.settings, at
    )
    known = np.hstack([pairs, opened.info["gist"].to_numpy().take(at)]).tolist()
    return [Asking._make([*own, question]) for own, question in zip(known, questions, strict=True)]


def stored_answers(db: sa.Connection) -> dict[str, Answer]:
    return {row.question: answer_in(row) for row in db.execute(sa.select(tables.verdicts))}


def store_verdicts(op: Operation, found: list[tuple[Asking, str, Answer]]) -> Changes | None:
    """Each comes with its question's key. Any whose records changed meanwhile is dropped."""
    numbers = {record for asked, _, _ in found for record in asked[:2]}
    gist = {
        r.number: r.gist
        for r in op.catalog.rows(tables.records.c.number, numbers)
        if r.state == "live"
    }
    found = [own for own in found if tuple(map(gist.get, own[0][:2])) == own[0][2:4]]
    found = list(compress(found, _unanswered(op.catalog, [asked[:2] for asked, _, _ in found])))
    if not found:
        return None
    op.log("adjudicate", verdicts=len(found))
    rows, events = [], []
    for event, (asked, key, answer) in enumerate(found, op.reserve(len(found))):
        rows.append(asked._asdict() | asdict(answer) | {"event": event, "question": key})
        events.append(op.event(event, "verdict", asked[:2]))
    op.db.execute(sa.insert(tables.verdicts), rows)
    op.db.execute(sa.insert(tables.events), events)
    return Changes(touched=[record for asked, _, _ in found for record in asked[:2]])
