"""The report of one `resolve`, and its digest for notebooks. Neither grows with the input."""

from typing import Any, NamedTuple

import polars as pl

from samewise.formats.records import Records
from samewise.pipeline.adjudication import Adjudication
from samewise.pipeline.population import Population
from samewise.pipeline.summary import Summary
from samewise.pipeline.tables import Entities
from samewise.report.comparisons import Comparer
from samewise.report.examples import choose_examples
from samewise.report.outcomes import outcomes_of
from samewise.report.rendering import render
from samewise.report.scores import score_chart
from samewise.report.sizes import entity_sizes
from samewise.report.sources import describe_sources
from samewise.report.worth import field_worth, rule_worth
from samewise.schema.adjudication import KEPT
from samewise.schema.settings import EntityType, Settings

_TYPES_SHOWN = 4
_EXAMPLES, _EXAMPLES_OF_EACH_TYPE = 6, 4


class Run(NamedTuple):
    records: Records
    populations: list[Population]
    settings: Settings
    summary: Summary
    entities: Entities
    golden: pl.DataFrame
    tasks: dict[EntityType, pl.DataFrame]  # as `review_tasks` gives them
    adjudication: Adjudication | None
    decisions: int
    relationships: int

    def _overview(self) -> dict[str, Any]:
        return {
            "summary": self.summary,
            "rows": sum(source.rows for source in self.summary.sources),
            "warnings": sorted(self.summary.warnings),
            "sources": describe_sources(self.records, self.settings, self.summary, self.entities),
            "sizes": entity_sizes(self.golden, self.entities),
        }

    def _of_type(self, population: Population, span: slice) -> dict[str, Any]:
        resolution, tasks = population.resolution, self.tasks[population.entity_type]
        outcomes, book = outcomes_of(resolution), resolution.rulebook
        is_kept = tasks["state"] == KEPT
        waiting, kept = tasks["score"].filter(~is_kept), tasks["score"].filter(is_kept)
        most = _EXAMPLES_OF_EACH_TYPE if self.populations[1:] else _EXAMPLES
        comparer = Comparer(
            self.records, population, self.entities, self.golden["records"], self.adjudication
        )
        return {
            "name": population.entity_type,
            "records": len(population.members),
            "entities": span.stop - span.start,
            "waiting": len(waiting),
            "policy": book and book.policy,
            "outcomes": outcomes,
            "chart": score_chart(resolution, outcomes, waiting.to_numpy(), kept.to_numpy()),
            "worth": rule_worth(book, resolution, outcomes)
            if book
            else field_worth(resolution, outcomes),
            "examples": comparer.compare(choose_examples(resolution, outcomes, most)),
        }

    def report(self) -> str:
        types = zip(self.populations, self.entities.spans, strict=True)
        largest_first = sorted(types, key=lambda own: -len(own[0].members))
        return render(
            "run.html",
            run=self,
            types=[self._of_type(*own) for own in largest_first[:_TYPES_SHOWN]],
            **self._overview(),
        )

    def digest(self) -> str:
        return render("notebook.html", **self._overview())
