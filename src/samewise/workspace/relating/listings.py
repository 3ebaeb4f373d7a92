"""Find the entities that the data marks as sanctioned, exposed, public or part of a state."""

import re
from collections.abc import Collection

import polars as pl
import sqlalchemy as sa

from samewise.formats.headers import header_words
from samewise.ownership.notes import NOTE
from samewise.schema.adjudication import KEPT
from samewise.schema.settings import Source
from samewise.workspace.catalog import Catalog, StoredSource
from samewise.workspace.contents import as_table
from samewise.workspace.deciding.ledger import standing_decisions
from samewise.workspace.relating.graph import Graph
from samewise.workspace.store import bulk, tables
from samewise.workspace.store.queries import among

_WORDS = {
    "sanctioned": "is sanctioned",
    "pep": "is politically exposed",
    "state_owned": "is a state or a public body",
    "publicly_traded": "is publicly traded",
}
_IN_HEADERS = {
    "sanctioned": re.compile(r"\b(sanction(s|ed)?|sdn|ofac)\b"),
    "pep": re.compile(r"\b(pep|politically exposed|political exposure)\b"),
}
_OF_A_CHECK = re.compile(
    r"\b(check(ed)?|screen(ed|ing)|review(ed)?|date|at|on|by|end|score|linked)\b"
)
_TAG_HEADERS = re.compile(
    r"\b(topics?|tags?|flags?|lists?|watchlists?|risks?|categor(y|ies)|status)\b"
)
_TAGS = {
    "sanctioned": r"sanction(s|ed)?( list)?|sdn|ofac( sdn)?",
    "pep": r"(role\.)?pep(\.\w+)?|politically exposed( person)?",
    "state_owned": r"gov(\.(national|state|muni|igo))?",
    "publicly_traded": r"corp\.public",
}
_NO = (
    r"(?i)^\W*(|f|false|0|0\.0|n|no|non|nein|nee|none|nil|null|nan|n/?a|unknown|clear(ed)?|clean|ok"
    r"|negative|pending|delisted|removed|expired|false positive"
    r"|is ?not ?pep|(no|not|non)[ _-].*)\W*$"
)
_RECORDS, _MEMBERS = tables.records.c, tables.members.c


def _tests(source: StoredSource) -> list[tuple[str, str, pl.Expr]]:
    """A flag, the header that can raise it, and the test of a cell."""
    tests = []
    for header in source.headers:
        words, cell = " ".join(header_words(header)), pl.col(header)
        named = [flag for flag, pattern in _IN_HEADERS.items() if pattern.search(words)]
        if named and not _OF_A_CHECK.search(words):
            tests += [(flag, header, ~cell.str.contains(_NO)) for flag in named]
        elif named or _TAG_HEADERS.search(words):
            hit = "|hit|match|positive"
            tests += [
                (
                    flag,
                    header,
                    cell.str.contains(
                        rf"""(?i)(^|[;|,\["'])\s*({tag}{hit * (flag in named)})\s*($|[;|,\]"'])"""
                    ),
                )
                for flag, tag in _TAGS.items()
            ]
    return tests


def _marked_in(
    graph: Graph, source: StoredSource, only: list[sa.ColumnElement[bool]]
) -> pl.DataFrame:
    """Rows of `NOTE`, in which the note is the record."""
    listing, tests = graph.settings.sources.get(source.name, Source()).listing, _tests(source)
    if not (listing or tests):
        return NOTE.to_frame()
    contents = tables.contents.c
    query = sa.select(_MEMBERS.entity, _RECORDS.id, contents.cells).where(
        _RECORDS.number == _MEMBERS.record, _RECORDS.number == contents.record,
        _RECORDS.source + 0 == source.number, _RECORDS.state == "live", *only,
    )  # fmt: skip
    records = bulk.fetch(graph.catalog.db, query)
    records = records.with_columns(note=f"{source.name}:" + pl.col("id"))
    headers = list(dict.fromkeys(header for _, header, _ in tests))
    rows = as_table("", headers, pl.int_range(records.height, eager=True), records["cells"]).frame
    at = rows.to_series().cast(pl.Int64)
    raised = rows.select(
        test.fill_null(False).alias(str(n)) for n, (_, _, test) in enumerate(tests)
    )
    found = [
        (flag, records[at.filter(own)])
        for (flag, _, _), own in zip(tests, raised, strict=True)
        if own.any()
    ]
    found += [(listing, records)] if listing else []
    return pl.concat(
        [
            NOTE.to_frame(),
            *(own.select("entity", flag=pl.lit(flag), note="note") for flag, own in found),
        ]
    )


def _marked(graph: Graph, entities: Collection[int] | None) -> pl.DataFrame:
    db = graph.catalog.db
    only = [] if entities is None else [among(db, _MEMBERS.entity, entities)]
    parts = [_marked_in(graph, source, only) for source in graph.catalog.sources.values()]
    found = pl.concat([NOTE.to_frame(), *parts])
    return found.group_by("entity", "flag").agg(
        pl.col("note").unique().sort().head(3).str.join(", ")
    )


def _undecided(catalog: Catalog, entities: Collection[int] | None) -> pl.DataFrame:
    """`entity, other`: the pairs that wait for review, or that someone was unsure of."""
    db, tasks = catalog.db, tables.tasks.c
    own, other = tables.members.alias("own"), tables.members.alias("other")
    only = [] if entities is None else [among(db, own.c.entity, entities)]
    queries = (
        sa.select(own.c.entity, other.c.entity.label("other")).where(
            own.c.record == left, other.c.record == right, tasks.state != KEPT, *only
        )
        for left, right in (
            tasks["left_record", "right_record"],
            tasks["right_record", "left_record"],
        )
    )
    unsure = [d.named for d in standing_decisions(db, tables.decisions.c.verdict == "unsure")]
    entity_of = catalog.entities_of(record for pair in unsure for record in pair) if unsure else {}
    pairs = [(entity_of.get(a), entity_of.get(b)) for pair in unsure for a, b in (pair, pair[::-1])]
    found = [bulk.fetch(db, query) for query in queries]
    return (
        pl.concat([*found, pl.DataFrame(pairs, found[0].schema, orient="row")])
        .drop_nulls()
        .unique()
    )


def listings(graph: Graph, entities: Collection[int] | None) -> pl.DataFrame:
    """Rows of `NOTE`. Any live record of an entity counts."""
    sources = graph.catalog.sources.values()
    if not any(map(_tests, sources)) and not any(
        s.listing for s in graph.settings.sources.values()
    ):
        return NOTE.to_frame()
    undecided = _undecided(graph.catalog, entities)
    marked = _marked(graph, None if entities is None else {*entities, *undecided["other"]})
    possible = undecided.join(
        marked.filter(pl.col("flag").is_in(list(_IN_HEADERS))), left_on="other", right_on="entity"
    )
    possible = possible.join(marked, on=["entity", "flag"], how="anti")
    words = pl.col("flag").replace(_WORDS)
    return pl.concat(
        [
            marked.with_columns(note=pl.format("{}, according to {}", words, "note")),
            possible.select(
                "entity",
                flag="possibly_" + pl.col("flag"),
                note=pl.format("is an undecided match for {}, which {}", "note", words),
            ),
        ]
    )
