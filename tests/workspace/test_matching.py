import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import samewise
from samewise.engine.kernels import screening as kernels
from samewise.workspace.resolving import index_storage

EXAMPLES = Path(__file__).parents[2] / "examples"
LISTED = (
    "1,Yevgeny,Oblatnikov,1964-02-19,yo@post.example",
    "2,Yevgeny,Oblatnikov,1991-08-03",
    "3,Robert,Tannick,1978-03-24",
    "4,Małgorzata,Wierzba,1969-07-15",
)
YEVGENY = {"name": "Yevgeny Oblatnikov", "dob": "1964-02-19"}


def found(workspace, record, **options):
    return [(own.record, own.outcome) for own in workspace.match(record, **options).matches]


@pytest.fixture(scope="module")
def held_back(crowd, tmp_path_factory):
    """A workspace, and rows that it lacks."""
    rows = crowd(400).sample(fraction=1, shuffle=True, seed=1)
    with samewise.Workspace(tmp_path_factory.mktemp("db") / "crowd.db") as workspace:
        workspace.load(rows[:-120].drop("entity"), source="crowd")
        yield workspace, rows[:-120], rows[-120:]


@pytest.fixture(scope="module")
def customers(tmp_path_factory):
    with samewise.Workspace(tmp_path_factory.mktemp("db") / "crm.db") as workspace:
        workspace.load(*EXAMPLES.glob("*.csv"))
        yield workspace


def test_namesakes_come_back_marked(either, people):
    either.load(people(*LISTED), source="list")
    best, namesake = either.match(YEVGENY).matches
    assert (best.record, best.outcome, best.entity) == (
        "list:1",
        "match",
        either.show("list:1").entity,
    )
    assert (namesake.outcome, namesake.score, namesake.name_score) == ("vetoed", 0, 1)
    assert "birth_date" in namesake.reason
    assert {own.field: own.bits > 0 for own in namesake.fields} == {
        "name (given)": True, "name (family)": True, "birth_date": False,
    }  # fmt: skip
    cut = either.match(YEVGENY, limit=1)
    assert (cut.matches, cut.total) == ([best], 2)


def test_it_follows_what_another_process_does(either, db, people):
    either.load(people(*LISTED[2:]), source="list")
    assert found(either, YEVGENY) == []
    with samewise.Workspace(db) as other:
        other.load(people(LISTED[0]), source="list")
        assert found(either, YEVGENY) == [("list:1", "match")]
        other.load(people(LISTED[0].replace("1964-02-19", "1991-08-03")), source="list")
        assert found(either, YEVGENY) == [("list:1", "vetoed")]
        other.remove("list", "1")
        assert found(either, YEVGENY) == []
        other.load(people(LISTED[0]), source="list")
        assert found(either, YEVGENY) == [("list:1", "match")]
        other.erase("list:1")
        assert found(either, YEVGENY) == []


def test_sources_narrow_it_and_an_unknown_one_is_an_error(customers):
    robert = {"name": "Robert Tannick", "dob": "1978-03-24"}
    assert found(customers, robert, sources=["partners"]) == [("partners:P-01", "match")]
    assert found(customers, {"name": "Ilse Tannick"}, sources=["partners"]) == []
    with pytest.raises(samewise.NotFoundError, match="no source 'sanctions'"):
        customers.match(robert, sources=["sanctions"])


@pytest.mark.parametrize(
    "record",
    [
        {"name": "Robert Tannick", "date_of_birth": "1978-03-24"},
        {"NAME": "TANNICK, ROBERT", "Geburtsdatum": "24.03.1978"},
        {"first_name": "Bob", "surname": "Tannick", "DOB": "March 24, 1978"},
        {"Full Name": ["Rob Quill", "Dr. Robert Tannick"], "birth_date": "19780324"},
        {"name": "Роберт Танник", "dob": "1978-03-24"},
        {"first_name": ["Robert", "Xeno"], "last_name": ["Quill", "Tannick"], "dob": "1978-03-24"},
        {"name": "R. Tannick", "email": "RTannick@post.example"},
    ],
)
def test_headers_and_values_as_people_write_them(customers, record):
    answer = customers.match(record)
    assert (answer.matches[0].entity, answer.ignored) == (customers.show("customers:1").entity, [])
    assert answer.matches[0].outcome == "match"


