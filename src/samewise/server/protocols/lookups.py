"""What both protocols do with their queries: match them together, and give each match one score."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import product
from typing import Annotated, Any, NamedTuple

from fastapi import Response
from pydantic import Field
from pydantic_core import to_json

from samewise.api.workspace import Workspace
from samewise.schema.errors import InputError
from samewise.schema.limits import MAX_VALUES_PER_FIELD
from samewise.server.limits import MAX_TEXT
from samewise.server.sizes import check_values
from samewise.workspace.matching.results import Match, Matches

Text = Annotated[str, Field(max_length=MAX_TEXT)]
Scalar = Text | bool | int | Annotated[float, Field(allow_inf_nan=False)]

USUAL_LIMIT = 5
LOWEST_SCORE, _BAND = 0.5, 0.1
_FLOORS = {"match": 0.9, "review": 0.8, "name_only": 0.7, "doubted": 0.6, "vetoed": LOWEST_SCORE}


class Lookup(NamedTuple):
    record: dict[str, list[str]]
    types: Collection[str | None]  # of the workspace; None tries those that fit the record


def as_text(value: str | float) -> str:
    """Spreadsheets hand over a year or a postcode as 1980.0."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def as_json(content: Any) -> Response:
    """Without checking it against the route's model, which takes longer than matching."""
    return Response(to_json(content), media_type="application/json")


def field_of(label: str) -> str:
    """Evidence can be about a part of one, as in "name (given)"."""
    return label.partition(" (")[0]


def _is_doubted(match: Match) -> bool:
    return any((own.bits or 0) < 0 and field_of(own.field) != "name" for own in match.fields)


def score_of(match: Match) -> float:
    """Clients sort and cut by score alone, so each outcome has a band of its own.

    The probability would put a listed namesake next to 0, where screening would miss it.
    """
    outcome = "doubted" if match.outcome == "name_only" and _is_doubted(match) else match.outcome
    within = match.score if outcome in ("match", "review") else match.name_score
    return round(_FLOORS[outcome] + within * (_BAND if outcome == "match" else _BAND - 0.001), 4)


def _portions(record: dict[str, list[str]]) -> Iterator[dict[str, list[str]]]:
    """A listed party can have more aliases than one lookup takes."""
    step = MAX_VALUES_PER_FIELD
    for start in range(0, max(map(len, record.values()), default=0), step):
        yield {header: own[start : start + step] or own[:1] for header, own in record.items()}


def _add(found: Matches, answer: Matches) -> None:
    """An entity that both have counts once, with its better score."""
    ranked = sorted(found.matches + answer.matches, key=score_of, reverse=True)
    best: dict[str, Match] = {}
    for match in ranked:
        best.setdefault(match.entity, match)
    found.total += answer.total - len(ranked) + len(best)
    found.matches = list(best.values())
    found.ignored = [header for header in found.ignored if header in answer.ignored]


def look_up(
    workspace: Workspace, lookups: Sequence[Lookup], limit: int, sources: list[str] | None = None
) -> list[Matches]:
    """One batch for each type. Matches are in the order of `score_of`, and not cut to the limit."""
    batches, found = defaultdict(list), [Matches([], 0, list(own.record)) for own in lookups]
    for (record, types), own in zip(lookups, found, strict=True):
        for entity_type, portion in product(types, _portions(record)):
            batches[entity_type].append((portion, own))
    for entity_type, asked in batches.items():
        check_values(records := [record for record, _ in asked])
        try:
            answers = workspace.match_all(records, type=entity_type, sources=sources, limit=limit)
        except InputError:
            if any("name" in record for record in records):
                raise
            continue  # nothing of theirs is compared, which must not fail the other queries
        for (_, own), answer in zip(asked, answers, strict=True):
            _add(own, answer)
    return found
