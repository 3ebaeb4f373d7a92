import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import samewise

FIRMS = "id,company\nc1,Quillon Marine Ltd\nc2,Tarnwick Holdings Ltd\nc3,Ulmros Invest GmbH"
ANN, PIET = "p1,Annika,Vossberg,1971-03-04", "p2,Piet,Okonkwo,1985-07-30"


@pytest.fixture
def holdings(frame):
    return lambda *rows, more="": frame("\n".join([f"owner,asset,percentage{more}", *rows]))


@pytest.fixture
def lists(frame, people):
    return {"firms": frame(FIRMS), "people": people(ANN, PIET)}


def test_ends_follow_merges_splits_and_undo(either, lists, holdings, owners):
    stated = holdings("p1,c2,30", "c2,c1,50", "p2,c3,30", "c3,c1,50")
    either.load(lists | {"holdings": stated})
    assert owners(either, "c1") == {}
    decided = either.decide("p1", "p2", "same").event
    assert list(owners(either, "c1").values()) == [30]
    assert len(either.show("p1").relationships) == 2
    either.undo(decided)
    assert owners(either, "c1") == {}
    either.decide("c2", "c1", "same")
    assert "cycle" in either.ubo("c1").flags["flag"]


def test_loading_again_changes_only_what_differs(ws, lists, holdings, owners):
    ws.load(lists | {"holdings": holdings("p1,c1,60", "p2,c1,40", "p2,c2,30")})
    assert ws.load({"holdings": holdings("p2,c1,40%", "p1,c1,60")}).event is None
    report = ws.load({"holdings": holdings("p1,c1,55")})
    assert [(e.kind, e.records) for e in report.first_changes] == [("updated", ["firms:c1"])]
    assert owners(ws, "c1") == {"Annika Vossberg": 55, "Piet Okonkwo": 40}
    with pytest.raises(samewise.ConfirmationError, match="2 of the 3 relationships"):
        ws.load({"holdings": holdings("p1,c1,55")}, replace=True)
    with pytest.raises(samewise.ConfirmationError, match="could mean 55%"):
        ws.load({"holdings": holdings("p1,c1,0.55")})
    counts = ws.load({"holdings": holdings("p1,c1,55", "p2,c2,30")}, replace=True).sources[0]
    assert (counts.relationships.removed, counts.relationships.unchanged) == (1, 2)
    assert owners(ws, "c1") == {"Annika Vossberg": 55}
    assert ws.export().relationships["percentage"].sort().to_list() == ["30", "55"]


def test_references_wait_and_must_be_unambiguous(ws, frame, people, holdings, owners):
    report = ws.load({"h": holdings("people:1,1,30", "2,1,30", "3,1,30", "x,1,10")})
    assert report.warnings[3] == "h, row 4: there is no record 'x'; there is no record '1'."
    rows = "1,Annika,Vossberg,1971-03-04", "2,Piet,Okonkwo,1985-07-30", "3,Maren,Holl,1966-02-08"
    report = ws.load(
        {"firms": frame("id,company\n1,Quillon Ltd\n2,Ulmros Ltd"), "people": people(*rows)}
    )
    assert "'2' could be firms:2 or people:2" in report.warnings[0]
    assert owners(ws, "firms:1") == {"Annika Vossberg": 30, "Maren Holl": 30}
    assert "x (10%): no one record has this id" in ws.ubo("firms:1").flags["evidence"]


def test_a_disputed_share_waits_for_a_pick(either, lists, holdings, owners):
    either.load(lists | {"a": holdings("p1,c1,20"), "b": holdings("p1,c1,30")})
    (conflict,) = either.queue().conflicts
    assert (conflict.field, conflict.holder) == ("share", either.show("p1").entity)
    assert either.ubo("c1").shares["share", "share_max", "status"].rows() == [(20, 30, "possibly")]
    picked = either.pick(next(c.record for c in conflict.claims if c.value == "30"), "share").event
    assert (owners(either, "c1"), either.queue().conflicts) == ({"Annika Vossberg": 30}, [])
    either.undo(picked)
    assert either.queue().counts["conflicts"] == 1
    either.load({"a": holdings("p1,c1,30")})
    assert either.queue().conflicts == []
    assert either.ubo("c1").holdings["sources"].to_list() == [["a", "b"]]


