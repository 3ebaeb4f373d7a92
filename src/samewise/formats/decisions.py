"""Read the decisions that someone entered in a review.csv."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from samewise.arrays.types import Ints
from samewise.formats.cells import PAIR_COLUMNS
from samewise.formats.headers import field_name
from samewise.formats.reading import read_file
from samewise.formats.records import Records
from samewise.schema.errors import DecisionError, OutputError, SamewiseError
from samewise.schema.verdicts import Verdict, verdict_of


class Decision(NamedTuple):
    left: tuple[str, str]  # source and id
    right: tuple[str, str]
    verdict: Verdict
    place: str  # the file and row, for messages

    @property
    def content(self) -> tuple[frozenset[tuple[str, str]], Verdict]:
        return frozenset((self.left, self.right)), self.verdict


def check_none_is_lost(review: Path, is_kept: Callable[[Decision], bool], remedy: str) -> None:
    """Refuse to overwrite a review.csv in which someone entered decisions that are kept nowhere."""
    if not review.exists():
        return
    try:
        entered = read_decisions(review)
    except SamewiseError as error:
        raise OutputError(f"{review} was edited and would be overwritten ({error})") from error
    if not all(map(is_kept, entered)):
        raise OutputError(f"{review} holds decisions that would be lost; {remedy}")


def read_decisions(path: Path) -> list[Decision]:
    return decisions_in(read_file(path)[0].frame, str(path))


def decisions_in(frame: pl.DataFrame, origin: str) -> list[Decision]:
    """The verdict may be in a column `decision` or `match`."""
    columns = {field_name(column.name): column for column in frame}
    names = [
        *PAIR_COLUMNS,
        "match" if "match" in columns and "decision" not in columns else "decision",
    ]
    if missing := [name for name in names if name not in columns]:
        raise DecisionError(f"{origin} lacks the column {missing[0]!r} of a review.csv")
    decisions = []
    cells = (columns[name].fill_null("").str.strip_chars() for name in names)
    for row, (left_source, left, right_source, right, word) in enumerate(
        zip(*cells, strict=True), 1
    ):
        if word:
            place = f"{origin}, row {row:,}"
            sides = (left_source, left), (right_source, right)
            decisions.append(Decision(*sides, verdict_of(word, place), place))
    return decisions


def unguarded(address: tuple[str, str]) -> tuple[str, str]:
    """A source or id may still have the apostrophe that kept it from being a formula."""
    return address[0].removeprefix("'"), address[1].removeprefix("'")


def _locate(records: Records, references: list[tuple[str, str]]) -> Ints:
    found, bare = (
        records.locate([source for source, _ in own], [id_ for _, id_ in own])
        for own in (references, list(map(unguarded, references)))
    )
    return np.where(found >= 0, found, bare)


def decided_pairs(decisions: list[Decision], records: Records) -> Ints:
    """The two records of each decision."""
    references = [side for decision in decisions for side in (decision.left, decision.right)]
    found = _locate(records, references)
    for at in np.flatnonzero(found < 0)[:1]:
        reference = ":".join(references[at])
        raise DecisionError(f"{decisions[at // 2].place}: there is no record {reference}")
    return found.reshape(-1, 2)
