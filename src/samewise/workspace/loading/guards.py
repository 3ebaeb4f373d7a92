"""Notice a load that is probably a mistake."""

from collections.abc import Iterator

import polars as pl
import sqlalchemy as sa

from samewise.formats.table import counted
from samewise.workspace.catalog import Catalog
from samewise.workspace.loading.incoming import Incoming
from samewise.workspace.loading.matching import Matching
from samewise.workspace.store import bulk, tables
from samewise.workspace.store.queries import among

_SAMPLE = 500
_FEWEST_WITH_IDS, _FEWEST_WITHOUT = 3, 10  # records that make a repeat more than chance
_MANY_REUSED = 10


def _reused_ids(found: Matching) -> pl.Series:
    live = found.known.filter(state="live")
    return live.join(found.reused, on="number", how="semi")["id"].sort()


def reuse_of_ids(incoming: Incoming, found: Matching) -> tuple[str, bool] | None:
    """A message if any id now stands for something else, and whether so many do that it stops."""
    if not len(ids := _reused_ids(found)):
        return None
    known = len(ids) + found.pairs.height
    message = (
        f"{len(ids):,} of the {known:,} ids that {incoming.name} already has are used for plainly "
        f"different things in this file (such as {incoming.name}:{ids[0]})."
    )
    return message, len(ids) > known / 2 or len(ids) >= max(_MANY_REUSED, known / 10)


def repeated_source(catalog: Catalog, incoming: Incoming, earlier: list[int]) -> str | None:
    """A message if a new source is largely one of the `earlier` ones over again."""
    if not earlier or incoming.records.height < _FEWEST_WITH_IDS:
        return None
    sample, records = incoming.records.bottom_k(_SAMPLE, by="gist"), tables.records.c
    query = sa.select(records.source, records.id, records.gist).where(
        among(catalog.db, records.gist, sample["gist"]),
        records.source.in_(earlier),
        records.state == "live",
    )
    for (number,), equal in (
        bulk.fetch(catalog.db, query).sort("source").group_by("source", maintain_order=True)
    ):
        alike, same = (
            sample.join(equal, on=on, how="semi").height for on in ("gist", ["gist", "id"])
        )
        if (same >= _FEWEST_WITH_IDS and same > sample.height / 2) or (
            alike >= _FEWEST_WITHOUT and alike > sample.height * 3 / 4
        ):
            name = catalog.sources[number].name
            return (
                f"{alike / sample.height:.0%} of the new source {incoming.name} repeats {name}. "
                f"If it is a later copy, load it with --source {name}."
            )
    return None


def emptied_source(name: str, lost: int, size: int) -> str | None:
    if lost <= size / 2:
        return None
    return f"--replace would remove {lost:,} of the {counted(size, 'record')} of {name}."


def changed_id_scheme(incoming: Incoming, found: Matching, added: pl.DataFrame) -> Iterator[str]:
    """Many new ids whose rows were there before, under ids that the file lacks."""
    pairs = found.rekeyed.join(added, on="row").join(found.known, on="number", suffix="_old")
    if (
        pairs.height
        and pairs.height > added.height / 2
        and pairs.height >= incoming.records.height / 10
    ):
        old, new = pairs.sort("row").select("id_old", "id").row(0)
        yield (
            f"The ids of {incoming.name} seem to have changed: {counted(pairs.height, 'record')} "
            f"came back under a new one (such as {old} as {new}). Run `rekey OLD NEW` for each, "
            "so that decisions carry over."
        )