def test_as_of_and_the_directors(ws, lists, holdings, frame, owners):
    rows = (
        "p1,c1,100,2015-01-01,2019-12-31",
        "p2,c1,100,2020-01-01,2022-06-30",
        "c2,c1,100,2022-06-30,",
    )
    board = frame("director,company,role,start,end\np1,c1,Chair,,\np2,c1,CFO,2022-07-01,2023-01-01")
    ws.load(lists | {"h": holdings(*rows, more=",start_date,end_date"), "board": board})
    assert owners(ws, "c1", as_of="2019-12-31") == {"Annika Vossberg": 100}
    assert owners(ws, "c1", as_of="29 June 2022") == {"Piet Okonkwo": 100}
    for day in ("2022-06-30", None):
        (director,) = ws.ubo("c1", as_of=day).owners.to_dicts()
        assert (director["name"], director["basis"]) == ("Annika Vossberg", "director")
        assert director["paths"][0]["links"][0]["sources"] == ["board"]
    faults = [
        {"as_of": "03/04/2020"},
        {"as_of": "soon"},
        {"depth": 0},
        {"threshold": 101},
        {"paths": -1},
    ]
    for options in [*faults, {"reference": "p1"}, {"reference": "nobody"}]:
        with pytest.raises(samewise.SamewiseError):
            ws.ubo(**{"reference": "c1"} | options)


def test_listings_and_fields_are_flagged(ws, lists, holdings, frame):
    listed = frame(
        "id,first_name,last_name,dob,pep\ns1,Annika,Vossberg,1971-03-04,no\ns2,Peter,Okonkwo,,yes"
    )
    config = samewise.Settings(
        sources={"watch": {"listing": "sanctioned", "trust": 0.1}},
        fields={"name": {"significant": True}, "birth_date": {"significant": True}},
        ownership={"threshold": 70, "weights": {"sanctioned": 7}},
    )
    ws.load(
        lists | {"watch": listed, "h": holdings("p1,c1,1", "p2,c2,80", "s2,c3,80")}, config=config
    )
    ws.decide("p2", "s2", "unsure")
    flags = ws.ubo("c1").flags.filter(flag="sanctioned")
    assert flags["weight", "evidence"].rows() == [
        (7, "Annika Vossberg (1%): is sanctioned, according to watch:s1")
    ]
    raised = dict(ws.ubo().companies["company_name", "flags"].rows())
    assert {"possibly_sanctioned", "possibly_pep"} <= set(raised["Tarnwick Holdings Ltd"])
    assert {"pep", "missing_field"} <= set(raised["Ulmros Invest GmbH"])
    assert (ws.ubo("c1").threshold, ws.ubo("c1", strict=True).threshold) == (70, 10)
    ws.decide("p2", "s2", "same")
    assert {"pep", "disputed_field"} <= set(ws.ubo("c2").flags["flag"])


def test_a_new_relationship_is_evidence_without_a_refit(ws, bystanders, frame, holdings, groups):
    firms = frame(
        "id,company\n"
        + "\n".join(
            f"c{n},Quillon {w} Ltd"
            for n, w in enumerate(bystanders["last_name"].drop_nulls().unique().sort())
        )
    )
    twins = frame("id,first_name,last_name\np1,James,Miller\np2,James,Miller")
    ws.load(
        {
            "crowd": bystanders,
            "firms": firms,
            "people": twins,
            "h": holdings("p1,c1,30", "crowd:1,c2,9"),
        }
    )
    both = frozenset({"people:p1", "people:p2"})
    assert both not in groups(ws)
    assert not ws.load({"later": holdings("p2,c1,30")}).refitted
    assert both in (found := groups(ws))
    assert ws.explain("p1", "p2").outcome == "merge"
    ws.rebuild()
    assert groups(ws) == found
    ws.load({"later": holdings("p2,c3,30")}, replace=True, confirm=True)
    assert both not in groups(ws)


