import pytest

import samewise

ANN = "Annika,Vossberg,1971-03-04,av@tarn.org"
ANN_IN_FULL = "Annika,Vossberg,1971-03-04,av@tarn.org,(415) 555-2671"
OTTO = "Ottokar,Lindqvist,1958-11-23,ol@fjord.se"
OTTO_LATER = "Ottokar,Lindqvist,1990-06-17,otto90@brook.net"


def kinds(report):
    return [event.kind for event in report.first_changes]


@pytest.fixture
def merged(either, people, ids):
    """Two entities that a third record has joined. Gives their earlier ids and the event."""
    either.load(people(f"1,{ANN}"), source="a")
    either.load(
        people("1,Annika,Brandt,,,(415) 555-2671", "2,Annika,Brandt,,,(415) 555-2671"), source="b"
    )
    either.decide("b:1", "b:2", "same")
    before = ids(either)
    assert before["a:1"] != before["b:1"]
    report = either.load(people(f"1,{ANN_IN_FULL}", f"2,{ANN_IN_FULL}"), source="b", confirm=True)
    assert kinds(report) == ["merged"]
    return before["a:1"], before["b:1"], report.first_changes[0]


def test_ids_survive_reloads_reordering_and_rebuild(ws, bystanders, ids):
    ws.load(bystanders, source="a")
    before, log = ids(ws), ws.log()
    assert ws.load(bystanders.reverse().select(bystanders.columns[::-1]), source="a").event is None
    assert ws.log() == log
    assert ws.rebuild().entities == {}
    assert ids(ws) == before


def test_ids_survive_a_refit(ws, bystanders, people, ids):
    ws.load(people(f"1,{ANN}", f"2,{OTTO}"), source="a")
    before = ids(ws)
    assert ws.load(bystanders, source="crowd").refitted
    assert before.items() <= ids(ws).items()


def test_the_oldest_id_survives_a_merge_and_the_other_redirects(either, merged):
    older, younger, event = merged
    assert (event.entity, event.detail["retired"]) == (older, [younger])
    shown = either.show(younger)
    assert (shown.entity, shown.redirected_from) == (older, younger)
    assert shown.records == ["a:1", "b:1", "b:2"]
    assert [(m.retired, m.survivor, m.at) for m in shown.merges] == [(younger, older, event.at)]
    assert (shown.members[1].former_entity, shown.members[1].joined_at) == (younger, event.at)
    assert (younger, older) in either.export().redirects.rows()


def test_undoing_a_merge_gives_both_ids_back_for_good(either, merged, people, ids):
    older, younger, event = merged
    either.undo(event.event)
    for _ in range(2):
        assert [ids(either)[r] for r in ("a:1", "b:1", "b:2")] == [older, younger, younger]
        either.load(people(f"1,{ANN_IN_FULL}", f"2,{ANN_IN_FULL}", f"3,{OTTO}"), source="b")
        either.rebuild()
    with pytest.raises(samewise.DecisionError, match="already undone"):
        either.undo(event.event)


def test_an_undo_can_be_undone(either, merged, ids):
    older, _, event = merged
    either.undo(either.undo(event.event).event)
    assert ids(either)["b:1"] == older
    either.undo(event.event)
    assert ids(either)["b:1"] != older


def test_new_evidence_splits_and_the_largest_part_keeps_the_id(either, people, ids):
    either.load(people(f"1,{OTTO}", f"2,{OTTO}", f"3,{OTTO}"), source="a")
    entity = ids(either)["a:1"]
    report = either.load(people(f"1,{OTTO_LATER}", f"2,{OTTO}"), source="a")
    after = ids(either)
    assert after["a:2"] == after["a:3"] == entity != after["a:1"]
    assert kinds(report) == ["split", "created", "updated"]
    assert report.first_changes[0].detail["parts"] == [entity, after["a:1"]]


def test_of_equal_parts_the_unchanged_one_keeps_the_id(either, people, ids):
    either.load(people(f"1,{OTTO}", f"2,{OTTO}"), source="a")
    entity = ids(either)["a:1"]
    either.load(people(f"1,{OTTO_LATER}"), source="a")
    assert ids(either)["a:2"] == entity != ids(either)["a:1"]


def test_a_retired_id_follows_its_records_in_a_later_split(either, people, ids):
    either.load(people(f"1,{OTTO}", f"2,{OTTO}", f"3,{OTTO_LATER}"), source="a")
    before = ids(either)
    either.load(people(f"3,{OTTO}"), source="a")
    assert either.show(before["a:3"]).entity == before["a:1"]
    either.load(people(f"3,{OTTO_LATER}"), source="a")
    assert ids(either) == before


