"""Read and write the judgements of nomenklatura's resolver."""

import io
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from samewise.formats.headers import field_name
from samewise.formats.reading import read_file, read_text
from samewise.schema.errors import DecisionError

START = b'["'
CANONICAL = "NK-"  # how the ids start that stand for a group
VERDICTS = {"positive": "same", "negative": "different", "unsure": "unsure", "no_judgement": None}
_COLUMNS = "target", "source", "judgement"


class Judgement(NamedTuple):
    target: str
    source: str
    judgement: str
    score: float | None = None
    user: str | None = None
    created_at: str | None = None


Placed = list[tuple[str, Judgement]]


def _checked(cells: object, place: str) -> tuple[str, Judgement]:
    first = cells[:3] if isinstance(cells, list | tuple) else []
    texts = [cell.strip() for cell in first if isinstance(cell, str)]
    if len(texts) < len(_COLUMNS) or texts[2].lower() not in VERDICTS:
        raise DecisionError(f"{place}: expected two ids and one of {', '.join(VERDICTS)}")
    return place, Judgement(texts[0], texts[1], texts[2].lower())


def _from_lines(text: str, path: Path) -> Placed:
    found = []
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if line.strip():
            place = f"{path}, line {number:,}"
            try:
                cells = json.loads(line)
            except (json.JSONDecodeError, RecursionError) as error:
                raise DecisionError(f"{place}: invalid JSON") from error
            judgement = _checked(cells, place)
            found += [] if any(cells[6:7]) else [judgement]  # the seventh is when it was deleted
    return found


def read_judgements(path: Path) -> Placed | None:
    """From the resolver's lines or its CSV. None if the file is neither."""
    if path.suffix.lower() not in (".xlsx", ".xls", ".ods", ".parquet"):
        text = read_text(path)
        if text.lstrip()[:40].replace(" ", "").startswith('["'):
            return _from_lines(text, path)
    frame = read_file(path)[0].frame
    if not {*_COLUMNS} <= {*map(field_name, frame.columns)}:
        return None
    frame = frame.rename(field_name)
    deleted = frame["deleted_at"] if "deleted_at" in frame else [None] * frame.height
    rows = enumerate(zip(frame.select(_COLUMNS).iter_rows(), deleted, strict=True), 1)
    return [_checked(cells, f"{path}, row {row:,}") for row, (cells, when) in rows if not when]


def judgement_lines(judgements: Iterable[Judgement]) -> Iterator[str]:
    return (f"{json.dumps(judgement)}\n" for judgement in judgements)