def test_a_match_that_would_make_an_owner_is_flagged(ws, lists, frame, holdings):
    twins = frame("id,first_name,last_name\nq1,James,Miller\nq2,James,Miller")
    stated = holdings("q1,c2,100", "q2,c3,100", "c2,c1,15", "c3,c1,15", "people:p1,c1,70")
    ws.load(lists | {"twins": twins, "h": stated, "eu_sanctions": lists["people"][:1]})
    flags = ws.ubo("c1").flags
    assert flags["flag", "share"].rows() == [("sanctioned", 70), *[("undecided_owner", 15)] * 2]
    assert ws.ubo().flags.filter(company=flags["company"][0]).equals(flags)
    ws.decide("q1", "q2", "different")
    ws.rebuild(config=samewise.Settings(sources={"eu_sanctions": {"listing": "none"}}))
    assert ws.ubo("c1").flags.is_empty()


def test_columns_of_references_count(ws, frame, people):
    firms = frame("id,company,parent_id,director_id\nc1,Quillon Ltd,c2,p1\nc2,Ulmros Ltd,c9,")
    ws.load({"firms": firms, "people": people(ANN)})
    found = ws.ubo("c1")
    assert found.shares["basis"].to_list() == ["director"]
    assert dict(found.holdings["owner_name", "interest"].rows()) == dict.fromkeys(
        ["Ulmros Ltd", "c9"], "unknown share"
    )


def test_removed_and_rekeyed_records(ws, lists, people, holdings, owners):
    ws.load(lists | {"h": holdings("p1,c1,60", "p2,c1,40")})
    ws.rekey("people:p1", "q1")
    ws.load({"people": people(ANN.replace("p1", "q1"))}, replace=True, confirm=True)
    assert owners(ws, "c1") == {"Annika Vossberg": 60}
    assert ws.ubo("c1").flags["flag", "share"].rows() == [("unexplained", 40)]


def test_a_holding_under_other_names_is_not_counted_twice(ws, lists, people, holdings, owners):
    ws.load(lists | {"h": holdings("p1,c1,30", "p2,c1,40")})
    ws.load({"h": holdings("people:p1,c1,32")})
    assert owners(ws, "c1")["Annika Vossberg"] == 32
    ws.rekey("people:p1", "q1")
    ws.load({"h": holdings("q1,c1,33")})
    assert owners(ws, "c1")["Annika Vossberg"] == 33
    ws.load({"people": people(ANN.replace("p1", "q1")), "h": holdings("people:q1,c1,34")})
    assert owners(ws, "c1") == {"Annika Vossberg": 34, "Piet Okonkwo": 40}


def test_providers_within_one_file_count_once(ws, lists, holdings):
    rows = "p1,c1,70,a", "p1,c1,70,b", ",c1,30,a", ",c1,30,b", "p1,c2,20,a", "p1,c2,21,b"
    ws.load(lists | {"h": holdings(*rows, more=",source")})
    assert ws.ubo("c1").holdings["share"].sort().to_list() == [30, 70]
    assert ws.ubo("c2").holdings["share", "share_max"].rows() == [(20, 21)]


def test_an_undo_takes_a_removed_records_holdings_back(ws, lists, frame, holdings):
    ws.load(lists | {"a": holdings("p1,c2,60"), "b": holdings("p1,c2,30")})
    decided = ws.decide("c1", "c2", "same").event
    ws.load({"firms": frame(FIRMS).filter(frame(FIRMS)["id"] != "c2")}, replace=True)
    assert ws.queue().counts["conflicts"] == 1
    changes = ws.undo(decided).first_changes
    assert ws.show("c1").entity in [event.entity for event in changes]
    assert ws.queue().conflicts == []


