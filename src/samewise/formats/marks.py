"""Tell from a record's cells that it is sanctioned, politically exposed, public or a state."""

import re
from collections.abc import Callable
from functools import lru_cache

from samewise.formats.headers import header_words

_NAMED_IN_HEADER = {
    "sanctioned": re.compile(r"\b(sanction(s|ed)?|sdn|ofac)\b"),
    "pep": re.compile(r"\b(pep|politically exposed|political exposure)\b"),
}
# Such a header is about the looking, so its "yes" is no listing.
_OF_A_CHECK = re.compile(
    r"\b(check(ed)?|screen(ed|ing)|review(ed)?|date|at|on|by|end|score|linked)\b"
)
_OF_TAGS = re.compile(
    r"\b(topics?|tags?|flags?|lists?|watch ?lists?|risks?|categor(y|ies)|status)\b"
)
_TAGS = {
    "sanctioned": re.compile(r"sanction(s|ed)?( list)?|sdn|ofac( sdn)?"),
    "pep": re.compile(r"(role\.)?pep(\.\w+)?|politically exposed( person)?"),
    "state_owned": re.compile(r"gov(\.(national|state|muni|igo))?"),
    "publicly_traded": re.compile(r"corp\.public"),
}
_BETWEEN_TAGS = re.compile(r"""[;|,/\[\]"']""")
_HITS = {"hit", "match", "positive", "true match", "confirmed"}
_NO = re.compile(
    r"|f|false|0|0 0|n|no|non|nein|nee|none|nil|null|nan|n ?a|unknown|clear(ed)?|clean|ok|negative"
    r"|pending|delisted|removed|expired|false positive|falsch|faux|is ?not ?pep|(no|not|non) .*"
)


def _marks_in(cell: str, named: tuple[str, ...], is_check: bool) -> set[str]:
    text = cell[:1_000].lower()
    if named and not is_check:
        return set() if _NO.fullmatch(" ".join(re.findall(r"[^\W_]+", text))) else {*named}
    tags = {tag.strip() for tag in _BETWEEN_TAGS.split(text)}
    marks = {mark for mark, pattern in _TAGS.items() if any(map(pattern.fullmatch, tags))}
    return marks | {*named} if tags & _HITS else marks


@lru_cache(10_000)
def mark_reader(header: str) -> Callable[[str], set[str]] | None:
    """None for a header that marks nothing."""
    words = " ".join(header_words(header))
    named = tuple(mark for mark, pattern in _NAMED_IN_HEADER.items() if pattern.search(words))
    if not (named or _OF_TAGS.search(words)):
        return None
    is_check = bool(_OF_A_CHECK.search(words.replace(" on ", " ").removeprefix("on ")))
    return lambda cell: _marks_in(cell, named, is_check)
