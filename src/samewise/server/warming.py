"""Read and load at the start what would otherwise delay the first request of each kind.

One core reads the records' words, while the other imports the rest and sorts the keys.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from typing import TYPE_CHECKING

import sqlalchemy as sa

from samewise.api.workspace import Workspace
from samewise.arrays.compiled import on_first_compile
from samewise.schema.progress import COMPILING, Progress
from samewise.schema.relationships import OWNERSHIP
from samewise.server.access import Access
from samewise.workspace.reading.ranking import Ranking
from samewise.workspace.searching import TextSearch
from samewise.workspace.store import tables

if TYPE_CHECKING:
    from fastapi import FastAPI

_STATED = tables.relationships.c
_HELD = sa.select(_STATED.subject).where(_STATED.kind == OWNERSHIP, _STATED.subject > 0).limit(1)


def _warm_lists(workspace: Workspace) -> None:
    with workspace.snapshot() as catalog:
        workspace.kept(Ranking).current(catalog)
        workspace.kept(TextSearch).warm(catalog)


def _warm_pages(workspace: Workspace) -> None:
    """On an entity of each type and one with owners, which loads their kernels and word lists."""
    from samewise.workspace.browsing.dossier import dossier_of
    from samewise.workspace.browsing.overview import IgnoredCache, overview_of
    from samewise.workspace.reading.comparison import Comparisons
    from samewise.workspace.reading.lead_list import LeadList

    fields, census = workspace.fields(), workspace.kept(TextSearch).census
    with workspace.snapshot() as catalog:
        overview_of(catalog, workspace.index, census, workspace.kept(IgnoredCache))
        workspace.kept(LeadList).outlines(catalog)
        firsts = [int(live.argmax()) for live in census.current(catalog).values() if live.any()]
        firsts += catalog.entities_of(catalog.db.scalars(_HELD)).values()
        for entity in catalog.rows(tables.entities.c.number, firsts):
            golden = dossier_of(catalog, workspace.index, entity).golden
            record = {f: own.value for f, own in golden.items() if f in fields.get(entity.type, ())}
            workspace.match(record, type=entity.type)
        for task in workspace.kept(Ranking).current(catalog).independent(1, [], []):
            workspace.kept(Comparisons).of(catalog, workspace.index, task)


def _app(workspace: Workspace, access: Access) -> FastAPI:
    from samewise.server.app import create_app
    from samewise.server.pages.rendering import TEMPLATES

    import_module("samewise.workspace.settling")
    for name in TEMPLATES.list_templates():
        TEMPLATES.get_template(name)
    app = create_app(workspace, access)
    _warm_pages(workspace)
    return app


@contextmanager
def warmed_app(workspace: Workspace, access: Access, progress: Progress) -> Iterator[FastAPI]:
    """Only searches need the words, so the server does not wait for the last of those."""
    progress("Opening the workspace")
    with ThreadPoolExecutor(1) as aside:
        aside.submit(_warm_lists, workspace)  # if that fails, a search says why
        with on_first_compile(lambda: progress(COMPILING)):
            app = _app(workspace, access)
        aside.submit(app.openapi)
        yield app
