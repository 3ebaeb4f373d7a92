"""Take nomenklatura's judgements as decisions, and give entities and decisions as judgements."""

from collections.abc import Iterator
from itertools import combinations

import polars as pl
import sqlalchemy as sa

from samewise.formats.exchange.judgements import CANONICAL, VERDICTS, Judgement, Placed
from samewise.formats.exchange.parties import is_from_ftm
from samewise.formats.relationships.references import addressed
from samewise.formats.table import counted
from samewise.workspace.catalog import Catalog, time_text
from samewise.workspace.deciding.ledger import Groups, standing_decisions
from samewise.workspace.deciding.pairs import Asked
from samewise.workspace.operation import Operation
from samewise.workspace.relating.ends import records_with_ids
from samewise.workspace.store import tables

_WORDS = {verdict: word for word, verdict in VERDICTS.items()} | {
    "rekey": "positive",
    "parted": "negative",
}


def _records_meant(op: Operation, ids: list[str]) -> dict[str, list[int]]:
    """A bare id that several sources have means all of them only if they are FollowTheMoney."""
    names = [source.name for source in op.catalog.sources.values()]
    wanted = addressed(pl.DataFrame({"reference": ids}, {"reference": pl.String}), names)
    records = records_with_ids(op.catalog, wanted["target_id"].unique()).filter("is_live")
    found = wanted.join(records, left_on="target_id", right_on="id")
    found = found.filter((pl.col("source") == pl.col("target_source")).fill_null(True))
    in_ftm = pl.col("source").is_in(
        [n for n, source in op.reading.sources.items() if is_from_ftm(source)]
    )
    found = found.filter(in_ftm | pl.col("reference").is_unique())
    return dict(found.group_by("reference").agg(pl.col("number").sort()).iter_rows())


def asked_by(op: Operation, judgements: Placed) -> list[Asked]:
    """Ids that positive judgements connect are one thing, even through ids that no record has."""
    judged = [(place, own) for place, own in judgements if VERDICTS[own.judgement]]
    ids = list(dict.fromkeys(id_ for _, own in judged for id_ in own[:2]))
    meant, numbers, groups = (
        _records_meant(op, ids),
        {id_: at for at, id_ in enumerate(ids)},
        Groups(),
    )
    places: dict[str, str] = {}
    for place, (target, source, judgement, *_) in judged:
        if judgement == "positive":
            groups.join(numbers[target], numbers[source])
            places.setdefault(target, place)
            places.setdefault(source, place)
    first: dict[int, int] = {}  # each group's first record
    asked = []
    for id_ in ids:
        for record in meant.get(id_, ()):
            leader = first.setdefault(groups.of(numbers[id_])[0], record)
            asked += (
                [Asked(leader, record, "same", places[id_])]
                if leader != record and id_ in places
                else []
            )
    for place, (target, source, judgement, *_) in judged:
        a, b = (meant.get(i, [first.get(groups.of(numbers[i])[0], 0)])[0] for i in (target, source))
        is_moot = judgement == "unsure" and groups.together(numbers[target], numbers[source])
        if judgement != "positive" and a and b and not is_moot:
            asked.append(Asked(a, b, str(VERDICTS[judgement]), place))
    if unknown := [id_ for id_ in ids if id_ not in meant and not id_.startswith(CANONICAL)]:
        op.warnings.append(
            f"Skipped {counted(len(unknown), 'id')} that no one record has, "
            f"such as {unknown[0][:80]!r}."
        )
    return sorted(asked, key=lambda own: own.verdict == "unsure")


def judgements_of(catalog: Catalog, referents: pl.DataFrame) -> Iterator[Judgement]:
    """`referents` has `record, entity, referent` for the live records."""
    changed = catalog.db.scalar(
        sa.select(tables.events.c.at)
        .where(tables.events.c.at.is_not(None))
        .order_by(tables.events.c.number.desc())
        .limit(1)
    )
    merged = referents.unique(["entity", "referent"], maintain_order=True).filter(
        pl.col("entity").is_duplicated()
    )
    at = time_text(changed or 0)[:-1]
    for entity, referent in merged.select("entity", "referent").iter_rows():
        yield Judgement(CANONICAL + entity, referent, "positive", None, "samewise", at)
    decisions = standing_decisions(catalog.db)
    users = {
        row.number: row.who
        for row in catalog.rows(tables.events.c.number, (d.event for d in decisions))
    }
    named = referents.filter(pl.col("record").is_in([r for d in decisions for r in d.records]))
    names = dict(named.select("record", "referent").iter_rows())
    for decision in decisions:
        live = (next((names[r] for r in side if r in names), None) for side in decision.sides)
        for pair in combinations(dict.fromkeys(filter(None, live)), 2):
            yield Judgement(
                *pair,
                _WORDS[decision.verdict],
                None,
                users[decision.event],
                time_text(decision.at)[:-1],
            )
