"""Answer reconciliation queries and data extension queries."""

from collections import defaultdict

from fastapi import HTTPException

from samewise.api.workspace import Workspace
from samewise.server.limits import MAX_BATCH_MATCHES
from samewise.server.protocols import lookups
from samewise.server.protocols import reconciliation_models as models
from samewise.server.protocols.reconciliation_terms import RECORDS, SOURCES, description, named
from samewise.server.sizes import check_size
from samewise.workspace.matching.results import Match
from samewise.workspace.reading.headlines import Headline, headlines
from samewise.workspace.reading.identifying import live_entities, records_of

_MARKS = {"match": "", "review": "To review", "vetoed": "Vetoed", "name_only": "Name only"}
_FULL_SCORE = 100  # as OpenRefine's users know it


def _record(query: models.ReconciliationQuery) -> dict[str, list[str]]:
    conditions = [(own["pid"], own["v"]) for own in query.get("properties") or ()]
    record = defaultdict(list)
    for header, given in [("name", query.get("query")), *conditions]:
        for own in given if isinstance(given, list) else [given]:
            value = own.get("name") or own["id"] if isinstance(own, dict) else own
            if value is not None and (text := lookups.as_text(value)):
                record[header].append(text)
    return dict(record)


def _types(query: models.ReconciliationQuery, known: list[str]) -> list[str | None]:
    if not (given := query.get("type")):
        return [None]
    wanted = {own.lower() for own in ([given] if isinstance(given, str) else given)}
    return [own for own in known if own.lower() in wanted]


def _candidate(match: Match, is_certain: bool) -> models.Candidate:
    features: dict[str, bool | float] = {
        "name_score": match.name_score,
        "probability": match.score,
        **{f"is_{outcome}": match.outcome == outcome for outcome in _MARKS},
        **{
            f"field:{own.field}": own.similarity or 0.0 if own.bits is None else own.bits
            for own in match.fields
        },
    }
    return {
        "id": match.entity,
        "name": match.name or match.entity,
        "description": " · ".join(filter(None, [_MARKS[match.outcome], description(match.golden)])),
        "type": [named(match.type)],
        "score": round(lookups.score_of(match) * _FULL_SCORE, 2),
        "match": is_certain,
        "features": [{"id": name, "value": value} for name, value in features.items()],
    }


def _candidates(matches: list[Match], limit: int) -> list[models.Candidate]:
    is_alone = sum(match.outcome == "match" for match in matches) == 1
    return [_candidate(own, is_alone and own.outcome == "match") for own in matches[:limit]]


def _identified(entity: Headline) -> Match:
    return Match(entity.entity, entity.type, entity.name, "", "match", 1, 1, "", [], entity.golden)


def reconciled(workspace: Workspace, batch: models.Batch) -> dict[str, models.Candidates]:
    known = list(workspace.fields())
    limits = [query.get("limit") or lookups.USUAL_LIMIT for query in batch.values()]
    check_size(len(limits), max(limits, default=0))
    asked = [lookups.Lookup(_record(query), _types(query, known)) for query in batch.values()]
    texts = [own.record.get("name", [""])[0] for own in asked]
    with workspace.snapshot() as catalog:
        meant = live_entities(catalog, texts)
        entities = headlines(catalog, meant.values())
    # With a limit of one, a second match must still be seen.
    found = lookups.look_up(workspace, asked, max([2, *limits]))
    matches = (
        [_identified(entities[meant[text]])] if text in meant else own.matches
        for text, own in zip(texts, found, strict=True)
    )
    results = zip(batch, map(_candidates, matches, limits, strict=True), strict=True)
    return {key: {"result": candidates} for key, candidates in results}


def extended(workspace: Workspace, query: models.ExtensionQuery) -> models.Extension:
    """An id that is unknown, or whose entity is gone, has no values."""
    wanted = [own["id"] for own in query["properties"]]
    if len(query["ids"]) * len(wanted) > MAX_BATCH_MATCHES:
        raise HTTPException(413, f"ids times properties may be at most {MAX_BATCH_MATCHES:,}")
    with workspace.snapshot() as catalog:
        meant = live_entities(catalog, query["ids"])
        entities, records = headlines(catalog, meant.values()), records_of(catalog, meant.values())

    def row(id_: str) -> dict[str, list[dict[str, str]]]:
        values: dict[str, list[str]] = {}
        if number := meant.get(id_):
            values = {field: [value] for field, value in entities[number].golden.items()}
            values[RECORDS] = [f"{source}:{record}" for source, record in records[number]]
            values[SOURCES] = sorted({source for source, _ in records[number]})
        return {name: [{"str": value} for value in values.get(name, ())] for name in wanted}

    return {"meta": list(map(named, wanted)), "rows": {id_: row(id_) for id_ in query["ids"]}}
