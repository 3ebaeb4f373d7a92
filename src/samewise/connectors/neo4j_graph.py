"""Mirror a workspace in Neo4j. Users' text goes into queries only as parameters."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from samewise.schema.errors import OutputError
from samewise.schema.mirror import EDGE_TYPES, Position, Rows

if TYPE_CHECKING:
    import neo4j

_LABELS = {"person": "Entity:Person", "company": "Entity:Company"}
_ANY_EDGE = "|".join(EDGE_TYPES)
_DELETED_AT_ONCE = 5_000
_RETRY_SECONDS = 20


class Neo4jGraph:
    """Touches only the nodes of one workspace, and its own types of edges."""

    def __init__(self, driver: neo4j.Driver, database: str | None, workspace: str) -> None:
        self._driver, self._database, self._workspace = driver, database, workspace

    def _run(self, query: str, **parameters: Any) -> list[Any]:
        parameters["workspace"] = self._workspace
        return list(self._driver.execute_query(query, parameters, database_=self._database).records)

    def prepare(self) -> None:
        for label, key in (("Entity", "id"), ("SamewiseSync", "workspace")):
            self._run(f"CREATE CONSTRAINT IF NOT EXISTS FOR (n:{label}) REQUIRE n.{key} IS UNIQUE")

    def position(self) -> Position | None:
        found = self._run(
            "MATCH (s:SamewiseSync {workspace: $workspace}) RETURN s.event, s.operation_at, s.day"
        )
        return Position(*found[0]) if found else None

    def advance(self, position: Position) -> None:
        self._run(
            "MERGE (s:SamewiseSync {workspace: $workspace}) SET s += $at", at=position._asdict()
        )

    def clear(self) -> None:
        self._run("MATCH (s:SamewiseSync {workspace: $workspace}) DELETE s")
        query = "MATCH (n:Entity {workspace: $workspace}) RETURN n.id"
        ids = [record[0] for record in self._run(query)]
        for start in range(0, len(ids), _DELETED_AT_ONCE):
            self.remove(ids[start : start + _DELETED_AT_ONCE])

    def remove(self, ids: list[str]) -> None:
        self._run("UNWIND $ids AS id MATCH (n:Entity {id: id}) DETACH DELETE n", ids=ids)

    def put_entities(self, entity_type: str, properties: Rows) -> None:
        """Not by MERGE, which some servers answer with a scan when it names two labels."""
        query = "UNWIND $ids AS id MATCH (n:Entity {id: id}) RETURN n.id, n.type"
        types = dict(map(tuple, self._run(query, ids=[own["id"] for own in properties])))
        if retyped := [id_ for id_, own in types.items() if own != entity_type]:
            self.remove(retyped)
        labels = _LABELS.get(entity_type, "Entity")
        for is_known, node in (
            (True, "MATCH (n:Entity {id: row.id})"),
            (False, f"CREATE (n:{labels} {{id: row.id}})"),
        ):
            rows = [
                own | {"workspace": self._workspace}
                for own in properties
                if (types.get(own["id"]) == entity_type) == is_known
            ]
            if rows:
                self._run(f"UNWIND $rows AS row {node} SET n = row", rows=rows)

    def drop_edges(self, ids: list[str], *, inward: bool) -> None:
        edge = f"<-[r:{_ANY_EDGE}]-" if inward else f"-[r:{_ANY_EDGE}]->"
        self._run(f"UNWIND $ids AS id MATCH (n:Entity {{id: id}}){edge}() DELETE r", ids=ids)

    def put_edges(self, edge_type: str, edges: Rows) -> None:
        assert edge_type in EDGE_TYPES
        self._run(
            "UNWIND $rows AS row MATCH (a:Entity {id: row.holder}) "
            "MATCH (b:Entity {id: row.subject}) "
            f"MERGE (a)-[r:{edge_type}]->(b) SET r = row.properties",
            rows=edges,
        )


@contextmanager
def opened_graph(
    uri: str, auth: tuple[str, str] | None, database: str | None, workspace: str
) -> Iterator[Neo4jGraph]:
    try:
        import neo4j
    except ImportError as error:
        raise OutputError(
            "Neo4j needs the extra `neo4j`: pip install '.[neo4j]' in a clone"
        ) from error
    if "@" in uri:
        raise OutputError("give the login in NEO4J_USERNAME and NEO4J_PASSWORD, and not in the URI")
    no_address = OutputError(f"{uri!r} is no Neo4j address such as bolt://localhost:7687")
    if not re.match(r"[\w+]+://[^\s:/?#]", uri):  # the driver would assume a host
        raise no_address
    if auth is None and "NEO4J_PASSWORD" in os.environ:
        auth = os.environ.get("NEO4J_USERNAME", "neo4j"), os.environ["NEO4J_PASSWORD"]
    failures = neo4j.exceptions.Neo4jError, neo4j.exceptions.DriverError
    try:
        driver = neo4j.GraphDatabase.driver(
            uri, auth=auth, telemetry_disabled=True, max_transaction_retry_time=_RETRY_SECONDS,
            notifications_min_severity="OFF",
        )  # fmt: skip
    except (*failures, ValueError) as error:
        raise no_address from error
    try:
        with driver:
            driver.verify_connectivity()
            (graph := Neo4jGraph(driver, database, workspace)).prepare()
            yield graph
    except failures as error:
        cause = str(getattr(error, "message", None) or error).partition("\n")[0]
        raise OutputError(f"{uri}: {cause}") from error
