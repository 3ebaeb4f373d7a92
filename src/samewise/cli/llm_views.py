"""Present what the LLM was asked, and what it said."""

from samewise.cli.printing import print_warnings, say
from samewise.schema.adjudication import Consultation, Verdict


def print_failures(found: Consultation, consequence: str) -> None:
    if causes := ", ".join(f"{cause} ({count:,})" for cause, count in found.failures.items()):
        print_warnings([f"Some calls failed, and {consequence}: {causes}."])


def print_consultation(found: Consultation) -> None:
    heading = (
        f"Pairs for the LLM: {found.pairs:,}, of which it has answered {found.cached:,} before."
    )
    if found.dry_run:
        say(f"{heading} Calls to make: {found.calls:,}. Pairs past the budget: {found.unasked:,}.")
        return
    say(
        f"{heading} Calls: {found.calls:,}. Same: {found.same:,}. Different: {found.different:,}. "
        f"Unsure: {found.unsure:,}. Not asked: {found.unasked:,}."
    )
    print_failures(found, "their pairs stay in review")


def print_verdict(verdict: Verdict) -> None:
    answer = verdict.answer
    origin = f"{answer.model}, prompt {answer.prompt_version}"
    origin += f", event {verdict.event}" if verdict.event else ""
    say(
        f"The LLM ({origin}) on {verdict.left} and {verdict.right}: "
        f"{'same' if answer.same else 'different'}, confidence {answer.confidence:.2f}. "
        f"{answer.reasoning}"
    )
