"""Against ArcadeDB, which speaks Bolt and Cypher, as no Neo4j server is at hand."""

import datetime as dt
import re
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import neo4j
import pytest

import samewise
from samewise.connectors.neo4j_graph import Neo4jGraph, opened_graph

AUTH = "root", "test-password"
SERVER = """
import sys, arcadedb
server = arcadedb.create_server("arc", root_password="test-password", config={
    "host": "127.0.0.1", "bolt_host": "127.0.0.1", "http_port": int(sys.argv[1]),
    "bolt_port": int(sys.argv[2]), "server_plugins": "Bolt:com.arcadedb.bolt.BoltProtocolPlugin"})
server.start()
server.create_database("g")
open("ready", "w").close()
sys.stdin.read()
server.stop()
"""


def free_ports(count):
    with ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [str(own.getsockname()[1]) for own in sockets]


@pytest.fixture(scope="module")
def bolt(peer, tmp_path_factory):
    peer("arcadedb")
    folder, ports = tmp_path_factory.mktemp("arcade"), free_ports(2)
    command = [sys.executable, "-c", SERVER, *ports]
    with subprocess.Popen(
        command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL
    ) as server:
        while not (folder / "ready").exists():
            assert server.poll() is None
            time.sleep(0.05)
        yield f"bolt://127.0.0.1:{ports[1]}"


@pytest.fixture
def cypher(bolt):
    with neo4j.GraphDatabase.driver(bolt, auth=AUTH) as driver:

        def run(query, **parameters):
            return [
                tuple(row) for row in driver.execute_query(query, parameters, database_="g").records
            ]

        yield run
        run("MATCH (n) DETACH DELETE n")


@pytest.fixture
def sync(ws, bolt):
    return lambda **options: ws.sync(bolt, auth=AUTH, database="g", **options)


def contents(cypher):
    nodes = cypher("MATCH (n:Entity) RETURN n.id, properties(n), labels(n)")
    edges = cypher("MATCH (a)-[r]->(b) RETURN a.id, type(r), b.id, properties(r)")
    return sorted(nodes, key=lambda row: row[0]), sorted(edges, key=lambda row: row[:3])


def test_each_sync_leaves_what_a_full_one_would(ws, group, frame, sync, cypher, monkeypatch):
    ws.load(*group)
    first = sync()
    assert (first.full, first.entities, first.relationships) == (True, 8, 9)
    again = sync()
    assert (again.full, again.entities, again.relationships) == (False, 0, 0)
    hostile = 'id,company,parent_id\nx1,"Robert\'}) DETACH DELETE n // `Ltd",c1'
    board = frame("director,company,role\np4,c1,Chair")
    changes = [
        lambda: ws.load({"odd": frame(hostile), "board": board}),
        lambda: ws.decide("p2", "p5", "same"),
        lambda: ws.undo(next(e.event for e in ws.log() if e.kind == "decide")),
        lambda: ws.decide("p1", "p3", "different"),
        lambda: ws.load({"holdings": frame("owner,asset,percentage,end\np2,c1,20,2020")}),
        lambda: ws.load({"odd": frame(hostile.removesuffix("c1"))}),
        lambda: ws.decide("p2", "c4", "same"),
        lambda: ws.erase("people:p4"),
    ]
    for change in changes:
        before = contents(cypher)
        change()
        synced = sync()
        after = contents(cypher)
        assert not synced.full and synced.entities < 5 and after != before
        sync(full=True)
        assert contents(cypher) == after
    assert "Zanpol" not in str(after)
    assert cypher("MATCH (n:Company) WHERE n.name STARTS WITH 'Robert' RETURN n.records") == [
        (["odd:x1"],)
    ]


def test_a_failed_sync_is_made_up_for(ws, group, sync, cypher, monkeypatch):
    ws.load(*group)
    sync()
    cypher("MATCH (a:Person), (b:Company) WITH a, b LIMIT 1 CREATE (b)-[:MY_OWN]->(b)")
    ws.decide("p2", "p5", "same")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Neo4jGraph, "put_edges", lambda *_: 1 / 0)
        sync()
    assert sync().retired == 1
    assert cypher("MATCH ()-[r:OWNS]->() RETURN count(r)") == [(9,)]
    assert cypher("MATCH ()-[r:MY_OWN]->() RETURN count(r)") == [(1,)]


def test_a_holding_that_has_ended_since_is_removed(ws, group, frame, sync, cypher):
    ws.load(*group, {"old": frame("owner,asset,percentage,end\np2,c3,60,2021-01-01")})
    sync()
    piet, firm = (ws.show(own).entity for own in ("p2", "c3"))
    cypher("MATCH (a:Entity {id: $a}), (b:Entity {id: $b}) CREATE (a)-[:OWNS]->(b)", a=piet, b=firm)
    cypher("MATCH (s:SamewiseSync) SET s.day = '2020-12-01'")
    sync()
    assert cypher("MATCH ()-[r:OWNS]->() RETURN count(r)") == [(9,)]
    assert cypher("MATCH (s:SamewiseSync) RETURN s.day") == [(dt.date.today().isoformat(),)]


def test_the_documented_query_agrees_with_ubo(ws, group, frame, sync, cypher):
    manual = (Path(__file__).parents[2] / "docs/exchange.md").read_text(encoding="utf-8")
    (query,) = re.findall(r"```cypher\n(.*?)```", manual, re.DOTALL)
    ws.load(*group, {"again": frame("owner,asset,percentage\np3,c2,35")})
    ws.load({"holdings": frame("owner,asset,percentage,end\nc1,c4,100,2020")})
    sync()
    for company in ws.ubo().companies["company"]:
        found = ws.ubo(company).shares.filter(basis="ownership")
        assert {id_: share for id_, _, share in cypher(query, company=company)} == pytest.approx(
            dict(found["entity", "share"].rows())
        )
    assert len(cypher(query, company=ws.show("c1").entity)) == 1


def test_errors_name_the_cause_and_no_password(ws, group, bolt):
    ws.load(*group)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for uri in (
            bolt,
            f"bolt://127.0.0.1:{deaf.getsockname()[1]}",
            "127.0.0.1",
            "bolt://me:hunter2@127.0.0.1",
        ):
            with pytest.raises(samewise.OutputError) as caught:
                ws.sync(uri, auth=("root", "hunter2"))
            assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("uri", ["bolt://", "bolt://:7687", "localhost"])
def test_an_address_needs_a_host(uri, monkeypatch):
    monkeypatch.setattr(neo4j.GraphDatabase, "driver", lambda *_, **__: pytest.fail("connected"))
    with (
        pytest.raises(samewise.OutputError, match="no Neo4j address"),
        opened_graph(uri, None, None, "w"),
    ):
        pass
