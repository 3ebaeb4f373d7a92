"""Record that two records are the same, different or unsure, or that one id replaces another."""

from typing import NamedTuple

import sqlalchemy as sa

from samewise.formats.decisions import Decision, unguarded
from samewise.schema.errors import DecisionError, InputError
from samewise.schema.limits import MAX_STORED_ID_BYTES
from samewise.schema.references import readings_of
from samewise.workspace.catalog import Catalog, Row, time_text
from samewise.workspace.changes import Changes
from samewise.workspace.deciding.ledger import JOINING, Ledger, Standing, standing_decisions
from samewise.workspace.operation import Operation
from samewise.workspace.store import tables
from samewise.workspace.store.queries import among, next_number

_WORDING = {
    "same": "are the same",
    "different": "are different",
    "unsure": "stay apart, being unsure",
    "rekey": "are one record under two ids",
    "parted": "stay apart, their merge being undone",
}
_SHOWN_DECISIONS = 5


class Asked(NamedTuple):
    left: int
    right: int
    verdict: str
    place: str = ""


def _statement(catalog: Catalog, records: list[int], verdict: str) -> str:
    names = catalog.references(records[:2])
    return f"{' and '.join(names[record] for record in records[:2])} {_WORDING[verdict]}"


def contradiction(op: Operation, wanted: str, earlier: list[Standing]) -> DecisionError:
    shown = earlier[:_SHOWN_DECISIONS]
    events = {
        row.number: row for row in op.catalog.rows(tables.events.c.number, (d.event for d in shown))
    }
    said = [
        (f"event {row.number} ({row.who}, {time_text(row.at)[:10]})" if row else "an earlier row")
        + f" says that {_statement(op.catalog, decision.named, decision.verdict)}"
        for decision in shown
        for row in [events.get(decision.event)]
    ]
    return DecisionError(f"{wanted}, but {', and '.join(said)}. Undo that first if it is wrong")


def revoke(op: Operation, events: list[int], by: int) -> None:
    if events:
        update = sa.update(tables.decisions).where(among(op.db, tables.decisions.c.event, events))
        op.db.execute(update.values(undone_by=by))


def _open_ledger(op: Operation, pairs: list[Asked], entity_of: dict[int, int]) -> Ledger:
    """Two records that are about to be parted no longer speak for the entity that they share."""
    splitting = [
        p for p in pairs if p.verdict not in JOINING and entity_of[p.left] == entity_of[p.right]
    ]
    loose = {record for pair in splitting for record in pair[:2]}
    members = op.catalog.live_members(set(entity_of.values())).values()
    return Ledger(
        standing_decisions(op.db), ([r for r in own if r not in loose] for own in members)
    )


def _superseded(op: Operation, ledger: Ledger, asked: Asked, is_one: bool) -> list[Standing]:
    """The unsure decisions that this one replaces. Raises if it contradicts a firm one."""
    a, b, verdict, place = asked
    parting = ledger.parting(a, b, whole_entities=verdict != "rekey")
    against = [decision for decision in parting if decision.verdict != "unsure"]
    if verdict not in JOINING:
        joining = ledger.chain(a, b) or (ledger.spanning(a, b) if is_one else [])
        against = joining or (against if verdict == "unsure" else [])
    if against:
        wanted = f"{place or 'this'} says that {_statement(op.catalog, [a, b], verdict)}"
        raise contradiction(op, wanted, against)
    return [] if verdict == "unsure" else [d for d in parting if d.verdict == "unsure"]


def _side(ledger: Ledger, record: int) -> list[int]:
    """The record, and then the rest of its entity that no decision binds to it yet."""
    members = ledger.entities.of(record)
    if len(members) == len(ledger.declared.of(record)):
        return [record]
    return [record, *(other for other in members if not ledger.declared.together(other, record))]


