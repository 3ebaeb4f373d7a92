import polars as pl
import pytest

import samewise

ANN = "Annika,Vossberg,1971-03-04,av@tarn.org"
OTTO = "Ottokar,Lindqvist,1958-11-23,ol@fjord.se"
PIET = "Piet,Okonkwo,1985-07-30,po@delta.ng"


@pytest.fixture
def rows(people):
    return people(f"1,{ANN}", f"2,{ANN}", f"3,{OTTO}", f"4,{OTTO}", f"5,{PIET}")


@pytest.fixture
def loaded(either, rows):
    either.load(rows, source="a")
    return either


@pytest.fixture
def reviewing(ws, examples):
    ws.load(*examples)
    return ws


def test_same_joins_whole_entities_until_it_is_undone(loaded, people, ids):
    before = ids(loaded)
    decision = loaded.decide("a:4", "a:2", "same", why="one passport")
    loaded.load(people(f"6,{OTTO}"), source="a")
    loaded.rebuild()
    assert loaded.show(before["a:1"]).records == ["a:1", "a:2", "a:3", "a:4", "a:6"]
    (event,) = loaded.log(decision.event - 1, 1)
    assert (event.kind, event.records, event.why) == ("decide", ["a:4", "a:2"], "one passport")
    loaded.undo(decision.event)
    assert ids(loaded) == before | {"a:6": before["a:3"]}


def test_undoing_the_merge_undoes_the_decision_that_made_it(loaded, ids):
    before = ids(loaded)
    loaded.undo(loaded.decide("a:5", "a:3", "same").first_changes[0].event)
    assert ids(loaded) == before
    assert loaded.decide("a:5", "a:3", "same").entities == {"merged": 1}


def test_same_outlasts_the_record_that_was_named(loaded, rows):
    loaded.decide("a:1", "a:3", "same")
    loaded.load(rows[1:], source="a", replace=True)
    assert loaded.show("a:2").records == ["a:2", "a:3", "a:4"]


@pytest.mark.parametrize("verdict", ["different", "unsure"])
def test_entities_decided_apart_stay_apart(loaded, people, ids, verdict):
    loaded.decide("a:1", "a:3", verdict)
    alike = people(f"2,{ANN}", "4,Annika,Vossberg,1971-03-04,ol@fjord.se", f"5,{PIET}", f"6,{ANN}")
    loaded.load(alike, source="a", replace=True)
    assert ids(loaded)["a:2"] != ids(loaded)["a:4"]
    loaded.rebuild()
    assert ids(loaded)["a:2"] != ids(loaded)["a:4"]


def test_different_splits_an_entity_until_it_is_undone(loaded, ids):
    before = ids(loaded)
    decision = loaded.decide("a:1", "a:2", "different")
    assert decision.entities["split"] == 1
    assert loaded.decide("a:2", "a:1", "different").event is None
    loaded.undo(decision.event)
    assert ids(loaded) == before


@pytest.mark.parametrize(
    ("first", "second"), [("same", "different"), ("different", "same"), ("same", "unsure")]
)
def test_a_contradiction_is_refused_with_both_shown(loaded, first, second):
    earlier, log = loaded.decide("a:1", "a:3", first).event, loaded.log()
    with pytest.raises(
        samewise.DecisionError, match=rf"a:2 and a:4 .*event {earlier} \(tester.*a:1 and a:3"
    ):
        loaded.decide("a:2", "a:4", second)
    assert loaded.log() == log


def test_a_contradiction_is_found_along_a_chain(loaded):
    loaded.decide("a:1", "a:3", "same")
    loaded.decide("a:3", "a:5", "same")
    with pytest.raises(
        samewise.DecisionError, match=r"a:1 and a:3 are the same.*a:3 and a:5 are the same"
    ):
        loaded.decide("a:1", "a:5", "different")


def test_unsure_gives_way_to_a_firm_decision(loaded):
    loaded.decide("a:1", "a:3", "unsure")
    assert loaded.decide("a:2", "a:4", "same").entities == {"merged": 1}


def test_a_person_can_be_decided_to_be_a_company(loaded, frame, ids):
    loaded.load(frame("id,company\n1,Okonkwo Haulage Ltd"), source="firms")
    before = ids(loaded)
    decision = loaded.decide("a:3", "firms:1", "same")
    shown = loaded.show(before["a:3"])
    assert (shown.type, shown.records) == ("company", ["a:3", "a:4", "firms:1"])
    loaded.undo(decision.event)
    assert (loaded.show("a:3").type, ids(loaded)) == ("person", before)


def test_tasks_persist_until_decided(reviewing):
    first, second = reviewing.queue().tasks
    reviewing.rebuild()
    assert reviewing.queue().tasks == [first, second]
    decision = reviewing.decide(first.left, first.right, "unsure")
    reviewing.rebuild()
    assert [(t.left, t.right) for t in reviewing.queue().tasks] == [(second.left, second.right)]
    reviewing.undo(decision.event)
    assert len(reviewing.queue().tasks) == 2


def test_an_edited_review_is_imported_and_not_overwritten_before(reviewing, tmp_path, ids):
    before, review = ids(reviewing), tmp_path / "review.csv"
    edited = reviewing.export(tmp_path).review.with_columns(decision=pl.Series(["Same", "unsure"]))
    edited.write_csv(review, separator=";")
    with pytest.raises(samewise.OutputError, match="decide --file"):
        reviewing.export(tmp_path)
    imported = reviewing.import_decisions(review)
    assert (imported.entities, reviewing.queue().tasks) == ({"merged": 1}, [])
    assert reviewing.import_decisions(review).event is None
    reviewing.export(tmp_path)
    reviewing.undo(imported.event)
    assert ids(reviewing) == before


