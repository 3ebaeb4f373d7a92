"""The LLM's verdicts as a workspace stores them."""

from typing import Any

import sqlalchemy as sa

from samewise.schema.adjudication import Answer, Verdict
from samewise.workspace.catalog import Catalog, Row
from samewise.workspace.store import tables
from samewise.workspace.store.queries import among

VERDICTS = tables.verdicts.c


def answer_in(row: Row) -> Answer:
    return Answer(row.same, row.confidence, row.reasoning, row.model, row.prompt_version)


def unlapsed(*columns: Any) -> sa.Select[*tuple[Any, ...]]:
    """Of the verdicts, undone or not, whose records are live and as they were then."""
    query = sa.select(*columns)
    for side in ("left", "right"):
        records = tables.records.alias(f"{side}_side").c
        is_same_record = records.number == VERDICTS[f"{side}_record"]
        query = query.where(
            is_same_record, records.gist == VERDICTS[f"{side}_gist"], records.state == "live"
        )
    return query


def verdicts_on(catalog: Catalog, records: list[int]) -> list[Verdict]:
    """Those that stand between two of these records."""
    ends = (among(catalog.db, VERDICTS[f"{side}_record"], records) for side in ("left", "right"))
    query = unlapsed(tables.verdicts).where(VERDICTS.undone_by.is_(None), *ends)
    rows = catalog.db.execute(query.order_by(VERDICTS.event)).all()
    names = catalog.references(end for row in rows for end in (row.left_record, row.right_record))
    return [
        Verdict(names[r.left_record], names[r.right_record], answer_in(r), r.event) for r in rows
    ]
