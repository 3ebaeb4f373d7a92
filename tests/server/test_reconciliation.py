import json

import polars as pl
import pytest
from pydantic import TypeAdapter

import samewise
from samewise.server import tokens
from samewise.server.limits import MAX_MATCHES
from samewise.server.protocols.reconciliation_models import Candidates

PEOPLE = {
    "id": ["1", "2", "3", "4", "5"],
    "name": ["Ilse Tannick", "Ilse Tannick", "Owen Prideaux", "Owen Prideaux", "Maren Holquil"],
    "dob": ["1980-11-02", "1952-04-17", "1990-06-09", "1990-06-09", "1975-01-30"],
    "city": ["Leeds", "Truro", "Bath", "Bath", "<b>York</b>"],
}
FIRMS = {"id": ["c 1"], "company": ["Tannick Marine Ltd"], "company_number": ["08412207"]}
BORN = {"query": "Ilse Tannick", "properties": [{"pid": "birth_date", "v": "1980-11-02"}]}


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    with samewise.Workspace(tmp_path_factory.mktemp("reconcile") / "w.db") as opened:
        opened.load({"people": pl.DataFrame(PEOPLE), "firms": pl.DataFrame(FIRMS)})
        opened.decide("people:3", "people:4", "different")
        yield opened


@pytest.fixture(scope="module")
def client(workspace, client_of):
    with client_of(workspace) as started:
        yield started


@pytest.fixture(scope="module")
def ids(workspace):
    references = [*(f"people:{id_}" for id_ in PEOPLE["id"]), "firms:c 1"]
    return {own.partition(":")[2]: workspace.show(own).entity for own in references}


@pytest.fixture(scope="module")
def ask(client):
    def candidates(**query):
        answer = client.post("/reconcile", data={"queries": json.dumps({"q0": query})})
        assert answer.status_code == 200, answer.text
        return TypeAdapter(dict[str, Candidates]).validate_json(answer.text)["q0"]["result"]

    return candidates


def address(service):
    return service["service_url"] + service["service_path"]


def test_only_a_single_match_is_certain(ask, ids):
    best, namesake = ask(**BORN)
    assert (best["id"], best["match"], best["name"]) == (ids["1"], True, "Ilse Tannick")
    assert best["type"] == [{"id": "person", "name": "Person"}]
    assert best["description"] == "1980-11-02 · Leeds"
    assert (namesake["id"], namesake["match"]) == (ids["2"], False)
    assert namesake["description"].startswith("Vetoed") and best["score"] > 90 > namesake["score"]
    assert {"id": "is_vetoed", "value": True} in namesake["features"]
    assert [own["match"] for own in ask(query="Ilse Tannick")] == [False, False]


def test_a_second_match_counts_even_beyond_the_limit(ask):
    details = [{"pid": "dob", "v": "1990-06-09T00:00:00Z"}, {"pid": "city", "v": "Bath"}]
    (twin,) = ask(query="Owen Prideaux", properties=details, limit=1)
    assert {"id": "is_match", "value": True} in twin["features"]
    assert not twin["match"]


def test_types_narrow_and_ids_and_properties_find_without_a_name(ask, ids):
    assert {own["match"] for own in ask(**BORN, type="company")} == {False}  # a guessed type
    assert not ask(**BORN, type="Q5")
    assert ask(**BORN, type=["company", "Person"], type_strict="should")[0]["id"] == ids["1"]
    assert ask(query="Tannick Marine")[0]["id"] == ids["c 1"]
    for value in (8412207.0, ["08412207"], {"id": "Q1", "name": "08412207"}):
        assert ask(properties=[{"pid": "registration_number", "v": value}])[0]["id"] == ids["c 1"]
    for reference in (ids["c 1"], "firms:c 1"):
        (own,) = ask(query=reference)
        assert (own["id"], own["match"], own["score"]) == (ids["c 1"], True, 100)
    assert not ask(query="1") and not ask(query="") and not ask(query="people:\0")


def test_get_answers_as_post_does_and_never_as_a_script(client):
    form = {"queries": json.dumps({"a": BORN, "b": {"query": "Nobody Known"}})}
    answer = client.get("/reconcile", params=form | {"callback": "steal"})
    assert answer.headers["content-type"] == "application/json"
    assert answer.json() == client.post("/reconcile", data=form).json()
    assert answer.json()["b"] == {"result": []}