def test_an_import_is_all_or_nothing(loaded, write):
    log, header = loaded.log(), "left_source,left_id,right_source,right_id,decision\n"
    for last, message in [
        ("a,2,a,4,different", "row 2 says.*but an earlier row"),
        ("a,2,a,9,same", "no record a:9"),
    ]:
        with pytest.raises(samewise.DecisionError, match=message):
            loaded.import_decisions(write(f"{header}a,1,a,3,same\n{last}"))
    assert loaded.log() == log


def test_what_is_no_merge_or_decision_cannot_be_undone(loaded):
    for event, message in [(1, "neither a merge nor a decision"), (10**30, "no event")]:
        with pytest.raises(samewise.DecisionError, match=message):
            loaded.undo(event)


def new_ids(rows):
    return rows.with_columns(id="n" + pl.col("id"))


def test_rekey_before_the_load_keeps_entities_and_decisions(loaded, rows, ids):
    loaded.decide("a:1", "a:2", "different")
    before = ids(loaded)
    for old in rows["id"]:
        assert loaded.rekey(f"a:{old}", f"n{old}").event
    assert loaded.rekey("a:5", "a:n5").event is None
    assert loaded.show("a:n5").entity == before["a:5"]
    assert not loaded.load(new_ids(rows), source="a", replace=True).warnings
    loaded.rebuild()
    assert [ids(loaded)[f"a:n{n}"] for n in rows["id"]] == [before[f"a:{n}"] for n in rows["id"]]
    assert loaded.show("a:5").records == ["a:n5"]


def test_rekey_after_the_load_keeps_the_old_entity_and_can_be_undone(loaded, ids):
    before = ids(loaded)
    rekey = loaded.rekey("a:5", "a:1")
    assert ids(loaded)["a:1"] == before["a:5"]
    loaded.undo(rekey.event)
    assert ids(loaded) == before


def test_rekey_brings_back_the_entity_of_a_replaced_id(loaded, people, rows):
    entity = loaded.show("a:5").entity
    loaded.load(pl.concat([rows[:4], people("x,Pieter,Okon")]), source="a", replace=True)
    loaded.rekey("a:5", "a:x")
    assert loaded.show("a:x").entity == entity


@pytest.mark.parametrize("replace", [False, True])
def test_an_unannounced_change_of_ids_is_warned_of(loaded, rows, ids, replace):
    before = ids(loaded)
    report = loaded.load(new_ids(rows), source="a", replace=replace, confirm=True)
    assert "such as 1 as n1" in report.warnings[-1]
    assert ids(loaded)["a:n5"] == before["a:5"]


def test_a_global_id_joins_datasets(loaded):
    for name, company in [
        ("one", "Quillon Marine GmbH"),
        ("two", "QM Holding"),
        ("three", "Tarn AG"),
    ]:
        dataset = samewise.Dataset(name)
        for filler in range(30 if name == "one" else 0):
            dataset.emit(f"f{filler}", company=f"Filler {filler} Ltd")
        dataset.emit(dataset.make_slug("Q42", prefix="wd"), company=company)
        loaded.load(dataset)
    loaded.rebuild()
    assert loaded.show("one:wd-q42").records == ["one:wd-q42", "two:wd-q42", "three:wd-q42"]
    loaded.decide("one:wd-q42", "three:wd-q42", "different")
    assert loaded.show("three:wd-q42").records == ["three:wd-q42"]


def test_decisions_and_their_undoing_disturb_nothing_else(ws, crowd, ids):
    ws.load(
        crowd(300).select("id", "first_name", "address", last_name=pl.col("last_name").str.head(4)),
        source="a",
    )
    before = ids(ws)
    tasks = ws.queue(3).tasks
    for task in tasks:
        whole = {*ws.show(task.left).records, *ws.show(task.right).records}
        decision = ws.decide(task.left, task.right, "same")
        assert whole <= set(ws.show(task.left).records)
        ws.undo(decision.event)
    assert (len(tasks), ids(ws)) == (3, before)


def test_a_decision_that_others_imply_still_counts(loaded):
    first = loaded.decide("a:1", "a:3", "same")
    loaded.decide("a:3", "a:5", "same")
    assert loaded.decide("a:1", "a:5", "same").event
    loaded.undo(first.event)
    assert {"a:1", "a:5"} <= set(loaded.show("a:1").records)


def test_undo_brings_back_the_unsure_that_was_replaced(loaded):
    loaded.decide("a:1", "a:2", "unsure")
    loaded.undo(loaded.decide("a:1", "a:2", "different").event)
    assert loaded.show("a:1").records == ["a:1"]


def test_an_import_may_split_an_entity_and_rehome_a_part(loaded, write):
    rows = "a,1,a,2,different\na,2,a,5,different\na,1,a,5,same"
    loaded.import_decisions(write(f"left_source,left_id,right_source,right_id,decision\n{rows}"))
    assert loaded.show("a:1").records == ["a:1", "a:5"]


def test_a_late_rekey_puts_a_broken_decision_right(loaded, rows, people):
    loaded.decide("a:1", "a:2", "different")
    loaded.load(pl.concat([people(f"x,{ANN}"), rows[1:]]), source="a", replace=True)
    loaded.rekey("a:1", "a:x")
    assert loaded.show("a:2").records == ["a:2"]


def test_a_decision_on_an_id_that_looks_like_a_formula_is_not_overwritten(ws, people, write):
    ws.load(people(f"=1,{ANN}", f"2,{OTTO}"), source="a")
    review = write(
        "left_source,left_id,right_source,right_id,decision\na,'=1,a,2,same", "review.csv"
    )
    with pytest.raises(samewise.OutputError, match="would be lost"):
        ws.export(review.parent)
    ws.import_decisions(review)
    assert ws.export(review.parent).entities.height == 1
