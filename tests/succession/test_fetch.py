import csv
import datetime as dt
import io
import random
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import polars as pl
import pytest

import samewise
from samewise.connectors import socrata

CARRIERS, INSPECTIONS = "kjg3-diqy", "fx4q-ay7w"
ROWS = [["dot_number", "legal_name"], *([str(n), f'"É" {n}\nLLC'] for n in range(10))]


class Portal(BaseHTTPRequestHandler):
    """Socrata's documented rules. `faults` gives the status, or "cut", for a request's number."""

    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        server.requests.append(query | {"token": self.headers["X-App-Token"]})
        fault = server.faults(len(server.requests))
        header, *rows = server.sets.get(
            url.path.removeprefix("/resource/").removesuffix(".csv"), [[]]
        )
        if query.get("$order") != ":id":
            random.shuffle(rows)
        if where := re.fullmatch(r"(\w+) > '(.*)'", query.get("$where", "")):
            rows = [row for row in rows if row[header.index(where[1])] > where[2]]
        rows = rows[int(query.get("$offset", 0)) :][
            : min(int(query.get("$limit", 1000)), server.most)
        ]
        csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(
            [header, *rows]
        )
        status = fault if isinstance(fault, int) else 200 if header else 404
        body = (
            text.getvalue().encode() if status == 200 else b'{"error": true, "message": "not now"}'
        )
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Last-Modified", server.version)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(body[:-9] if fault == "cut" else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def portal(monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Portal)
    vars(server).update(
        sets={CARRIERS: ROWS}, requests=[], faults={}.get, most=50_000, version="Monday"
    )
    server.url = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.delenv("SOCRATA_APP_TOKEN", raising=False)
    monkeypatch.setattr(socrata, "PAGE_ROWS", 4)
    monkeypatch.setattr(socrata, "RETRIES", socrata.RETRIES.new(backoff_factor=0))
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def fetch(portal, tmp_path):
    def rows(only="carriers", **options):
        samewise.fetch(tmp_path, url=portal.url, only=[only], **options)
        assert [path.name for path in tmp_path.iterdir()] == [f"{only}.csv"]
        with (tmp_path / f"{only}.csv").open(encoding="utf-8", newline="") as file:
            return list(csv.reader(file))

    return rows


@pytest.mark.parametrize("most", [3, 50_000])
def test_pages_give_every_row_once(portal, fetch, monkeypatch, most):
    portal.most, told = most, []
    monkeypatch.setenv("SOCRATA_APP_TOKEN", "secret")
    assert fetch(progress=told.append) == ROWS
    assert ({own["token"] for own in portal.requests}, told[-1]) == (
        {"secret"},
        "carriers.csv: 10 rows",
    )


def test_throttling_waiting_and_broken_pages_are_retried(portal, fetch):
    portal.faults = {1: 202, 3: 429, 4: "cut", 5: 500}.get
    assert fetch() == ROWS


def test_a_download_resumes_and_a_whole_file_is_kept(portal, fetch, tmp_path):
    portal.faults = lambda number: 429 if number > 2 else None
    with pytest.raises(samewise.ServiceError, match=r"429.*resumes"):
        fetch()
    assert not (tmp_path / "carriers.csv").exists()
    with (tmp_path / ".carriers.csv.part").open("a") as file:
        file.write('"8","half a ro')
    portal.faults, portal.requests = {}.get, []
    assert fetch() == fetch() == ROWS
    assert [own["$offset"] for own in portal.requests] == ["8", "10"]
    portal.sets[CARRIERS] = ROWS[:1]
    assert fetch(refresh=True) == ROWS[:1]


def test_a_data_set_that_changes_meanwhile_starts_again(portal, fetch):
    def replace_it(number):
        if number == 2:
            portal.sets[CARRIERS], portal.version = [ROWS[0], *ROWS[:0:-1]], "Tuesday"

    portal.faults = replace_it
    assert fetch() == [ROWS[0], *ROWS[:0:-1]]


def test_only_recent_inspections_are_asked_for(portal, fetch):
    days = [[f"{dt.date.today() - dt.timedelta(ago):%Y%m%d}"] for ago in (1, 719, 721)]
    portal.sets[INSPECTIONS] = [["insp_date"], *days]
    assert fetch("inspections")[1:] == days[:2]


def test_refusals_are_named(portal, fetch, tmp_path):
    for status, message in [(403, "403: not now"), (302, "answered 302")]:
        portal.faults = lambda number, status=status: status
        with pytest.raises(samewise.ServiceError, match=message):
            fetch()
    assert len(portal.requests) == 2
    with pytest.raises(samewise.InputError, match="no file 'trucks'"):
        fetch("trucks")


def test_what_is_fetched_can_be_swept(portal, carriers, swept, tmp_path):
    files = samewise.SweepSettings.of(None).portal.files
    headers = {
        "auth-history": "dot_number,original_action_desc,orig_served_date,"
        "disp_action_desc,disp_served_date",
        "motus-auth-history": "usdot_number,op_auth_status,reason,status_change_date",
    }
    for name, own in files.items():
        portal.sets[own.id] = [
            headers.get(name, "dot_number,legal_name,co_name,report_date").split(",")
        ]
        if (path := carriers / f"{name}.csv").exists():
            frame = pl.read_csv(path, infer_schema=False).with_columns(
                change_date=pl.lit("20250101 1200")
            )
            portal.sets[own.id] = [frame.columns, *frame.rows()]
    config = samewise.SweepSettings(portal={"url": portal.url, "recent_days": 36_500})
    assert len(samewise.fetch(tmp_path, config=config)) == 10
    found = samewise.successors(tmp_path)
    assert (found.pairs.equals(swept.pairs), found.summary.unread_files) == (True, [])
