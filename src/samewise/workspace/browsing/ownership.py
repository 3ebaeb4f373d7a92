"""Who holds an entity and what it holds, today, with its beneficial owners and risk flags."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import polars as pl

from samewise.ownership.analysis import analyse
from samewise.ownership.holdings import holdings_of, in_force, sources_of
from samewise.ownership.links import LINK, links_of
from samewise.ownership.result import Ownership
from samewise.schema.relationships import OWNERSHIP
from samewise.schema.settings import Settings
from samewise.schema.shares import percent_words
from samewise.workspace.catalog import Catalog, Row, as_number
from samewise.workspace.operation import stored_settings
from samewise.workspace.reading.headlines import headlines
from samewise.workspace.relating.facts import facts_about
from samewise.workspace.relating.graph import Graph
from samewise.workspace.relating.listings import listings
from samewise.workspace.relating.queries import NEAR, step_queries
from samewise.workspace.store import tables
from samewise.workspace.store.queries import among, has_rows

_MOST_LISTED = 25
_LEVELS_BELOW, _MOST_PER_LEVEL = 3, 40
_WITH_SHARES = pl.col("has_figure") & (pl.col("high") > 0)


class Party(NamedTuple):
    key: str
    entity: str | None  # None if the holder is not on record
    name: str
    type: str


class Holding(NamedTuple):
    owner: str  # the keys of two parties
    asset: str
    interest: str  # in words, its share first
    share: float  # the most that it could be
    sources: list[str]


@dataclass(frozen=True)
class Verdict:
    """What `ubo` finds."""

    threshold: float
    score: float
    owners: list[dict[str, Any]]  # the first of `Ownership.shares`, with `share` in words
    owner_count: int
    flags: list[dict[str, Any]]  # the first of `Ownership.flags`
    flag_count: int


@dataclass(frozen=True)
class Structure:
    focus: str
    parties: dict[str, Party]
    above: list[Holding]  # the largest first
    below: list[Holding]
    unread_below: dict[str, int]  # by holder: further companies that it holds or once held
    listed: dict[str, list[str]]  # such as sanctioned or pep, by party
    verdict: Verdict | None


def _verdict(found: Ownership) -> Verdict:
    owners, flags = found.shares.head(_MOST_LISTED), found.flags
    words = percent_words(owners["share"].fill_null(0), owners["share_max"])
    return Verdict(
        found.threshold,
        found.companies["score"][0],
        owners.with_columns(share=words).to_dicts(),
        found.shares.height,
        flags.head(_MOST_LISTED).to_dicts(),
        flags.height,
    )


def _above(found: Ownership, known: pl.DataFrame) -> tuple[list[Holding], dict[str, Party]]:
    links = found.holdings.with_columns(
        key=pl.coalesce("owner", pl.format("{} of {}", "owner_name", pl.int_range(pl.len()))),
        share=pl.coalesce("share_max", "share", 0),
    ).sort("share", descending=True, maintain_order=True)
    types = dict(known["id", "type"].drop_nulls().rows())
    ends = [
        *links["key", "owner", "owner_name"].rows(),
        *links.select("asset", pl.col("asset").alias("id"), "asset_name").rows(),
    ]
    parties = {key: Party(key, id_, name, types.get(id_, "unknown")) for key, id_, name in ends}
    return list(
        map(Holding._make, links["key", "asset", "interest", "share", "sources"].rows())
    ), parties


def _held_by(graph: Graph, holders: set[int]) -> list[tuple[int, int]]:
    """Each holder with a company that it ever held: lasting and large holdings first."""
    catalog, stated = graph.catalog, tables.relationships.c
    near = among(
        catalog.db, NEAR.c.entity, [*holders, *(r.number for r in catalog.merged_into(holders))]
    )
    first, *linked = step_queries(
        (OWNERSHIP,), has_rows(catalog.db, tables.links), "holder", "subject"
    )
    first = first.order_by(
        stated.until.is_not(None), stated.high.desc().nulls_last(), stated.number
    )
    found = (
        catalog.db.execute(query.add_columns(NEAR.c.entity).where(near)).all()
        for query in (first, *linked)
    )
    return list(dict.fromkeys((holder, subject) for rows in found for subject, _, holder in rows))


def _links_from(graph: Graph, holders: set[int], subjects: set[int], day: dt.date) -> pl.DataFrame:
    statements = in_force(graph.statements(subjects, (OWNERSHIP,)), day)
    links = links_of(holdings_of(statements)).filter(pl.col("holder").is_in(list(holders)))
    links = links.join(sources_of(statements, LINK), on=LINK, maintain_order="left")
    shares, rights = (
        pl.lit(percent_words(links[f"{of}low"], links[f"{of}high"])) for of in ("", "rights_")
    )
    words = pl.concat_str(
        pl.when(_WITH_SHARES)
        .then(shares)
        .when("has_figure")
        .then(rights + " of votes or profits")
        .when("is_unknown")
        .then(pl.lit("unknown share")),
        pl.when("controls").then(pl.lit("control")),
        pl.when("is_indirect").then(pl.lit("declared indirect")),
        "role",
        separator=", ",
        ignore_nulls=True,
    )
    links = links.select("holder", "subject", words.alias("interest"), "high", "sources")
    return links.sort("high", descending=True, maintain_order=True)


def _below(graph: Graph, entity: int, day: dt.date) -> tuple[list[Any], dict[int, int]]:
    """Holdings between entity numbers, and for each holder how many were left unread."""
    links, unread, holders, reached = [], dict[int, int](), {entity}, {entity}
    for level in range(_LEVELS_BELOW + 1):
        held, room = (
            _held_by(graph, holders) if holders else [],
            _MOST_PER_LEVEL * (level < _LEVELS_BELOW),
        )
        for holder, _ in held[room:]:
            unread[holder] = unread.get(holder, 0) + 1
        if not (subjects := graph.current([subject for _, subject in held[:room]])):
            break
        found = _links_from(graph, holders, subjects, day)
        links += found.rows()
        holders = set(found["subject"]) - reached
        reached |= holders
    return links, unread


def listed_as(graph: Graph, entities: list[int]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for entity, flag, _ in listings(graph, entities).rows():
        found.setdefault(graph.catalog.entity_id(entity), []).append(flag)
    return found


def listed_among(catalog: Catalog, ids: Iterable[str]) -> dict[str, list[str]]:
    """For a page that names these entities: which are sanctioned, exposed and so on."""
    numbers = [as_number(id_.removeprefix(catalog.id_start)) or 0 for id_ in ids]
    return listed_as(Graph(catalog, stored_settings(catalog.db)[0]), numbers) if numbers else {}


def structure_of(graph: Graph, reading: Settings, entity: Row) -> Structure | None:
    """None if it holds nothing, has no director and never had a holder."""
    catalog, day, rules = graph.catalog, dt.date.today(), graph.settings.ownership
    focus, verdict = catalog.entity_id(entity.number), None
    above, parties = list[Holding](), dict[str, Party]()
    lower, unread = _below(graph, entity.number, day)
    held = list({entity.number, *(link[1] for link in lower)})
    listed = listed_as(graph, held)
    if entity.type != "person":
        facts = facts_about(graph, reading, focus, day, rules.depth)
        if facts.statements.height or lower or graph.above(entity.number, 1) - {entity.number}:
            found = Ownership(
                analyse(facts, rules, rules.threshold, 0), rules, rules.threshold, day
            )
            verdict, (above, parties) = _verdict(found), _above(found, facts.parties)
            for party, flag, _ in facts.notes.rows():
                listed.setdefault(catalog.entity_id(party), []).append(flag)
    if not (verdict or lower):
        return None
    for own in headlines(catalog, held).values():
        parties[own.entity] = Party(own.entity, own.entity, own.name or own.entity, own.type)
    id_of, known = catalog.entity_id, {(link.owner, link.asset) for link in above}
    below = [Holding(id_of(owner), id_of(asset), *rest) for owner, asset, *rest in lower]
    below = [link for link in below if (link.owner, link.asset) not in known]
    return Structure(
        focus, parties, above, below, {id_of(e): n for e, n in unread.items()}, listed, verdict
    )