def decide_pairs(op: Operation, pairs: list[Asked]) -> Changes | None:
    """Store them all, or raise. A lone one is the operation's own event. None if all are known."""
    entity_of = op.catalog.entities_of(record for pair in pairs for record in pair[:2])
    ledger, made, changes = _open_ledger(op, pairs, entity_of), [], Changes()
    replaced: dict[int, list[Standing]] = {}
    for asked in pairs:
        a, b, verdict, place = asked
        if a == b:
            raise DecisionError(f"{place or 'this'} names one record twice")
        if ledger.has(a, b, verdict):
            continue
        is_one = ledger.entities.together(a, b) or entity_of.get(a, 0) == entity_of.get(b)
        event = op.reserve(1) if pairs[1:] else op.number
        replaced[event] = _superseded(op, ledger, asked, is_one)
        sides = [[r] if is_one or verdict == "rekey" else _side(ledger, r) for r in (a, b)]
        made.append(Standing(event, verdict, sides, op.now))
        for decision in replaced[event]:
            del ledger.decisions[decision.event]
        ledger.add(made[-1])
        changes.touched += [record for d in (made[-1], *replaced[event]) for record in d.records]
    if not made:
        return None
    op.db.execute(sa.insert(tables.decisions), [decision.stored() for decision in made])
    events = [
        op.event(d.event, "rekey" if d.verdict == "rekey" else "decide", d.named, verdict=d.verdict)
        for d in made
    ]
    op.db.execute(sa.insert(tables.events), events)
    for event, earlier in replaced.items():
        revoke(op, [decision.event for decision in earlier], by=event)
    if pairs[1:]:
        op.log("import", decisions=len(made))
    return changes


def split_off(op: Operation, record: int) -> Changes:
    """A decision that the record is different from all the rest of its entity."""
    (members,) = op.catalog.live_members(op.catalog.entities_of([record]).values()).values()
    name = op.catalog.references([record])[record]
    if not (rest := [other for other in members if other != record]):
        raise DecisionError(f"{name} is the only record of its entity")
    ledger = Ledger(standing_decisions(op.db))
    binding = (d for d in ledger.decisions.values() if d.joins and record in d.records)
    if against := [decision for decision in binding if {*decision.records} & {*rest}]:
        raise contradiction(op, f"this would split {name} off", against)
    decision = Standing(op.number, "different", [[record], rest], op.now)
    op.db.execute(sa.insert(tables.decisions), decision.stored())
    op.log("decide", decision.named, verdict="different", split_off=True)
    return Changes(touched=members, restored={op.catalog.entities_of([record])[record]: rest})


def asked_in(catalog: Catalog, decisions: list[Decision]) -> list[Asked]:
    addresses = [side for decision in decisions for side in (decision.left, decision.right)]
    bare = list(map(unguarded, addresses))
    found = {
        a: row.number for a, row in catalog.located(addresses + bare).items() if row.state == "live"
    }
    records = [found.get(a) or found.get(b, 0) for a, b in zip(addresses, bare, strict=True)]
    if not all(records):
        at = records.index(0)
        raise DecisionError(
            f"{decisions[at // 2].place}: there is no record {':'.join(addresses[at])}"
        )
    return [
        Asked(left, right, decision.verdict, decision.place)
        for decision, left, right in zip(decisions, records[::2], records[1::2], strict=True)
    ]


def _expected_record(op: Operation, old: Row, reference: str) -> int:
    """The record with the new id; one is entered in advance if it has not been loaded yet."""
    addressed = readings_of(reference, [source.name for source in op.catalog.sources.values()])[0]
    name, written = addressed[-1] if addressed else (op.catalog.sources[old.source].name, reference)
    new_id = written.strip()
    address = name, new_id
    if found := op.catalog.located([address]).get(address):
        return int(found.number)
    if not 0 < len(new_id.encode()) <= MAX_STORED_ID_BYTES or "\0" in new_id:
        raise InputError(f"an id has 1 to {MAX_STORED_ID_BYTES:,} bytes of text")
    if ":" in reference and not addressed:
        raise InputError(
            f"there is no source {reference.partition(':')[0]!r}; write NEW as SOURCE:ID"
        )
    source, number = op.catalog.source_named(name), next_number(op.db, tables.records)
    assert source
    row = {"number": number, "source": source.number, "id": new_id, "state": "expected"}
    unknown = dict.fromkeys(("digest", "gist", "created_at", "changed_at", "seen_at"), 0)
    op.db.execute(sa.insert(tables.records), row | unknown | {"has_own_id": True})
    return number


def rekey(op: Operation, old: str, new: str) -> Changes | None:
    earlier = op.catalog.record(old)
    later = _expected_record(op, earlier, new)
    if later == earlier.number:
        return None
    if changes := decide_pairs(op, [Asked(earlier.number, later, "rekey")]):
        changes.predecessors[later] = earlier.number
        changes.kept_entity = op.catalog.entities_of([earlier.number]).get(earlier.number)
    return changes
