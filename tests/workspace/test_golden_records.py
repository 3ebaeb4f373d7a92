import pytest

import samewise

HEADER = "id,company,registration_number,phone\n"
HAMBURG, BREMEN, KIEL = "+49 40 7712 0931", "+49 421 5590 318", "+49 431 2208 764"


@pytest.fixture
def load(ws, frame):
    def load_one(source, phone, id_="1", **settings):
        rows = frame(f"{HEADER}{id_},Quillon Marine GmbH,HRB 481516,{phone}")
        return ws.load(rows, source=source, config=samewise.Settings(**settings))

    return load_one


def phone(ws):
    return ws.show("a:1").golden["phone"]


def test_claims_keep_their_times_through_updates_and_merges(ws, load):
    load("a", HAMBURG)
    (first,) = (c for c in ws.show("a:1").claims if c.field == "phone")
    load("a", HAMBURG)
    load("a", BREMEN)
    load("b", KIEL)
    claims = {(c.record, c.value): c for c in ws.show("a:1").claims}
    old, new, name = (claims["a:1", v] for v in (HAMBURG, BREMEN, "Quillon Marine GmbH"))
    assert first.first_seen == old.first_seen < old.last_seen < new.first_seen
    assert (name.first_seen, name.last_seen) == (old.first_seen, new.last_seen)
    assert (old.current, new.current, claims["b:1", KIEL].source) == (False, True, "b")


@pytest.mark.parametrize(("trust", "source"), [(0.51, "c"), (0.5, "a"), (0.49, "a")])
def test_trust_comes_before_agreement(ws, load, trust, source):
    load("a", HAMBURG)
    load("b", HAMBURG)
    load("c", BREMEN, sources={"c": {"trust": trust}})
    assert (phone(ws).source, phone(ws).record, phone(ws).trust) == (
        source,
        f"{source}:1",
        max(trust, 0.5),
    )


@pytest.mark.parametrize(
    ("prefer", "record"), [("agreement", "a:1"), ("completeness", "c:1"), ("recency", "d:1")]
)
def test_what_wins_among_equal_trust_is_a_setting(ws, load, prefer, record):
    for source, number in zip("abcd", [HAMBURG, HAMBURG, f"{BREMEN}00", KIEL], strict=True):
        load(source, number, fields={"phone": {"prefer": [prefer]}})
    assert phone(ws).record == record


def test_a_conflict_waits_for_a_pick_and_reopens_on_a_new_value(ws, load):
    load("a", HAMBURG, fields={"phone": {"significant": True}})
    load("b", "0049 (40) 77120931")
    assert not phone(ws).disputed
    load("c", BREMEN)
    (conflict,) = ws.queue().conflicts
    assert (phone(ws).disputed, len(conflict.claims)) == (True, 3)
    assert ws.export().entities["disputed"].to_list() == ["phone"]
    pick = ws.pick("c:1", "phone")
    ws.rebuild()
    assert (phone(ws).value, phone(ws).disputed, ws.queue().conflicts) == (BREMEN, False, [])
    ws.undo(pick.event)
    assert (phone(ws).value != BREMEN, phone(ws).disputed) == (True, True)
    ws.pick("c:1", "phone")
    load("d", KIEL)
    assert phone(ws).disputed


def test_a_pick_needs_a_conflict_and_a_value(ws, load):
    load("a", HAMBURG, fields={"phone": {"significant": True}})
    with pytest.raises(samewise.DecisionError, match="no conflict"):
        ws.pick("a:1", "phone")
    load("b", BREMEN)
    load("c", "n/a")
    with pytest.raises(samewise.DecisionError, match="no usable value"):
        ws.pick("c:1", "phone")


def test_a_missing_value_that_the_source_supplies_is_a_gap(ws, load):
    load("a", "n/a", sources={"a": {"supplies": ["phone", "name"]}})
    load("b", "")
    assert [(gap.record, gap.field) for gap in ws.queue().gaps] == [("a:1", "phone")]
    assert ws.show("b:1").gaps == ws.queue().gaps
    load("a", HAMBURG)
    assert ws.queue().gaps == []


def test_changes_are_applied_at_once_by_default(ws, load):
    load("a", HAMBURG)
    load("a", BREMEN)
    (mutation,) = ws.show("a:1").mutations
    assert (mutation.old, mutation.new, mutation.state) == (HAMBURG, BREMEN, "applied")
    assert (phone(ws).value, ws.queue().mutations) == (BREMEN, [])


@pytest.fixture
def held(ws, load):
    load("a", HAMBURG, fields={"phone": {"hold": True}})
    load("a", BREMEN)
    ws.rebuild()
    (mutation,) = ws.queue().mutations
    assert (phone(ws).value, mutation.new) == (HAMBURG, BREMEN)
    return mutation.mutation


def test_a_held_change_waits_for_approval(ws, held):
    approval = ws.approve(held)
    assert (approval.entities, ws.rebuild().entities, phone(ws).value) == (
        {"updated": 1},
        {},
        BREMEN,
    )
    with pytest.raises(samewise.DecisionError, match="already approved"):
        ws.reject(held)
    ws.undo(approval.event)
    assert (phone(ws).value, [m.mutation for m in ws.queue().mutations]) == (HAMBURG, [held])


def test_a_rejected_change_is_not_proposed_again(ws, held, load):
    ws.reject(held)
    ws.rebuild()
    assert (phone(ws).value, ws.queue().mutations) == (HAMBURG, [])
    load("a", KIEL)
    assert [m.new for m in ws.queue().mutations] == [KIEL]


def test_a_held_change_lapses_when_the_data_moves_on(ws, held, load):
    load("a", HAMBURG)
    assert ws.queue().mutations == []


def test_a_held_value_leaves_with_its_record(ws, load):
    load("a", HAMBURG, fields={"phone": {"hold": True}}, sources={"b": {"trust": 0.9}})
    load("b", BREMEN)
    ws.approve(ws.queue().mutations[0].mutation)
    ws.decide("a:1", "b:1", "different")
    assert phone(ws).value == HAMBURG


@pytest.mark.parametrize(
    ("rows", "canonical"),
    [
        (["1,,,,,,,", "2,funded 2019,,,,,,", "3,,quillon.de,,,,,"], "2"),
        (["1,,,DE,Hamburg,,,", "2,,quillon.de,,,,,"], "2"),
        (["1,,,DE,,,,", "2,,,,,,Shipping,40"], "2"),
        (["1,,,DE,,,,", "2,,,,,2,,"], "2"),  # level, so the contacts decide
        (["10,,,DE,,,,", "9,,,,Hamburg,,,"], "9"),
    ],
)
def test_the_most_complete_record_is_canonical(ws, frame, rows, canonical):
    header = "company,registration_number,id,enrichment,website,country,city,contacts,sector,size"
    ws.load(
        frame("\n".join([header, *(f"Quillon Marine GmbH,HRB 481516,{r}" for r in rows)])),
        source="a",
    )
    assert ws.show(f"a:{canonical}").records == [f"a:{row.split(',')[0]}" for row in rows]
    assert ws.show(f"a:{canonical}").canonical == f"a:{canonical}"


def test_the_earliest_record_is_canonical_until_people_refer_to_another(ws, load, frame):
    load("a", HAMBURG, id_="2")
    load("a", HAMBURG, id_="1")
    assert ws.show("a:1").canonical == "a:2"
    ws.load(frame("id,first_name,last_name,employer_id\n7,Annika,Vossberg,a:1"), source="staff")
    assert ws.export().entities["canonical"].to_list() == ["a:1", "staff:7"]
