"""Refuse a batch that would take too long, whichever protocol brings it."""

from collections.abc import Iterable

from fastapi import HTTPException

from samewise.server.limits import MAX_BATCH_MATCHES, MAX_BATCH_VALUES
from samewise.workspace.matching.queries import rows_for
from samewise.workspace.matching.results import Query


def check_size(records: int, limit: int) -> None:
    if records * limit > MAX_BATCH_MATCHES:
        raise HTTPException(413, f"records times limit may be at most {MAX_BATCH_MATCHES:,}")


def check_values(records: Iterable[Query]) -> None:
    if sum(map(rows_for, records)) > MAX_BATCH_VALUES:
        raise HTTPException(
            413,
            f"a batch may have at most {MAX_BATCH_VALUES:,} records, if each counts once for "
            "every value of its longest list",
        )
