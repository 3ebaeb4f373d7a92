import asyncio
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi import HTTPException

from samewise.server.context import Turns
from samewise.server.limits import MAX_WAITING_CHANGES

ROUNDS = int(os.environ.get("SAMEWISE_TEST_ROUNDS", 1))
NEWCOMER = {"name": "Odalys Brenneke", "date_of_birth": "1990-07-14", "email": "ob@post.example"}


@pytest.fixture
def client(own_workspace, client_of):
    return client_of(own_workspace, user="ann")


def outcomes(client, record):
    found = client.post("/api/match", json={"record": record}).json()["matches"]
    return [(match["record"], match["outcome"]) for match in found]


def test_a_record_is_added_found_updated_and_removed(client):
    address, reference = "/api/records/customers/a/b%20%3F", "customers:a/b ?"
    assert outcomes(client, NEWCOMER) == []
    entity = client.put(address, json=NEWCOMER).json()["stored"][reference]
    assert client.get(address).json() == {"record": reference, "entity": entity, "rows": [NEWCOMER]}
    assert outcomes(client, NEWCOMER) == [(reference, "match")]
    assert client.put(address, json=NEWCOMER).json()["event"] is None
    assert client.put(address, json=NEWCOMER | {"city": "Hull"}).json()["stored"] == {
        reference: entity
    }
    assert client.get(f"/api/entities/{entity}").json()["golden"]["city"]["value"] == "Hull"
    assert client.get("/api/entities?q=brenn").json()["hits"][0]["entity"] == entity
    assert client.delete(address).json()["entities"] == {"removed": 1}
    assert outcomes(client, NEWCOMER) == []
    assert (client.get(address).status_code, client.delete(address).status_code) == (404, 404)


def test_each_value_of_a_list_counts_on_its_own(client):
    names = ["Odalys Brenneke", "Ottilie Marwood"]
    client.put("/api/records/customers/71", json=NEWCOMER | {"name": names})
    rows = client.get("/api/records/customers/71").json()["rows"]
    assert sorted(rows, key=str) == [NEWCOMER | {"name": name} for name in names]
    assert client.get("/api/entities/customers:71").json()["golden"]["name"]["value"] in names
    assert outcomes(client, NEWCOMER | {"name": names[1]}) == [("customers:71", "match")]


def test_a_sources_own_id_column_must_agree(client):
    address, record = "/api/records/partners/P-09", {"Name": "Lars Hovde"}
    assert client.put(address, json=record | {"ID": "P-10"}).status_code == 422
    assert list(client.put(address, json=record | {"ID": "P-09"}).json()["stored"]) == [
        "partners:P-09"
    ]


def test_a_holding_is_stored_as_one_and_replaced_by_its_id(client):
    company = client.put("/api/records/companies/c9", json={"name": "Newhaven Tools Ltd"})
    assert company.is_success
    for share in (60, 70):
        holding = {"owner": "people:p1", "asset": "companies:c9", "percentage": share}
        assert client.put("/api/records/holdings/h9", json=holding).json()["stored"] == {}
        owners = client.get("/api/owners/companies:c9").json()["owners"]
        assert [own["share"] for own in owners] == [share]
    assert client.put("/api/records/holdings/h10", json={"owner": "p1"}).status_code == 422


def test_erasing_a_record_erases_the_note_on_storing_it(client, own_workspace):
    client.put("/api/records/customers/71", params={"why": "Odalys rang"}, json=NEWCOMER)
    assert "Odalys rang" in client.get("/log").text
    own_workspace.erase("customers:71")
    assert "Odalys" not in client.get("/api/changes?limit=1000").text
    assert "erased" in client.put("/api/records/customers/71", json=NEWCOMER).json()["warnings"][0]


def test_nothing_is_written_to_a_file_that_was_deleted(client, tmp_path):
    assert client.get("/readyz").is_success
    for path in tmp_path.glob("own.db*"):
        path.unlink()
    assert client.put("/api/records/customers/71", json=NEWCOMER).status_code == 503


def test_a_batch_is_stored_whole_or_not_at_all(client, own_workspace):
    before, records = own_workspace.log(), [NEWCOMER | {"id": 71}, NEWCOMER]
    assert client.post("/api/records/customers", json={"records": records}).status_code == 422
    assert own_workspace.log() == before
    records[1] = NEWCOMER | {"id": "72"}
    stored = client.post("/api/records/customers", json={"records": records}).json()["stored"]
    assert stored["customers:71"] == stored["customers:72"]


