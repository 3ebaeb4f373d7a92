"""Find the organisation in free text such as "Dept. of Physics, Tarn University, Leeds, UK"."""

import re
from functools import cache

from samewise.fields.word_lists import read_groups, read_table

_WORD = re.compile(r"[a-z\d]+")


@cache
def _terms(head: str) -> frozenset[str]:
    return frozenset(read_groups("company_terms")[head])


@cache
def _wide_places() -> frozenset[str]:
    groups = [*read_groups("regions").items(), *read_groups("country_aliases").items()]
    names = [*read_table("countries")["word"], *(n for code, ns in groups for n in (code, *ns))]
    return frozenset(name.replace(" ", "") for name in names)


def _locates(words: list[str]) -> bool:
    """A state, a country, or something with a house number or postcode."""
    return "".join(words) in _wide_places() or any(map(str.isdigit, words))


def organisation_in(text: str) -> str:
    """The segment that names an institution, and in brackets the next, which may be its campus.

    Text without such a segment, such as "Voss, Tarn & Partners", is left as it is.
    """
    segments = [(part, _WORD.findall(part.lower())) for part in text.split(",")]
    kept = [(part, words) for part, words in segments if _terms("division").isdisjoint(words)]
    named = (
        at for at, (_, words) in enumerate(kept) if not _terms("institution").isdisjoint(words)
    )
    head = next(named, None)
    if head is None or len(kept[head][1]) < 2 or (head and len(segments) < 3):
        return text
    following = [part for part, words in kept[head + 1 :][:1] if not _locates(words)]
    return kept[head][0] + "".join(f" ({part})" for part in following)
