import polars as pl
import pytest

import samewise
from samewise.workspace import searching
from samewise.workspace.searching import Found

PEOPLE = """id,name,alias,dob,email,phone,city
1,Zoë Quillfeather,,1971-03-04,zq@harbour.example,(415) 555-0142,Tarnwick
2,Zoe Quillfeather,Nightjar,1971-03-04,zq@harbour.example,,Ulmros
3,Zoe Quillfeather-Ashby Montclair,,1990-08-09,zam@mail.example,2125550188,Kirdel
4,Bram O'Dunne,,1966-01-02,quillfeather@mail.example,,Tarnwick
5,Пётр Волконский,,1958-12-11,,,Kirdel
6,Ida Bram,Ida Quentin Marguerite of Lindqvist,1981-05-06,,,Kirdel
7,Ida Brambleton,,1944-07-07,,,Ulmros
"""


def frame(text):
    return pl.read_csv(text.encode(), infer_schema=False)


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    with samewise.Workspace(tmp_path_factory.mktemp("search") / "search.db") as workspace:
        companies = frame("id,company_name,website\n4,Quillfeather Marine Ltd,qm.example")
        workspace.load({"crm": frame(PEOPLE), "firms": companies})
        yield workspace


def found(workspace, text, **options):
    """The first record of each hit."""
    hits = workspace.search(text, **options).hits
    return [workspace.show(hit.entity).records[0] for hit in hits]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("QUILLFEATHER zoe", ["crm:1", "crm:3"]),
        ("quillf", ["crm:1", "firms:4", "crm:3", "crm:4"]),  # an email comes after names
        ("feather", []),
        ("nightjar", ["crm:1"]),
        ("nightjar tarnwick", ["crm:1"]),  # in two records of the entity
        ("zq@harbour.example", ["crm:1"]),
        ("4155550142", ["crm:1"]),
        ("(212) 555-0188", ["crm:3"]),
        ("odunne", ["crm:4"]),
        ("O’Dunne", ["crm:4"]),
        ("волкон", ["crm:5"]),
        ("volkonskiy", ["crm:5"]),
        ("ida bram", ["crm:6", "crm:7"]),
        ("crm:2", ["crm:1"]),
        ("", []),
        ("% \0 \ud800", []),
        ("email", []),  # a header
    ],
)
def test_what_is_found_and_in_which_order(loaded, text, expected):
    assert found(loaded, text) == expected


def test_ids_types_and_pages(loaded):
    entity = loaded.show("crm:1")
    (hit,) = loaded.search(entity.entity.upper()).hits
    assert (hit.type, hit.name, hit.records) == ("person", entity.golden["name"].value, 2)
    assert hit.golden["email"] == "zq@harbour.example"
    assert sorted(found(loaded, "4")[:2]) == ["crm:4", "firms:4"]
    assert found(loaded, "quillf", type="company") == ["firms:4"]
    assert found(loaded, "crm:1", type="company") == found(loaded, "quillf", type="ship") == []
    assert found(loaded, "quillf", limit=2, offset=1) == ["firms:4", "crm:3"]
    assert loaded.search("quillf", limit=1, offset=9) == Found(4, [])


def test_it_follows_what_another_process_changes(db, ws, monkeypatch):
    monkeypatch.setattr(searching, "_MOST_CHANGES_KEPT_APART", 3)
    with samewise.Workspace(db) as other:
        other.load(frame(PEOPLE), source="crm")
        assert found(ws, "ulmros") == ["crm:1", "crm:7"]
        changed = PEOPLE.replace("Nightjar", "Kestrel") + "8,Omar Vexley,,1999-09-09,,,Ulmros\n"
        other.load(frame(changed), source="crm")
        assert (found(ws, "nightjar"), found(ws, "kestrel")) == ([], ["crm:1"])
        other.decide("crm:7", "crm:8", "same")
        assert (ws.search("ulmros").total, found(ws, "vexley")) == (2, ["crm:7"])
        other.erase("crm:2", "crm:5")
        assert ws.search("kestrel") == ws.search("volkonskiy") == Found(0, [])
        assert found(ws, "ulmros", type="person") == ["crm:7"]