def test_a_batch_answers_in_order_and_stores_nothing(client, own_workspace):
    before = own_workspace.log()
    records = [{"name": "Ilse Tannick", "dob": "2 Nov 1980", "shoe size": 38}, {}, NEWCOMER]
    known, blank, unknown = client.post("/api/match/batch", json={"records": records}).json()
    assert (known["matches"][0]["record"], known["ignored"]) == ("customers:2", ["shoe size"])
    assert blank["matches"] == unknown["matches"] == []
    assert own_workspace.log() == before


def test_the_feed_is_paged_without_gaps(client, own_workspace):
    seen, page = [], {"next": 0, "more": True}
    while page["more"]:
        page = client.get("/api/changes", params={"after": page["next"], "limit": 7}).json()
        seen += [event["event"] for event in page["events"]]
    assert seen == [event.event for event in own_workspace.log()]
    assert client.get("/api/changes", params={"after": page["next"]}).json() == page | {
        "events": []
    }


def test_owners_and_explanations(client, own_workspace):
    owners = client.get("/api/owners/companies:c1").json()["owners"]
    assert owners == own_workspace.ubo("companies:c1").owners.to_dicts() != []
    pair = {"left": "customers:7", "right": "customers:8"}
    assert "numbered siblings" in client.get("/api/explanation", params=pair).json()["reason"]
    assert client.get("/api/owners/companies:none").status_code == 404


def test_of_two_answers_to_one_task_the_first_stands(client, own_workspace):
    task = client.get("/api/queue").json()["tasks"][0]

    def answer(decision):
        pair = {"left": task["left"], "right": task["right"], "if_open": True}
        return client.post("/api/decisions", json=pair | {"decision": decision})

    with client, ThreadPoolExecutor() as threads:
        first, second = sorted(threads.map(answer, ["same", "unsure"]), key=lambda r: r.status_code)
    assert (first.status_code, second.status_code) == (200, 409)
    assert "ann has already decided" in second.json()["detail"]
    assert [own.event for own in own_workspace.log() if own.kind == "decide"] == [
        first.json()["event"]
    ]


def test_a_split_is_undone(client):
    def entity():
        return client.get("/api/entities/customers:10").json()

    whole = entity()
    event = client.post("/api/splits", json={"record": "customers:10"}).json()["event"]
    assert entity()["records"] == ["customers:10"]
    assert client.post("/api/splits", json={"record": "customers:10"}).status_code == 409
    client.post("/api/undo", json={"event": event})
    assert (entity()["entity"], entity()["records"]) == (whole["entity"], whole["records"])


def test_changes_go_in_turn_and_only_so_many_wait():
    async def change(number):
        try:
            async with turns.take():
                await asyncio.sleep(0)
                done.append(number)
        except HTTPException as error:
            return error.status_code

    async def all_at_once():
        return await asyncio.gather(*map(change, range(MAX_WAITING_CHANGES + 1)))

    turns, done = Turns(), []
    assert asyncio.run(all_at_once())[-2:] == [None, 429]
    assert done == list(range(MAX_WAITING_CHANGES))


def test_the_reference_has_every_route_and_examples_that_work(client):
    page, spec = client.get("/docs").text, client.get("/openapi.json").json()
    assert [path for path in spec["paths"] if f">{path}</h3>" not in page] == []
    assert set(re.findall('href="#([^"]+)"', page)) <= set(re.findall('id="([^"]+)"', page))
    assert "prefixItems" not in json.dumps(spec)  # a named tuple would lose its names
    examples = re.findall(r"curl (\S+) .\n  --json &#39;(.*)&#39;", page)
    assert len(examples) >= 3
    for address, body in examples:
        assert client.post(address, json=json.loads(body.replace("&#34;", '"'))).status_code == 200


def test_schemathesis_finds_no_server_error(own_workspace, served, peer, tmp_path):
    peer("schemathesis")
    spec = f"{served(own_workspace)}/openapi.json"
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    done = subprocess.run(
        [
            sys.executable, "-m", "schemathesis.cli", "run", spec,
            f"--checks={checks}", "--seed=1", f"--max-examples={ROUNDS**2}",
            "--phases=examples,fuzzing" + ",coverage" * (ROUNDS > 1), "--suppress-health-check=all",
        ],
        cwd=tmp_path, capture_output=True, text=True, env=os.environ | {"NO_PROXY": "127.0.0.1"},
    )  # fmt: skip
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"Tested: [1-9]\d", done.stdout)
