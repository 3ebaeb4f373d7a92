"""What a header suggests about its column."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from anyascii import anyascii

from samewise.fields.word_lists import read_groups

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_SEPARATORS = re.compile(r"[^a-z\d*]")
_LONGEST_PHRASE = 4
_MAX_WORDS = 24


class Hint(NamedTuple):
    kind: str
    part: str
    field: str | None
    weak: bool
    rest: str  # the header's other words


def header_words(header: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(anyascii(header).replace("'", ""))]


def matches(header: str, patterns: Iterable[str]) -> bool:
    """Case and separators do not count, and * stands for anything."""
    name = _SEPARATORS.sub("", anyascii(header).lower())
    return any(fnmatchcase(name, _SEPARATORS.sub("", anyascii(p).lower())) for p in patterns)


def field_name(header: str) -> str:
    return "_".join(header_words(header)) or header


@cache
def _phrases() -> dict[str, list[Hint]]:
    phrases: dict[str, list[Hint]] = {}
    for head, entries in read_groups("headers").items():
        kind_and_part, _, field = head.partition("=")
        kind, _, part = kind_and_part.partition("/")
        for entry in entries:
            hint = Hint(kind, part or "whole", field or None, entry.startswith("?"), "")
            phrases.setdefault(entry.lstrip("?").replace(" ", ""), []).append(hint)
    return phrases


def hints_in(header: str) -> list[Hint]:
    """Every suggestion in a header, the likeliest first."""
    words, ranked = header_words(header)[:_MAX_WORDS], []
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST_PHRASE, len(words)) + 1):
            for hint in _phrases().get("".join(words[start:end]), ()):
                rank = hint.weak, hint.kind == "any_name" and hint.weak, start - end, -end
                ranked.append((rank, hint._replace(rest="_".join(words[:start] + words[end:]))))
    return [hint for _, hint in sorted(ranked, key=lambda entry: entry[0])]


def is_known_header(cell: str) -> bool:
    """Whether the whole cell is a usual header."""
    return "".join(header_words(cell[:100])) in _phrases()
