"""The public face of a workspace. Methods import what they need, so that reading stays quick."""

import dataclasses
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from samewise.schema.errors import InputError
from samewise.schema.progress import COMPILING, Progress, silent
from samewise.schema.verdicts import verdict_of
from samewise.workspace.catalog import Catalog, as_number
from samewise.workspace.reading.entity import Entity, entity_asked_for, show
from samewise.workspace.reading.feed import Event, of_entity, read_events
from samewise.workspace.reading.queue import Queue, read_queue
from samewise.workspace.reports import Report, report_of
from samewise.workspace.store.database import Database

if TYPE_CHECKING:
    from samewise.api.leads import Leads
    from samewise.ownership.result import Ownership
    from samewise.pipeline.editions import Editions
    from samewise.pipeline.explanation import Explanation
    from samewise.schema.mirror import Synced
    from samewise.schema.settings import Settings
    from samewise.workspace.changes import Changes
    from samewise.workspace.exporting import Export
    from samewise.workspace.operation import Operation
    from samewise.workspace.resolving.index_storage import IndexStorage

_STILL_READ = (
    "Another process is reading the workspace. Its -wal file may hold the erased values until "
    "every process has closed it."
)


def _count(value: int | None, name: str) -> int | None:
    if value is not None and as_number(value) is None:
        raise InputError(f"{name} must be a whole number from 0 to 2,147,483,647")
    return value


