import json
from pathlib import Path

import pytest
from pydantic import TypeAdapter

import samewise
from samewise.server import tokens
from samewise.server.limits import MAX_BATCH, MAX_MATCHES
from samewise.server.protocols.yente_models import YenteResponses

EXAMPLES = Path(__file__).parents[2] / "examples"


def item(id_, schema, **properties):
    listed = {name: value.split("|") for name, value in properties.items()}
    return {"id": id_, "schema": schema, "properties": listed}


WATCHLIST = [
    item(
        "w-1",
        "Person",
        name="Yevgeny Oblatnikov",
        alias="Zhenya Kvartsev",
        birthDate="1964-02-19",
        nationality="kz",
        passportNumber="N8841207",
        topics="sanction",
    ),
    item("w/2 #?", "Person", name="Yevgeny Oblatnikov", birthDate="1991-08-03", phone="n/a"),
    item("w-3", "Organization", name="Kvartsev Relief Fund", jurisdiction="cy"),
    item("w-4", "Organization", name="Dremholt Shipping", registrationNumber="HE 551902"),
    item("w-5", "Ownership", owner="w-1", asset="w-4", percentage="60"),
    item("w-6", "Directorship", director="w-1", organization="w-3", role="chair"),
    item("w-7", "Person", name="John Smith", nationality="us", birthPlace="Tulsa"),
]
LISTED = {"name": "Yevgeny Oblatnikov", "birthDate": "1964-02-19", "nationality": "kz"}
CUSTOMER = {"firstName": "Robert", "lastName": "Tannick", "birthDate": "1978-03-24"}


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("yente")
    (listed := folder / "watch list.jsonl").write_text("\n".join(map(json.dumps, WATCHLIST)))
    files = [*EXAMPLES.glob("*.csv"), EXAMPLES / "group" / "companies.csv", listed]
    with samewise.Workspace(folder / "w.db") as opened:
        opened.load(*files)
        yield opened


@pytest.fixture(scope="module")
def client(workspace, client_of):
    with client_of(workspace) as started:
        yield started


@pytest.fixture(scope="module")
def ask(client):
    def response(properties, schema="Person", dataset="default", **parameters):
        query = {"queries": {"q": {"schema": schema, "properties": properties}}}
        answer = client.post(f"/match/{dataset}", params=parameters, json=query)
        assert answer.status_code == 200, answer.text
        return TypeAdapter(YenteResponses).validate_json(answer.text)["responses"]["q"]

    return response


def found(response, key="outcome"):
    return [(result["referents"][0], result[key]) for result in response["results"]]


def test_a_match_comes_first_and_a_vetoed_namesake_follows_it(ask):
    response = ask(LISTED)
    assert found(response) == [("w-1", "match"), ("w/2 #?", "vetoed")]
    assert response["total"] == {"value": 2, "relation": "eq"}
    assert response["query"]["properties"]["nationality"] == ["kz"]
    best, namesake = response["results"]
    assert (best["match"], best["target"], best["datasets"]) == (True, True, ["watch list"])
    assert (namesake["match"], namesake["target"]) == (False, False)
    assert best["score"] > 0.9 and 0.5 < namesake["score"] < 0.6
    assert best["features"]["birth_date"] > 0 > namesake["features"]["birth_date"]
    assert namesake["explanations"]["birth_date"]["candidate"] == "1991-08-03"
    assert best["explanations"]["name (family)"]["query"] == LISTED["name"]
    assert namesake["explanations"]["outcome"]["detail"].startswith("vetoed: ")


def test_a_name_that_nothing_speaks_against_passes_the_usual_threshold(ask):
    name = {"name": "Smith, John"}
    assert found(ask(name), "match") == [("w-7", False)]
    assert found(ask(name, threshold=0.7), "match") == [("w-7", True)]
    stranger = {"name": "Smyth, John", "nationality": "nz", "birthPlace": "Otago"}
    (doubted,) = ask(stranger, threshold=0.7)["results"]
    assert (doubted["outcome"], doubted["match"]) == ("name_only", False)
    assert found(ask(LISTED, threshold=0.7), "match") == [("w-1", True), ("w/2 #?", False)]
    assert len(ask(LISTED, cutoff=0.5)["results"]) == 2
    assert found(ask(LISTED, cutoff=0.7)) == [("w-1", "match")]


