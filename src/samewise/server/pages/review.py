"""The review queue: one pair at a time, and the next ones as fragments for review.js."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request
from fastapi.responses import HTMLResponse

from samewise.api.workspace import Workspace
from samewise.server.context import Reader
from samewise.server.pages.filter_inputs import Score, Text
from samewise.server.pages.rendering import page
from samewise.workspace.browsing.ownership import listed_among
from samewise.workspace.catalog import Catalog
from samewise.workspace.reading.comparison import Comparisons
from samewise.workspace.reading.entity import entity_now
from samewise.workspace.reading.headlines import Headline, headline_of, headlines
from samewise.workspace.reading.ranking import Pair, Ranked, RankedTask, Ranking, TaskFilter

router = APIRouter()

_PAIRS_SENT = 3  # the one that is shown, and two to follow at once
_RIVALS_SHOWN = 3
_Keys = Annotated[str, Query(pattern=r"^([0-9]{1,9}-[0-9]{1,9}(\.|$))*$")]  # such as 4-17.9-12


async def _filter(
    source: Text = "",
    type: Text = "",
    min_score: Score = None,
    max_score: Score = None,
    reason: Text = "",
    entity: Text = "",
) -> TaskFilter:
    return TaskFilter(source, type, min_score, max_score, reason, entity)


_Wanted = Annotated[TaskFilter, Depends(_filter)]


def _pairs(keys: str) -> list[Pair]:
    halves = (key.split("-") for key in keys.split(".") if key)
    return [(int(left), int(right)) for left, right in halves]


def _rivals(catalog: Catalog, ranked: Ranked, task: RankedTask) -> list[tuple[Headline, float]]:
    scores = list(ranked.rivals(task).items())[:_RIVALS_SHOWN]
    named = headlines(catalog, (entity for entity, _ in scores))
    return [(named[entity], score) for entity, score in scores if entity in named]


def _upcoming(
    workspace: Workspace,
    wanted: TaskFilter,
    count: int,
    first: str = "",
    saving: str = "",
    skipped: str = "",
) -> dict[str, Any]:
    with workspace.snapshot() as catalog:
        ranked = workspace.kept(Ranking).current(catalog)
        waiting = ranked.narrowed(catalog, wanted).without(_pairs(saving))
        unseen = waiting.without(_pairs(skipped))
        tasks = unseen.independent(count, ranked.among(_pairs(first)), ranked.among(_pairs(saving)))
        compared = (workspace.kept(Comparisons).of(catalog, workspace.index, own) for own in tasks)
        shown = [(pair, _rivals(catalog, ranked, pair.task)) for pair in compared if pair]
        sides = (side.headline.entity for pair, _ in shown for side in pair.sides)
        listed = listed_among(catalog, sides)
        only = entity_now(catalog, wanted.entity) if wanted.entity else None
        subject = headline_of(catalog, only)
    return {
        "pairs": shown,
        "listed": listed,
        "subject": subject,
        "in_all": len(ranked),
        "waiting": len(waiting),
        "unseen": len(unseen),
        "wanted": wanted,
        "is_filtered": wanted != TaskFilter(),
        "sources": sorted(source.name for source in catalog.sources.values() if source.size),
        "types": ranked.types,
        "tag": catalog.tag,
    }


@router.get("/review")
def review(request: Request, workspace: Reader, wanted: _Wanted) -> HTMLResponse:
    return page(request, "review.html", **_upcoming(workspace, wanted, 1))


@router.get("/review/pairs")
def pairs(
    request: Request,
    workspace: Reader,
    wanted: _Wanted,
    first: _Keys = "",
    saving: _Keys = "",
    skipped: _Keys = "",
) -> HTMLResponse:
    """`first` leads if it is still open. `saving` have answers that are not stored yet."""
    upcoming = _upcoming(workspace, wanted, _PAIRS_SENT, first, saving, skipped)
    return page(request, "review_upcoming.html", **upcoming)
