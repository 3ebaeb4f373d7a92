import csv
import importlib.util
import io
import itertools
import json
import os
import random
import resource
import shutil
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import polars as pl
import psycopg
import pytest
from hypothesis import settings

import samewise

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_configure():
    """The workers, which start after this, already fill the cores. CI keeps their threads."""
    if not os.environ.get("CI"):
        os.environ.setdefault("POLARS_MAX_THREADS", "1")


GIVEN = [
    "Amara",
    "Boris",
    "Celia",
    "Dmitri",
    "Edith",
    "Farid",
    "Greta",
    "Hugo",
    "Ines",
    "Jonas",
    "Katya",
    "Lionel",
    "Maren",
    "Nils",
]
SYLLABLES = [
    "bar",
    "cor",
    "del",
    "fen",
    "gal",
    "hol",
    "kir",
    "lom",
    "mar",
    "nes",
    "pol",
    "quil",
    "ros",
    "tav",
    "ulm",
    "ver",
    "wick",
    "zan",
]


@pytest.fixture
def examples():
    return sorted((Path(__file__).parents[1] / "examples").glob("*.csv"))


@pytest.fixture
def write(tmp_path):
    def write_file(content, name="list.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture
def frame():
    def parse(text):
        header, *rows = csv.reader(io.StringIO(text.strip()))
        return pl.DataFrame(rows, schema=dict.fromkeys(header, pl.String), orient="row")

    return parse


@pytest.fixture
def letters():
    """A result's entities as letters, in order of numeric id: "a a b"."""

    def as_letters(result):
        found = sorted(result.clusters.select("id", "entity").rows(), key=lambda row: int(row[0]))
        names = {}
        return " ".join(names.setdefault(entity, chr(97 + len(names))) for _, entity in found)

    return as_letters


@pytest.fixture
def reading(frame):
    """How each column of a CSV text is read: "kind", or "kind/part"."""

    def read(text):
        columns = samewise.profile(frame(text)).settings.sources["frame1"].columns
        return {h: c.kind + (f"/{c.part}" if c.part != "whole" else "") for h, c in columns.items()}

    return read


@pytest.fixture(scope="session")
def crowd():
    """Invented people with typos, gaps and households. `entity` holds the truth."""

    def make(size, seed=0):
        rng = random.Random(seed)

        def word():
            return "".join(rng.choices(SYLLABLES, k=3)).title()

        def slip(text):
            at = rng.randrange(1, len(text) - 1)
            return text[:at] + text[at + 1 :] if rng.random() < 0.15 else text

        rows = []
        for person in range(size):
            if person % 3 != 1:
                family, street = word(), f"{rng.randint(1, 200)} {word()} Road"
                phone = f"(415) {rng.randint(200, 999)}-{rng.randint(1000, 9999)}"
            given = GIVEN[person % len(GIVEN)]
            born = f"{rng.randint(1940, 2000)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
            for _ in range(rng.choice([1, 1, 2, 3])):
                details = [value if rng.random() < 0.8 else None for value in (born, street, phone)]
                rows.append((str(len(rows)), slip(given), slip(family), *details, str(person)))
        columns = "id", "first_name", "last_name", "dob", "address", "phone", "entity"
        return pl.DataFrame(rows, schema=dict.fromkeys(columns, pl.String), orient="row")

    return make


class StandIn(ThreadingHTTPServer):
    """Speaks the Messages API on loopback. `judge` takes the two records, and returns a reply:

    (same, confidence), an HTTP status, the fields of a message, or raw bytes.
    `advise` does the same for a list of values.
    """

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _StandInHandler)
        self.requests, self.judge = [], lambda a, b: (True, 0.9)
        self.url = f"http://127.0.0.1:{self.server_port}"

    def settings(self, preset="default", **llm):
        return samewise.Settings(preset=preset, llm={"base_url": self.url, **llm})

    def handle_error(self, *_):
        """A client that timed out has hung up."""


class _StandInHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        assert self.path == "/v1/messages"
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        records = json.loads(request["messages"][0]["content"].split("\n")[1])
        is_pair, status = "a" in records, 200
        reply = (
            self.server.judge(records["a"], records["b"])
            if is_pair
            else self.server.advise(records)
        )
        if isinstance(reply, tuple):
            answer = {
                "reasoning": f"I read {records['a']['name']}.",
                "same": reply[0],
                "confidence": reply[1],
            }
            reply = {"content": [{"type": "text", "text": json.dumps(answer)}]}
        if isinstance(reply, int):
            status, reply = (
                reply,
                b'{"type": "error", "error": {"type": "api_error", "message": "no"}}',
            )
        if isinstance(reply, dict):
            message = {"id": "m", "type": "message", "role": "assistant", "model": request["model"]}
            usage = {"input_tokens": 1, "output_tokens": 1}
            reply = json.dumps(
                message | {"usage": usage, "stop_reason": "end_turn"} | reply
            ).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_):
        pass


@pytest.fixture
def claude(monkeypatch, tmp_path):
    server = StandIn()
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("ANTHROPIC_API_KEY", "for-tests")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr("samewise.llm.cache.cache_folder", lambda: tmp_path / "cache")
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def numbered():
    """A frame from a header and rows, with ids from 1. Cells at a row's end may be left out."""

    def make(header, *rows):
        cells = (next(csv.reader([row])) for row in rows)
        names = ["id", *header.split(",")]
        padded = [
            [str(n), *row, *[""] * len(names)][: len(names)] for n, row in enumerate(cells, 1)
        ]
        return pl.DataFrame(padded, schema=dict.fromkeys(names, pl.String), orient="row")

    return make


@pytest.fixture(scope="session")
def tasks():
    """The pairs of ids to review, as "1-2"."""

    def of(table):
        return {
            "-".join(sorted(pair, key=int)) for pair in table.select("left_id", "right_id").rows()
        }

    return of


@pytest.fixture(scope="session")
def peer():
    """Imports another project's package, which only the group `peers` installs."""

    def imported(name):
        if not (os.environ.get("CI") or importlib.util.find_spec(name.partition(".")[0])):
            pytest.skip(f"{name} is not installed; it is in the dependency group `peers`")
        return importlib.import_module(name)

    return imported


_schemas = itertools.count()


def _postgres_programs():
    found = [Path(p) for p in [shutil.which("initdb")] if p]
    found += sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)
    if found:
        return found[0].resolve().parent
    (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed")


@contextmanager
def _postgres(largest_file=resource.RLIM_INFINITY):
    """A server of its own, on a socket in a private folder. Gives a maker of empty schemas."""
    programs, user = _postgres_programs(), "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            subprocess.run(
                [programs / program, "-D", f"{folder}/data", *arguments],
                user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file,) * 2),
            )  # fmt: skip

        def new_database():
            name = f"test{next(_schemas)}"
            with psycopg.connect(
                host=folder, user="test", dbname="postgres", autocommit=True
            ) as db:
                db.execute(f"CREATE SCHEMA {name}")
            return f"postgresql://test@/postgres?host={folder}&options=-csearch_path%3D{name}"

        run(
            "initdb",
            "-U",
            "test",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-locale",
            "-N",
            "--wal-segsize=1",
        )
        options = f"-k {folder} -c listen_addresses='' -c fsync=off -c jit=off"
        run("pg_ctl", "-w", "-l", f"{folder}/log", "-o", options, "start")
        try:
            yield new_database
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


@pytest.fixture(scope="session")
def start_postgres():
    return _postgres


@pytest.fixture(scope="session")
def postgres():
    with _postgres() as new_database:
        yield new_database
