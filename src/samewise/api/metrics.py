"""Precision, recall and F1 of clusters against labels."""

from dataclasses import dataclass

import polars as pl

from samewise.schema.errors import InputError


@dataclass(frozen=True)
class Scores:
    precision: float
    recall: float
    f1: float

    @classmethod
    def of(cls, precision: float, recall: float) -> "Scores":
        return cls(precision, recall, 2 * precision * recall / ((precision + recall) or 1))


@dataclass(frozen=True)
class PairCounts:
    correct: int
    predicted: int
    true: int

    def scores(self) -> Scores:
        """With no pair predicted nothing is wrong, and with none true nothing is missed."""
        return Scores.of(*(self.correct / n if n else 1.0 for n in (self.predicted, self.true)))


def with_found(labels: pl.DataFrame, clusters: pl.DataFrame, side: str = "") -> pl.DataFrame:
    """Add the entity that each labelled record was put in, as `found`."""
    keys = [f"{side}source", f"{side}id"]
    found = clusters.rename({"source": keys[0], "id": keys[1], "entity": f"{side}found"})
    joined = labels.join(found, on=keys, how="left", maintain_order="left")
    for source, id_ in joined.filter(pl.col(f"{side}found").is_null()).select(keys).head(1).rows():
        raise InputError(f"the labels name {source}:{id_}, which is not in the clusters")
    return joined


def pairs_among_records(records: pl.DataFrame) -> PairCounts:
    """`records` has each labelled record's true `entity`, and the one `found`."""

    def pairs(*columns: str) -> int:
        sizes = records.group_by(columns).len()["len"].cast(pl.Int64)
        return int((sizes * (sizes - 1) // 2).sum())

    return PairCounts(pairs("entity", "found"), pairs("found"), pairs("entity"))


def pairs_among_listed(pairs: pl.DataFrame) -> PairCounts:
    merged = pairs["left_found"] == pairs["right_found"]
    return PairCounts(
        *(int(mask.sum()) for mask in (merged & pairs["match"], merged, pairs["match"]))
    )


def b_cubed(records: pl.DataFrame) -> Scores:
    """Precision and recall of each record's own cluster, averaged over the records."""
    rightly = pl.len().over("entity", "found")
    shares = records.select(
        ((rightly / pl.len().over(c)).mean().alias(c)) for c in ("found", "entity")
    )
    return Scores.of(*shares.row(0))


def worst_pairs(
    records: pl.DataFrame, within: str, across: str, how_many: int
) -> list[tuple[str, str, int]]:
    """Groups of `within` that `across` divides: a record of each of their two largest parts, and
    the number of pairs between those parts."""
    reference = pl.format("{}:{}", "source", "id")
    parts = records.group_by(within, across).agg(
        size=pl.len().cast(pl.Int64), record=reference.min()
    )
    parts = (
        parts.sort("size", "record", descending=[True, False])
        .group_by(within)
        .agg(pl.col("size", "record").head(2))
    )
    worst = parts.filter(pl.col("size").list.len() == 2).select(
        left=pl.col("record").list.first(),
        right=pl.col("record").list.last(),
        pairs=pl.col("size").list.first() * pl.col("size").list.last(),
    )
    return worst.sort("pairs", "left", descending=[True, False]).head(how_many).rows()