class Workspace:
    """Records, entity ids, decisions and their history, in SQLite or PostgreSQL.

    Each method is one transaction. Those that change something take `why`, a note for the log,
    and return a `Report`. All raise `SamewiseError`.

    Args:
        db: A file path, or a postgresql:// URL. The first load creates the workspace.
        user: Whom the log names; by default the login name.
        progress: Called with a short message as each stage starts.
    """

    def __init__(
        self,
        db: str | os.PathLike[str],
        *,
        user: str | None = None,
        progress: Progress | None = None,
    ) -> None:
        self._database, self._user, self._progress = Database(db), user, progress or silent

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def _index(self) -> "IndexStorage":
        from samewise.workspace.resolving.index_storage import IndexStorage

        return IndexStorage()

    @contextmanager
    def _catalog(self) -> Iterator[Catalog]:
        with self._database.reading() as db:
            yield Catalog.read(db)

    @contextmanager
    def _operation(
        self, why: str | None, *, may_create: bool = False, dry_run: bool = False
    ) -> Iterator["Operation"]:
        from samewise.workspace.operation import Operation

        database = Database(None) if dry_run and self._database.is_missing else self._database
        with database.writing(self._progress, may_create=may_create, dry_run=dry_run) as db:
            yield Operation(db, self._user, why, self._progress)

    def _settled(self, op: "Operation", changes: "Changes | None") -> Report:
        from samewise.workspace.settling import settle

        refitted = changes is not None and settle(op, self._index, changes)
        return report_of(op, refitted)

    def load(
        self,
        *paths_or_frames: Any,
        source: str | None = None,
        replace: bool = False,
        confirm: bool = False,
        dry_run: bool = False,
        preset: str | None = None,
        config: "str | Path | Settings | None" = None,
        why: str | None = None,
    ) -> Report:
        """Add and update records, and resolve again what that affects.

        Args:
            paths_or_frames: Files, datasets or frames. A frame needs `source`, or a dict's key.
            source: The one source that all of them belong to.
            replace: Also remove the records that a source no longer has.
            confirm: Go ahead with a load that looks like a mistake (`ConfirmationError`).
            dry_run: Report what would change, and change nothing.
            preset: "kyc" or "exhibitors". The workspace keeps it, until "default" is given.
            config: A settings.toml, or `Settings`. The workspace keeps them.
        """
        from samewise.api.startup import started

        with started(paths_or_frames, self._progress, "samewise.workspace.settling") as found:
            from samewise.formats.reading import paths_among
            from samewise.schema.settings import Settings
            from samewise.workspace.loading.load import named_sources, take_in

            settings, found = (
                Settings.of(config, preset),
                named_sources(paths_or_frames, found, source),
            )
            with self._operation(why, may_create=True, dry_run=dry_run) as op:
                sources, changes = take_in(
                    op,
                    found,
                    settings,
                    paths_among(paths_or_frames),
                    replacing=replace,
                    confirmed=confirm,
                    dry_run=dry_run,
                )
                return self._settled(op, changes).of_load(sources, dry_run)

    def rebuild(
        self,
        *,
        preset: str | None = None,
        config: "str | Path | Settings | None" = None,
        why: str | None = None,
    ) -> Report:
        """Resolve every record anew, as `resolve` would. Ids and decisions are kept."""
        from samewise.workspace.loading.load import reconfigure

        with self._operation(why) as op:
            return self._settled(op, reconfigure(op, config, preset))

    def decide(self, left: str, right: str, decision: str, *, why: str | None = None) -> Report:
        """Say that two records or entities are "same", "different" or "unsure"."""
        from samewise.workspace.deciding.pairs import Asked, decide_pairs

        verdict = verdict_of(decision)
        with self._operation(why) as op:
            a, b = (op.catalog.live_record(reference).number for reference in (left, right))
            return self._settled(op, decide_pairs(op, [Asked(a, b, verdict)]))

    def import_decisions(self, review: str | Path, *, why: str | None = None) -> Report:
        """Make the decisions in a review.csv or in nomenklatura's judgements, all or none."""
        from samewise.formats.decisions import read_decisions
        from samewise.formats.exchange.judgements import read_judgements
        from samewise.workspace.deciding.judgements import asked_by
        from samewise.workspace.deciding.pairs import asked_in, decide_pairs

        if (judgements := read_judgements(Path(review))) is not None:
            with self._operation(why) as op:
                return self._settled(op, decide_pairs(op, asked_by(op, judgements)))
        decisions = read_decisions(Path(review))
        with self._operation(why) as op:
            if not decisions:
                op.warnings.append(f"The decision column of {review} is blank.")
            return self._settled(op, decide_pairs(op, asked_in(op.catalog, decisions)))

    def adjudicate(
        self, *, dry_run: bool = False, budget: int | None = None, why: str | None = None
    ) -> Report:
        """Send the compared fields of the review tasks to the LLM, and follow its verdicts.

        Args:
            dry_run: Only count the calls that this would take, in the report's `llm`.
            budget: The most calls to make, in place of the setting.
        """
        from samewise.llm.adjudicator import LlmAdjudicator
        from samewise.workspace.deciding import adjudicating
        from samewise.workspace.operation import stored_settings

        with self._catalog() as catalog:
            reading = stored_settings(catalog.db)[1]
            llm = LlmAdjudicator(reading.llm.with_budget(budget), self._progress, dry_run=dry_run)
            asked = adjudicating.open_questions(catalog, reading)
            answers = adjudicating.stored_answers(catalog.db)
        questions, report = [own.question for own in asked], Report(None, dry_run=dry_run)
        try:
            consultation = llm.consult(questions, answers)[1]
        finally:  # an interruption must not lose the answers that were paid for
            keyed = () if dry_run else zip(asked, map(llm.key_of, questions), strict=True)
            found = [(own, key, answers[key]) for own, key in keyed if key in answers]
            if found:
                with self._operation(why) as op:
                    report = self._settled(op, adjudicating.store_verdicts(op, found))
        return dataclasses.replace(report, llm=consultation)

    def undo(self, event: int, *, why: str | None = None) -> Report:
        """Reverse the merge, decision or verdict with this number in the log."""
        from samewise.workspace.deciding.undoing import undo

        with self._operation(why) as op:
            return self._settled(op, undo(op, event))

    def rekey(self, old: str, new: str, *, why: str | None = None) -> Report:
        """Say that a record has a new id, before or after loading it. Its entity keeps its id."""
        from samewise.workspace.deciding.pairs import rekey

        with self._operation(why) as op:
            return self._settled(op, rekey(op, old, new))

    def pick(self, record: str, field: str, *, why: str | None = None) -> Report:
        """Settle a conflict in favour of this record's value, or of this statement's "share"."""
        from samewise.workspace.deciding.values import check_picked, pick_value
        from samewise.workspace.relating.disputes import pick_share

        with self._operation(why) as op:
            if field == "share" and (changes := pick_share(op, record)):
                return self._settled(op, changes)
            winner = op.catalog.live_record(record)
            report = self._settled(op, pick_value(op, winner, field))
            check_picked(op, winner, field)
            return report

    def approve(self, mutation: int, *, why: str | None = None) -> Report:
        """Apply a held change to a golden value."""
        return self._answer(mutation, True, why)

    def reject(self, mutation: int, *, why: str | None = None) -> Report:
        """Keep the golden value. The same change is not proposed again."""
        return self._answer(mutation, False, why)

    def _answer(self, mutation: int, approve: bool, why: str | None) -> Report:
        from samewise.workspace.deciding.values import answer_mutation

        with self._operation(why) as op:
            answer_mutation(op, mutation, approve)
            return report_of(op)

    def erase(self, *references: str, why: str | None = None) -> Report:
        """Delete records, or whole entities, for good. Later loads leave them out."""
        from samewise.workspace.erasing import clear_mutations, erase

        with self._operation(why) as op:
            changes = erase(op, references)
            report = self._settled(op, changes)
            clear_mutations(op, changes.erased)
        return report if self._database.purge() else report.warning(_STILL_READ)

    def show(self, reference: str) -> Entity:
        """The entity with this id or record. A merged id redirects; a removed one says so."""
        with self._catalog() as catalog:
            return show(catalog, reference)

    def log(
        self, after: int | None = 0, limit: int | None = None, *, entity: str | None = None
    ) -> list[Event]:
        """The events after a cursor, oldest first. With `after=None`, the latest `limit`."""
        with self._catalog() as catalog:
            only = [] if entity is None else [of_entity(catalog, entity_asked_for(catalog, entity))]
            return read_events(
                catalog, *only, after=_count(after, "after"), limit=_count(limit, "limit")
            )

    def queue(self, limit: int | None = None) -> Queue:
        """Review tasks, conflicts, held mutations and gaps; at most `limit` of each."""
        with self._catalog() as catalog:
            return read_queue(catalog, _count(limit, "limit"))

    def explain(self, left: str, right: str) -> "Explanation":
        """Why two records are together or apart."""
        from samewise.workspace.explaining import explain

        with self._catalog() as catalog:
            return explain(catalog, self._index, left, right, self._progress)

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

        with self._catalog() as catalog, on_first_compile(lambda: self._progress(COMPILING)):
            found = find_owners(
                catalog, reference, threshold=threshold, strict=strict, depth=depth, as_of=as_of,
                paths=paths, config=config,
            )  # fmt: skip
        if folder is not None:
            write_owners(found, Path(folder))
        return found

    def keep_leads(self, found: "Leads", *, why: str | None = None) -> Report:
        """Store what `successors` found, in place of earlier leads. Verdicts stay."""
        from samewise.workspace.leads import save_leads

        if found.summary is None:
            raise InputError("only the leads of a whole sweep can be kept, and not some of them")
        with self._operation(why, may_create=True) as op:
            save_leads(op, found.pairs, found.summary)
            return report_of(op)

    def leads(self, *, verdict: str | None = None, **filters: Any) -> "Leads":
        """The stored leads, or those with one verdict, narrowed as by `Leads.filter`."""
        from samewise.api.leads import Leads
        from samewise.workspace.leads import read_leads

        with self._catalog() as catalog:
            return Leads(read_leads(catalog.db, verdict)).filter(**filters)

    def judge(
        self, predecessor: str | int, successor: str | int, verdict: str, *, why: str | None = None
    ) -> Report:
        """Mark a lead as "confirmed", "dismissed" or "open" again. It merges nothing."""
        from samewise.workspace.leads import judge_lead, lead_verdict

        with self._operation(why) as op:
            judge_lead(op, str(predecessor), str(successor), lead_verdict(verdict))
            return report_of(op)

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

        with self._catalog() as catalog:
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

        with self._catalog() as catalog, opened_graph(uri, auth, database, catalog.tag) as graph:
            return sync(catalog, graph, full, self._progress)
