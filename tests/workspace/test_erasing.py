from pathlib import Path

import polars as pl
import pytest
import sqlalchemy as sa

import samewise
from samewise.workspace.store.database import Database
from samewise.workspace.store.tables import metadata

SECRETS = "Annika", "Vossberg", "av@tarn.org", "annika@brook.net", "1971-03-04", "av-1971"


def everything_in(db):
    database = Database(db)
    with database.reading() as connection:
        text = str([connection.execute(sa.select(t)).all() for t in metadata.tables.values()])
    files = database.path.parent.iterdir() if database.path else []
    text += "".join(Path(file).read_bytes().decode("latin-1") for file in files)
    database.close()
    return text


def test_nothing_of_an_erased_record_is_left(either, db, people):
    other = "2,Ottokar,Lindqvist,1958-11-23"
    either.load(people("av-1971,Annika,Vossberg,1971-03-04,av@tarn.org", other), source="a")
    decision = either.decide("a:av-1971", "a:2", "same", why="Annika says so")
    either.undo(decision.event, why="Annika was wrong")
    later = people("av-1971,Annika,Vossberg,1971-03-04,annika@brook.net", other)
    either.load(later, source="a")
    entity, events = either.show("a:av-1971").entity, len(either.log())
    assert all(secret in everything_in(db) for secret in SECRETS)
    either.erase("a:av-1971")
    assert [secret for secret in SECRETS if secret in everything_in(db)] == []
    assert (either.show(entity).state, either.show(entity).claims) == ("removed", [])
    assert len(either.log()) == events + 2
    report = either.load(later, source="a")
    assert (report.event, report.sources[0].erased) == (None, 1)
    assert either.load(people("av-1971,Anni,Brandt"), source="a").sources[0].erased == 1
    with pytest.raises(samewise.InputError, match="no record"):
        either.show("a:av-1971")


def test_the_rest_of_the_entity_lives_on_without_its_values(ws, people):
    rows = people("1,Annika,Vossberg,1971-03-04,av@tarn.org", "2,Annika,Vossberg,1971-03-04")
    ws.load(rows, source="a", config=samewise.Settings(fields={"email": {"hold": True}}))
    entity = ws.show("a:1").entity
    assert ws.erase("a:1").first_changes[0].detail["fields"] == ["email"]
    shown = ws.show(entity)
    assert (shown.records, set(shown.golden)) == (["a:2"], {"name", "birth_date"})


@pytest.mark.parametrize("counter", ["row", "id"])
def test_a_scraped_row_stays_erased_when_it_moves_and_changes(ws, people, counter):
    def numbered(*rows):
        return people(*(f"{n},{row}" for n, row in enumerate(rows, 1))).rename({"id": counter})

    others = (
        "Ottokar,Lindqvist,1958-11-23",
        "Piet,Okonkwo,1985-07-30",
        "Ingrid,Halvorsen,1990-02-11",
    )
    ws.load(numbered("Annika,Vossberg,1971-03-04", *others), source="a")
    ws.erase(f"a:{ws.export().records.filter(pl.col('first_name') == 'Annika')['id'].item()}")
    namesake = "Annika,Vossberg,2001-09-15"
    ws.load(numbered(*others[::-1], namesake, "Annika,Vossberg,1971-03-04,av@tarn.org"), source="a")
    assert sorted(ws.export().records["dob"]) == [
        "1958-11-23",
        "1985-07-30",
        "1990-02-11",
        "2001-09-15",
    ]


def test_whoever_takes_an_erased_row_number_stays(ws, people):
    ws.load(people("1,Tom,Hale", "2,Ida,Marsh", "3,Ugo,Benn"), source="a")
    ws.erase("a:2")
    assert (
        ws.load(people("1,Tom,Hale", "2,Ugo,Benn"), source="a", replace=True).sources[0].removed
        == 0
    )


def test_a_namesake_elsewhere_is_not_taken_for_the_erased(ws, frame):
    ws.load(frame("name,city\nJohn Smith,Leeds"), source="a")
    ws.erase(ws.export().entities["entity"].item())
    ws.load(frame("name,city,email\nJohn Smith,Leeds,js@tarn.org\nJohn Smith,Sydney,"), source="a")
    assert ws.export().records["city"].to_list() == ["Sydney"]


def test_a_record_that_lost_its_id_is_erased_through_its_entity(ws, db, people):
    ws.load(people("x,Annika,Vossberg", "y,Tom,Hale"), source="a")
    entity = ws.show("a:x").entity
    ws.load(people("x,Ugo,Benn"), source="a")
    ws.erase(entity)
    assert ("Annika" in everything_in(db), ws.show("a:x").golden["name"].value) == (
        False,
        "Ugo Benn",
    )


def test_an_erased_value_leaves_an_entity_that_was_holding_it(either, db, people):
    rows = people("x,Annika,Vossberg,1971-03-04,av@tarn.org", "y,Annika,Vossberg,1971-03-04")
    either.load(rows, source="a", config=samewise.Settings(fields={"email": {"hold": True}}))
    either.load(rows[1:], source="a", replace=True)
    assert either.show("a:y").golden["email"].record == "a:x"
    either.erase("a:x")
    assert "av@tarn.org" not in everything_in(db)
