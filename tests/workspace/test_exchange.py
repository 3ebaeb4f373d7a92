import json
from pathlib import Path

import pytest

import samewise


def entity(id_, schema, referents=(), **properties):
    lists = {name: own if isinstance(own, list) else [own] for name, own in properties.items()}
    return json.dumps({"id": id_, "schema": schema, "properties": lists, "referents": referents})


FTM = [
    entity(
        "f1", "Person", ["old-1"], name=["Ingrid Halvorsen", "Ингрид Халворсен"], birthDate="1990"
    ),
    entity("f1", "LegalEntity", notes="Seen twice", addressEntity="a1"),
    entity("f2", "Organization", name="Fenwick Trust", jurisdiction="je"),
    entity("f3", "Vessel", name="Sea Quill"),
    entity("a1", "Address", full="4 Quay Road, Bergen"),
    entity("s1", "Sanction", entity="f1", program="X-1"),
    entity("o1", "Ownership", owner="old-1", asset="f2", percentage=">50"),
    entity("o2", "Ownership", owner="f1", asset="f3"),
    entity("o3", "Ownership", owner="f1", asset="companies:c3", percentage="60", endDate="2020"),
    entity("d1", "Directorship", director="f1", organization="f2", role="Chair"),
    entity("e1", "Employment", employee="f1", employer="c1", startDate="2021-05"),
]
MESSY = """id,first_name,last_name,dob,phone,email,country,gender,address,city,ssn
1,Piet,Okonkwo,30/07/1985,0113 496 0777; 12,P <p@okonkwo.org>,UK,M,3 Elm Row,Leeds,078-05-1120
2,Jonas,"=Quote""d",31 Feb 1990,+1 555 000 0000,not@mail,Atlantis,?,,Kiel,"""
ODD = "id,company,website,email\nx1,Zanpol Ltd,foo,a@b"
MORE = """owner,asset,percentage,votes,indirect,status
crm:1,c1,20,35,,
crm:2,c1,26-<30,,yes,
nobody,c3,10,,,
crm:2,c2,9,,,ended"""


@pytest.fixture(scope="module")
def filled(tmp_path_factory, group):
    folder = tmp_path_factory.mktemp("exchange")
    files = {"leak.jsonl": "\n".join(FTM), "crm.csv": MESSY, "more.csv": MORE, "odd.csv": ODD}
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    with samewise.Workspace(folder / "w.db") as workspace:
        workspace.load(*group, *(folder / name for name in files))
        workspace.decide("people:p2", "people:p5", "different")
        yield workspace