@pytest.mark.parametrize(
    ("schema", "properties", "record", "field"),
    [
        ("Person", CUSTOMER | {"country": "gb"}, "customers:1", "birth_date"),
        ("LegalEntity", CUSTOMER | {"phone": "+441134960142"}, "customers:1", "phone"),
        ("Person", CUSTOMER | {"address": "12 Alder Close, Leeds"}, "customers:1", "address"),
        ("Person", CUSTOMER | {"address": "Leeds, LS1 4AP"}, "customers:1", "city"),
        ("Person", LISTED | {"name": "Zhenya Kvartsev"}, "w-1", "nationality"),
        ("Person", {"alias": LISTED["name"], "passportNumber": "N8841207"}, "w-1", "passport"),
        ("Company", {"name": "Dremholt Shipping", "registrationNumber": "HE551902"}, "w-4", "name"),
        (
            "Company",
            {"name": ["Quillon Marine"], "registrationNumber": [8412207], "jurisdiction": "gb"},
            "companies:c1",
            "registration_number",
        ),
    ],
)
def test_properties_reach_the_fields_of_any_source(ask, schema, properties, record, field):
    response = ask(properties, schema)
    best = response["results"][0]
    assert record in best["referents"] and best["match"]
    assert best["features"][field] > 0
    assert response["ignored"] == []


@pytest.mark.parametrize(
    "properties",
    [
        {"firstName": ["Xena", "Ilse"], "lastName": ["Other", "Tannick"]},
        {"name": [f"Zed Quill {number}" for number in range(120)], "alias": ["Ilse Tannick"]},
    ],
)
def test_no_name_of_a_query_is_lost(ask, properties):
    assert [own for own, _ in found(ask(properties))].count("customers:2") == 1


def test_what_cannot_be_compared_is_named_or_finds_nothing(ask):
    assert ask(LISTED | {"hairColor": "grey", "notes": None})["ignored"] == ["hairColor"]
    assert not ask({"name": "Dremholt Shipping"}, "Vessel")["results"]
    assert not ask({})["results"]
    assert ask({"hairColor": "grey"})["ignored"] == ["hairColor"]
    assert not ask({"name": "Wilhelmina Straczynski"})["results"]


def test_filters_apply_before_the_limit(ask):
    assert ask(LISTED, limit=1)["total"]["value"] == 2
    assert found(ask(LISTED, limit=1, exclude_entity_ids="w-1")) == [("w/2 #?", "vetoed")]
    younger = LISTED | {"birthDate": "1991-08-03"}
    assert found(ask(younger, limit=1, topics="sanction")) == [("w-1", "vetoed")]
    assert not ask(LISTED, exclude_schema="Person")["results"]
    assert not ask(LISTED, changed_since="2999-01-01")["results"]
    assert len(ask(LISTED, changed_since="2020-01-01T10:30")["results"]) == 2


def test_datasets_are_sources(ask, client):
    assert ask(LISTED, dataset="watch%20list")["results"]
    assert not ask(LISTED, dataset="customers")["results"]
    assert ask(LISTED, dataset="customers", include_dataset="watch list")["results"]
    assert not ask(LISTED, include_dataset="customers")["results"]
    assert not ask(LISTED, exclude_dataset="watch list")["results"]
    assert not ask(LISTED, dataset="watch%20list", exclude_dataset="watch list")["results"]
    datasets = {own["name"]: own for own in client.get("/catalog").json()["datasets"]}
    assert {*datasets.pop("default")["children"]} == {*datasets} > {"customers", "watch list"}


def test_a_batch_keeps_its_keys_and_takes_one_lookup_for_each_type(client, workspace, monkeypatch):
    sizes, match_all = [], workspace.match_all
    monkeypatch.setattr(
        workspace,
        "match_all",
        lambda asked, **own: sizes.append(len(asked)) or match_all(asked, **own),
    )
    queries = {
        "z": {"id": "mine", "schema": "Person", "properties": LISTED},
        "": {"schema": "Company", "properties": {"name": "Dremholt Shipping"}},
        "a": {"schema": "Person", "properties": CUSTOMER},
    }
    responses = client.post("/match/default", json={"queries": queries}).json()["responses"]
    best = [(key, own["results"][0]["referents"][0]) for key, own in responses.items()]
    assert best == [("z", "w-1"), ("", "w-4"), ("a", "customers:1")]
    assert responses["z"]["query"]["id"] == "mine"
    assert sizes == [2, 1]


@pytest.mark.parametrize(
    ("path", "count", "example", "status"),
    [
        ("sanctions", 1, {}, 404),
        ("default?include_dataset=sanctions", 1, {}, 404),
        ("default", 0, {}, 400),
        ("default", 1, {"schema": "Persn"}, 400),
        ("default", 1, {"properties": {"name": "\ud800"}}, 422),
        ("default?threshold=nan", 1, {}, 422),
        (f"default?limit={MAX_MATCHES + 1}", 1, {}, 422),
        (f"default?limit={MAX_MATCHES}", 201, {}, 413),
        ("default", MAX_BATCH + 1, {}, 413),
    ],
)
def test_bad_requests_are_refused(client, path, count, example, status):
    queries = dict.fromkeys(range(count), {"schema": "Person", "properties": {}} | example)
    body, headers = json.dumps({"queries": queries}), {"Content-Type": "application/json"}
    answer = client.post(f"/match/{path}", content=body, headers=headers)
    assert answer.status_code == status
    assert isinstance(answer.json()["detail"], str)