def test_a_removed_entity_is_a_tombstone_until_its_record_returns(either, people):
    either.load(people(f"1,{ANN}", f"2,{OTTO}"), source="a")
    entity = either.show("a:2").entity
    assert kinds(either.load(people(f"1,{ANN}"), source="a", replace=True)) == ["removed"]
    shown = either.show(entity)
    assert (shown.state, shown.records, shown.golden) == ("removed", [], {})
    assert shown.removed_at
    assert (entity, None) in either.export().redirects.rows()
    either.load(people(f"2,{OTTO}"), source="a")
    assert (either.show(entity).state, either.show(entity).records) == ("live", ["a:2"])


def test_an_id_does_not_pass_to_what_takes_over_a_records_id(either, people):
    either.load(people(f"1,{ANN}", "2,Ingrid,Halvorsen", "3,Piet,Okonkwo"), source="a")
    entity = either.show("a:1").entity
    report = either.load(people(f"1,{OTTO}", "2,Ingrid,Halvorsen", "3,Piet,Okonkwo"), source="a")
    assert "plainly different" in report.warnings[0]
    assert either.show("a:1").entity != entity
    assert either.show(entity).state == "removed"
    either.load(people(f"1,{ANN}"), source="a")
    assert either.show("a:1").entity == entity


def test_ids_mean_nothing_in_another_workspace(new_db, people):
    with samewise.Workspace(new_db()) as one, samewise.Workspace(new_db()) as other:
        for workspace in (one, other):
            workspace.load(people(f"1,{ANN}"), source="a")
        with pytest.raises(samewise.InputError, match="no record or entity"):
            other.show(one.show("a:1").entity)


@pytest.mark.parametrize("first", [True, False])
def test_undo_parts_records_that_met_on_arrival(either, people, ids, first):
    if not first:
        either.load(people(f"2,{ANN}"), source="a")
    (event,) = either.load(people(f"1,{ANN}", f"2,{ANN}"), source="a").first_changes
    assert "same: name" in event.why
    either.undo(event.event)
    assert ids(either)["a:1"] != ids(either)["a:2"]
    assert ids(either)["a:1" if first else "a:2"] == event.entity


def test_the_feed_is_read_from_a_cursor(ws, people):
    ws.load(people(f"1,{ANN}", f"2,{OTTO}"), source="a", why="first day")
    load, *created = ws.log()
    assert (load.kind, load.who, load.why) == ("load", "tester", "first day")
    assert [(e.kind, e.records, e.cause) for e in created] == [
        ("created", [r], 1) for r in ("a:1", "a:2")
    ]
    ws.load(people(f"1,{ANN_IN_FULL}"), source="a")
    _, updated = ws.log(after=created[-1].event)
    assert (updated.kind, updated.detail) == ("updated", {"changed": ["a:1"], "fields": ["phone"]})
    assert ws.log(after=1, limit=1) == created[:1]
    assert ws.log(entity="a:1") == [created[0], updated]


def test_undoing_a_wrong_rekey_leaves_no_id_with_a_stranger(either, people):
    either.load(people(f"x,{ANN}", f"y,{OTTO}"), source="a")
    ann, otto = (either.show(reference).entity for reference in ("a:x", "a:y"))
    either.load(people(f"y,{OTTO}"), source="a", replace=True)
    either.undo(either.rekey("a:x", "a:y").event)
    assert (either.show(ann).state, either.show("a:y").entity) == ("removed", otto)


@pytest.mark.parametrize("gone", ["x", "y"])
def test_undo_gives_a_removed_side_its_tombstone(either, people, ids, gone):
    rows = people(f"x,{ANN}", f"y,{OTTO}")
    either.load(rows, source="a")
    before, decision = ids(either), either.decide("a:x", "a:y", "same")
    either.load(rows.remove(id=gone), source="a", replace=True)
    either.undo(decision.event)
    assert either.show(before[f"a:{gone}"]).state == "removed"
    either.load(rows, source="a")
    assert ids(either) == before


def test_undo_finds_a_record_under_its_new_id(either, people):
    either.load(people(f"x,{ANN}", f"y,{OTTO}"), source="a")
    otto, decision = either.show("a:y").entity, either.decide("a:x", "a:y", "same")
    either.rekey("a:y", "z")
    either.load(people(f"x,{ANN}", f"z,{OTTO}"), source="a", replace=True)
    either.undo(decision.event)
    assert either.show(otto).records == ["a:z"]
