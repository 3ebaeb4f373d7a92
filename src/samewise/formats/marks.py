"""Tell from a record's cells that it is sanctioned, politically exposed, public or a state."""

import re
from collections.abc import Callable
from functools import lru_cache

from anyascii import anyascii

from samewise.formats.headers import header_words

_NAMED_IN_HEADER = {
    "sanctioned": re.compile(r"\b(sanction(s|ed)?|sdn|ofac)\b"),
    "pep": re.compile(r"\b(pep|politically exposed|political exposure)\b"),
}
# Under such a header, a filled cell is not yet a listing: "sanctions_checked: yes".
_OF_A_CHECK = re.compile(r"\b(check(ed|s)?|screen(ed|ing)|review(ed)?|search(ed)?|score|risk)\b")
_OF_AN_OUTCOME = re.compile(r"\b(status|results?|outcome)\b")
_OF_THE_OPPOSITE = re.compile(r"\b(not|non|no|clear(ed)?|free|ok|passed|end|lifted|linked|until)\b")
_OF_TAGS = re.compile(
    r"\b(topics?|tags?|flags?|list(s|ing|ings)?|watch ?lists?|risks?|categor(y|ies)|status)\b"
)
_TAGS = {
    "sanctioned": re.compile(r"(.* )?(sanction(s|ed)?|sdn|ofac)( .*)?"),
    "pep": re.compile(r"role\.pep(\.\w+)?|(.* )?(pep|politically exposed)( .*)?"),
    "state_owned": re.compile(r"gov(\.(national|state|muni|igo))?"),
    "publicly_traded": re.compile(r"corp\.public"),
}
_BETWEEN_TAGS = re.compile(r"""[;|,/\[\]()"']""")
_HIT = re.compile(r"\b(hit|match(ed)?|positive|confirmed|listed|designated|blocked|flagged)\b")
_YES = re.compile(r"y|yes|true|1|x|active|ja|oui|si")
_MAYBE = re.compile(r"\b(potential|possible|possibly|partial|suspected|unconfirmed)\b")
_NO = re.compile(
    r"^(|f|0|0 0|n|nein|nee|nil|null|nan|n ?a|unknown|ok|pending|falsch|faux|falso|is ?not ?pep"
    r"|net|nie|nao|nej|nei|ne|nem|nu|ei|hayir|ochi|ni|lozh|fou|wu|meiyou|iie|nashi|la|tidak)$"
    r"|\b(no|not|non|none|never|false|negative|clear(ed)?|clean|pass(ed)?|unlisted|delisted|removed"
    r"|lifted|expired|linked|check(ed)?|screened)\b"
)


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text))


def _marks_in(cell: str, named: tuple[str, ...], needs_hit: bool, takes_yes: bool) -> set[str]:
    text = anyascii(cell[:1_000]).lower()
    words = _words(text)
    tags = [tag.strip() for tag in _BETWEEN_TAGS.split(text) if not _NO.search(_words(tag))]
    marks = {mark for mark, pattern in _TAGS.items() if any(map(pattern.fullmatch, tags))}
    is_hit = not needs_hit or _HIT.search(words) or (takes_yes and _YES.fullmatch(words))
    if named and _NO.search(words):
        return set()
    marks |= {*named} if is_hit else set()
    is_unsure = _MAYBE.search(words)
    return {
        f"possibly_{mark}" if is_unsure and mark in _NAMED_IN_HEADER else mark for mark in marks
    }


@lru_cache(10_000)
def mark_reader(header: str) -> Callable[[str], set[str]] | None:
    """None for a header that marks nothing."""
    words = " ".join(header_words(header))
    named = tuple(mark for mark, pattern in _NAMED_IN_HEADER.items() if pattern.search(words))
    if not (named or _OF_TAGS.search(words)) or (named and _OF_THE_OPPOSITE.search(words)):
        return None
    if header.startswith("sanction."):  # part of a listing, whatever it says
        return lambda _: {"sanctioned"}
    is_check, is_outcome = bool(_OF_A_CHECK.search(words)), bool(_OF_AN_OUTCOME.search(words))
    return lambda cell: _marks_in(cell, named, is_check or is_outcome, not is_check)


def listing_named(source: str, headers: list[str]) -> str | None:
    """What a list called "sanctions" or "peps" says of all its records, if no column does."""
    words = " ".join(header_words(source)).replace("peps", "pep")
    named = [mark for mark, pattern in _NAMED_IN_HEADER.items() if pattern.search(words)]
    if len(named) != 1 or any(
        own.search(words) for own in (_OF_A_CHECK, _OF_AN_OUTCOME, _OF_THE_OPPOSITE)
    ):
        return None
    in_headers = (" ".join(header_words(header)) for header in headers)
    has_own = any(
        own in ("topics", "sanctioned", "is sanctioned", "pep", "is pep") for own in in_headers
    )
    return None if has_own else named[0]
