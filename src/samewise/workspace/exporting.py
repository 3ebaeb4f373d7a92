"""A workspace as the tables that `resolve` gives, with its own entity ids."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
import sqlalchemy as sa

from samewise.formats.claims import Claims
from samewise.formats.decisions import Decision, check_none_is_lost, unguarded
from samewise.formats.output import check_destination, policy_tables, write_folder
from samewise.formats.records import Records
from samewise.pipeline import pair_tables
from samewise.pipeline import tables as layout
from samewise.pipeline.addresses import address_table, no_addresses
from samewise.pipeline.constraints import positions_in
from samewise.pipeline.editions import Editions, count_editions
from samewise.pipeline.population import claims_by_type
from samewise.pipeline.relationships import relationship_table
from samewise.schema.adjudication import KEPT
from samewise.schema.settings import EntityType, Settings
from samewise.workspace.catalog import Catalog
from samewise.workspace.contents import fetch_live, json_cells, open_records
from samewise.workspace.deciding.ledger import standing_decisions
from samewise.workspace.operation import stored_settings
from samewise.workspace.relating.ends import source_names
from samewise.workspace.reports import ExportSummary
from samewise.workspace.store import bulk, tables
from samewise.workspace.store.queries import next_number

_TABLES = "clusters", "entities", "records", "review", "related", "redirects", "relationships"


def _followed(entities: pl.DataFrame) -> pl.Series:
    """For each entity, in order of number, the one that it redirects to or itself."""
    current = np.append(0, entities["merged_into"].fill_null(entities["number"]))
    while (current.take(current) != current).any():
        current = current.take(current)
    return pl.Series(current[1:])


class Export:
    """The workspace at one moment. Each table is built when it is first used."""

    def __init__(self, catalog: Catalog) -> None:
        db, self._catalog = catalog.db, catalog
        self._given, self._reading = stored_settings(db)
        self._stored = fetch_live(db).sort("source", "record")
        entities = tables.entities.c
        query = sa.select(
            entities.number,
            entities.type,
            entities.state,
            entities.merged_into,
            entities.canonical,
            entities.golden,
        )
        self._entities = bulk.fetch(db, query).sort("number")
        self._ids = self._as_ids(_followed(self._entities))
        members = bulk.fetch(db, sa.select(tables.members.c.record, tables.members.c.entity))
        self._entity_at = np.full(next_number(db, tables.records), -1, np.int32)  # by record
        self._entity_at[members["record"]] = members["entity"] - 1
        self._tasks, self._links, self._conflicts, self._statements = (
            bulk.fetch(db, sa.select(table).order_by(*table.primary_key))
            for table in (tables.tasks, tables.links, tables.conflicts, tables.relationships)
        )
        self._decided = {(frozenset(d.named), d.verdict) for d in standing_decisions(db)}

    @cached_property
    def numbers(self) -> np.ndarray:
        """The workspace's own number for each row of `clusters`."""
        return self._stored["record"].to_numpy()

    @cached_property
    def _cleaned(self) -> tuple[Records, dict[EntityType, list[Claims]]]:
        opened = open_records(self._catalog, self._stored, self._reading, infer=False)
        types = self._entities["type"].gather(self._entity_at.take(self.numbers))
        numbers = types.cast(pl.Enum(opened.records.types)).to_physical().cast(pl.Int32)
        records = replace(opened.records, type_number=numbers.to_numpy())
        return records, claims_by_type(records, opened.settings)

    def _as_ids(self, numbers: pl.Series) -> pl.Series:
        return (self._catalog.id_start + numbers.cast(pl.String)).alias("entity")

    def _entity_ids(self, records: pl.Series) -> pl.Series:
        return self._ids.gather(pl.Series(self._entity_at).gather(records))

    def _references(self, records: pl.Series) -> pl.Series:
        """Null for a record that is not live."""
        at = pl.Series(positions_in(self.numbers, records.fill_null(0).to_numpy())).replace(
            -1, None
        )
        return self.clusters["source"].gather(at) + ":" + self.clusters["id"].gather(at)

    @property
    def summary(self) -> ExportSummary:
        entities = int((self._entities["state"] == "live").sum())
        return ExportSummary(
            self._stored.height, entities, int((self._tasks["state"] != KEPT).sum())
        )

    @cached_property
    def settings(self) -> Settings:
        """What was inferred, together with what was set."""
        sources = {
            stored.name: source.model_copy(
                update={
                    "id": stored.id_column,
                    "id_from": self._given.sources.get(stored.name, source).id_from,
                }
            )
            for stored in self._catalog.sources.values()
            if stored.size and (source := self._reading.sources[stored.name])
        }
        return self._reading.model_copy(update={"sources": sources})

    @cached_property
    def clusters(self) -> pl.DataFrame:
        """`source, id, entity`: a row for each record."""
        return self._stored.select(
            source_names(self._catalog), "id", self._entity_ids(self._stored["record"])
        )

    @cached_property
    def _golden(self) -> pl.DataFrame:
        """A row for every entity, live or not."""
        sources = self._catalog.sources.values()
        fed = {field: None for s in sources for own in s.fields.values() for field, _, _ in own}
        names = list(dict.fromkeys(["name", *fed]))
        golden = json_cells(self._entities["golden"].fill_null("{}"), names)
        return pl.DataFrame(column for column in golden if column.count())

    @cached_property
    def entities(self) -> pl.DataFrame:
        """A row for each entity, with its golden values, canonical record and disputed fields."""
        entities = self._entities
        sizes = np.bincount(self._entity_at.take(self.numbers), minlength=entities.height)
        disputed = self._conflicts.filter(pl.col("settled_by").is_null())
        disputed = disputed.group_by(number="entity").agg(disputed=pl.col("field").str.join("; "))
        leading = [
            self._ids,
            entities["type"],
            pl.Series("records", sizes),
            self._references(entities["canonical"]).alias("canonical"),
            entities.select("number").join(
                disputed, on="number", how="left", maintain_order="left"
            )["disputed"],
        ]
        return layout.with_values(leading, self._golden).filter(entities["state"] == "live")

    @cached_property
    def records(self) -> pl.DataFrame:
        """The rows as they were last loaded, each with its source, id and entity."""
        if self._stored.is_empty():
            return self.clusters
        return layout.record_table(self._cleaned[0], self.clusters)

    @cached_property
    def _tasks_by_type(self) -> dict[EntityType, pl.DataFrame]:
        records, fields = self._cleaned
        ends = {
            s: positions_in(self.numbers, self._tasks[f"{s}_record"].to_numpy()).astype(np.int64)
            for s in ("left", "right")
        }
        tasks = self._tasks.with_columns(**ends)
        return {t: tasks.filter(records.of_type(t).take(ends["left"])) for t in fields}

    @cached_property
    def review(self) -> pl.DataFrame:
        """The open review tasks, best first, with a blank `decision` to fill in."""
        if self._stored.is_empty():
            return pair_tables.empty_review()
        return pair_tables.review_table(*self._cleaned, self._tasks_by_type)

    @cached_property
    def kept(self) -> pl.DataFrame:
        """Pairs that a policy's band keeps as candidates, without a review task."""
        if self._stored.is_empty():
            return pair_tables.empty_review().drop("decision")
        return pair_tables.kept_table(self._cleaned[0], self._tasks_by_type.values())

    @cached_property
    def addresses(self) -> pl.DataFrame:
        """Under an address policy: each row's address, and its place among its entity's."""
        if self._stored.is_empty():
            return no_addresses()
        entity = self._entity_at.take(self.numbers)
        return address_table(*self._cleaned, self._reading, entity, self._ids)

    @cached_property
    def related(self) -> pl.DataFrame:
        """Households, corporate groups and shared agents: a row for each member, and why."""
        fields = {} if self._stored.is_empty() else self._cleaned[1]
        entity, names = (
            self._entity_at.take(self.numbers),
            layout.names_in(self._golden, len(self._ids)),
        )
        return layout.related_table(fields, entity, self._ids, names)

    @cached_property
    def redirects(self) -> pl.DataFrame:
        """`retired, entity`: each retired id and its current one, or null if it was removed."""
        is_live = self._entities["state"] == "live"
        retired = self._as_ids(self._entities["number"])
        current = self._ids.set(~is_live.gather(_followed(self._entities) - 1), None)
        return pl.DataFrame({"retired": retired, "entity": current}).filter(~is_live)

    @cached_property
    def relationships(self) -> pl.DataFrame:
        """References between records, and who owns, directs or employs whom, as stated."""
        links, statements = (
            self._links,
            self._statements.with_columns(home=source_names(self._catalog)),
        )
        stated = relationship_table(statements, self._references, self._entity_ids)
        referred = links.select(
            record=self._references(links["record"]),
            entity=self._entity_ids(links["record"]),
            role="role",
            target=self._references(links["target"]).fill_null(links["reference"]),
            target_entity=self._entity_ids(links["target"]),
        )
        return pl.concat([referred, stated], how="diagonal")

    @cached_property
    def properties(self) -> pl.DataFrame:
        """`entity, property, value, scheme`: the records' values, as FollowTheMoney has them."""
        from samewise.pipeline.properties import no_values, property_values

        values = (
            no_values()
            if self._stored.is_empty()
            else property_values(*self._cleaned, self._reading)
        )
        entity = self.clusters["entity"].gather(values["record"])
        return values.select(entity, "property", "value", "scheme")

    def editions(self, by: str | None, between: tuple[str, str] | None) -> Editions:
        sources = [
            source.name for _, source in sorted(self._catalog.sources.items()) if source.headers
        ]
        return count_editions(
            self.records, self.entities, sources, by, between, self.summary.review_pairs
        )

    def _is_stored(self, decision: Decision) -> bool:
        """Or can no longer be, because a record is gone."""
        find = self._by_address.get
        ends = [find(side) or find(unguarded(side)) for side in (decision.left, decision.right)]
        return None in ends or (frozenset(ends), decision.verdict) in self._decided

    @cached_property
    def _by_address(self) -> dict[tuple[str, str], int]:
        return dict(
            zip(self.clusters.select("source", "id").rows(), self._stored["record"], strict=True)
        )

    def write(self, folder: str | Path) -> None:
        """Write the result files, all of them or none."""
        folder = Path(folder)
        names = [*_TABLES, *policy_tables(self._reading)]
        check_destination(folder, [], [f"{name}.csv" for name in names])
        remedy = "import it with `decide --file`, or choose another output folder"
        check_none_is_lost(folder / "review.csv", self._is_stored, remedy)
        files = {f"{name}.csv": getattr(self, name) for name in names}
        write_folder(folder, files | {"settings.toml": self.settings.to_toml()}, guard_cells=True)