def test_erasing_takes_relationships_along(tmp_path, frame, people, holdings, owners):
    stated = {"h": holdings("vossberg71,c1,60", "p2,c1,40")}
    with samewise.Workspace(tmp_path / "w.db") as ws:
        ws.load(
            {"firms": frame(FIRMS), "people": people(ANN.replace("p1", "vossberg71"), PIET)}
            | stated
        )
        ws.erase("people:vossberg71")
        assert "erased record" in ws.load(stated).warnings[0]
        assert owners(ws, "c1") == {"Piet Okonkwo": 40}
    with closing(sqlite3.connect(tmp_path / "w.db")) as stored:
        assert "vossberg" not in "".join(stored.iterdump()).lower()


def test_an_erased_owners_holding_does_not_fall_to_a_namesake_id(
    ws, lists, people, holdings, owners
):
    ws.load(lists | {"others": people("p1,Maren,Hollenby,1966-02-08"), "h": holdings("p1,c1,60")})
    ws.erase("people:p1")
    assert (owners(ws, "c1"), ws.export().relationships.height) == ({}, 0)


def statement(id_, kind, day, status="new", **details):
    return {
        "recordId": id_,
        "recordType": kind,
        "statementDate": day,
        "recordStatus": status,
        "recordDetails": details,
    }


def test_bods_history_in_any_order(ws, write, owners):
    def holding(day, share, status="updated", **dates):
        interest = {"type": "shareholding", "share": {"exact": share}, "startDate": "2019-01-01"}
        return statement(
            "r",
            "relationship",
            day,
            status,
            subject="c",
            interestedParty="p",
            interests=[interest | dates],
        )

    parties = [
        statement("p", "person", "2021-01-01", names=[{"fullName": "Annika Holl"}]),
        statement("p", "person", "2019-01-01", names=[{"fullName": "Annika Vossberg"}]),
        statement("c", "entity", "2019-01-01", name="Quillon Ltd"),
    ]
    files = [
        [*parties, holding("2021-05-01", 60), holding("2020-01-01", 30)],
        [holding("2019-02-01", 30), holding("2022-09-01", 80, startDate="2022-03-01")],
        [holding("2023-09-01", 80, "closed", startDate="2022-03-01", endDate="2023-02-01")],
    ]
    for statements in files:
        ws.load(write(json.dumps(statements), "register.json"))
    days = "2018-12-31", "2019-01-15", "2021-04-30", "2021-05-01", "2022-03-01", "2023-02-01"
    shares = [owners(ws, "c", as_of=day).get("Annika Holl") for day in days]
    assert shares == [None, 30, 30, 60, 80, None]
    assert ws.export().relationships["percentage"].sort().to_list() == ["30", "60", "80"]


def test_the_command(tmp_path, group):
    from typer.testing import CliRunner

    from samewise.cli.main import app

    def run(*arguments):
        return CliRunner().invoke(
            app, [*map(str, arguments), "--db", f"{tmp_path}/w.db"], catch_exceptions=False
        )

    assert "holdings: relationships: 9 added" in run("load", *group).stdout
    shown = [
        line.rstrip()
        for line in run("ubo", "c1").stdout.splitlines()
        if line.startswith(("├", "│", "└", "   "))
    ]
    assert "\n".join(shown) in (Path(__file__).parents[2] / "docs/ownership.md").read_text(
        encoding="utf-8"
    )
    printed = run("ubo", "c1", "--json")
    (owner,) = json.loads(printed.stdout)
    assert (owner["name"], round(owner["share"], 2), len(owner["paths"])) == (
        "Annika Vossberg",
        28.89,
        2,
    )
    assert "sanctioned: Lionel Zanpol (8.89%)" in printed.stderr
    assert len(json.loads(run("ubo", "c1", "--json", "--strict").stdout)) == 3
    assert [own["score"] for own in json.loads(run("ubo", "--json", "--risk").stdout)] == [
        130,
        100,
        10,
        130,
    ]
    assert "With a beneficial owner: 4" in run("ubo", "--all", "-o", tmp_path / "out").stdout
    assert "-(35%; holdings)-> Tarnwick" in (tmp_path / "out/owners.csv").read_text()
