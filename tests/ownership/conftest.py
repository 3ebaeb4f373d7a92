import datetime as dt
import re

import polars as pl
import pytest

from samewise.formats.relationships.shares import parse_share
from samewise.ownership.analysis import Facts, analyse
from samewise.ownership.notes import NOTE
from samewise.ownership.result import Ownership
from samewise.schema.ownership import OwnershipRules

_NUMBERS = (
    "number",
    "subject",
    "holder",
    "subject_record",
    "holder_record",
    "loaded_by",
    "picked_by",
    "holder_source",
)
_TEXTS = "home", "provider", "id", "kind", "interest", "role", "since", "until"
STATEMENT = {
    **dict.fromkeys(_NUMBERS, pl.Int64),
    **dict.fromkeys(_TEXTS, pl.String),
    **dict.fromkeys(("low", "high", "trust"), pl.Float64),
    **dict.fromkeys(("is_indirect", "is_declared"), pl.Boolean),
}


def _statement(number, line, numbers):
    holder, subject, *words = line.split()
    low, high = next(filter(None, map(parse_share, words)), (None, None))
    options = dict(word.split("=") for word in words if "=" in word)
    ends = {}
    for end, name in (("holder", holder), ("subject", subject)):
        ends[end] = numbers.setdefault(name.rstrip("'"), len(numbers) + 1)
        ends[f"{end}_record"] = ends[end] * 10 + name.count("'")
    interest = next((w for w in words if w in ("votes", "control", "other")), "shares")
    return ends | {
        "number": number,
        "id": str(number),
        "home": options.get("source", "a"),
        "trust": float(options.get("trust", 0.5)),
        "since": options.get("since"),
        "loaded_by": 1,
        "holder_source": int("elsewhere" in words),
        "kind": "directorship" if "directs" in words else "ownership",
        "interest": None if "directs" in words else interest,
        "low": low,
        "high": high,
        "is_indirect": "indirect" in words,
        "is_declared": "declared" in words,
    }


@pytest.fixture(scope="session")
def ubo():
    """From lines such as "P T 30 votes source=b", divided by commas. P, Q and R start the names of
    people, and P' is another record of P."""

    def find(text, company="T", threshold=25, depth=10, paths=25):
        numbers = {}
        rows = [_statement(at, line, numbers) for at, line in enumerate(text.split(","))]
        names = pl.Series(list(numbers))
        types = ["person" if re.match("[PQR]", name) else "company" for name in numbers]
        parties = pl.DataFrame({"entity": list(numbers.values()), "type": types}).with_columns(
            id=names, name=names, label=names, twin=pl.lit(0), absence=pl.lit(None, pl.String)
        )
        asked = parties.filter(id=company) if company else parties.filter(type="company")
        facts = Facts(asked["entity"], pl.from_dicts(rows, STATEMENT), parties, NOTE.to_frame())
        rules = OwnershipRules(depth=depth)
        return Ownership(analyse(facts, rules, threshold, paths), rules, threshold, dt.date.today())

    return find
