"""Store one source's file: its new records, its changed ones, and what it no longer has."""

from dataclasses import dataclass, field

import polars as pl
import sqlalchemy as sa

from samewise.formats.table import Table
from samewise.schema.settings import Source
from samewise.workspace.catalog import StoredSource
from samewise.workspace.changes import Changes
from samewise.workspace.deciding.ledger import rekeyed
from samewise.workspace.loading import guards
from samewise.workspace.loading.comparing import Comparer
from samewise.workspace.loading.erasing import without_erased
from samewise.workspace.loading.incoming import Incoming, incoming_records
from samewise.workspace.loading.matching import Matching, match
from samewise.workspace.operation import Operation
from samewise.workspace.reports import SourceReport
from samewise.workspace.store import bulk, tables
from samewise.workspace.store.queries import among, next_number

_RECORDS = tables.records.c
_WAS_LIVE = pl.col("state") == "live"


@dataclass
class Intake:
    """One load, which may bring several sources."""

    op: Operation
    replacing: bool
    changes: Changes = field(default_factory=Changes)
    objections: list[str] = field(default_factory=list)  # reasons to stop, unless it is confirmed

    def __post_init__(self) -> None:
        self._earlier_sources = list(self.op.catalog.sources)

    def take(self, table: Table, given: Source) -> SourceReport:
        op, incoming = self.op, incoming_records(table, given)
        source = op.catalog.source_named(table.name) or self._new_source(incoming)
        reading = op.reading.sources.get(table.name, given)
        comparer = Comparer(op.db, reading, source.headers, incoming.headers)
        found = match(op.db, incoming, source, comparer, self.replacing)
        unpaired = incoming.records.join(found.pairs, on="row", how="anti", maintain_order="left")
        added = without_erased(op, source.number, unpaired, found, comparer)
        paired = found.pairs.join(found.known, on="number").join(
            incoming.records, on="row", suffix="_new"
        )
        absent = found.known.join(found.pairs, on="number", how="anti")

        removed = self._remove(absent, found, incoming)
        updated, returned = self._update(paired)
        added = self._add(source, added)
        self._check(incoming, source, found, added, removed)
        self._note_predecessors(
            found.rekeyed.join(added, on="row", suffix="_new"), removed, returned
        )
        size = source.size + added.height + len(returned) - len(removed)
        self._save_source(source, incoming, size)
        if added.height or updated or returned:
            self.changes.sources.add(source.number)
        if size == added.height > 0:
            own = added.select("source", "id", "created_at", "changed_at", "cells")
            self.changes.at_hand[source.number] = pl.DataFrame(
                [added["number"].alias("record"), *own]
            )
        return SourceReport(
            source.name,
            added=added.height + len(returned),
            updated=len(updated),
            removed=len(removed),
            unchanged=paired.height - len(updated) - len(returned),
            erased=unpaired.height - added.height,
            notes=table.notes,
        )

    def _new_source(self, incoming: Incoming) -> StoredSource:
        catalog = self.op.catalog
        if objection := guards.repeated_source(catalog, incoming, self._earlier_sources):
            self.objections.append(objection)
        number = max(catalog.sources, default=0) + 1
        catalog.sources[number] = StoredSource(
            number, incoming.name, 0, "", incoming.headers, {}, 0.5
        )
        return catalog.sources[number]

    def _save_source(self, source: StoredSource, incoming: Incoming, size: int) -> None:
        """Headers are only ever added, since past contents still have the old ones."""
        headers = list(dict.fromkeys(source.headers + incoming.headers))
        self.changes.needs_refit |= headers != source.headers
        self.op.save_source(source.number, size=size, id_column=incoming.id_column, headers=headers)

    def _set(self, numbers: pl.Series, **values: object) -> None:
        if len(numbers):
            update = sa.update(tables.records).where(among(self.op.db, _RECORDS.number, numbers))
            self.op.db.execute(update.values(**values))

    def _remove(self, absent: pl.DataFrame, found: Matching, incoming: Incoming) -> list[int]:
        """A record whose id went to something else never returns. Row numbers are just given up."""
        superseded = pl.col("number").is_in(found.reused["number"].implode())
        removed = absent.filter(_WAS_LIVE, superseded | self.replacing)["number"].sort()
        self._set(removed, state="removed")
        self._set(found.reused["number"], state="superseded")
        if found.is_renumbered:
            displaced = absent.join(incoming.records, on="id", how="semi")["number"]
            new_id = _RECORDS.id + "~" + sa.cast(_RECORDS.number, sa.Text)
            self._set(displaced, id=new_id, has_own_id=False)
        self.changes.removed += removed.to_list()
        return removed.to_list()

    def _update(self, paired: pl.DataFrame) -> tuple[list[int], list[int]]:
        """Returns the records that changed, and those that are back."""
        op, is_new_version = self.op, pl.col("digest") != pl.col("digest_new")
        new_id = pl.when("has_own_id_new").then("id_new").otherwise("id")
        differs = is_new_version | (new_id != pl.col("id")) | ~_WAS_LIVE
        self._set(paired.filter(~differs)["number"], seen_at=op.now)
        changed = paired.filter(differs).sort("number")
        versions, contents = changed.filter(is_new_version), tables.contents.c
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
            id=new_id,
            state=pl.lit("live"),
            has_own_id=pl.col("has_own_id") | pl.col("has_own_id_new"),
            digest="digest_new",
            gist="gist_new",
            created_at=pl.col("created_at").replace(0, op.now),
            changed_at=pl.when(is_new_version).then(op.now).otherwise("changed_at"),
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

    def _check(
        self, incoming: Incoming, source: StoredSource, found: Matching, added: pl.DataFrame,
        removed: list[int],
    ) -> None:  # fmt: skip
        warnings, name = self.op.warnings, incoming.name
        warnings += (scheme := list(guards.changed_id_scheme(incoming, found, added)))
        if reuse := guards.reuse_of_ids(incoming, found):
            message, stops = reuse
            if stops:
                self.objections.append(f"{message} If it is another list, name it with --source.")
            else:
                warnings.append(f"{message} Their earlier records were removed.")
        ids, kept = rekeyed(self.op.db), set(found.pairs["number"] if removed else ())
        lost = sum(kept.isdisjoint(ids.of(record)) for record in removed) - found.reused.height
        if objection := guards.emptied_source(name, lost, source.size):
            self.objections.append(" ".join([objection, *scheme]))
        if found.is_renumbered:
            warnings.append(
                f"The ids of {name} are row numbers, so its records were paired by content."
            )
        lacking = [header for header in source.headers if header not in incoming.headers]
        if lacking and not {*self.changes.updated}.isdisjoint(found.pairs["number"]):
            warnings.append(
                f"The file lacks columns that {name} has had ({', '.join(lacking[:5])}). "
                "A row replaces its whole record, so those values are now past claims."
            )

    def _note_predecessors(
        self, alike: pl.DataFrame, removed: list[int], returned: list[int]
    ) -> None:
        """A record under a new id carries on the entity, if the old id has gone."""
        replaced = alike.filter(pl.col("number").is_in(removed))
        self.changes.predecessors |= dict(replaced.select("number_new", "number").rows())
        ids = rekeyed(self.op.db)
        for record in returned:
            if (first := min(ids.of(record))) != record:
                self.changes.predecessors[record] = first
