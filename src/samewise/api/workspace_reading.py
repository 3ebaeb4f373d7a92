"""The questions that a workspace answers. Methods import what they need, to start quickly."""

import dataclasses
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast

from samewise.schema.errors import InputError
from samewise.schema.progress import COMPILING, Progress, silent
from samewise.workspace.catalog import Catalog, as_number
from samewise.workspace.reading.entity import Entity, entity_asked_for, show
from samewise.workspace.reading.feed import Event, last_event, of_entity, read_events
from samewise.workspace.reading.queue import Queue, read_queue
from samewise.workspace.store.database import Database

if TYPE_CHECKING:
    from samewise.api.leads import Leads
    from samewise.ownership.result import Ownership
    from samewise.pipeline.editions import Editions
    from samewise.pipeline.explanation import Explanation
    from samewise.schema.mirror import Synced
    from samewise.schema.settings import Settings
    from samewise.workspace.exporting import Export
    from samewise.workspace.matching.results import Matches, Query
    from samewise.workspace.matching.shelves import Shelves
    from samewise.workspace.resolving.index_storage import IndexStorage
    from samewise.workspace.searching import Found


def _count(value: int | None, name: str) -> int | None:
    if value is not None and as_number(value) is None:
        raise InputError(f"{name} must be a whole number from 0 to 2,147,483,647")
    return value


