import json

import pytest

import samewise

DUMMY = "1AAAAAAAA11111111"


@pytest.fixture
def folder(fleet):
    fleet.closed(1, "ZELENKO LLC", vins=[DUMMY], added="13/01/2015")
    fleet.carrier(2, "HERON LLC", vins=[DUMMY], added="04/13/2025")
    fleet.carrier(3, "ORRIN LLC", added="01/02/2025", vins=["1FUJGLDR5CX123456"])
    return fleet.write()


def advise(asked):
    reply = {"placeholders": [], "date_formats": [], "date_order": "unknown", "date_reason": ""}
    if asked["field"] == "vin":
        reply["placeholders"] = [
            {"value": own, "reason": 'a "filler"\n'} for own in (DUMMY, "NOT SENT")
        ]
    if asked["field"] == "add_date":
        reply |= {
            "date_formats": ["DD/MM/YYYY", "MM/DD/YYYY"],
            "date_order": "mdy",
            "date_reason": "mixed",
        }
    return {"content": [{"type": "text", "text": json.dumps(reply)}]}


def test_only_approved_suggestions_apply(folder, claude, tmp_path):
    claude.advise, file = advise, tmp_path / "suggestions.toml"
    found = samewise.suggest(folder, file)
    assert [(own.field, own.ignore, own.date_order) for own in found.added] == [
        ("add_date", None, "mdy"),
        ("vin", DUMMY, None),
    ]
    with pytest.raises(samewise.InputError, match="day first or month first"):
        samewise.successors(folder, suggestions=file)
    file.write_text(file.read_text().replace("approved = false\n", "approved = true # seen\n", 1))
    assert len(samewise.successors(folder, suggestions=file)) == 1
    file.write_text(approved := file.read_text().replace("approved = false\n", "approved = true\n"))
    assert len(samewise.successors(folder, suggestions=file)) == 0

    again = samewise.suggest(folder, file)
    assert (again.added, again.llm.calls, again.llm.cached) == ([], 0, found.llm.calls)
    assert file.read_text() == approved


def test_it_sends_distinct_values_of_one_field_at_a_time_within_the_budget(
    folder, claude, tmp_path
):
    claude.advise, file = advise, tmp_path / "suggestions.toml"
    planned = samewise.suggest(folder, file, dry_run=True)
    assert (planned.llm.calls, claude.requests, file.exists()) == (4, [], False)
    assert {own.field: own.counts for own in planned.sent}["vin"] == {DUMMY: 2}
    assert samewise.suggest(folder, file, budget=1).llm.unasked == 3
    samewise.suggest(folder, file)
    sent = [json.loads(own["messages"][0]["content"].split("\n")[1]) for own in claude.requests]
    assert sorted(sent, key=str) == sorted(map(vars, planned.sent), key=str)
    assert "ZELENKO" not in str(sent)


def test_a_malformed_answer_suggests_nothing(folder, claude, tmp_path):
    claude.advise = lambda asked: {"content": [{"type": "text", "text": "{}"}]}
    found = samewise.suggest(folder, tmp_path / "s.toml")
    assert (found.added, found.llm.failures) == ([], {"malformed answer": 4})
