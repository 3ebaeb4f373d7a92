"""What passes between the engine and an LLM that judges undecided pairs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

# What an undecided pair waits for.
FOR_THE_LLM, FOR_A_PERSON, KEPT = "ask", "review", "kept"


class Question(NamedTuple):
    entity_type: str
    left: dict[str, str]  # the compared fields
    right: dict[str, str]


@dataclass(frozen=True)
class Answer:
    same: bool
    confidence: float
    reasoning: str
    model: str
    prompt_version: str


@dataclass(frozen=True)
class Verdict:
    """An answer about two records."""

    left: str
    right: str
    answer: Answer
    event: int | None = None  # in a workspace's log


@dataclass(frozen=True)
class Consultation:
    """Counts of pairs (or of other questions), but for `calls`."""

    pairs: int = 0
    cached: int = 0
    calls: int = 0  # made, or in a dry run those that would be
    unasked: int = 0  # past the budget, or after the calls kept failing
    same: int = 0
    different: int = 0
    unsure: int = 0
    failures: dict[str, int] = field(default_factory=dict)  # calls, by cause
    dry_run: bool = False


class Cache[Kept](Protocol):
    """By a hash of the model and the whole prompt."""

    def get(self, key: str, /) -> Kept | None: ...

    def __setitem__(self, key: str, answer: Kept, /) -> None: ...


AnswerCache = Cache[Answer]


class Adjudicator(Protocol):
    def key_of(self, question: Question) -> str: ...

    def consult(
        self, questions: Sequence[Question], cache: AnswerCache
    ) -> tuple[list[Answer | None], Consultation]: ...
