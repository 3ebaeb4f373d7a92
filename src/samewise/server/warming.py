"""Read and load at the start what would otherwise delay the first request of each kind."""

from importlib import import_module
from typing import TYPE_CHECKING

from samewise.api.workspace import Workspace
from samewise.arrays.compiled import on_first_compile
from samewise.arrays.threads import both
from samewise.schema.progress import COMPILING, Progress
from samewise.server.access import Access
from samewise.workspace.browsing.dossier import dossier_of
from samewise.workspace.browsing.overview import IgnoredCache, overview_of
from samewise.workspace.reading.comparison import Comparisons
from samewise.workspace.reading.lead_list import LeadList
from samewise.workspace.reading.ranking import Ranking
from samewise.workspace.searching import TextSearch
from samewise.workspace.store import tables

if TYPE_CHECKING:
    from fastapi import FastAPI


def _warm_lists(workspace: Workspace) -> None:
    with workspace.snapshot() as catalog:
        workspace.kept(TextSearch).warm(catalog)
        workspace.kept(Ranking).current(catalog)
        workspace.kept(LeadList).outlines(catalog)


def _warm_engine(workspace: Workspace) -> None:
    """On one entity of each type, so that the kernels and word lists for its fields are loaded."""
    fields, census = workspace.fields(), workspace.kept(TextSearch).census
    with workspace.snapshot() as catalog:
        overview_of(catalog, workspace.index, census, workspace.kept(IgnoredCache))
        for task in workspace.kept(Ranking).current(catalog).independent(1, [], []):
            workspace.kept(Comparisons).of(catalog, workspace.index, task)
        firsts = [int(live.argmax()) for live in census.current(catalog).values() if live.any()]
        for entity in catalog.rows(tables.entities.c.number, firsts):
            dossier_of(catalog, workspace.index, entity)
            golden = workspace.show(catalog.entity_id(entity.number)).golden
            record = {f: own.value for f, own in golden.items() if f in fields.get(entity.type, ())}
            workspace.match(record, type=entity.type)
    import_module("samewise.workspace.settling")


def _app(workspace: Workspace, access: Access) -> "FastAPI":
    from samewise.server.app import create_app
    from samewise.server.pages.rendering import TEMPLATES

    for name in TEMPLATES.list_templates():
        TEMPLATES.get_template(name)
    return create_app(workspace, access)


def warmed_app(workspace: Workspace, access: Access, progress: Progress) -> "FastAPI":
    progress("Opening the workspace")
    with on_first_compile(lambda: progress(COMPILING)):
        both(workspace.fields, lambda: _warm_lists(workspace))
        _warm_engine(workspace)
    return _app(workspace, access)
