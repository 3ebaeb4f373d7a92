"""What both protocols do with their queries: match them together, and give each match one score."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Annotated, Any, NamedTuple

from fastapi import HTTPException, Response
from pydantic import Field
from pydantic_core import to_json

from samewise.api.workspace import Workspace
from samewise.schema.errors import InputError
from samewise.server.limits import MAX_BATCH_MATCHES, MAX_TEXT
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


def check_size(queries: int, limit: int) -> None:
    if queries * limit > MAX_BATCH_MATCHES:
        raise HTTPException(413, f"queries times limit may be at most {MAX_BATCH_MATCHES:,}")


def look_up(
    workspace: Workspace, lookups: Sequence[Lookup], limit: int, sources: list[str] | None = None
) -> list[Matches]:
    """One batch for each type. Matches are in the order of `score_of`, and not cut to the limit."""
    batches, found = defaultdict(list), [Matches([], 0, list(own.record)) for own in lookups]
    for place, (record, types) in enumerate(lookups):
        for entity_type in types if record else ():
            batches[entity_type].append(place)
    for entity_type, places in batches.items():
        records = [lookups[place].record for place in places]
        try:
            answers = workspace.match_all(records, type=entity_type, sources=sources, limit=limit)
        except InputError:
            if any("name" in record for record in records):
                raise
            continue  # nothing of theirs is compared, which must not fail the other queries
        for place, answer in zip(places, answers, strict=True):
            own = found[place]
            own.matches += answer.matches
            own.total += answer.total
            own.ignored = [header for header in own.ignored if header in answer.ignored]
    for own in found:
        own.matches.sort(key=score_of, reverse=True)
    return found
