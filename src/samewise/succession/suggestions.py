"""The file of the LLM's suggestions. One counts only when a person has approved it there."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import tomli_w

from samewise.schema.adjudication import Consultation
from samewise.schema.errors import OutputError
from samewise.schema.settings import read_toml, validated
from samewise.schema.suggestions import Suggestion, SuggestionFile, ValueSample
from samewise.schema.sweep import SweepSettings

_HEADING = """\
# Suggestions from an LLM. Set approved = true for those that you agree with, and pass this file to
# `samewise successors` as --suggestions. The others have no effect.
"""


@dataclass(frozen=True)
class Suggested:
    sent: list[ValueSample]  # one for each call, whether it was made, cached or past the budget
    added: list[Suggestion]
    llm: Consultation


def _read(path: Path) -> tuple[Suggestion, ...]:
    return validated(SuggestionFile, read_toml(path), str(path)).suggestion


def earlier_suggestions(path: Path) -> tuple[Suggestion, ...]:
    return _read(path) if path.exists() else ()


def add_suggestions(
    path: Path, earlier: Sequence[Suggestion], found: Sequence[Suggestion]
) -> list[Suggestion]:
    """Appends those that the file lacks, so that approvals and comments stay. Returns them."""
    known = {(own.field, own.ignore) for own in earlier}
    new = list({(s.field, s.ignore): s for s in found if (s.field, s.ignore) not in known}.values())
    entries = (
        "\n[[suggestion]]\n"
        + tomli_w.dumps(own.model_dump(exclude_defaults=True) | {"approved": False})
        for own in new
    )
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8", errors="replace") as file:
            file.write(("" if file.tell() else _HEADING) + "".join(entries))
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror}") from error
    return new


def with_approved(settings: SweepSettings, path: Path) -> SweepSettings:
    ignore, orders = dict(settings.ignore), dict(settings.date_orders)
    for own in (own for own in _read(path) if own.approved):
        if own.ignore is not None:
            ignore[own.field] = (*ignore.get(own.field, ()), own.ignore)
        if own.date_order:
            orders[own.field] = own.date_order
    changes = {"ignore": ignore, "date_orders": orders}
    return validated(SweepSettings, settings.model_dump() | changes, str(path))
