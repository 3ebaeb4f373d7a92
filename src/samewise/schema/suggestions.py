"""What the LLM is shown of a register's values, and what it may suggest."""

from dataclasses import dataclass
from typing import Literal

from samewise.schema.strict import Strict


@dataclass(frozen=True)
class ValueSample:
    """Distinct values of one field, each with how many rows have it."""

    field: str
    kind: str  # "date" for a column of dates
    counts: dict[str, int]


class Suggestion(Strict):
    """Either a value to ignore, or that a column's dates are spelled in several ways."""

    field: str
    ignore: str | None = None
    formats: tuple[str, ...] = ()
    date_order: Literal["dmy", "mdy"] | None = None
    reason: str = ""
    approved: bool = False


class SuggestionFile(Strict):
    suggestion: tuple[Suggestion, ...] = ()
