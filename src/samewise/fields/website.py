"""Websites, reduced to their registrable domain, and LinkedIn pages."""

import re
from functools import cache, lru_cache
from urllib.parse import unquote

from publicsuffixlist import PublicSuffixList

from samewise.arrays.texts import Texts
from samewise.arrays.words import ALPHANUMERIC, MARKED, Words, alphabet
from samewise.fields import keys
from samewise.fields.compare.comparers import EXACT
from samewise.fields.keys import Key
from samewise.fields.kind import (
    DISTINCTIVE,
    SUPPORTS,
    WEB,
    Kind,
    Odds,
    Prior,
    Sample,
    Separator,
    Slot,
    fixed_bits,
)
from samewise.fields.lexicon import lexicon, read_groups
from samewise.schema.settings import Column

_HOSTS = alphabet(ALPHANUMERIC + ".-_+", marks="@")
_PATHS = alphabet(ALPHANUMERIC + "-_/")
_LINKEDIN_PAGE = re.compile(
    r"linkedin\.com/(?:\w+/)??(company|in|school|showcase)/([^/?#\s]+)", re.I
)


@cache
def _public_suffixes() -> PublicSuffixList:
    return PublicSuffixList()


@cache
def _shared_hosts() -> frozenset[str]:
    return frozenset(host for hosts in read_groups("shared_hosts").values() for host in hosts)


@lru_cache(maxsize=100_000)
def _domain_above(parent: str) -> str:
    """The registrable domain of hosts under `parent`; empty if each of them is one itself."""
    domain = _public_suffixes().privatesuffix(f"*host*.{parent}") or ""
    return "" if domain.startswith("*host*") else domain


def registrable_domain(host: str) -> str | None:
    """None for what is no domain, and for hosts that anyone can use."""
    host = host.strip(".").removeprefix("www.")
    name, _, parent = host.partition(".")
    if not name or not parent[-2:].isalpha():
        return None
    if above := _domain_above(parent):
        host, name = above, above.partition(".")[0]
    elif len(name) < 4 and _public_suffixes().is_public(host):
        return None
    shared = _shared_hosts()
    return None if host in shared or name + "." in shared else host


def _clean_website(cells: Texts, _: Column) -> tuple[Words, ...]:
    """The first host in each cell, which may also be a mail address."""
    words = Words.split(cells, _HOSTS)
    words = words.keep(~(lexicon("url_terms").holds(words) | words.before(words.has(MARKED))))
    hosts = words.keep(words.is_first).strings()
    return (Words.of((host and registrable_domain(host) for host in hosts), _HOSTS),)


def _linkedin_page(text: str) -> str | None:
    found = _LINKEDIN_PAGE.search(text)
    return found and f"{found[1]}/{unquote(found[2]).encode('punycode').decode().rstrip('-')}"


def _recognises_linkedin(sample: Sample) -> float:
    return sample.share(_linkedin_page)


def _recognises_website(sample: Sample) -> float:
    return sample.share_matching(r"(https?://|www\.)\S+.*|([a-z\d-]+\.)+[a-z]{2,10}(/\S*)?")


WEBSITE = Kind(
    name="website",
    field="website",
    clean=_clean_website,
    accepts=_recognises_website,
    recognises=_recognises_website,
    separator=Separator.any_of(";|,\n"),
    slots=(
        Slot(
            None,
            EXACT,
            fixed_bits(22),
            company=Prior(
                match=Odds(0.9, different=0.1),
                related=Odds(0.2, different=0.8),
                role=DISTINCTIVE | SUPPORTS,
                group=WEB,
                max_holders=10,
            ),
            keys=(Key(keys.first_word, strong=True),),
        ),
    ),
)

_PAGE_ODDS = Odds(0.95, different=0.05)
LINKEDIN = Kind(
    name="linkedin",
    field="linkedin",
    clean=lambda cells, _: (Words.of(map(_linkedin_page, cells.strings()), _PATHS),),
    accepts=_recognises_linkedin,
    recognises=_recognises_linkedin,
    separator=Separator.any_of(";|,\n"),
    slots=(
        Slot(
            None,
            EXACT,
            fixed_bits(22),
            person=Prior(_PAGE_ODDS, Odds(0.01, different=0.99), DISTINCTIVE, max_holders=8),
            company=Prior(
                _PAGE_ODDS, Odds(0.08, different=0.92), DISTINCTIVE | SUPPORTS, WEB, max_holders=10
            ),
            keys=(Key(keys.first_word, strong=True),),
        ),
    ),
)
