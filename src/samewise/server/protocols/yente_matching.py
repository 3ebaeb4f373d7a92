"""Answer yente's queries."""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import cast

from fastapi import HTTPException

from samewise.api.workspace import Workspace
from samewise.formats.exchange.ftm_queries import QueryReader, types_meant
from samewise.formats.exchange.parties import Properties
from samewise.schema.errors import InputError
from samewise.schema.settings import BUILT_IN_TYPES
from samewise.server.limits import MAX_BATCH_MATCHES, MAX_MATCHES
from samewise.server.protocols import lookups
from samewise.server.protocols.yente_entities import shown_by_id
from samewise.server.protocols.yente_models import (
    YenteEntity,
    YenteExample,
    YenteExplanation,
    YenteOptions,
    YenteResponse,
    YenteResult,
)
from samewise.workspace.matching.results import Match, Matches

ALL_SOURCES = "default"
_BROADER = {"Company": ["Organization"], "PublicBody": ["Organization"]}


@lru_cache(32)
def _reader(fields: tuple[tuple[str, str], ...]) -> QueryReader:
    return QueryReader(dict(fields))


def _sources(workspace: Workspace, dataset: str, options: YenteOptions) -> list[str] | None:
    """None for all. A misspelt name is refused, since it would look like a clean result."""
    named = [dataset] * (dataset != ALL_SOURCES) + options.include_dataset
    if not (named or options.exclude_dataset):
        return None
    with workspace.snapshot() as catalog:
        known = [source.name for source in catalog.sources.values()]
    if unknown := [name for name in named if name not in (*known, ALL_SOURCES)]:
        raise HTTPException(404, f"there is no source {unknown[0]!r}; /catalog lists them")
    chosen = named if named and {*named} <= {*known} else known
    return [name for name in dict.fromkeys(chosen) if name not in options.exclude_dataset]


def _properties(example: YenteExample) -> Properties:
    found = {}
    for name, given in example["properties"].items():
        values = given if isinstance(given, list) else [given]
        texts = (lookups.as_text(own) for own in values if isinstance(own, str | int | float))
        if filled := list(filter(None, texts)):
            found[name] = filled
    return found


def _passes(entity: YenteEntity, options: YenteOptions) -> bool:
    schemas = {entity["schema"], *_BROADER.get(entity["schema"], ())}
    topics = entity["properties"].get("topics", ())
    return (
        schemas.isdisjoint(options.exclude_schema)
        and {entity["id"], *entity["referents"]}.isdisjoint(options.exclude_entity_ids)
        and (not options.topics or any(topic in topics for topic in options.topics))
        and entity["last_change"] >= (options.changed_since or "").rstrip("Z").partition(".")[0]
    )


def _explanations(match: Match, record: Properties) -> Iterator[tuple[str, YenteExplanation]]:
    for own in match.fields:
        field = lookups.field_of(own.field)
        yield (
            own.field,
            {
                "score": (own.similarity or 0.0) if own.bits is None else own.bits,
                "detail": own.level,
                "query": "; ".join(record.get(field, ())) or None,
                "candidate": match.golden.get(field),
            },
        )


def _result(
    match: Match, entity: YenteEntity, record: Properties, threshold: float | None
) -> YenteResult:
    score = lookups.score_of(match)
    # Typed clients drop the keys that they do not know, so the outcome is an explanation too.
    outcome = {"score": score, "detail": f"{match.outcome}: {match.reason}"}
    explanations = dict(_explanations(match, record)) | {"outcome": outcome}
    features = {name: own["score"] for name, own in explanations.items()}
    verdict = {
        "score": score,
        "match": match.outcome == "match" if threshold is None else score >= threshold,
        "outcome": match.outcome,
        "reason": match.reason,
        "features": features | {"name_score": match.name_score, "probability": match.score},
        "explanations": explanations,
    }
    return cast(YenteResult, {**entity, **verdict})


def responses(
    workspace: Workspace, dataset: str, examples: dict[str, YenteExample], options: YenteOptions
) -> dict[str, YenteResponse]:
    sources, fields = _sources(workspace, dataset, options), workspace.fields()

    @cache
    def reading(schema: str) -> tuple[list[str], QueryReader]:
        try:
            types = types_meant(schema, dict.fromkeys([*fields, *BUILT_IN_TYPES]))
        except InputError as error:
            raise HTTPException(400, str(error)) from error
        stored = [own for own in types if own in fields] or list(fields)[: len(types)]
        kinds = {name: kind for own in stored for name, kind in fields[own].items()}
        return types if sources != [] else [], _reader(tuple(kinds.items()))

    given, asked = list(map(_properties, examples.values())), []
    for example, properties in zip(examples.values(), given, strict=True):
        types, reader = reading(example["schema"])
        asked.append(lookups.Lookup(reader.record(properties), types))
    cutoff = min(options.cutoff, 1 if options.threshold is None else options.threshold)
    is_filtered = cutoff > lookups.LOWEST_SCORE or any(
        (options.exclude_schema, options.exclude_entity_ids, options.topics, options.changed_since)
    )
    # What a filter leaves out must not use up the limit.
    depth = min(MAX_MATCHES, MAX_BATCH_MATCHES // len(asked)) if is_filtered else options.limit
    found = lookups.look_up(workspace, asked, depth, sources)
    with workspace.snapshot() as catalog:
        entities = shown_by_id(catalog, {match.entity for own in found for match in own.matches})
    if is_filtered:
        entities = {id_: entity for id_, entity in entities.items() if _passes(entity, options)}

    def response(
        example: YenteExample, properties: Properties, lookup: lookups.Lookup, own: Matches
    ) -> YenteResponse:
        kept = [m for m in own.matches if m.entity in entities and lookups.score_of(m) >= cutoff]
        reader, is_cut = reading(example["schema"])[1], own.total > len(own.matches)
        return {
            "status": 200,
            "results": [
                _result(match, entities[match.entity], lookup.record, options.threshold)
                for match in kept[: options.limit]
            ],
            "total": {
                "value": len(kept) if is_filtered else own.total,
                "relation": "gte" if is_filtered and is_cut else "eq",
            },
            "query": {
                "id": example.get("id"),
                "schema": example["schema"],
                "properties": {name: list(values) for name, values in properties.items()},
            },
            "ignored": [name for name in properties if reader.header(name) in own.ignored],
        }

    answers = map(response, examples.values(), given, asked, found, strict=True)
    return dict(zip(examples, answers, strict=True))
