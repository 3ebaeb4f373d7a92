"""What `resolve` returns."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from samewise.formats.decisions import check_none_is_lost, read_decisions
from samewise.formats.output import REPORT_FILE, check_destination, policy_tables, write_folder
from samewise.formats.records import group_rows
from samewise.formats.table import counted
from samewise.pipeline import pair_tables, tables
from samewise.pipeline.addresses import address_table
from samewise.pipeline.adjudication import Adjudication, adjudicate, after_verdicts, verdict_table
from samewise.pipeline.constraints import constrain, decided_constraints
from samewise.pipeline.editions import Editions, count_editions
from samewise.pipeline.explanation import Explanation, explain_pair, with_verdicts
from samewise.pipeline.job import Job
from samewise.pipeline.population import resolve_populations
from samewise.pipeline.relationships import no_relationships, relate, relationship_table
from samewise.pipeline.summary import Summary, summarise
from samewise.schema.adjudication import Adjudicator, Answer
from samewise.schema.progress import Progress
from samewise.schema.settings import EntityType, Settings

if TYPE_CHECKING:
    from samewise.report.run import Run


class Result:
    """Entities and the evidence for them. Each table is built when it is first used."""

    def __init__(
        self,
        job: Job,
        decision_files: list[Path],
        progress: Progress,
        adjudicator: Adjudicator | None = None,
    ) -> None:
        self._decisions = [decision for path in decision_files for decision in read_decisions(path)]
        related = relate(group_rows(job.sheets, job.settings), job.related, job.settings)
        records, self._statements = related.records, related.statements
        self._job = replace(job, warnings=job.warnings + related.warnings)
        decided = decided_constraints(self._decisions, records)
        self._records, constraints = constrain(records, decided, job.settings)
        self._populations = resolve_populations(self._records, job.settings, constraints, progress)
        self._adjudication = self._adjudicate(adjudicator) if adjudicator else None
        self._entities = tables.number_entities(self._records, self._populations)
        self._fields = {p.entity_type: p.fields for p in self._populations}

    def _adjudicate(self, adjudicator: Adjudicator) -> Adjudication:
        from samewise.llm.cache import file_cache

        records, settings = self._records, self.settings
        with file_cache(Answer) as cache:
            found = adjudicate(records, self._populations, settings, adjudicator, cache)
        self._populations = [after_verdicts(p, records, found, settings) for p in self._populations]
        return found

    @cached_property
    def _tasks(self) -> dict[EntityType, pl.DataFrame]:
        return {p.entity_type: pair_tables.review_tasks(p) for p in self._populations}

    @property
    def settings(self) -> Settings:
        """What was inferred, together with what was set."""
        return self._job.settings

    @cached_property
    def clusters(self) -> pl.DataFrame:
        """`source, id, entity`: a row for each record."""
        entity = self._entities.names.gather(self._entities.of_record)
        return pl.DataFrame([self._records.source_names, self._records.ids, entity])

    @cached_property
    def entities(self) -> pl.DataFrame:
        """A row for each entity, with the best value of each field."""
        return tables.entity_table(self._records, self.settings, self._populations, self._entities)

    @cached_property
    def records(self) -> pl.DataFrame:
        """The input rows as they were, each with its source, id and entity."""
        return tables.record_table(self._records, self.clusters)

    @cached_property
    def review(self) -> pl.DataFrame:
        """Undecided pairs, best first, with a blank `decision` to fill in."""
        return pair_tables.review_table(self._records, self._fields, self._tasks)

    @cached_property
    def kept(self) -> pl.DataFrame:
        """Pairs that a policy's band keeps as candidates, without a review task."""
        return pair_tables.kept_table(self._records, self._tasks.values())

    @cached_property
    def addresses(self) -> pl.DataFrame:
        """Under an address policy: each row's address, and its place among its entity's."""
        entity, names = self._entities.of_record, self._entities.names
        return address_table(self._records, self._fields, self.settings, entity, names)

    @cached_property
    def verdicts(self) -> pl.DataFrame:
        """What the LLM said of each pair, if it was asked."""
        return verdict_table(self._records, self._adjudication)

    @cached_property
    def related(self) -> pl.DataFrame:
        """Households, corporate groups and shared agents: a row for each member, and why."""
        entities = self._entities
        names = tables.names_in(self.entities, len(entities.place)).gather(entities.place)
        return tables.related_table(self._fields, entities.of_record, entities.names, names)

    @cached_property
    def relationships(self) -> pl.DataFrame:
        """Who owns, directs or employs whom, as stated, with the entity at each end."""
        if (statements := self._statements) is None:
            return no_relationships()
        addresses, entities = (
            self.clusters["source"] + ":" + self.clusters["id"],
            self.clusters["entity"],
        )
        return relationship_table(statements, addresses.gather, entities.gather)

    @cached_property
    def candidates(self) -> pl.DataFrame:
        """Every pair of records that was compared, and whether they ended in one entity."""
        return pair_tables.candidate_table(self._records, self._populations)

    @cached_property
    def summary(self) -> Summary:
        """Counts, what was ignored, and warnings."""
        sizes = np.bincount(self._entities.of_record)
        found = summarise(self._job, self._records, self._populations, sizes, self.review.height)
        return replace(found, llm=self._adjudication.consultation) if self._adjudication else found

    def _run(self) -> "Run":
        from samewise.report.run import Run

        return Run(
            self._records, self._populations, self.settings, self.summary, self._entities,
            self.entities, self._tasks, self._adjudication, len(self._decisions),
            0 if self._statements is None else self._statements.height,
        )  # fmt: skip

    def __repr__(self) -> str:
        entities = len(self._entities.names)
        return (
            f"<Result: {counted(len(self._records), 'record')} from "
            f"{counted(len(self._records.sheets), 'source')}, "
            f"{entities:,} {'entity' if entities == 1 else 'entities'}, "
            f"{counted(self.review.height, 'pair')} to review>"
        )

    def _repr_html_(self) -> str:
        return self._run().digest()

    def explain(self, left: str, right: str) -> Explanation:
        """Why two records, each given as `SOURCE:ID`, are together or apart."""
        pair = self._records.find(left), self._records.find(right)
        names = [self._entities.names[int(self._entities.of_record[record])] for record in pair]
        found = explain_pair(self._records, self._populations, pair, names)
        if self._adjudication is None:
            return found
        return with_verdicts(found, self._adjudication.verdicts(self._records))

    def editions(
        self, *, by: str | None = None, between: tuple[str, str] | None = None
    ) -> Editions:
        """Count entities by source and `by` a column, and list the changes `between` two."""
        sources = [sheet.name for sheet in self._records.sheets]
        return count_editions(self.records, self.entities, sources, by, between, self.review.height)

    def write(self, folder: str | Path) -> None:
        """Write the result files, all of them or none."""
        folder = Path(folder)
        further = policy_tables(self.settings) + ["relationships"] * (self._statements is not None)
        if self._adjudication and not self._adjudication.consultation.dry_run:
            further.append("verdicts")
        also = [REPORT_FILE, *(f"{name}.csv" for name in further)]
        check_destination(folder, self._job.input_paths, also)
        obeyed = {decision.content for decision in self._decisions}
        for name in ("review", "verdicts") if "verdicts" in further else ("review",):
            check_none_is_lost(
                folder / f"{name}.csv",
                lambda decision: decision.verdict == "unsure" or decision.content in obeyed,
                "pass it as --decisions and choose another output folder",
            )
        entities = self.entities  # built first, on every core, because related.csv needs it too
        files: dict[str, Callable[[], pl.DataFrame | str]] = {
            **{f"{name}.csv": partial(getattr, self, name) for name in further},
            "related.csv": lambda: self.related,
            "records.csv": lambda: self.records,
            "entities.csv": lambda: entities,
            "review.csv": lambda: self.review,
            REPORT_FILE: lambda: self._run().report(),
            "clusters.csv": lambda: self.clusters,
            "settings.toml": self.settings.to_toml,
        }
        guard_cells = (
            bool({"verdicts", "relationships"} & {*further}) or self._records.may_hold_formulas()
        )
        write_folder(folder, files, guard_cells)
