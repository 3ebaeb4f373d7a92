"""Spell a cell as FollowTheMoney wants its kind of value, or find that it cannot be."""

import datetime as dt
import re

import phonenumbers

from samewise.arrays.texts import Texts
from samewise.fields.date_parsing import parse_date
from samewise.formats.mapping import Feed

LONGEST_ADDRESS = 1024
_LONGEST = {"name": 384, "address": LONGEST_ADDRESS, "text": 250, "number": 64}
_LABELS = r"(?:[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?\.)+[a-z]{2,63}"
_EMAIL = re.compile(rf"[\w.+'=&-]{{1,64}}@{_LABELS}", re.IGNORECASE)
_URL = re.compile(rf"(https?://)?{_LABELS}(:\d{{1,4}})?(/\S{{0,2000}})?", re.IGNORECASE)
_FORMER_COUNTRIES = {"an": None, "cs": "csxx"}
_GENDERS = {"m": "male", "f": "female"}


def _date(text: str, feed: Feed) -> str | None:
    found = parse_date(text, feed.column.order or "dmy", dt.date.today())
    return found and "-".join(f"{part:02}" for part in found if part)


def _phone(text: str, country: str | None) -> str | None:
    try:
        number = phonenumbers.parse(text, country and country.upper())
    except phonenumbers.NumberParseException:
        return None
    is_valid = phonenumbers.is_valid_number(number)
    return (
        phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
        if is_valid
        else None
    )


def _url(text: str) -> str | None:
    found = _URL.fullmatch(text)
    return found and (text if found[1] else f"http://{text}")


def _cleaned(texts: list[str], feed: Feed) -> list[str | None]:
    kind = feed.kind
    return kind.slots[0].spell(
        kind.clean(Texts.of(texts).in_ascii(kind.transliterate), feed.column)[0]
    )


def spelled(texts: list[str], countries: list[str | None], feed: Feed) -> list[str | None]:
    """Each text holds one value."""
    kind = feed.kind.name
    if kind == "country":
        return [_FORMER_COUNTRIES.get(code or "", code) for code in _cleaned(texts, feed)]
    if kind == "gender":
        return [_GENDERS.get((code or "")[:1]) for code in _cleaned(texts, feed)]
    if kind in ("birth_date", "date"):
        return [_date(text, feed) for text in texts]
    if kind == "phone":
        return list(map(_phone, texts, countries, strict=True))
    if kind == "email":
        return [found and found[0] for found in map(_EMAIL.search, texts)]
    if kind == "website":
        return list(map(_url, texts))
    longest = _LONGEST.get(
        kind.rpartition("_")[2].replace("identifier", "number"), _LONGEST["text"]
    )
    return [
        text if len(text) <= longest and any(map(str.isalnum, text)) else None for text in texts
    ]
