"""Lay out the addresses of each entity, grouped into places."""

import numpy as np
import polars as pl

from samewise.arrays.hashing import distinct, mixed
from samewise.arrays.runs import rank_in_run, stable_order
from samewise.arrays.threads import in_parallel
from samewise.arrays.types import Ints, Mask
from samewise.engine.policy.keys import blocking_keys
from samewise.engine.policy.within import cluster_within
from samewise.formats.claims import Claims
from samewise.formats.encoding import encode_first_values
from samewise.formats.records import Records
from samewise.formats.ruled_claims import collect_ruled
from samewise.golden.addresses import ADDRESS_FIELDS, AddressRows
from samewise.golden.survivorship import original_cells
from samewise.schema.policy import Value
from samewise.schema.settings import EntityType, Settings

_UNIT = {" unit": Value(fields=("address",), piece="unit")}
_SCHEMA = {
    "entity": pl.String,
    "place": pl.Int64,
    "golden": pl.Boolean,
    **dict.fromkeys(("source", "id", "unit", *ADDRESS_FIELDS, "country", "key"), pl.String),
}


def no_addresses() -> pl.DataFrame:
    return pl.DataFrame(schema=_SCHEMA)


def _places(owner: Ints, cluster: Ints, is_golden: Mask) -> Ints:
    """Numbers each entity's clusters from 1, the golden address's first."""
    order = stable_order(owner * 2 + ~is_golden)
    places = distinct(mixed(cluster.take(order)))
    numbers = np.empty(len(owner), np.int32)
    numbers[order] = rank_in_run(owner.take(order.take(places.firsts))).take(places.codes) + 1
    return numbers


def address_table(
    records: Records, fields: dict[EntityType, list[Claims]], settings: Settings, entity: Ints,
    ids: pl.Series,
) -> pl.DataFrame:  # fmt: skip
    """A row for each row that gives an address. `entity` is each record's place in `ids`."""
    if not (policy := settings.addresses):
        return no_addresses()
    found = AddressRows.of(fields.get(policy.of, []), records.sheets)
    if not len(members := np.flatnonzero(found.record >= 0)):
        return no_addresses()
    policy, rows = policy.model_copy(update={"values": policy.values | _UNIT}), records.by_row()
    cleaned = collect_ruled(rows, settings, policy.of, policy, found.record >= 0)
    ruled, owner = (
        encode_first_values(policy, cleaned, members, len(rows)),
        entity.take(found.record[members]),
    )
    is_golden = found.golden(entity, len(ids), settings).take(owner) == members
    place = _places(owner, cluster_within(ruled, owner), is_golden)
    order = stable_order(place)
    order = order.take(stable_order(owner.take(order)))
    members, ruled = members.take(order), ruled.take(order)
    cells = in_parallel(
        lambda own: original_cells(own[0], own[1].take(members)), found.claims.values()
    )
    columns = [
        ids.gather(owner.take(order)).alias("entity"),
        pl.Series("place", place.take(order), pl.Int64),
        pl.Series("golden", is_golden.take(order)),
        rows.source_names.gather(members),
        rows.ids.gather(members),
        ruled.spelled(" unit").alias("unit"),
        *cells,
        *blocking_keys(ruled)[:1],
    ]
    return pl.concat([no_addresses(), pl.DataFrame(columns)], how="diagonal")
