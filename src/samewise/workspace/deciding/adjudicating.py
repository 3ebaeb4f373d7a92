"""Put the review tasks to an LLM, and store what it says. No lock is held while it is asked."""

import json
from dataclasses import asdict
from itertools import compress
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from samewise.arrays.hashing import salt_of
from samewise.engine.graph import components
from samewise.pipeline.adjudication import questions_about
from samewise.pipeline.constraints import positions_in
from samewise.pipeline.population import claims_by_type
from samewise.schema.adjudication import FOR_THE_LLM, Answer, Question
from samewise.schema.settings import IGNORE, Column, Llm, Settings, Source
from samewise.workspace.catalog import Catalog
from samewise.workspace.changes import Changes
from samewise.workspace.contents import fetch_records, open_records
from samewise.workspace.deciding.verdicts import VERDICTS, answer_in, unlapsed
from samewise.workspace.operation import Operation
from samewise.workspace.store import bulk, tables
from samewise.workspace.store.queries import among

_PAIR = "left_record", "right_record"


class Asking(NamedTuple):
    left_record: int
    right_record: int
    left_gist: int
    right_gist: int
    question: Question


def _shown(question: Question) -> int:
    return salt_of(json.dumps(question, sort_keys=True))


def _faced(catalog: Catalog, pairs: list[tuple[int, int]]) -> list[frozenset[int]]:
    entity = catalog.entities_of({record for pair in pairs for record in pair})
    return [frozenset((entity[a], entity[b])) for a, b in pairs]


def _unanswered(catalog: Catalog, pairs: list[tuple[int, int]], llm: Llm) -> list[bool]:
    """Whether neither a sure verdict nor an undone one is between the entities of each pair."""
    sure = unlapsed(*VERDICTS[_PAIR]).where(VERDICTS.confidence >= llm.confidence)
    undone = sa.select(*VERDICTS[_PAIR]).where(VERDICTS.undone_by.is_not(None))
    found = [pair for query in (sure, undone) for pair in bulk.fetch(catalog.db, query).rows()]
    answered = set(_faced(catalog, found))
    return [own not in answered for own in _faced(catalog, pairs)]


def _askings(catalog: Catalog, settings: Settings, listed: list[tuple[int, int]]) -> list[Asking]:
    """For pairs of live records."""
    if not listed:
        return []
    pairs = np.array(listed, np.int32)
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


def open_questions(catalog: Catalog, settings: Settings) -> list[Asking]:
    """Best first."""
    tasks = tables.tasks.c
    query = sa.select(*tasks[_PAIR]).where(tasks.state == FOR_THE_LLM)
    pairs = bulk.fetch(catalog.db, query.order_by(tasks.score.desc(), *tasks[_PAIR])).rows()
    return _askings(
        catalog, settings, list(compress(pairs, _unanswered(catalog, pairs, settings.llm)))
    )


def renew_verdicts(op: Operation, updated: list[int]) -> None:
    """A verdict outlasts a change to its records that leaves what the LLM saw as it was."""
    if not updated:
        return
    concerned = sa.or_(*(among(op.db, end, updated) for end in VERDICTS[_PAIR]))
    rows = op.db.execute(sa.select(tables.verdicts).where(concerned)).all()
    found = op.catalog.rows(
        tables.records.c.number,
        {end for row in rows for end in (row.left_record, row.right_record)},
    )
    live = {record.number for record in found if record.state == "live"}
    rows = [row for row in rows if {row.left_record, row.right_record} <= live]
    readable = op.reading.model_copy(update={"sources": _with_all_columns(op)})
    askings = _askings(op.catalog, readable, [(row.left_record, row.right_record) for row in rows])
    for row, asked in zip(rows, askings, strict=True):
        if row.shown == _shown(asked.question):
            update = sa.update(tables.verdicts).where(VERDICTS.event == row.event)
            op.db.execute(update.values(left_gist=asked.left_gist, right_gist=asked.right_gist))


def _with_all_columns(op: Operation) -> dict[str, Source]:
    """Columns that a source has just gained are not read yet, so the LLM never saw them."""
    return {
        source.name: Source(columns=dict.fromkeys(source.headers, Column(kind=IGNORE))).under(own)
        for source in op.catalog.sources.values()
        if (own := op.reading.sources.get(source.name))
    }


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

    known = set(bulk.fetch(op.db, unlapsed(*VERDICTS[_PAIR], VERDICTS.question)).rows())
    found = [(asked, key, answer) for asked, key, answer in found if (*asked[:2], key) not in known]
    pairs = [asked[:2] for asked, _, _ in found]
    found = list(compress(found, _unanswered(op.catalog, pairs, op.given.llm)))
    if not found:
        return None
    op.log("adjudicate", verdicts=len(found))
    rows, events = [], []
    for event, (asked, key, answer) in enumerate(found, op.reserve(len(found))):
        rows.append(
            asked._asdict()
            | asdict(answer)
            | {"event": event, "shown": _shown(asked.question), "question": key}
        )
        events.append(op.event(event, "verdict", asked[:2]))
    op.db.execute(sa.insert(tables.verdicts), rows)
    op.db.execute(sa.insert(tables.events), events)
    return Changes(touched=[record for asked, _, _ in found for record in asked[:2]])