@pytest.mark.parametrize(
    ("record", "options", "said"),
    [
        ({"shoe size": "38"}, {}, "nothing here compares with 'shoe size'"),
        ({"name": "Ilse Tannick"}, {"type": "persons"}, "no type 'persons'"),
        ({"shoe size": "38"}, {"type": "company"}, "nothing here compares"),
        ({"name": ""}, {}, "no value"),
        ({"name": ["Ilse Tannick"] * 51}, {}, "at most 50"),
        ("Ilse Tannick", {}, "maps headers to values"),
    ],
)
def test_a_lookup_that_cannot_work_is_never_an_empty_answer(customers, record, options, said):
    with pytest.raises(samewise.InputError, match=said):
        customers.match(record, **options)


def test_no_record_of_a_batch_bears_on_another(held_back):
    workspace, _, rows = held_back
    records = rows.drop("id", "entity").to_dicts()
    records += [{"name": f"{own['first_name']} {own['last_name']}"} for own in records[:20]]
    assert workspace.match_all(records) == list(map(workspace.match, records))


def test_it_merges_what_a_batch_run_merges(held_back):
    workspace, stored, rows = held_back
    clusters = samewise.resolve(pl.concat([stored, rows]).drop("entity")).clusters
    entity_of = dict(clusters.select("id", "entity").rows())
    known = {entity_of[id_] for id_ in stored["id"]}
    answers = workspace.match_all(rows.drop("id", "entity").to_dicts())
    agreeing = [
        {entity_of[m.record.partition(":")[2]] for m in answer.matches if m.outcome == "match"}
        == {entity_of[id_]} & known
        for id_, answer in zip(rows["id"], answers, strict=True)
    ]
    assert sum(agreeing) >= 0.95 * len(agreeing)


def test_a_name_with_a_slip_is_not_missed(held_back):
    workspace, stored, _ = held_back
    people = stored.head(100).select("id", "first_name", "last_name").rows()
    names = [
        f"{given} {family[:at]}x{family[at + 1 :]}"
        for at, (_, given, family) in zip([0, 2, 5, 7] * 25, people, strict=True)
    ]
    answers = workspace.match_all([{"name": name} for name in names], limit=20)
    missed = [
        name
        for name, (id_, given, family), answer in zip(names, people, answers, strict=True)
        if samewise.compare_names(name, f"{given} {family}") >= 0.7
        and workspace.show(f"crowd:{id_}").entity not in {own.entity for own in answer.matches}
    ]
    assert missed == []
    assert sum(bool(answer.matches) for answer in answers) > 80


@pytest.fixture(scope="module")
def watchlist(tmp_path_factory):
    """One column for people and companies, so that each row's type is a guess."""
    names = [
        "Anatol Borisovich Kvartsev", "Maria Luisa Dremholt Sentosa", "Moammar Qaddari", "Harris",
        "Helen Carver", "Tarnwick Inc.", "Ulmros Radar Ltd", "Thomas Halcott", "Orla Vessmark GmbH",
    ]  # fmt: skip
    with samewise.Workspace(tmp_path_factory.mktemp("db") / "list.db") as workspace:
        workspace.load(pl.DataFrame({"id": names, "name": names}), source="list")
        yield workspace


@pytest.mark.parametrize(
    ("record", "listed"),
    [
        ({"name": "KVARTSEV Anatol Borisovich"}, "Anatol Borisovich Kvartsev"),
        ({"name": "Dremholt Sentosa Maria Luisa"}, "Maria Luisa Dremholt Sentosa"),
        ({"name": "Muammar Gaddari"}, "Moammar Qaddari"),
        ({"name": "HelenCarver"}, "Helen Carver"),
        ({"name": "Tarnvick Inc"}, "Tarnwick Inc."),
        ({"company_name": "Thomas Halcott"}, "Thomas Halcott"),
        ({"company_name": "Harris"}, "Harris"),
        ({"name": "Ulmros Radar", "gender": "U"}, "Ulmros Radar Ltd"),
    ],
)
def test_a_name_is_found_without_a_shared_word_or_the_right_type(watchlist, record, listed):
    assert f"list:{listed}" in dict(found(watchlist, record))


