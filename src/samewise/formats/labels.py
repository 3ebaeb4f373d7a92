"""Read clusters and labels for an evaluation, and a result folder's own records."""

from typing import Any

import polars as pl

from samewise.formats.cells import PAIR_COLUMNS, without_guards
from samewise.formats.decisions import decisions_in
from samewise.formats.headers import field_name
from samewise.formats.reading import read_sources
from samewise.schema.errors import InputError

CLUSTER_COLUMNS = ("source", "id", "entity")


def read_labels(path_or_frame: Any) -> pl.DataFrame:
    """Either `source, id, entity`, or the four columns of a pair and a Boolean `match`."""
    table = read_sources([path_or_frame])[0]
    frame = pl.DataFrame(
        {field_name(c.name): without_guards(c).str.strip_chars() for c in table.frame}
    )
    if PAIR_COLUMNS[0] in frame.columns:
        decided = (d for d in decisions_in(frame, table.name) if d.verdict != "unsure")
        pairs = [(*d.left, *d.right, d.verdict == "same") for d in decided]
        schema = {**dict.fromkeys(PAIR_COLUMNS, pl.String), "match": pl.Boolean}
        return pl.DataFrame(pairs, schema=schema, orient="row")
    if not set(CLUSTER_COLUMNS) <= set(frame.columns):
        raise InputError(
            f"{table.name} needs the columns {', '.join(CLUSTER_COLUMNS)}; "
            f"or {', '.join(PAIR_COLUMNS)}, match"
        )
    labels = frame.select(CLUSTER_COLUMNS).drop_nulls().unique(maintain_order=True)
    for source, id_, _ in labels.filter(pl.struct("source", "id").is_duplicated()).head(1).rows():
        raise InputError(f"{table.name} puts {source}:{id_} in two entities")
    return labels
