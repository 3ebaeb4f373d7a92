"""What a lookup takes and gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from samewise.engine.screening.meetings import FieldMatch as FieldMatch

Query = Mapping[str, str | Sequence[str] | None]
MatchOutcome = Literal["match", "review", "vetoed", "name_only"]


@dataclass(slots=True)
class Match:
    entity: str
    type: str
    name: str | None
    record: str  # the entity's record that fits best
    outcome: MatchOutcome
    score: float  # the probability, or a policy's score; 0 if vetoed
    name_score: float  # how alike the names are, from 0 to 1
    reason: str
    fields: list[FieldMatch]  # those that both sides have
    golden: dict[str, str]


@dataclass(slots=True)
class Matches:
    matches: list[Match]  # best first
    total: int  # before they were cut to the limit
    ignored: list[str]  # the record's headers that were not used
