"""Store one source's file: its new records, its changed ones, and what it no longer has."""

from dataclasses import dataclass, field, replace

import polars as pl
import sqlalchemy as sa

from samewise.formats.inference.guess import EMPTY
from samewise.formats.table import Table
from samewise.schema.settings import IGNORE, Source
from samewise.workspace.catalog import StoredSource
from samewise.workspace.changes import Changes
from samewise.workspace.deciding.ledger import rekeyed
from samewise.workspace.loading import guards
from samewise.workspace.loading.comparing import Comparer
from samewise.workspace.loading.erased_marks import erased_rows
from samewise.workspace.loading.incoming import Incoming, incoming_records, is_bookkeeping
from samewise.workspace.loading.matching import Matching, match, other_records, other_rows
from samewise.workspace.operation import Operation
from samewise.workspace.relating.intake import take_statements
from samewise.workspace.reports import SourceReport
from samewise.workspace.store import bulk, tables
from samewise.workspace.store.queries import among, next_number

_RECORDS = tables.records.c
_WAS_LIVE = pl.col("state") == "live"
_IS_NEW_VERSION = pl.col("digest") != pl.col("digest_new")
_NEW_ID = pl.when("has_own_id_new").then("id_new").otherwise("id")


@dataclass
class Intake:
    """One load, which may bring several sources."""

    op: Operation
    replacing: bool
    changes: Changes = field(default_factory=Changes)
    doubts: list[guards.Doubt] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._earlier_sources, self._ids = list(self.op.catalog.sources), rekeyed(self.op.db)

    def take(self, table: Table, given: Source) -> SourceReport:
        catalog = self.op.catalog
        if table.frame.width:
            report = self._take_records(table, given)
        else:
            report = SourceReport(table.name, 0, 0, 0, 0, 0, table.notes)
            if catalog.source_named(table.name) is None:
                self.op.save_source(self._enter_source(table.name, []).number)
        if not table.relationships:
            return report
        source = catalog.source_named(table.name)
        assert source
        taken = take_statements(self.op, source, table.relationships, self.changes, self.replacing)
        self.doubts += taken.doubts
        return replace(report, relationships=taken.counts)

    def _take_records(self, table: Table, given: Source) -> SourceReport:
        op, incoming = self.op, incoming_records(table, given)
        source = op.catalog.source_named(table.name) or self._new_source(incoming)
        reading = op.reading.sources.get(table.name, given)
        comparer = Comparer(op.db, reading, source.headers, incoming.headers)
        found = match(op.db, incoming, source, comparer, self.replacing)
        erased = erased_rows(op, source.number, incoming, found, comparer)
        found = found._replace(
            pairs=other_rows(found.pairs, erased), reused=other_rows(found.reused, erased)
        )
        paired = found.pairs.join(found.known, on="number").join(
            incoming.records, on="row", suffix="_new"
        )

        removed = self._remove(found, incoming)
        updated, returned = self._update(self._refresh(paired, reading))
        added = self._add(source, other_rows(other_rows(incoming.records, found.pairs), erased))
        self.doubts += self._doubts(incoming, source, found, added, removed)
        if updated:
            filled = [header for header, column in reading.columns.items() if column.note != EMPTY]
            self.doubts += guards.lost_columns(incoming, source, filled)
        self._note_predecessors(
            found.rekeyed.join(added, on="row", suffix="_new"), removed, returned
        )
        size = source.size + added.height + len(returned) - len(removed)
        self._save_source(source, incoming, size)
        if added.height or updated or returned:
            self.changes.sources.add(source.number)
        if size == added.height > 0:
            own = added.select("source", "id", "created_at", "changed_at", "gist", "cells")
            self.changes.at_hand[source.number] = pl.DataFrame(
                [added["number"].alias("record"), *own]
            )
        return SourceReport(
            source.name,
            added=added.height + len(returned),
            updated=len(updated),
            removed=len(removed),
            unchanged=paired.height - len(updated) - len(returned),
            erased=erased.height,
            notes=table.notes,
        )

    def _new_source(self, incoming: Incoming) -> StoredSource:
        self.doubts += guards.repeated_source(self.op.catalog, incoming, self._earlier_sources)
        return self._enter_source(incoming.name, incoming.headers)

    def _enter_source(self, name: str, headers: list[str]) -> StoredSource:
        sources = self.op.catalog.sources
        number = max(sources, default=0) + 1
        trust = self.op.given.sources.get(name, Source()).trust
        sources[number] = StoredSource(number, name, 0, "", headers, {}, trust)
        return sources[number]

    def _save_source(self, source: StoredSource, incoming: Incoming, size: int) -> None:
        """Headers are only ever added, since past contents still have the old ones."""
        headers = list(dict.fromkeys(source.headers + incoming.headers))
        self.changes.needs_refit |= headers != source.headers
        self.op.save_source(source.number, size=size, id_column=incoming.id_column, headers=headers)

    def _set(self, numbers: pl.Series, **values: object) -> None:
        if len(numbers):
            update = sa.update(tables.records).where(among(self.op.db, _RECORDS.number, numbers))
            self.op.db.execute(update.values(**values))

    def _remove(self, found: Matching, incoming: Incoming) -> list[int]:
        """A record whose id went to something else gets a made-up one, and pairs by content."""
        absent = other_records(found.known, found.pairs)
        is_reused = pl.col("number").is_in(found.reused["number"].implode())
        removed = absent.filter(_WAS_LIVE, is_reused | self.replacing)["number"].sort()
        displaced = absent.join(incoming.records.filter("has_own_id"), on="id", how="semi")
        if not found.is_renumbered:
            displaced = displaced.filter(is_reused)
        self._set(removed, state="removed")
        self._set(
            displaced["number"],
            id=_RECORDS.id + "~" + sa.cast(_RECORDS.number, sa.Text),
            has_own_id=False,
        )
        self.changes.removed += removed.to_list()
        if found.is_renumbered and not self.replacing:
            self.changes.updated += displaced.filter(_WAS_LIVE)["number"].to_list()
            self.changes.sources |= set(displaced.filter(_WAS_LIVE)["source"])
        return removed.to_list()

    def _refresh(self, paired: pl.DataFrame, reading: Source) -> pl.DataFrame:
        """Note the records that are as they were, but for bookkeeping. Returns the others."""
        bookkeeping = (
            column for header, column in reading.columns.items() if is_bookkeeping(header)
        )
        is_idle = all(column.kind == IGNORE and not column.is_carried for column in bookkeeping)
        content = "gist" if is_idle else "digest"
        is_same = (
            (pl.col(content) == pl.col(f"{content}_new")) & (pl.col("id") == _NEW_ID) & _WAS_LIVE
        )
        self._set(paired.filter(is_same, ~_IS_NEW_VERSION)["number"], seen_at=self.op.now)
        restamped = paired.filter(is_same, _IS_NEW_VERSION).sort("number")
        bulk.overwrite(self.op.db, tables.contents, restamped.select("cells", record="number"))
        bulk.overwrite(
            self.op.db,
            tables.records,
            restamped.with_columns(digest="digest_new", seen_at=self.op.now),
        )
        return paired.filter(~is_same).sort("number")

    def _update(self, changed: pl.DataFrame) -> tuple[list[int], list[int]]:
        """Returns the records that changed, and those that are back."""
        op = self.op
        versions, contents = changed.filter(_IS_NEW_VERSION), tables.contents.c
        past = sa.select(
            contents.record,
            sa.literal(op.number),
            _RECORDS.changed_at,
            _RECORDS.seen_at,
            contents.cells,
        ).where(
            among(op.db, contents.record, versions["number"]), _RECORDS.number == contents.record
        )
        op.db.execute(
            sa.insert(tables.past_contents).from_select(list(tables.past_contents.c), past)
        )
        bulk.overwrite(op.db, tables.contents, versions.select("cells", record="number"))
        rows = changed.with_columns(
            id=_NEW_ID,
            state=pl.lit("live"),
            has_own_id=pl.col("has_own_id") | (pl.col("id") != _NEW_ID),
            digest="digest_new",
            gist="gist_new",
            created_at=pl.col("created_at").replace(0, op.now),
            changed_at=pl.when(_IS_NEW_VERSION).then(op.now).otherwise("changed_at"),
            seen_at=op.now,
        )
        bulk.overwrite(op.db, tables.records, rows)
        updated, returned = (
            changed.filter(which)["number"].to_list() for which in (_WAS_LIVE, ~_WAS_LIVE)
        )
        self.changes.updated += updated
        self.changes.returned += returned
        return updated, returned

    def _add(self, source: StoredSource, rows: pl.DataFrame) -> pl.DataFrame:
        op = self.op
        rows = rows.with_columns(
            number=pl.int_range(pl.len()) + next_number(op.db, tables.records),
            source=pl.lit(source.number, pl.Int64),
            state=pl.lit("live"),
            **dict.fromkeys(("created_at", "changed_at", "seen_at"), pl.lit(op.now, pl.Int64)),
        )
        if source.size and len(derived := rows.filter(~pl.col("has_own_id"))["id"]):
            # A record keeps the id of its first content, which this row may have again.
            query = sa.select(_RECORDS.id).where(
                among(op.db, _RECORDS.id, derived), _RECORDS.source == source.number
            )
            is_taken = pl.col("id").is_in(bulk.fetch(op.db, query)["id"].implode())
            rows = rows.with_columns(
                id=pl.when(is_taken).then(pl.format("{}~{}", "id", "number")).otherwise("id")
            )
        bulk.insert(op.db, tables.records, rows)
        bulk.insert(op.db, tables.contents, rows.select("cells", record="number"))
        self.changes.added += rows["number"].to_list()
        return rows

    def _doubts(
        self, incoming: Incoming, source: StoredSource, found: Matching, added: pl.DataFrame,
        removed: list[int],
    ) -> list[guards.Doubt]:  # fmt: skip
        kept = set(found.pairs["number"] if removed else ())
        lost = sum(kept.isdisjoint(self._ids.of(record)) for record in removed)
        return [
            *guards.reused_ids(incoming, source, found),
            *guards.emptied_source(source, lost - found.reused.height),
            *guards.changed_id_scheme(incoming, found, added),
        ]

    def _note_predecessors(
        self, alike: pl.DataFrame, removed: list[int], returned: list[int]
    ) -> None:
        """A record under a new id carries on the entity, if the old id has gone."""
        replaced = alike.filter(pl.col("number").is_in(removed))
        self.changes.predecessors |= dict(replaced.select("number_new", "number").rows())
        for record in returned:
            if (first := min(self._ids.of(record))) != record:
                self.changes.predecessors[record] = first
