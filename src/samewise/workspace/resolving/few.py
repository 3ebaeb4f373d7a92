"""Resolve a few stored records among themselves, to show the evidence between them."""

from collections.abc import Iterable

import numpy as np

from samewise.workspace.catalog import Catalog
from samewise.workspace.changes import Changes
from samewise.workspace.deciding.binding import constraints_of
from samewise.workspace.deciding.ledger import standing_decisions
from samewise.workspace.operation import stored_settings
from samewise.workspace.resolving.index import mask_of, no_edges
from samewise.workspace.resolving.index_storage import IndexStorage
from samewise.workspace.resolving.neighbourhood import open_some, resolve_opened
from samewise.workspace.resolving.outcome import Outcome
from samewise.workspace.resolving.refit import index_to_read
from samewise.workspace.store import tables
from samewise.workspace.store.queries import next_number


def resolve_few(catalog: Catalog, storage: IndexStorage, records: Iterable[int]) -> Outcome:
    """By the stored model, over the pairs that were plausible. One of `records` must be live.

    Records outside these could have changed the entities, so take those from the database.
    """
    given, reading = stored_settings(catalog.db)
    decided = constraints_of(catalog.db, standing_decisions(catalog.db), given.llm)
    opened = open_some(catalog, np.fromiter(records, np.int32), reading)
    assert opened
    index, size = index_to_read(catalog, storage), next_number(catalog.db, tables.records)
    own = mask_of(opened.numbers, size)
    edges = np.concatenate([no_edges(), *(s.edges_within(own) for s in index.shelves.values())])
    return resolve_opened(opened, index, edges[:, :2], Changes(), decided, size)[0]