@pytest.fixture(scope="module")
def exported(filled, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported")
    for name in ("ftm", "bods", "nomenklatura"):
        filled.export(folder / f"{name}.json", format=name)
    return {path.stem: path for path in folder.iterdir()}


def lines_of(path):
    return list(map(json.loads, path.read_text(encoding="utf-8").splitlines()))


def test_ftm_is_read_whole(filled, owners):
    assert owners(filled, "leak:f2") == {"Ingrid Halvorsen": 50}
    assert filled.ubo("leak:f2").companies["flags"][0].to_list() == ["sanctioned"]
    assert filled.show("leak:f1").golden["address"].value == "4 Quay Road, Bergen"
    assert owners(filled, "c3", as_of="2020-06")["Ingrid Halvorsen"] == 60
    assert sorted(own.role for own in filled.show("leak:f1").relationships) == [
        "director",
        "employer",
        "owner",
        "owner",
    ]


def test_ftm_has_canonical_ids_and_referents(filled, exported):
    items = {item["id"]: item for item in lines_of(exported["ftm"])}
    piet, ingrid = (items[filled.show(own).entity] for own in ("crm:1", "leak:f1"))
    assert (piet["referents"], ingrid["referents"]) == (["people:p2", "crm:1"], ["f1", "old-1"])
    expected = {
        "birthDate": ["1985-07-30"],
        "phone": ["+441134960777"],
        "country": ["gb"],
        "gender": ["male"],
        "address": ["3 Elm Row, Leeds"],
        "email": ["p@okonkwo.org"],
    }
    assert expected.items() <= piet["properties"].items()
    assert (ingrid["properties"]["notes"], ingrid["properties"]["topics"]) == (
        ["Seen twice"],
        ["sanction"],
    )


@pytest.mark.parametrize("name", ["ftm", "bods"])
def test_an_export_gives_the_same_owners(filled, exported, name, tmp_path):
    def answers(workspace, day):
        found = workspace.ubo(as_of=day, threshold=10).shares
        return sorted(found["company_name", "name", "share", "basis"].rows(), key=str)

    with samewise.Workspace(tmp_path / "copy.db") as copy:
        assert copy.load(exported[name]).warnings == ()
        for day in (None, "2019-01-01"):
            assert answers(copy, day) == answers(filled, day)


def test_followthemoney_validates_the_export(exported, peer):
    model = peer("followthemoney").model
    proxies = {
        item["id"]: model.get_proxy(item, cleaned=False) for item in lines_of(exported["ftm"])
    }
    for item in lines_of(exported["ftm"]):
        proxy = proxies[item["id"]]
        proxy.schema.validate(item)
        assert {n: len(own) for n, own in proxy.properties.items()} == {
            n: len(own) for n, own in item["properties"].items()
        }
        assert all(map(proxy.get, proxy.schema.required))
        for prop, value in proxy.itervalues():
            assert prop.range is None or proxies[value].schema.is_a(prop.range)


def test_bods_is_valid_against_its_schema(exported, peer):
    folder = Path(peer("libcovebods").__file__).parent / "data/schema-0-4-0"
    jsonschema, referencing = peer("jsonschema"), peer("referencing")
    names = "statement", "components", "entity-record", "person-record", "relationship-record"
    schemas = [json.loads((folder / f"{name}.json").read_text(encoding="utf-8")) for name in names]
    registry = [referencing.Resource.from_contents(own) for own in schemas] @ referencing.Registry()
    validator = jsonschema.Draft202012Validator(
        schemas[0], registry=registry, format_checker=jsonschema.FormatChecker()
    )
    statements = json.loads(exported["bods"].read_text(encoding="utf-8"))
    validator.validate(statements)
    assert len({own["recordId"] for own in statements}) == len(statements) > 20
    assert not validator.is_valid([statements[0] | {"recordDetails": {}}])


def test_nomenklatura_reads_the_judgements(exported, peer, tmp_path):
    with peer("nomenklatura.db").make_session(f"sqlite:///{tmp_path}/nk.db") as session:
        resolver = peer("nomenklatura.resolver").Resolver(session, create=True)
        resolver.load(exported["nomenklatura"])
        assert (
            resolver.get_canonical("people:p1")
            == resolver.get_canonical("people:p3")
            != "people:p1"
        )
        assert resolver.get_judgement("crm:1", "people:p5").value == "negative"
        resolver.dump(tmp_path / "dump.ijson")
    assert {frozenset(row[:3]) for row in lines_of(tmp_path / "dump.ijson")} == {
        frozenset(row[:3]) for row in lines_of(exported["nomenklatura"])
    }


def test_judgements_become_decisions(ws, group, write, groups):
    ws.load(*group)
    rows = [
        ["NK-a", "p2", "positive"], ["NK-b", "people:p4", "positive"], ["NK-b", "NK-a", "positive"],
        ["NK-c", "p1", "positive"], ["NK-c", "p3", "negative"], ["p5", "p1", "no_judgement"],
        ["p5", "stranger", "positive"], ["p5", "p2", "positive", None, "x", "2020", "2021"],
    ]  # fmt: skip
    file = write("\n".join(map(json.dumps, rows)), "resolver.ijson")
    assert "'stranger'" in ws.import_decisions(file).warnings[0]
    assert {own for own in groups(ws) if len(own) > 1} == {frozenset({"people:p2", "people:p4"})}
    assert ws.import_decisions(file).event is None
    with pytest.raises(samewise.DecisionError, match="row 1 says"):
        ws.import_decisions(write("target,source,judgement\np1,p3,positive"))
    with pytest.raises(samewise.DecisionError, match="line 2: expected"):
        ws.import_decisions(write('["p1","p3","negative"]\n["p1"]', "bad.ijson"))


def test_an_export_replaces_only_an_earlier_one(filled, write, exported):
    filled.export(exported["bods"], format="bods")
    mine = write("[1, 2]", "mine.json")
    with pytest.raises(samewise.OutputError, match="no earlier result"):
        filled.export(mine, format="bods")
    with pytest.raises(samewise.InputError, match="no format"):
        filled.export(mine, format="xml")
    assert mine.read_text() == "[1, 2]"
