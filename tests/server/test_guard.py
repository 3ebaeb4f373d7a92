"""Who gets in: hosts, other websites, tokens and sizes."""

import json

import pytest

import samewise
from samewise.server.access import Access
from samewise.server.limits import MAX_BATCH, MAX_BODY_BYTES, MAX_MATCHES, MAX_PAGE, MAX_TEXT

LOOKUP = {"record": {"name": "Ilse Tannick"}}
DECISION = {"left": "customers:1", "right": "customers:2", "decision": "different"}
REFINE = "http://127.0.0.1:3333"


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@pytest.fixture(scope="module")
def workspace(examples_db):
    with samewise.Workspace(examples_db) as opened:
        yield opened


@pytest.fixture(scope="module")
def client(workspace, client_of):
    return client_of(workspace, allow_origins=[REFINE])


@pytest.fixture
def tokens(tmp_path):
    return tmp_path / "tokens.toml"


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8000", 200),
        ("LOCALHOST", 200),
        ("[::1]:8000", 200),
        ("rebound.example:8000", 400),
        ("localhost.rebound.example", 400),
        ("127.0.0.1.rebound.example", 400),
        ("rebound.example@localhost", 400),
        ("", 400),
    ],
)
def test_only_its_own_names_are_answered(client, host, status):
    assert client.get("/api/changes", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:9000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
    ],
)
def test_other_websites_can_neither_read_nor_write(client, headers):
    read = client.get("/api/changes", headers=headers)
    assert read.status_code == 403
    assert "access-control-allow-origin" not in read.headers
    assert client.post("/api/decisions", json=DECISION, headers=headers).status_code == 403


def test_a_link_leads_to_a_page_that_cannot_be_framed(client):
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    page = client.get("/log", headers=link)
    assert page.status_code == 200
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]
    assert client.post("/api/decisions", json=DECISION, headers=link).status_code == 403


def test_a_form_from_a_browser_that_names_no_origin_changes_nothing(client):
    as_text = {"Content-Type": "text/plain"}
    refused = client.post("/api/decisions", content=json.dumps(DECISION), headers=as_text)
    assert refused.status_code == 422
    assert "Content-Type" in refused.json()["detail"]


def test_an_allowed_website_only_reads(client):
    read = client.post("/api/match", json=LOOKUP, headers={"Origin": REFINE})
    assert read.headers["access-control-allow-origin"] == REFINE
    assert read.json()["matches"]
    written = client.post("/api/decisions", json=DECISION, headers={"Origin": REFINE})
    assert written.status_code == 403


@pytest.mark.parametrize(
    "access", [{"host": "0.0.0.0"}, {"host": "::"}, {"host": ""}, {"allow_hosts": ["crm.example"]}]
)
def test_any_other_address_needs_tokens(access):
    with pytest.raises(samewise.SettingsError, match="needs tokens"):
        Access(**access)


def test_every_route_needs_a_token_and_every_change_one_that_writes(workspace, client_of, tokens):
    reader = samewise.token("screening", tokens)
    client = client_of(workspace, host="0.0.0.0", tokens=tokens)
    reading = "/api/match", "/match/", "/reconcile"
    for path, methods in client.app.openapi()["paths"].items():
        for method in methods if path not in ("/healthz", "/readyz") else ():
            address = path.replace("{mutation}", "1")
            assert client.request(method, address).status_code == 401, (method, path)
            status = client.request(method, address, headers=bearer(reader)).status_code
            assert (status == 403) == (method != "get" and not path.startswith(reading)), path
    for page in ("/", "/review", "/conflicts", "/leads", "/search", "/entity/x", "/log", "/docs"):
        assert client.get(page, headers={"Accept": "text/html"}).url.path == "/sign-in"


