"""Notice a load that is probably a mistake."""

import json
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from samewise.formats.table import counted
from samewise.workspace.catalog import Catalog, StoredSource
from samewise.workspace.contents import fetch_live
from samewise.workspace.loading.incoming import Incoming
from samewise.workspace.loading.matching import Matching
from samewise.workspace.store import tables
from samewise.workspace.store.queries import among

_SAMPLE = 300
_FEWEST_WITH_IDS, _MANY = 3, 10  # records that make a sign more than chance


class Doubt(NamedTuple):
    message: str
    stops: bool = True  # unless the load is confirmed


def reused_ids(incoming: Incoming, source: StoredSource, found: Matching) -> Iterator[Doubt]:
    ids = found.known.filter(state="live").join(found.reused, on="number", how="semi")["id"].sort()
    known, name = len(ids) + found.pairs.height, incoming.name
    if len(ids):
        is_most = len(ids) > known / 2 and (len(ids) > 1 or source.size == 1)
        yield Doubt(
            f"Ids that {name} already has stand for plainly different things in this file: "
            f"{len(ids):,} of {known:,}, such as {name}:{ids[0]}. Their earlier records count as "
            "removed. If this is another list, name it with --source.",
            stops=is_most or len(ids) >= max(_MANY, known / 10),
        )
    if found.renamed >= max(_MANY, known / 2):
        yield Doubt(
            f"This file gives {found.renamed:,} of {known:,} records of {name} another name."
        )


def _values(cells: str) -> set[str]:
    return {value for line in cells.split("\n") for value in json.loads(line).values()}


def _repeats_by_id(sample: pl.DataFrame, stored: pl.DataFrame) -> int:
    """How many have the same id and values, whatever their headers, but for further columns."""
    pairs = sample.filter("has_own_id").join(stored, on="id").select("cells", "cells_right").rows()
    values = (sorted(map(_values, pair), key=len) for pair in pairs)
    return sum(fewer <= more and 2 * len(fewer) >= len(more) for fewer, more in values)


def repeated_source(catalog: Catalog, incoming: Incoming, earlier: list[int]) -> Iterator[Doubt]:
    """A repeat of a source that is not `earlier`, but came with this same load, does not stop."""
    if not catalog.sources or incoming.records.height < _FEWEST_WITH_IDS:
        return
    sample, records = incoming.records.bottom_k(_SAMPLE, by="gist"), tables.records.c
    by_id, by_gist = (
        fetch_live(catalog.db, among(catalog.db, column, sample[column.name]))
        for column in (records.id, records.gist)
    )
    for number in sorted({*by_id["source"], *by_gist["source"]}):
        with_ids = _repeats_by_id(sample, by_id.filter(source=number))
        equal = sample.join(by_gist.filter(source=number), on="gist", how="semi").height
        if (with_ids >= _FEWEST_WITH_IDS and with_ids > sample.height / 2) or (
            equal >= (_MANY if sample["has_own_id"].any() else _FEWEST_WITH_IDS)
            and equal > sample.height * 3 / 4
        ):
            name = catalog.sources[number].name
            yield Doubt(
                f"{max(with_ids, equal) / sample.height:.0%} of the new source {incoming.name} "
                f"repeats {name}. If it is a later copy, load it with --source {name}.",
                stops=number in earlier,
            )
            return


def emptied_source(source: StoredSource, lost: int) -> Iterator[Doubt]:
    if lost > source.size / 2:
        records = counted(source.size, "record")
        yield Doubt(f"--replace would remove {lost:,} of the {records} of {source.name}.")


def lost_columns(incoming: Incoming, source: StoredSource, filled: list[str]) -> Iterator[Doubt]:
    """For a file that updates records. `filled` are the source's columns that have values."""
    if lacking := [header for header in filled if header not in incoming.headers]:
        fields = (field for own in source.fields.values() for field in own)
        naming = {header for field, headers, _ in fields if field == "name" for header in headers}
        yield Doubt(
            f"The file lacks columns that {source.name} has ({', '.join(lacking[:5])}). A row "
            "replaces its whole record, so their values become past claims.",
            stops=bool(naming) and {*incoming.headers} <= {*source.headers} - naming,
        )


def changed_id_scheme(incoming: Incoming, found: Matching, added: pl.DataFrame) -> Iterator[Doubt]:
    """Many new ids whose rows were there before, under ids that the file lacks."""
    pairs = found.rekeyed.join(added, on="row").join(found.known, on="number", suffix="_old")
    if pairs.height > added.height / 2 and pairs.height >= incoming.records.height / 10:
        old, new = pairs.sort("row").select("id_old", "id").row(0)
        yield Doubt(
            f"The ids of {incoming.name} seem to have changed: {counted(pairs.height, 'record')} "
            f"came back under a new one (such as {old} as {new}). Run `rekey OLD NEW` for each, "
            "so that decisions carry over.",
            stops=False,
        )
    if found.is_renumbered:
        message = f"The ids of {incoming.name} are row numbers, so its rows were paired by content."
        yield Doubt(message, stops=False)
