"""Follow the columns in which one record refers to another, such as its employer."""

import polars as pl
import sqlalchemy as sa

from samewise.formats.headers import header_words
from samewise.formats.relationships.recognising import ID_WORDS
from samewise.formats.relationships.references import addressed, best_fits
from samewise.schema.limits import MAX_STORED_ID_BYTES
from samewise.schema.settings import EntityType, Source
from samewise.workspace.changes import Changes
from samewise.workspace.contents import as_table, fetch_live
from samewise.workspace.operation import Operation
from samewise.workspace.relating.ends import records_with_ids
from samewise.workspace.store import bulk, tables
from samewise.workspace.store.queries import among, has_rows

# What a bare id under a header such as "employer_id" refers to; None for either type.
_ROLES: dict[str, EntityType | None] = {
    "employer": "company",
    "parent": "company",
    "parent_company": "company",
    "officer": "person",
    "director": "person",
    "owner": None,
}
_OF_PEOPLE: dict[str, EntityType] = dict.fromkeys(
    ("company", "organisation", "organization"), "company"
)
_LINKS = tables.links.c
_KEY = ["record", "role", "reference"]


def _role(header: str) -> str:
    words = header_words(header)
    return "_".join(words[:-1] if words[1:] and words[-1] in ID_WORDS else words) or header


def _referring_columns(source: Source, headers: list[str]) -> dict[str, str]:
    """Each with the source that it points into, or ""."""
    roles = {*_ROLES, *(_OF_PEOPLE if source.type == "person" else ())}
    found = {h: "" for h in headers if _role(h) in roles and header_words(h)[-1] in ID_WORDS}
    return found | {
        header: target for header, target in source.references.items() if header in headers
    }


def _stated(op: Operation, number: int, changes: Changes, anew: bool) -> pl.DataFrame:
    """The links that a source's changed records state, or all of them."""
    stored = op.catalog.sources[number]
    given, read = (s.sources.get(stored.name, Source()) for s in (op.given, op.reading))
    columns = _referring_columns(given.model_copy(update={"type": read.type}), stored.headers)
    if not columns:
        return pl.DataFrame()
    which = [] if anew else [among(op.db, tables.records.c.number, changes.current)]
    records = fetch_live(op.db, tables.records.c.source == number, *which)
    rows = as_table("", list(columns), records["record"], records["cells"]).frame
    reference = pl.col("reference")
    stated = pl.concat(
        rows.select(
            record=pl.first().cast(pl.Int64),
            role=pl.lit(_role(header)),
            reference=pl.col(header).str.extract_all(r"[^;|\x00]+"),
            target_source=pl.lit(target or None, pl.String),
        )
        for header, target in columns.items()
    )
    stated = stated.explode("reference").with_columns(reference.str.strip_chars())
    stated = stated.filter(reference.str.len_bytes().is_between(1, MAX_STORED_ID_BYTES))
    return stated.unique(_KEY, keep="first")


def _targets(op: Operation, links: pl.DataFrame) -> pl.DataFrame:
    """A link keeps a target that still fits. Otherwise it takes the only one, live ones first."""
    links = addressed(links, [source.name for source in op.catalog.sources.values()])
    wanted = pl.col("role").replace_strict(
        _ROLES | _OF_PEOPLE, default=None, return_dtype=pl.String
    )
    records = records_with_ids(op.catalog, links["target_id"].unique())
    sought = links.with_columns(wanted=wanted, home=pl.lit(None, pl.String))
    found = best_fits(sought, records, op.reading, _KEY).filter(pl.len().over(_KEY) == 1)
    return links.update(found.select(*_KEY, target="number"), on=_KEY)


def _take_out(op: Operation, which: sa.ColumnElement[bool]) -> pl.DataFrame:
    links = bulk.fetch(op.db, sa.select(tables.links).where(which))
    op.db.execute(sa.delete(tables.links).where(which))
    return links


def _waiting(op: Operation, changes: Changes) -> sa.ColumnElement[bool]:
    """The links that may mean one of the records that came or went."""
    records = tables.records.c
    own = among(op.db, records.number, [*changes.current.tolist(), *changes.removed])
    names = (op.catalog.sources[number].name for number in changes.at_hand)
    return sa.or_(
        _LINKS.target_id.in_(sa.select(records.id).where(own)),
        *(_LINKS.target_id.startswith(f"{name}:", autoescape=True) for name in names),
    )


def update_links(op: Operation, changes: Changes, anew: bool) -> list[int]:
    """Store the links of changed records, or of all. Returns the records that they lead to."""
    outdated = sa.true() if anew else among(op.db, _LINKS.record, changes.updated + changes.removed)
    before = _take_out(op, outdated)
    sources = op.catalog.sources.keys() if anew else changes.sources
    stated = pl.concat(
        [before.clear(), *(_stated(op, n, changes, anew) for n in sources)], how="diagonal"
    )
    links = stated.update(before.select(*_KEY, "target"), on=_KEY)
    if has_rows(op.db, tables.links):
        links = pl.concat([links, _take_out(op, _waiting(op, changes))])
    earlier = pl.concat([before["target"], links["target"]])
    links = _targets(op, links) if links.height else links
    bulk.insert(op.db, tables.links, links.sort(_KEY))
    return pl.concat([earlier, links["target"]]).drop_nulls().unique().to_list()
