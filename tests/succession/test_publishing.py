import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import polars as pl
import pytest
import urllib3

import samewise

ALIAS = "chameleon-candidates"
SCORE_AND_PROOF = {
    "query": {
        "bool": {
            "filter": [
                {"range": {"total_score": {"gte": 0.7}}},
                {"terms": {"matched_on": ["vin-overlap", "exact-identifier"]}},
            ]
        }
    },
    "sort": [{"total_score": "desc"}],
}
ONLY_A_VEHICLE = {
    "query": {
        "bool": {
            "filter": [{"term": {"matched_on": "vin-overlap"}}],
            "must_not": [
                {
                    "terms": {
                        "matched_on": ["name-phonetic", "name-token", "address", "exact-identifier"]
                    }
                }
            ],
        }
    },
    "sort": [{"gap_days": "asc"}],
}


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture
def opensearch(monkeypatch):
    """A server of its own, from the conda-forge environment in SAMEWISE_TEST_OPENSEARCH."""
    if not (prefix := os.environ.get("SAMEWISE_TEST_OPENSEARCH")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("OpenSearch is not installed")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    home, port = Path(prefix, "libexec/opensearch"), _free_port()
    (home / "plugins").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        config = Path(shutil.copytree(home / "config", f"{folder}/config"))
        options = config / "jvm.options"
        options.write_text(options.read_text().replace("logs/", f"{folder}/"))
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": port,
            "transport.port": _free_port(),
            "path.data": f"{folder}/data",
            "path.logs": folder,
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        (config / "opensearch.yml").write_text("".join(f"{k}: {v}\n" for k, v in settings.items()))
        if user := "nobody" if os.geteuid() == 0 else None:  # it refuses to run as root
            subprocess.run(["chown", "-R", user, folder], check=True)
        environment = {
            "PATH": os.defpath,
            "OPENSEARCH_JAVA_HOME": f"{prefix}/lib/jvm",
            "OPENSEARCH_PATH_CONF": str(config),
            "OPENSEARCH_JAVA_OPTS": "-Xms512m -Xmx512m",
        }
        server = subprocess.Popen(
            [home / "bin/opensearch"],
            env=environment,
            user=user,
            cwd=folder,
            start_new_session=True,
        )
        try:
            deadline = time.monotonic() + 240
            while "] started" not in "".join(
                log.read_text() for log in Path(folder).glob("opensearch.log")
            ):
                assert server.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}"
        finally:
            os.killpg(server.pid, signal.SIGKILL)
            server.wait()


def test_against_opensearch(opensearch, fleet, swept, monkeypatch):
    """One test, because the server is slow to start."""

    def call(method, path, body=None):
        return urllib3.request(method, opensearch + path, json=body, timeout=60).json()

    def hits(body):
        return [hit["_id"] for hit in call("POST", f"/{ALIAS}/_search", body)["hits"]["hits"]]

    def indexes():
        return {name for name in call("GET", "/_alias") if name.startswith(ALIAS)}

    monkeypatch.setattr("samewise.connectors.search_index._DOCUMENTS_PER_BULK", 2)
    for dot, added, cells in [
        (10, "2025-09-01", {}),
        (20, "2025-02-01", {}),
        (30, "2025-03-02", {"telephone": "9375550141"}),
    ]:
        fleet.closed(dot, vins=[f"1XKYD49X0EX0000{dot}"], **cells)
        fleet.carrier(dot + 1, added=added, vins=[f"1XKYD49X0EX0000{dot}"], **cells)
    fleet.closed(40, "ZELENKO\u2028BROS", phy_street="1 ELM ST")
    fleet.carrier(41, "ZELENKO\u2028BROS", phy_street="1 ELM ST")
    first = swept.publish(opensearch)
    second = (found := fleet.sweep()).publish(opensearch)
    assert (second.leads, second.replaced, indexes()) == (4, [first.index], {second.index})
    assert hits(SCORE_AND_PROOF) == ["30|31", "10|11", "20|21"]
    assert hits(ONLY_A_VEHICLE) == ["20|21", "10|11"]

    mappings = call("GET", f"/{ALIAS}/_mapping")[second.index]["mappings"]
    assert (mappings["dynamic"], mappings["properties"]["signals"]["type"]) == ("strict", "nested")
    one_signal = [
        {"term": {"signals.signal_type": "name-token"}},
        {"range": {"signals.score": {"gt": 0}}},
    ]
    assert hits(
        {"query": {"nested": {"path": "signals", "query": {"bool": {"filter": one_signal}}}}}
    ) == ["40|41"]

    # The server refuses this one item, while it answers the whole request with 200.
    faulty = found.pairs.with_columns(gap_days=pl.Series([1, 2, 3, 2**64 - 1], dtype=pl.UInt64))
    with pytest.raises(samewise.ServiceError, match="refused 1 leads"):
        samewise.Leads(faulty).publish(opensearch)
    assert (len(hits({})), indexes()) == (4, {second.index})

    call("PUT", "/theirs", {"aliases": {ALIAS: {}}})
    assert found.filter(limit=0).publish(opensearch).replaced == [second.index, "theirs"]
    assert (hits({}), call("GET", "/theirs/_alias")) == ([], {"theirs": {"aliases": {}}})
    with pytest.raises(samewise.ServiceError, match="is an index"):
        found.publish(opensearch, alias="theirs")


@pytest.mark.parametrize(
    ("url", "alias", "message"),
    [
        ("no scheme", ALIAS, "no address"),
        ("http://", ALIAS, "no address"),
        ("x://me:hunter2@", ALIAS, "not in the URL"),
        ("no scheme", "a/*", "no alias"),
    ],
)
def test_a_bad_address_is_refused_before_connecting(swept, url, alias, message):
    with pytest.raises(samewise.InputError, match=message):
        swept.publish(url, alias=alias)