class WorkspaceReader:
    """The part of `Workspace` that changes nothing. Several threads may use one."""

    def __init__(
        self,
        db: str | os.PathLike[str],
        *,
        user: str | None = None,
        progress: Progress | None = None,
    ) -> None:
        self._database, self._user, self._progress = Database(db), user, progress or silent
        self._kept: dict[object, Any] = {}

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def kept[Kept](self, make: Callable[..., Kept], *parts: object) -> Kept:
        """The one that this workspace has of a cache, made on first use."""
        return cast(Kept, self._kept.get(make) or self._kept.setdefault(make, make(*parts)))

    @property
    def index(self) -> "IndexStorage":
        from samewise.workspace.resolving.index_storage import IndexStorage

        return self.kept(IndexStorage)

    @contextmanager
    def snapshot(self) -> Iterator[Catalog]:
        opened = time.monotonic()
        with self._database.reading() as db:
            yield Catalog.read(db, opened)

    def match(
        self,
        record: "Query",
        *,
        type: str | None = None,
        sources: Sequence[str] | None = None,
        limit: int = 5,
    ) -> "Matches":
        """The entities that a record could be, with their evidence. Nothing is stored.

        Args:
            record: Values under a source's headers, the names of fields, or usual headers.
            type: Such as "person"; by default every type is tried.
            sources: Find only records of these.
            limit: The most matches to give.
        """
        return self.match_all([record], type=type, sources=sources, limit=limit)[0]

    def match_all(
        self,
        records: Sequence["Query"],
        *,
        type: str | None = None,
        sources: Sequence[str] | None = None,
        limit: int = 5,
    ) -> list["Matches"]:
        """As `match`, for many records in their order. None bears on another's answer."""
        from samewise.workspace.matching.matching import match_all

        with self._shelves() as (catalog, shelves):
            return match_all(catalog, shelves, records, type, sources, limit)

    def match_at_once(
        self, record: "Query", type: str | None, sources: Sequence[str] | None, limit: int
    ) -> "Matches | None":
        """As `match`, for an event loop. None if it would wait for a server or for changes."""
        from samewise.workspace.matching.matching import match_all
        from samewise.workspace.matching.shelves import ShelfKeeper

        if self._database.path is None:
            return None
        with self._database.reading() as db:
            if (shelves := self.kept(ShelfKeeper, self.index).if_unchanged(db)) is None:
                return None
            catalog = dataclasses.replace(shelves.catalog, db=db)
            return match_all(catalog, shelves, [record], type, sources, limit)[0]

    def fields(self) -> dict[str, dict[str, str]]:
        """For each entity type that there are records of, the kind of each compared field."""
        with self._shelves() as (_, shelves):
            return {name: dict(own.headers.fields) for name, own in shelves.types.items()}

    @contextmanager
    def _shelves(self) -> Iterator[tuple[Catalog, "Shelves"]]:
        from samewise.workspace.matching.shelves import ShelfKeeper

        keeper = self.kept(ShelfKeeper, self.index)
        while True:
            with self.snapshot() as catalog:
                shelves = keeper.current(catalog)
                if shelves.event <= last_event(catalog):  # or another thread has seen more
                    yield catalog, shelves
                    return

    def search(
        self, text: str, *, limit: int = 20, offset: int = 0, type: str | None = None
    ) -> "Found":
        """The entities with this id or record, or whose values have words that start like these."""
        from samewise.workspace.searching import TextSearch

        with self.snapshot() as catalog:
            return self.kept(TextSearch).find(catalog, text, limit=limit, offset=offset, type=type)

    def show(self, reference: str) -> Entity:
        """The entity with this id or record. A merged id redirects; a removed one says so."""
        with self.snapshot() as catalog:
            return show(catalog, reference)

    def log(
        self, after: int | None = 0, limit: int | None = None, *, entity: str | None = None
    ) -> list[Event]:
        """The events after a cursor, oldest first. With `after=None`, the latest `limit`."""
        with self.snapshot() as catalog:
            only = [] if entity is None else [of_entity(catalog, entity_asked_for(catalog, entity))]
            return read_events(
                catalog, *only, after=_count(after, "after"), limit=_count(limit, "limit")
            )

    def queue(self, limit: int | None = None) -> Queue:
        """Review tasks, conflicts, held mutations and gaps; at most `limit` of each."""
        with self.snapshot() as catalog:
            return read_queue(catalog, _count(limit, "limit"))

    def explain(self, left: str, right: str) -> "Explanation":
        """Why two records are together or apart."""
        from samewise.workspace.explaining import explain

        with self.snapshot() as catalog:
            return explain(catalog, self.index, left, right, self._progress)

    def ubo(
        self,
        reference: str | None = None,
        *,
        threshold: float | None = None,
        strict: bool = False,
        depth: int | None = None,
        as_of: str | date | None = None,
        paths: int | None = None,
        config: "str | Path | Settings | None" = None,
        folder: str | Path | None = None,
    ) -> "Ownership":
        """The beneficial owners and risk flags of a company, or without one of all companies.

        Args:
            threshold: The percentage that makes an owner, in place of the setting (25).
            strict: Use the strict threshold (10).
            depth: The most links to follow, in place of the setting (10).
            as_of: The day to answer for; by default today.
            paths: The most paths to give for an owner; by default 25, or 3 for all companies.
            config: Settings whose [ownership] applies to this answer alone.
            folder: Where to write owners.csv, flags.csv and scores.csv.
        """
        from samewise.api.ownership import find_owners, write_owners
        from samewise.arrays.compiled import on_first_compile

        with self.snapshot() as catalog, on_first_compile(lambda: self._progress(COMPILING)):
            found = find_owners(
                catalog, reference, threshold=threshold, strict=strict, depth=depth, as_of=as_of,
                paths=paths, config=config,
            )  # fmt: skip
        if folder is not None:
            write_owners(found, Path(folder))
        return found

    def leads(self, *, verdict: str | None = None, **filters: Any) -> "Leads":
        """The stored leads, or those with one verdict, narrowed as by `Leads.filter`."""
        from samewise.api.leads import Leads
        from samewise.workspace.leads import read_leads

        with self.snapshot() as catalog:
            return Leads(read_leads(catalog.db, verdict)).filter(**filters)

    def editions(
        self, *, by: str | None = None, between: tuple[str, str] | None = None
    ) -> "Editions":
        """Count entities by source and `by` a column, and list the changes `between` two."""
        return self.export().editions(by, between)

    def export(self, folder: str | Path | None = None, *, format: str = "csv") -> "Export":
        """The tables that `resolve` gives, with lasting ids. With a `folder`, writes them too.

        Args:
            format: With "ftm", "bods" or "nomenklatura", writes one file of that format instead.
                `folder` may then be the file itself.
        """
        from samewise.workspace.exporting import Export

        with self.snapshot() as catalog:
            export = Export(catalog)
            if format != "csv":
                from samewise.workspace.exchanging import write_exchange

                if folder is None:
                    raise InputError(f"say where to write the {format} file")
                write_exchange(catalog, export, format.lower(), Path(folder))
                return export
        if folder is not None:
            export.write(folder)
        return export

    def sync(
        self,
        uri: str,
        *,
        auth: tuple[str, str] | None = None,
        database: str | None = None,
        full: bool = False,
    ) -> "Synced":
        """Bring a Neo4j database up to date with the entities and today's relationships.

        Args:
            uri: Such as bolt://localhost:7687.
            auth: User and password; by default NEO4J_USERNAME and NEO4J_PASSWORD.
            database: Its name, if not the server's default.
            full: Write everything anew, and not just what has changed since the last sync.
        """
        from samewise.connectors.neo4j_graph import opened_graph
        from samewise.workspace.syncing import sync

        with self.snapshot() as catalog, opened_graph(uri, auth, database, catalog.tag) as graph:
            return sync(catalog, graph, full, self._progress)