def test_a_like_spelling_alone_is_no_match(watchlist):
    (match,) = watchlist.match({"name": "Darnwick Inc."}).matches
    assert (match.outcome, match.score > 0.8) == ("review", True)


def test_in_a_large_stock_too_a_name_that_shares_no_word_is_found():
    """Only there does a full pass depend on what the keys have found."""
    sketches = np.arange(1, 200_001, dtype=np.int64) << 40
    sketches[123_456] = 0b1111_1110
    holders = kernels.Holders(np.empty(0, np.int64), sketches, np.ones(len(sketches), np.bool_))
    asked = kernels.Asked(np.empty((1, 0), kernels.BLOCK), np.array([0xFF]), np.array([10]))
    sizes = len(sketches), len(sketches), 128, kernels.NEAREST_NAMES
    tally = kernels.Tally(np.zeros(sizes[0], np.uint8), *(np.empty(n, np.int32) for n in sizes))
    kernels.find_rows(holders, asked, 1, tally, out := np.full((1, 20), -1, np.int32))
    assert out[out >= 0].tolist() == [123_456]


def test_a_guessed_type_hides_no_name_but_a_stated_one_does(watchlist, ws, frame):
    (match,) = watchlist.match({"name": "Thomas Halcott"}, type="company").matches
    assert (match.type, match.outcome) == ("person", "name_only")
    assert match.reason.startswith("it is stored as type person")
    ws.load(frame("id,name,type\n1,Thomas Halcott,person\n2,Tarn Ltd,company"), source="typed")
    assert found(ws, {"name": "Thomas Halcott"}, type="company") == []


def test_a_placeholder_rules_no_type_out(customers):
    record = {"name": "Brindlewick Engineering Ltd"}
    assert found(customers, record | {"dob": "n/a"}) == found(customers, record) != []


def test_a_veto_from_another_record_than_the_one_that_fits_is_for_review(ws, people):
    robert = "Robert,Tannick,{},rt@post.example"
    ws.load(people("1," + robert.format("1950-01-02"), "2," + robert.format("")), source="list")
    record = {"name": "Robert Tannick", "dob": "1981-11-23", "email": "rt@post.example"}
    (match,) = ws.match(record).matches
    assert (match.record, match.outcome) == ("list:2", "review")
    assert "another brings a veto on birth_date" in match.reason


@pytest.mark.parametrize("in_place", [False, True])
def test_it_follows_a_backup_that_is_put_in_its_place(tmp_path, people, in_place):
    path, backup = tmp_path / "a.db", tmp_path / "backup.db"
    with samewise.Workspace(path) as workspace:
        workspace.load(people(*LISTED[2:]), source="list")
        shutil.copyfile(path, backup)  # it is whole, though the workspace is open
        workspace.load(people(LISTED[0]), source="list")
        assert found(workspace, YEVGENY) == [("list:1", "match")]
        if in_place:
            with closing(sqlite3.connect(backup)) as old, closing(sqlite3.connect(path)) as live:
                old.backup(live)
        else:
            backup.replace(path)
        assert (found(workspace, YEVGENY), workspace.search("tannick").total) == ([], 1)
        workspace.store("list", [{"id": "9", "first_name": "Ida", "last_name": "Quill"}])
    with samewise.Workspace(path) as reopened:
        assert reopened.export().clusters["id"].sort().to_list() == ["3", "4", "9"]


def test_a_policy_rules_on_it(ws):
    ws.load(EXAMPLES / "kyc/companies.csv", preset="kyc")
    record = {"name": "Redesign Group BV", "registration_number": "34281907", "jurisdiction": "nl"}
    match = ws.match(record).matches[0]
    assert (match.entity, match.outcome) == (ws.show("companies:1").entity, "match")
    assert all(own.bits is None for own in match.fields)
    assert ws.store("companies", [record | {"id": "new"}]).stored == {"companies:new": match.entity}


def test_after_an_upgrade_it_answers_the_same(customers, monkeypatch):
    record = {"name": "Ilse Tannick"}
    before = customers.match(record)
    monkeypatch.setattr(index_storage, "_code_digest", lambda: "another release")
    with samewise.Workspace(customers._database.path) as upgraded:
        assert upgraded.match(record) == before
