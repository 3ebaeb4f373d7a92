"""Explain two stored records, by resolving their surroundings again without storing anything."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from samewise.pipeline.constraints import positions_in
from samewise.pipeline.explanation import Explanation, explain_pair, with_verdicts
from samewise.schema.progress import Progress
from samewise.workspace.catalog import Catalog
from samewise.workspace.changes import Changes
from samewise.workspace.deciding.binding import constraints_of
from samewise.workspace.deciding.ledger import standing_decisions
from samewise.workspace.deciding.verdicts import verdicts_on
from samewise.workspace.operation import stored_settings
from samewise.workspace.resolving.index_storage import IndexStorage
from samewise.workspace.resolving.neighbourhood import RefitNeededError, revise
from samewise.workspace.resolving.refit import refit_unstored

_OUTDATED = "as last resolved; the counts have moved since, and the figures below are today's"


def explain(
    catalog: Catalog, storage: IndexStorage, left: str, right: str, progress: Progress
) -> Explanation:
    pair = [catalog.live_record(reference).number for reference in (left, right)]
    given, reading = stored_settings(catalog.db)
    decided = constraints_of(catalog.db, standing_decisions(catalog.db), given.llm)
    outcome = None
    if index := storage.read(catalog.db):
        with suppress(RefitNeededError):
            outcome = revise(catalog, reading, index, Changes(touched=pair), decided)[0]
    if outcome is None:
        outcome = refit_unstored(catalog, progress)[0]
    a, b = positions_in(outcome.opened.numbers, np.array(pair, np.int32)).tolist()
    entities = catalog.entities_of(pair)
    ids = [catalog.entity_id(entities[record]) for record in pair]
    found = explain_pair(outcome.opened.records, outcome.populations, (a, b), ids)
    members = catalog.live_members(set(entities.values())).values()
    found = with_verdicts(
        found, verdicts_on(catalog, [record for own in members for record in own])
    )
    if (ids[0] == ids[1]) == (found.outcome == "merge"):
        return found
    return replace(
        found, outcome="merge" if ids[0] == ids[1] else "separate", reason=_OUTDATED, path=()
    )
