"""Websites, reduced to their registrable domain, and LinkedIn pages."""

import re
from functools import cache, lru_cache
from itertools import chain
from urllib.parse import unquote

import numpy as np
from publicsuffixlist import PublicSuffixList

from samewise.arrays.hashing import Distinct, distinct, hash_spans
from samewise.arrays.texts import Texts
from samewise.arrays.types import Longs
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
from samewise.fields.lexicon import lexicon
from samewise.fields.word_lists import read_groups
from samewise.schema.settings import Column

_DOT = ord(".")
_LONGEST_BARE_SUFFIX = len("gov.uk")
_HOSTS = alphabet(ALPHANUMERIC + ".-_+", marks="@")
_PATHS = alphabet(ALPHANUMERIC + "-_/")
_NO_PAGE = {"n-a", "na", "none", "null", "setup", "unavailable", "undefined", "unknown"}
_LISTING_PAGE = re.compile(r"^\s*https?://[^?#\s]+/(?=www\.[a-z\d-]+\.[a-z]{2})", re.I)
# A form that asks for the page's name is often given the whole link. That link is the page.
_LINKEDIN_PAGE = re.compile(
    r"linkedin\.com/(?:\w+/)??(company|in|school|showcase)/"
    r"(?!https?[:%]|(?:\w+\.)?linkedin\.com)([^/?#\s]+)",
    re.I,
)


@cache
def _public_suffixes() -> PublicSuffixList:
    return PublicSuffixList()


@cache
def _shared_hosts() -> Distinct:
    return distinct(Texts.of(chain(*read_groups("shared_hosts").values())).hashes())


@lru_cache(maxsize=100_000)
def _domain_size(parent: str) -> int:
    """The length of the registrable domain of hosts under `parent`.

    It is 0 if each such host is a registrable domain itself, and -1 if `parent` is no domain.
    """
    if not parent[-2:].isalpha():
        return -1
    domain = _public_suffixes().privatesuffix(f"*.{parent}") or "*"
    return 0 if domain.startswith("*") else len(domain)


def _after_next_dot(hosts: Words, start: Longs) -> Longs:
    dots = np.append(np.flatnonzero(hosts.text == _DOT), len(hosts.text))
    after: Longs = dots.take(np.searchsorted(dots, start)) + 1
    return after.clip(max=hosts.start + hosts.size)


def _registrable_domains(hosts: Words) -> Words:
    """Hosts that anyone can use are dropped. The suffix list is asked once for each parent."""
    hosts = hosts.resized(
        hosts.start, hosts.size - (hosts.text.take(hosts.start + hosts.size - 1) == _DOT)
    )
    end, parent = hosts.start + hosts.size, _after_next_dot(hosts, hosts.start)
    has_www = (
        lexicon("url_terms", "host").find(hash_spans(hosts.text, hosts.start, parent - 1)) >= 0
    )
    start = np.where(has_www, parent, hosts.start)
    parent = _after_next_dot(hosts, start)
    parents = distinct(hash_spans(hosts.text, parent, end))
    spelled = Texts.of_spans(
        hosts.text, parent[parents.firsts], (end - parent)[parents.firsts]
    ).strings()
    size = np.array([_domain_size(text) for text in spelled], np.int64).take(parents.codes)
    start = np.where(size > 0, end - size, start)
    domains = hosts.resized(start, end - start)
    names = hash_spans(hosts.text, start, _after_next_dot(domains, start))
    is_shared = (_shared_hosts().find(domains.hash) >= 0) | (_shared_hosts().find(names) >= 0)
    short = np.flatnonzero(domains.size <= _LONGEST_BARE_SUFFIX)
    bare = Texts.of_spans(hosts.text, domains.start[short], domains.size[short]).strings()
    is_shared[short] |= np.array([_domain_size(text) == 0 for text in bare], np.bool_)
    return domains.keep((size >= 0) & ~is_shared)


def _without_listing_pages(cells: Texts) -> Texts:
    """A link written without its scheme is saved as a path under the page that it was on."""
    slashes = np.flatnonzero(cells.data == ord("/"))
    before, after = (cells.data.take(slashes + step, mode="clip") for step in (-1, 1))
    suspects = cells.owners(slashes[(before != ord("/")) & (after | 32 == ord("w"))])
    if not len(suspects):
        return cells
    return cells.replaced(
        suspects, (_LISTING_PAGE.sub("", t) for t in cells.take(suspects).strings())
    )


def _clean_website(cells: Texts, _: Column) -> tuple[Words, ...]:
    """The first host in each cell, which may also be a mail address."""
    cells = _without_listing_pages(cells)
    words = Words.split(cells, _HOSTS)
    words = words.keep(~(lexicon("url_terms").holds(words) | words.before(words.has(MARKED))))
    return (_registrable_domains(words.keep(words.is_first)),)


def _linkedin_page(text: str) -> str | None:
    found = _LINKEDIN_PAGE.search(text)
    if found and found[2].lower() in _NO_PAGE:
        return None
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
            keys=(Key(keys.FIRST_WORD, strong=True),),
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
            keys=(Key(keys.FIRST_WORD, strong=True),),
        ),
    ),
)
