"""Tell events in plain sentences, which stay short however many records they name."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import sqlalchemy as sa

from samewise.workspace.catalog import ERASED, Catalog, Row, time_text
from samewise.workspace.reading.wording import loaded_words
from samewise.workspace.store import tables

_LISTED = 3
_OF_RECORDS = {"added": "gained", "dropped": "lost", "changed": "new values in"}
_DECISIONS = {
    "same": ("Decided that", "are the same"),
    "different": ("Decided that", "are different"),
    "unsure": ("Was unsure whether", "are the same"),
    "rekey": ("Said that", "are one record under two ids"),
}
_UNDOABLE = tables.decisions, tables.picks, tables.verdicts, tables.lead_verdicts
_ANSWERS = "approve", "reject"  # to a held change. Only the log says whether one stands
_ABOUT_RECORDS = "decide", "rekey", "verdict", "pick", *_ANSWERS
_EVENTS = tables.events.c


class Mention(NamedTuple):
    """A part of a sentence."""

    text: str
    kind: str = "words"  # or record, entity or event, which `text` then names


_Parts = list[str | Mention]


@dataclass(frozen=True)
class Entry:
    event: int
    kind: str
    at: str
    who: str
    sentence: list[Mention]
    reason: str | None  # the engine's, for a change to an entity
    note: str | None  # that came with the operation
    cause: int
    cause_kind: str
    entity: str | None
    name: str | None  # today's, of that entity
    about: list[str]  # for a decision, today's names of the entities of its records
    stands: bool  # it is a decision that can be undone
    undone_by: int | None


def _counted(count: int, one: str) -> str:
    return f"{count:,} {one}{'s' * (count != 1)}"


def _listed(items: Sequence[str | Mention], count: int) -> _Parts:
    shown = [*items, *([f"{count - len(items):,} more"] * (count > len(items)))]
    gaps = ["", *[", "] * (len(shown) - 2), " and "]
    return [part for own in zip(gaps, shown, strict=False) for part in own]


def _clauses(clauses: list[_Parts]) -> _Parts:
    return [part for clause in clauses for part in ("; ", *clause)][1:]


class _Teller:
    def __init__(self, catalog: Catalog, rows: Sequence[Row]) -> None:
        self._catalog = catalog
        self._records = {row.number: json.loads(row.records or "[]") for row in rows}
        self._details = {row.number: json.loads(row.detail or "{}") for row in rows}
        changed = (own.get(key, []) for own in self._details.values() for key in _OF_RECORDS)
        lists = (*self._records.values(), *changed)
        self._names = catalog.references(record for own in lists for record in own[:_LISTED])

    def _named(self, records: list[int]) -> _Parts:
        names = [self._names[record] for record in records[:_LISTED]]
        return _listed([n if n == ERASED else Mention(n, "record") for n in names], len(records))

    def _entities(self, numbers: list[int]) -> _Parts:
        ids = [Mention(self._catalog.entity_id(own), "entity") for own in numbers[:_LISTED]]
        return _listed(ids, len(numbers))

    def _changes(self, detail: dict[str, Any]) -> Iterator[_Parts]:
        if retired := detail.get("retired"):
            yield ["merged with ", *self._entities(retired)]
        for key, words in _OF_RECORDS.items():
            if detail.get(key):
                yield [f"{words} ", *self._named(detail[key])]
        if fields := [field.replace("_", " ") for field in detail.get("fields", [])]:
            yield ["its ", *_listed(fields[:_LISTED], len(fields)), " changed"]
        if detail.get("relationships"):
            yield ["its owners, directors or staff changed"]

    def _of_entity(self, kind: str, records: list[int], detail: dict[str, Any]) -> _Parts:
        match kind:
            case "created":
                return ["created from ", *self._named(records)]
            case "split":
                return ["split into ", *self._entities(detail["parts"])]
            case "removed":
                return _clauses([["removed"], *self._changes(detail)])
        return _clauses(list(self._changes(detail))) or ["updated"]

    def _of_decision(self, named: _Parts, detail: dict[str, Any]) -> _Parts:
        before, after = _DECISIONS.get(detail["verdict"], _DECISIONS["different"])
        return [f"{before} ", *named, f" {after}"]

    def _of_operation(self, kind: str, records: list[int], detail: dict[str, Any]) -> _Parts:
        named, field = self._named(records), detail.get("field", "").replace("_", " ")
        settings = " with new settings" * detail.get("new_settings", False)
        sources = [f"{own['name']} ({loaded_words(own)})" for own in detail.get("sources", [])]
        match kind:
            case "load":
                said = ["Loaded ", *_listed(sources[:_LISTED], len(sources)), settings]
            case "rebuild":
                said = [f"Resolved every record again{settings}"]
            case "decide" if detail.get("split_off"):
                said = ["Split off ", *self._named(records[:1])]
            case "decide" | "rekey":
                said = self._of_decision(named, detail)
            case "import":
                said = [f"Imported {_counted(detail['decisions'], 'decision')}"]
            case "adjudicate":
                said = [f"Asked the LLM about {_counted(detail['verdicts'], 'pair')}"]
            case "verdict":
                said = ["The LLM holds ", *named, f" to be {detail['answer']}"]
            case "pick" if field == "share":
                said = ["Settled a disputed share in ", *named]
            case "pick":
                said = [f"Picked the {field} of ", *named]
            case "approve" | "reject":
                answer = "Approved" if kind == "approve" else "Rejected"
                said = [
                    f"{answer} a change to the {field}",
                    " of " * bool(records),
                    *self._named(records[-1:]),
                ]
            case "undo":
                said = ["Undid event ", Mention(str(detail["event"]), "event")]
            case "remove":
                said = ["Removed ", *named]
            case "erase":
                said = [f"Erased {_counted(len(records), 'record')}"]
            case "sweep":
                said = [f"Kept {_counted(detail['leads'], 'successor lead')}"]
            case "judge":
                lead = f"{detail['predecessor']} to {detail['successor']}"
                said = [f"Marked the lead from {lead} as {detail['verdict']}"]
            case _:
                said = [f"{kind.capitalize()} ", *named]
        return said

    def subjects(self, row: Row) -> list[int]:
        """The records that a decision was about. An erased one must not lead to a name."""
        records = self._records[row.number][:2] if row.kind in _ABOUT_RECORDS else []
        return [record for record in records if self._names[record] != ERASED]

    def sentence(self, row: Row, answer: Row | None) -> list[Mention]:
        records, detail = self._records[row.number], self._details[row.number]
        if row.kind == "verdict":
            is_same = answer and answer.same
            detail["answer"] = "the same" if is_same else "different" if answer else ERASED
        tell = self._of_operation if row.entity is None else self._of_entity
        parts = tell(row.kind, records, detail)
        return [Mention(part) if isinstance(part, str) else part for part in parts if part]


def _undos_of_answers(catalog: Catalog, rows: Sequence[Row]) -> dict[int, int | None]:
    """For each approval and rejection among these, the event that undid it."""
    if not (answers := [row.number for row in rows if row.kind in _ANSWERS]):
        return {}
    later = sa.select(_EVENTS.number, _EVENTS.detail).where(
        _EVENTS.number > min(answers), _EVENTS.kind == "undo"
    )
    undos = {json.loads(detail)["event"]: number for number, detail in catalog.db.execute(later)}
    return {event: undos.get(event) for event in answers}


def narrate(catalog: Catalog, rows: Sequence[Row]) -> list[Entry]:
    """For rows of the log."""
    teller, own = _Teller(catalog, rows), [row.number for row in rows if row.entity is None]
    causes = {r.number: r for r in catalog.rows(tables.events.c.number, {r.cause for r in rows})}
    decided = {r.event: r for t in (_UNDOABLE if own else ()) for r in catalog.rows(t.c.event, own)}
    undos = {event: row.undone_by for event, row in decided.items()}
    undos |= _undos_of_answers(catalog, rows)
    entity_of = catalog.entities_of({record for row in rows for record in teller.subjects(row)})
    named = {*(row.entity for row in rows), *entity_of.values()} - {None}
    entities = catalog.rows(tables.entities.c.number, named)
    names = {row.number: json.loads(row.golden or "{}").get("name") for row in entities}
    return [
        Entry(
            event=row.number,
            kind=row.kind,
            at=time_text(cause.at),
            who=cause.who,
            sentence=teller.sentence(row, decision),
            reason=None if row.entity is None else row.why,
            note=cause.why,
            cause=row.cause,
            cause_kind=cause.kind,
            entity=None if row.entity is None else catalog.entity_id(row.entity),
            name=names.get(row.entity),
            about=list(filter(None, map(names.get, dict.fromkeys(subjects)))),
            stands=row.number in undos and undos[row.number] is None,
            undone_by=undos.get(row.number),
        )
        for row in rows
        for cause, decision in [(causes[row.cause], decided.get(row.number))]
        for subjects in [map(entity_of.get, teller.subjects(row))]
    ]
