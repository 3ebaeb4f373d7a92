"""A small workspace with something on each of the pages Review, Conflicts and Leads."""

from dataclasses import replace
from pathlib import Path

import polars as pl

import samewise

EXAMPLES = Path(__file__).parents[2] / "examples"
MARKUP = '<img src=x onerror="document.title=1">'
ODD_SOURCE = 'a <b>"&/?#'

_COLUMNS = "id", "name", "address", "city", "phone"
_FIRMS = [
    ("a1", "Corvane Freight Ltd", "3 Dock Road", "Hull", "01632 960700"),
    ("a2", "Corvane Freight Limited", "77 Mill Lane", "Bath", "01632 961345"),
    ("b1", "Ulmros Radar Ltd", "8 Signal Hill", "Derby", "01632 962111"),
    ("b2", "Ulmros Radar Ltd", "8 Signal Hill", "Derby", "01632 962111"),
    ("b3", "Ulmros Radar Ltd", "90 Cedar Walk", "York", "01632 963555"),
    ("b4", "Ulmros Radar Ltd", "90 Cedar Walk", "York", "01632 963555"),
    ("c1", "Fenholm Glass Ltd", "5 Kiln Street", "Stoke", "01632 964222"),
    ("c2", "Fenholm Glass Ltd", "5 Kiln Street", "Stoke", "01632 965999"),
    ("c3", "Fenholm Glass Ltd", "5 Kiln Street", "Stoke", "n/a"),
]
_PEOPLE = [
    ("p1", "Owen Prideaux Sr.", "4 Ferry Lane", "Truro", "01632 960177"),
    ("p2", "Owen Prideaux Jr.", "4 Ferry Lane", "Truro", "01632 960177"),
    ("p3", "Owen Prideaux", "4 Ferry Ln", "Truro", "01632 960177"),
]
_ODD = [
    ('<i>"1', f"Zanwick {MARKUP} Ltd", "1 Quay Side", "Poole", "01632 966001"),
    ("/?2", f"Zanwick {MARKUP} Ltd", "62 Heath Way", MARKUP, "01632 967832"),
    ("3", "FENHOLM GLASS LIMITED", "5 Kiln Street", "Stoke", MARKUP + " 01632 968444"),
]
_SETTINGS = {
    "fields": {"phone": {"significant": True}, "name": {"hold": True}},
    "sources": {ODD_SOURCE: {"trust": 0.9}, "people": {"type": "person"}},
}


def _frame(rows, columns=_COLUMNS):
    return pl.DataFrame(rows, list(columns), orient="row")


def load_records(workspace):
    """Tasks: Ulmros, Corvane, Zanwick and two for Owen. Fenholm's phone, name and share wait."""
    first = {"firms": _frame(_FIRMS), "people": _frame(_PEOPLE)}
    workspace.load(first, config=samewise.Settings(**_SETTINGS))
    holdings = {
        source: _frame([("firms:a1", "firms:c1", share)], ["owner", "asset", "percentage"])
        for source, share in (("filings", "40"), ("reports", "55"))
    }
    workspace.load({ODD_SOURCE: _frame(_ODD), **holdings})


def sweep():
    """Three leads, best first: 9000101 to 9000102, that to 9000103, and 9000201 to 9000202."""
    found = samewise.successors(EXAMPLES / "carriers")
    name = pl.field("entity_name").str.replace("ZELENCO", MARKUP)
    sides = pl.col("predecessor", "successor").struct.with_fields(name)
    return replace(found, pairs=found.pairs.with_columns(sides))


def saved(path):
    with samewise.Workspace(path) as workspace:
        load_records(workspace)
        workspace.keep_leads(sweep())
    return path
