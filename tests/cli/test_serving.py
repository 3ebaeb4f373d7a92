import json
import signal
import socket
import subprocess
import sys

import httpx2
import pytest
from typer.testing import CliRunner

import samewise
from samewise.cli.main import app


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_files_are_loaded_and_served_until_it_is_stopped(examples, tmp_path):
    tokens = "--tokens", tmp_path / "tokens.toml"
    secret = invoke("token", "ann", *tokens, "--write").stdout.strip()
    command = sys.executable, "-m", "samewise", "serve", *examples, *tokens, "--port=0", "--json"
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            with httpx2.Client(base_url=url, auth=("", secret), trust_env=False) as client:
                assert client.get("/api/queue").json()["counts"]["tasks"] == 2
                assert client.post("/api/splits", json={"record": "customers:10"}).is_success
        finally:
            server.send_signal(signal.SIGTERM)
    assert url.startswith("http://127.0.0.1:")
    assert server.returncode == 0
    with samewise.Workspace(tmp_path / "samewise.db") as workspace:
        assert workspace.log()[-1].who == "ann"


def test_what_cannot_be_served_is_named(write, tmp_path):
    db = "--db", tmp_path / "none.db"
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refusals = {
            ("--port", taken.getsockname()[1]): "cannot listen on 127.0.0.1",
            ("--port", 0): "there is no workspace",
            ("--port", 0, "--tokens", tmp_path / "none.toml"): "`samewise token` creates one",
            ("--port", 0, "--allow-origin", "*"): "is no origin",
            (write("", "out/clusters.csv").parent,): "holds results",
            (write("", "crm.db"),): "name a workspace with --db",
        }
        for arguments, said in refusals.items():
            with pytest.raises(samewise.SamewiseError, match=said):
                invoke("serve", *db, *arguments)
    assert not db[1].exists()