@pytest.mark.parametrize(
    ("form", "status"),
    [
        ({}, 400),
        ({"queries": "{"}, 422),
        ({"queries": "[" * 5_000}, 422),
        ({"queries": '{"q": {"query": "\\ud800"}}'}, 422),
        ({"queries": '{"q": {"query": "a", "properties": [{"v": 1}]}}'}, 422),
        ({"queries": json.dumps({"q": {"query": "a", "limit": MAX_MATCHES + 1}})}, 422),
        ({"queries": json.dumps({key: {"limit": MAX_MATCHES} for key in range(201)})}, 413),
        ({"extend": '{"ids": ["a"]}'}, 422),
        ({"extend": json.dumps({"ids": ["a"] * 1_000, "properties": [{"id": "a"}] * 101})}, 413),
    ],
)
def test_bad_requests_are_refused(client, form, status):
    answer = client.post("/reconcile", data=form)
    assert answer.status_code == status
    assert isinstance(answer.json()["detail"], str)


def test_extension_gives_the_proposed_properties(client, ids):
    proposing = address(client.get("/reconcile").json()["extend"]["propose_properties"])
    proposed = client.get(proposing, params={"type": "person"}).json()["properties"]
    assert {"id": "birth_date", "name": "Birth date"} in proposed
    assert "registration_number" not in {own["id"] for own in proposed}
    assert client.get(proposing, params={"type": "person", "limit": 1}).json() == {
        "type": "person",
        "limit": 1,
        "properties": proposed[:1],
    }
    query = {"ids": [ids["1"], ids["c 1"], "unknown"], "properties": proposed}
    answer = client.post("/reconcile", data={"extend": json.dumps(query)}).json()
    assert answer["meta"] == proposed
    person, firm, unknown = answer["rows"].values()
    assert (person["city"], firm["city"]) == ([{"str": "Leeds"}], [])
    assert firm["samewise:records"] == [{"str": "firms:c 1"}]
    assert person["samewise:sources"] == [{"str": "people"}]
    assert unknown == {own["id"]: [] for own in proposed}


def test_suggestions(client, ids):
    services = client.get("/reconcile").json()["suggest"]

    def suggested(kind, prefix, **others):
        answer = client.get(address(services[kind]), params={"prefix": prefix, **others})
        return [own["id"] for own in answer.json()["result"]]

    assert {*suggested("entity", "tann")} == {ids["1"], ids["2"], ids["c 1"]}
    assert suggested("entity", "tann", cursor=1) == suggested("entity", "tann")[1:]
    assert suggested("entity", "tann", type="company") == [ids["c 1"]]
    assert suggested("entity", ids["5"]) == [ids["5"]]
    assert suggested("type", "PER") == ["person"]
    assert suggested("property", "dat") == suggested("property", "birth_") == ["birth_date"]


def test_the_manifests_addresses_work_with_its_token(client_of, workspace, ids, tmp_path):
    token = tokens.token("refine", tmp_path / "tokens.toml")
    client = client_of(workspace, tokens=tmp_path / "tokens.toml")
    manifest = client.get("/reconcile", params={"api_key": token}).json()
    assert manifest["versions"] == ["0.2"] and manifest["authentication"]["name"] == "api_key"
    assert {own["id"] for own in manifest["defaultTypes"]} == {"person", "company"}
    assert token not in manifest["view"]["url"]  # that one ends up in users' data
    assert client.get(address(manifest["suggest"]["type"]) + "&prefix=c").json()["result"]
    proposal = client.get(address(manifest["extend"]["propose_properties"]) + "?type=company")
    assert proposal.json()["type"] == "company"
    preview = client.get(manifest["preview"]["url"].replace("{{id}}", ids["5"]))
    assert "Maren Holquil" in preview.text and "&lt;b&gt;York" in preview.text
    assert client.get(manifest["preview"]["url"].replace("{{id}}", "gone")).status_code == 404


def test_a_client_library_reconciles_a_column(peer, served, workspace, ids):
    reconciler, pandas = peer("reconciler"), peer("pandas")
    mine = pandas.DataFrame(
        {"name": ["TANNICK, Ilse", "Maren Holquill"], "born": ["1952-04-17", "1975-01-30"]}
    )
    found = reconciler.reconcile(
        mine["name"],
        type_id="person",
        property_mapping={"birth_date": mine["born"]},
        reconciliation_endpoint=f"{served(workspace)}/reconcile",
    )
    rows = found[["input_value", "id", "match", "type_id"]].to_numpy().tolist()
    assert sorted(rows) == [
        ["Maren Holquill", ids["5"], True, "person"],
        ["TANNICK, Ilse", ids["2"], True, "person"],
    ]
