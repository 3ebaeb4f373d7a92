"""Record ids that stay the same from one crawl to the next."""

import datetime as dt
import hashlib
import numbers
import re
from collections.abc import Sequence
from decimal import Decimal
from uuid import UUID

from anyascii import anyascii

from samewise.schema.errors import InputError
from samewise.schema.settings import IdScheme

MAX_PREFIX_LENGTH = 100
MAX_SLUGGED_LENGTH = 64
TYPE_WORDS = (
    "account", "address", "aircraft", "airplane", "asset", "bank", "branch", "company", "entity",
    "fund", "individual", "officer", "org", "organisation", "organization", "owner", "person",
    "position", "sanction", "security", "ship", "trust", "vehicle", "vessel",
)  # fmt: skip
_IDENTIFIER = re.compile(r"[A-Za-z0-9]+(?:[-._/][A-Za-z0-9]+)*")
_HEX_DIGITS = 40


def _slug(text: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", anyascii(text).lower()))


def checked_prefix(prefix: str) -> str:
    slug = _slug(prefix)
    if not 0 < len(slug) <= MAX_PREFIX_LENGTH:
        raise InputError(f"an id prefix needs 1 to {MAX_PREFIX_LENGTH} letters or digits")
    return slug


def _raw(part: object, scheme: IdScheme) -> bytes:
    if part is None or part != part:  # NaN is how frames say None
        return b""
    if isinstance(part, bytes):
        return part
    if isinstance(part, dt.date):
        text = part.isoformat()
    elif isinstance(part, float) and scheme == "zavod":
        text = f"{part:.3f}".rstrip("0").rstrip(".")
    elif isinstance(part, str | numbers.Real | Decimal | UUID):
        text = str(part)
    else:
        raise InputError(
            f"an id is made of text, numbers, dates or bytes, not of a {type(part).__name__}"
        )
    return (text.strip() if scheme == "zavod" else text).encode(errors="surrogatepass")


def hashed_id(parts: Sequence[object], dataset: str, prefix: str, scheme: IdScheme) -> str | None:
    """None if every part is blank. `prefix` has been checked."""
    raw = [_raw(part, scheme) for part in parts]
    if not any(part.decode(errors="replace").strip() for part in raw):
        return None
    raw.insert(0, dataset.encode())
    if scheme == "zavod":
        return f"{prefix}-{hashlib.sha1(b''.join(raw), usedforsecurity=False).hexdigest()}"
    delimited = b"".join(b"%d:%b" % (len(part), part) for part in raw)
    return f"{prefix}-{hashlib.sha256(delimited).hexdigest()[:_HEX_DIGITS]}"


def slugged_id(parts: Sequence[object], prefix: str) -> str:
    """`parts` are one identifier, optionally after a type word. `prefix` has been checked."""
    instead = "use make_id for anything else"
    if len(parts) not in (1, 2) or (parts[1:] and str(parts[0]).lower() not in TYPE_WORDS):
        raise InputError(
            f"a slug takes one identifier, at most after a type word like 'company'; {instead}"
        )
    *type_word, identifier = parts
    is_plain = isinstance(identifier, str | numbers.Integral | UUID)
    text = str(identifier).strip() if is_plain and not isinstance(identifier, bool) else ""
    if len(text) > MAX_SLUGGED_LENGTH:
        raise InputError(f"a slug takes at most {MAX_SLUGGED_LENGTH} characters; {instead}")
    if not _IDENTIFIER.fullmatch(text):
        raise InputError(
            f"{identifier!r} is not a clean identifier, which has only ASCII letters and digits, "
            f"with single - . _ or / between them; {instead}"
        )
    return _slug("-".join(map(str, [prefix, *type_word, text])))
