"""A workspace at a glance."""

from dataclasses import dataclass

import sqlalchemy as sa

from samewise.schema.settings import Source
from samewise.workspace.browsing.ignored import Ignored, ignored_values
from samewise.workspace.browsing.log import LogFilter, LogPage, read_log
from samewise.workspace.catalog import Catalog, StoredSource
from samewise.workspace.operation import stored_settings
from samewise.workspace.reading.following import Census
from samewise.workspace.reading.queue import read_queue
from samewise.workspace.resolving.index import Shelf
from samewise.workspace.resolving.index_storage import IndexStorage
from samewise.workspace.resolving.refit import index_to_read
from samewise.workspace.store import tables
from samewise.workspace.store.queries import has_rows

_LATEST_EVENTS = 8
_RECORDS_PER_UNCOUNTED_CHANGE = 1_000


@dataclass(frozen=True)
class Overview:
    records: int
    entities: dict[str, int]  # by type
    waiting: dict[str, int]  # tasks, conflicts, mutations and gaps
    leads: int
    sources: list[tuple[StoredSource, Source]]  # each with how it is read; the largest first
    has_relationships: bool
    ignored: Ignored
    log: LogPage


class IgnoredCache:
    """Ignored values change only with the records, and not with each decision."""

    def __init__(self) -> None:
        self.held: tuple[object, Ignored] | None = None


def _version(shelf: Shelf) -> object:
    """In a large workspace, a few changes may pass before the values are counted again."""
    common = {key: marks.tobytes() for key, marks in shelf.common.values.items()}
    return common, shelf.churn // (1 + shelf.model.size // _RECORDS_PER_UNCOUNTED_CHANGE)


def overview_of(
    catalog: Catalog, storage: IndexStorage, census: Census, cache: IgnoredCache
) -> Overview:
    db, reading = catalog.db, stored_settings(catalog.db)[1]
    index, shared = index_to_read(catalog, storage), tables.unique_values.c.shared_by
    marked = db.scalar(
        sa.select(sa.func.max(shared)).where(tables.unique_values.c.entity.is_(None))
    )
    version = index.fit, marked, list(map(_version, index.shelves.values()))
    if (held := cache.held) is None or held[0] != version:
        held = cache.held = version, ignored_values(catalog, reading, index)
    sources = sorted(catalog.sources.values(), key=lambda source: (-source.size, source.name))
    return Overview(
        records=sum(source.size for source in sources),
        entities=census.counts(catalog),
        waiting=read_queue(catalog, 0).counts,
        leads=db.execute(sa.select(sa.func.count()).select_from(tables.leads)).scalar_one(),
        sources=[(source, reading.sources.get(source.name, Source())) for source in sources],
        has_relationships=has_rows(db, tables.relationships),
        ignored=held[1],
        log=read_log(catalog, LogFilter(), None, _LATEST_EVENTS),
    )
