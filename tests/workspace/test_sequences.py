"""Random sequences of operations, checked against a plain model after every step."""

import random
from contextlib import suppress

import polars as pl
import pytest

import samewise

STEPS = 16
COLUMNS = "first_name", "last_name", "dob", "email", "phone"
PEOPLE = [
    ("Annika", "Vossberg", "1971-03-04", "av@tarn.org", "(415) 555-2671"),
    ("Annika", "Vossberg", "1999-12-20", "anni@brook.net", "(415) 555-2671"),
    ("Annika", "Brandt", "1971-03-04", "av@tarn.org", "(212) 555-8830"),
    ("Ottokar", "Lindqvist", "1958-11-23", "ol@fjord.se", "(212) 555-8830"),
    ("Piet", "Okonkwo", "1985-07-30", "po@delta.ng", "(312) 555-4419"),
]


class Model:
    def __init__(self, workspace, seed, others):
        self.ws, self.rng, self.others = workspace, random.Random(seed), others
        self.rows = {"a": {}, "b": {}}
        self.claims = set()  # every value that was ever loaded, with its source and time
        self.decisions = {}  # by event: the two records and the verdict
        self.feed, self.cursor, self.issued = {}, 0, set()
        self.next_id = 100

    def person(self):
        first, last, *details = self.rng.choice(PEOPLE)
        return first, last, *(value if self.rng.random() < 0.7 else None for value in details)

    def frame(self, source, ids):
        rows = [(id_, *self.rows[source][id_]) for id_ in ids]
        return pl.DataFrame(rows, dict.fromkeys(("id", *COLUMNS), pl.String), orient="row")

    def send(self, source, ids, **options):
        report = self.ws.load(self.frame(source, ids), source=source, confirm=True, **options)
        for id_ in [] if options else ids:
            claims = [
                c for c in self.ws.show(f"{source}:{id_}").claims if c.record == f"{source}:{id_}"
            ]
            assert {c.value for c in claims if c.current} >= {*self.rows[source][id_][2:]} - {None}
            self.claims |= {(c.source, c.value, c.first_seen) for c in claims}
        return report

    def references(self):
        return [f"{source}:{id_}" for source, rows in self.rows.items() for id_ in rows]

    def add(self):
        source, ids = (
            self.rng.choice("ab"),
            [str(self.next_id + n) for n in range(self.rng.randint(1, 3))],
        )
        self.next_id += 3
        self.rows[source] |= {id_: self.person() for id_ in ids}
        self.send(source, ids)

    def update(self):
        source, id_ = self.rng.choice(self.references()).split(":")
        self.rows[source][id_] = self.person()
        if self.send(source, [id_]).sources[0].removed:  # something else took the id over
            self.decisions = {e: d for e, d in self.decisions.items() if f"{source}:{id_}" not in d}

    def delete(self):
        source, id_ = self.rng.choice(self.references()).split(":")
        del self.rows[source][id_]
        self.send(source, list(self.rows[source]), replace=True)

    def decide(self):
        a, b = self.rng.sample(self.references(), 2)
        verdict = self.rng.choice(["same", "different", "unsure"])
        with suppress(samewise.DecisionError):
            if event := self.ws.decide(a, b, verdict).event:
                if verdict != "unsure":  # which may replace any that was
                    self.decisions = {e: d for e, d in self.decisions.items() if d[2] != "unsure"}
                self.decisions[event] = a, b, verdict

    def undo(self):
        log = self.ws.log(self.first_event)
        merges = [e for e in log if e.kind == "merged" or e.detail.get("added")]
        if not (events := [*self.decisions, *(e.event for e in merges)]):
            return
        event = self.rng.choice(events)
        with suppress(samewise.DecisionError):
            self.ws.undo(event)
            for undone in [event, *(e.cause for e in merges if e.event == event)]:
                self.decisions.pop(undone, None)

    def rebuild(self):
        self.ws.rebuild()

    def follow_feed(self):
        for event in self.ws.log(self.cursor):
            assert event.event == self.cursor + 1
            self.cursor = event.event
            if event.kind == "created":
                assert event.entity not in self.feed
            if event.kind in ("created", "merged", "updated"):
                self.feed[event.entity] = set(event.records)
            for retired in (
                [event.entity] if event.kind == "removed" else event.detail.get("retired", [])
            ):
                self.feed.pop(retired, None)

    def check(self):
        clusters = self.ws.export().clusters.rows()
        entity_of = {f"{source}:{id_}": entity for source, id_, entity in clusters}
        assert {r for r in entity_of if not r.startswith("crowd")} == set(self.references())
        self.follow_feed()
        assert {r: entity for entity, records in self.feed.items() for r in records} == entity_of
        self.issued |= {entity_of[reference] for reference in self.references()}
        for a, b, verdict in self.decisions.values():
            if a in entity_of and b in entity_of:
                assert (entity_of[a] == entity_of[b]) == (verdict == "same")

    def check_ids_and_claims(self):
        shown = [self.ws.show(entity) for entity in self.issued]
        for entity in shown:
            assert set(entity.records) == self.feed.get(entity.entity, set())
            assert (entity.state == "live") == bool(entity.records)
            claimed = {(claim.record, claim.value) for claim in entity.claims if claim.current}
            assert {(own.record, own.value) for own in entity.golden.values()} <= claimed
        assert self.claims <= {
            (c.source, c.value, c.first_seen) for entity in shown for c in entity.claims
        }

    def run(self, actions):
        if self.others:
            self.ws.load(self.others)
        self.add()
        self.first_event = self.ws.log(None, 1)[0].cause
        for step in range(STEPS):
            self.check()
            getattr(self, self.rng.choice(actions) if len(self.references()) > 3 else "add")()
            if step % 8 == 7:
                self.check()
                self.check_ids_and_claims()
        self.check()
        self.check_ids_and_claims()


@pytest.fixture
def model(request, ws, bystanders, seed):
    """Beside a crowd, loads are incremental; alone, they refit."""
    return Model(ws, request.node.name, {"crowd": bystanders} if seed % 3 != 1 else {})


def test_no_claim_id_or_decision_is_lost(model):
    model.run(
        [
            "add",
            "update",
            "update",
            "delete",
            "decide",
            "decide",
            "decide",
            "undo",
            "undo",
            "rebuild",
        ]
    )


def test_rebuild_gives_what_resolve_gives(model, groups):
    model.run(["add", "update", "delete"])
    model.rebuild()
    sources = {
        source: model.frame(source, list(rows)) for source, rows in model.rows.items() if rows
    }
    assert groups(model.ws) == groups(samewise.resolve(model.others | sources))