def test_the_log_names_a_tokens_holder_until_it_is_revoked(own_workspace, client_of, tokens):
    secret = samewise.token("ann", tokens, write=True)
    client = client_of(own_workspace, tokens=tokens)
    assert secret not in tokens.read_text()
    assert client.post("/api/decisions", json=DECISION, headers=bearer(secret)).status_code == 200
    assert [own.who for own in own_workspace.log() if own.kind == "decide"] == ["ann"]
    assert client.get("/api/changes", auth=("anyone", secret)).status_code == 200
    digest = tokens.read_text().split('"')[-2]
    assert client.get("/api/changes", headers=bearer(digest)).status_code == 401
    newer = samewise.token("ann", tokens)
    assert client.get("/api/changes", headers=bearer(secret)).status_code == 401
    assert client.get("/api/changes", headers=bearer(newer)).status_code == 200
    tokens.write_text("half [an edit")
    assert client.get("/api/changes", headers=bearer(newer)).status_code == 401


@pytest.mark.parametrize(("wanted", "reached"), [("/log", "/log"), ("//other.example", "/")])
def test_a_browser_signs_in_and_out(workspace, client_of, tokens, wanted, reached):
    secret = samewise.token("ann", tokens)
    client = client_of(workspace, tokens=tokens)
    assert client.post("/sign-in", data={"token": "sw_wrong"}).status_code == 403
    signed = client.post("/sign-in", data={"token": secret, "next": wanted}, follow_redirects=False)
    assert signed.headers["location"] == reached
    assert secret not in signed.headers["set-cookie"]
    assert client.get("/api/changes").status_code == 200
    client.post("/sign-out")
    assert client.get("/api/changes").status_code == 401


def test_a_file_that_holds_no_tokens_is_not_overwritten(write):
    path = write("link = true\n", "settings.toml")
    with pytest.raises(samewise.SettingsError, match="not a file of tokens"):
        samewise.token("ann", path)
    assert path.read_text() == "link = true\n"


@pytest.mark.parametrize(
    ("path", "body", "status", "said"),
    [
        ("/api/match/batch", {"records": [{}] * (MAX_BATCH + 1)}, 413, "10000"),
        ("/api/match/batch", {"records": [{}] * 201, "limit": MAX_MATCHES}, 413, "100,000"),
        ("/api/match/batch", {"records": [{"name": "a|" * 50}] * 601}, 413, "30,000"),
        ("/api/match", {"record": {"dob": {}}}, 422, "record.dob: Input should be a valid string"),
        ("/api/match", LOOKUP | {"limit": MAX_MATCHES + 1}, 422, "500"),
        ("/api/match", {"record": {"name": ["a"] * 51}}, 413, "50"),
        ("/api/match", {"record": {f"h{n}": "a" for n in range(301)}}, 422, "300"),
        ("/api/records/new", {"records": [{}] * (MAX_BATCH + 1)}, 413, "10000"),
        ("/api/splits", {"record": "a" * (MAX_TEXT + 1)}, 422, "2000"),
        (f"/api/changes?limit={MAX_PAGE + 1}", None, 422, "1000"),
    ],
    ids=lambda own: own if isinstance(own, str) else "",
)
def test_a_refusal_names_its_limit(client, path, body, status, said):
    response = client.request("POST" if body else "GET", path, json=body)
    assert response.status_code == status
    assert said in response.json()["detail"]


def test_a_large_body_is_refused_whether_or_not_its_size_is_stated(client):
    body = b" " * (MAX_BODY_BYTES + 1)
    assert client.post("/api/match", content=body).status_code == 413
    assert client.post("/api/match", content=iter([body])).status_code == 413


@pytest.mark.parametrize(
    "body",
    [
        b"{",
        b"[" * 100_000,
        b"\xff",
        rb'{"record": {"name": "\ud800"}}',
        rb'{"record": {"\u0000": 1}}',
    ],
    ids=range(5),
)
def test_broken_json_is_refused(client, body):
    headers = {"Content-Type": "application/json"}
    assert client.post("/api/match", content=body, headers=headers).status_code in (400, 422)
