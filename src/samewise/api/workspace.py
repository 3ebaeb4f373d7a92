"""The changes that a workspace takes. Methods import what they need, to start quickly."""

import copy
import dataclasses
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from samewise.api.workspace_reading import WorkspaceReader
from samewise.schema.errors import InputError
from samewise.schema.verdicts import verdict_of
from samewise.workspace.deciding.racing import check_conflict_is_open, check_task_is_open
from samewise.workspace.reports import Report, report_of
from samewise.workspace.store.database import Database

if TYPE_CHECKING:
    from samewise.api.leads import Leads
    from samewise.schema.settings import Settings
    from samewise.workspace.changes import Changes
    from samewise.workspace.loading.single_records import Cells
    from samewise.workspace.operation import Operation

_STILL_READ = (
    "Another process is reading the workspace. Its -wal file may hold the erased values until "
    "every process has closed it."
)


class Workspace(WorkspaceReader):
    """Records, entity ids, decisions and their history, in SQLite or PostgreSQL.

    Each method is one transaction. Those that change something take `why`, a note for the log,
    and return a `Report`. All raise `SamewiseError`.

    Args:
        db: A file path, or a postgresql:// URL. The first load creates the workspace.
        user: Whom the log names; by default the login name.
        progress: Called with a short message as each stage starts.
    """

    def as_user(self, user: str | None) -> Self:
        """The same open workspace, with another name in the log."""
        other = copy.copy(self)
        other._user = user
        return other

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

        refitted = changes is not None and settle(op, self.index, changes)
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

    def store(
        self,
        source: str,
        records: Sequence["Cells"],
        *,
        confirm: bool = False,
        why: str | None = None,
    ) -> Report:
        """Add or replace records that have an `id`, as `load` does the rows of a file."""
        from samewise.schema.settings import Settings
        from samewise.workspace.loading.load import take_in
        from samewise.workspace.loading.single_records import entity_ids, name_in_log, table_of

        with self._operation(why) as op:
            table, ids = table_of(op, source, records)
            sources, changes = take_in(
                op, [table], Settings(), [], replacing=False, confirmed=confirm, dry_run=False
            )
            if why:
                name_in_log(op, source, ids)
            if sources[0].erased:
                op.warnings.append(f"{sources[0].erased:,} left out, as they were once erased.")
            report = self._settled(op, changes).of_load(sources, dry_run=False)
            return dataclasses.replace(report, stored=entity_ids(op.catalog, source, ids))

    def remove(self, source: str, *ids: str, why: str | None = None) -> Report:
        """Remove records. Their values stay as past claims, and a load can bring them back."""
        from samewise.workspace.loading.single_records import remove_records

        with self._operation(why) as op:
            return self._settled(op, remove_records(op, source, ids))

    def split(self, record: str, *, why: str | None = None) -> Report:
        """Say that a record is different from all the others of its entity."""
        from samewise.workspace.deciding.pairs import split_off

        with self._operation(why) as op:
            return self._settled(op, split_off(op, op.catalog.live_record(record).number))

    def decide(
        self, left: str, right: str, decision: str, *, if_open: bool = False, why: str | None = None
    ) -> Report:
        """Say that two records or entities are "same", "different" or "unsure".

        Args:
            if_open: Refuse unless the two still wait for review.
        """
        from samewise.workspace.deciding.pairs import Asked, decide_pairs

        verdict = verdict_of(decision)
        with self._operation(why) as op:
            a, b = (op.catalog.live_record(reference).number for reference in (left, right))
            if if_open:
                check_task_is_open(op.catalog, a, b)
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

        with self.snapshot() as catalog:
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

    def pick(
        self, record: str, field: str, *, if_open: bool = False, why: str | None = None
    ) -> Report:
        """Settle a conflict in favour of this record's value, or of this statement's "share".

        Args:
            if_open: Refuse if it is settled already.
        """
        from samewise.workspace.deciding.values import check_picked, pick_value
        from samewise.workspace.relating.disputes import pick_share

        with self._operation(why) as op:
            if field == "share" and (changes := pick_share(op, record)):
                return self._settled(op, changes)
            winner = op.catalog.live_record(record)
            if if_open:
                check_conflict_is_open(op.catalog, winner, field)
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

    def keep_leads(self, found: "Leads", *, why: str | None = None) -> Report:
        """Store what `successors` found, in place of earlier leads. Verdicts stay."""
        from samewise.workspace.leads import save_leads

        if found.summary is None:
            raise InputError("only the leads of a whole sweep can be kept, and not some of them")
        with self._operation(why, may_create=True) as op:
            save_leads(op, found.pairs, found.summary)
            return report_of(op)

    def judge(
        self,
        predecessor: str | int,
        successor: str | int,
        verdict: str,
        *,
        expected: str | None = None,
        why: str | None = None,
    ) -> Report:
        """Mark a lead as "confirmed", "dismissed" or "open" again. It merges nothing.

        Args:
            expected: Refuse unless this is its verdict now.
        """
        from samewise.workspace.leads import judge_lead, lead_verdict

        with self._operation(why) as op:
            judge_lead(op, str(predecessor), str(successor), lead_verdict(verdict), expected)
            return report_of(op)