def test_entities_are_as_the_export_writes_them(client, workspace, tmp_path):
    workspace.export(tmp_path / "all.jsonl", format="ftm")
    lines = map(json.loads, (tmp_path / "all.jsonl").read_text().splitlines())
    exported = [line for line in lines if "caption" in line]
    assert {line["schema"] for line in exported} == {"Person", "Company", "Organization"}
    for line in exported:
        served = client.get(f"/entities/{line['id']}?nested=false").json()
        assert {key: served[key] for key in line} == line
        assert served["first_seen"] <= served["last_change"] <= served["last_seen"]


def test_relationships_are_nested_from_either_end(client):
    owner = client.get("/entities/w-1").json()
    (holding,), (seat,) = (
        owner["properties"][p] for p in ("ownershipOwner", "directorshipDirector")
    )
    assert holding["properties"]["owner"] == [owner["id"]]
    assert holding["properties"]["percentage"] == ["60"]
    assert holding["properties"]["asset"][0]["caption"] == "Dremholt Shipping"
    assert seat["properties"]["organization"][0]["referents"] == ["w-3"]
    (held,) = client.get("/entities/w-4").json()["properties"]["ownershipAsset"]
    assert held["id"] == holding["id"]
    assert held["properties"]["owner"][0]["target"]


def test_other_ids_redirect_and_a_removed_entity_is_gone(client_of, tmp_path, numbered):
    with samewise.Workspace(tmp_path / "w.db") as workspace:
        people = numbered("name,dob", "Ada Quillon,1950-01-02", "Bo Ulmros,", "Cy Tarnwick,")
        workspace.load(people, source="a/b")
        before = [workspace.show(f"a/b:{n}").entity for n in (1, 2, 3)]
        workspace.decide("a/b:1", "a/b:2", "same")
        workspace.remove("a/b", "3")
        current, client = workspace.show("a/b:1").entity, client_of(workspace)
        (retired,) = {*before[:2]} - {current}
        for id_ in (retired, "a%2Fb:2"):
            answer = client.get(f"/entities/{id_}?nested=false", follow_redirects=False)
            assert answer.status_code == 308
            assert answer.headers["location"] == f"/entities/{current}?nested=false"
        assert client.get(f"/entities/{current}").json()["referents"] == ["a/b:1", "a/b:2", retired]
        for id_ in (before[2], "a%2Fb:3", "nobody", f"{current}{'9' * 30}"):
            assert client.get(f"/entities/{id_}").status_code == 404
        query = {"queries": {"q": {"schema": "Person", "properties": {"name": "Bo Ulmros"}}}}
        results = client.post("/match/a%2Fb", json=query).json()["responses"]["q"]["results"]
        assert [result["id"] for result in results] == [current]


def test_the_official_client_screens_and_fetches(peer, served, workspace, tmp_path):
    yente = peer("yente_client")
    token = tokens.token("screening", tmp_path / "tokens.toml")
    address = served(workspace, tokens=tmp_path / "tokens.toml")
    with yente.Client(base_url=address, api_key=token) as client:
        assert client.healthz().status == client.readyz().status == "ok"
        assert "watch list" in client.datasets().current
        algorithm, person = client.algorithms().best, yente.Person(**LISTED)
        response = client.match(person, datasets=["customers", "watch list"], algorithm=algorithm)
        assert [own.referents for own in response.matches] == [["w-1"]]
        assert response.results[1].contributing_explanations["outcome"].detail.startswith("vetoed")
        assert client.fetch("w/2 #?").id == response.results[1].id
        (holding,) = client.fetch(response.top.id).properties["ownershipOwner"]
        assert holding.properties["asset"][0].caption == "Dremholt Shipping"
        with pytest.raises(yente.NotFoundError):
            client.fetch("nobody")


def test_nomenklatura_enriches_with_valid_entities(peer, served, workspace):
    ftm, enrich = peer("followthemoney"), peer("nomenklatura.enrich.yente")
    dataset = ftm.Dataset.make({"name": "mine", "title": "Mine"})
    cache = peer("nomenklatura.cache").Cache(
        peer("nomenklatura.db").make_session("sqlite://"), dataset, create=True
    )
    enricher = enrich.YenteEnricher(dataset, cache, {"api": f"{served(workspace)}/", "cutoff": 0.7})
    mine = ftm.StatementEntity.from_data(dataset, item("mine-1", "Person", **LISTED))
    (match,) = enricher.match(mine)
    assert match.get("topics") == ["sanction"]
    related = list(enricher.expand(mine, match))
    assert sorted(entity.schema.name for entity in related) == [
        "Company", "Directorship", "Organization", "Ownership", "Person",
    ]  # fmt: skip
    for entity in related:
        entity.schema.validate(entity.to_dict())
    (holding,) = (entity for entity in related if entity.schema.name == "Ownership")
    assert {*holding.get("owner"), *holding.get("asset")} < {entity.id for entity in related}
