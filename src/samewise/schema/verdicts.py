"""What a person can decide about two records."""

from typing import Literal

from samewise.schema.errors import DecisionError

Verdict = Literal["same", "different", "unsure"]

_SPELLINGS: dict[Verdict, set[str]] = {
    "same": {"same", "yes", "y", "match", "merge", "true", "1"},
    "different": {"different", "no", "n", "separate", "false", "0"},
    "unsure": {"unsure", "?"},
}


def verdict_of(word: str, place: str = "") -> Verdict:
    for verdict, spellings in _SPELLINGS.items():
        if word.strip().lower() in spellings:
            return verdict
    raise DecisionError(
        f"{place}{': ' if place else ''}{word!r} is no decision; write same, different or unsure"
    )
