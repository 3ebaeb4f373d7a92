"""F1 without headers and without each column, and how well review scores are calibrated.

Each folder holds a labelled set: its sources, and truth.csv or pairs.csv.

    python benchmarks/robustness.py FOLDER...
"""

import sys
from pathlib import Path

import polars as pl

import samewise

PAIR = ["left_source", "left_id", "right_source", "right_id"]
BANDS = [0.25, 0.5]


def read(path: Path) -> pl.DataFrame:
    return pl.read_csv(path, infer_schema=False)


def without_headers(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.rename({name: f"c{at}" for at, name in enumerate(rows.columns) if name != "id"})


def labelled_review(review: pl.DataFrame, truth: pl.DataFrame) -> pl.DataFrame:
    """The score of each review pair that the labels cover, and whether it is a match."""
    if "match" in truth.columns:
        turned = truth.rename(dict(zip(PAIR, PAIR[2:] + PAIR[:2], strict=True)))
        known = review.join(pl.concat([truth, turned], how="diagonal"), on=PAIR)
        return known.select("score", match=pl.col("match") == "1")
    for side in ("left_", "right_"):
        review = review.join(
            truth.select(pl.all().name.prefix(side)), on=[f"{side}source", f"{side}id"]
        )
    return review.select("score", match=pl.col("left_entity") == pl.col("right_entity"))


def report(folder: Path) -> None:
    sources = {path.stem: read(path) for path in sorted(folder.glob("*.csv"))}
    truth = sources.pop("truth" if "truth" in sources else "pairs")

    def f1(changed: dict[str, pl.DataFrame]) -> float:
        return samewise.evaluate(samewise.resolve(changed).clusters, truth).pairwise.f1

    columns = sorted({column for rows in sources.values() for column in rows.columns} - {"id"})
    dropped = sorted(
        (f1({n: r.drop(c, strict=False) for n, r in sources.items()}), c) for c in columns
    )
    cryptic = f1({name: without_headers(rows) for name, rows in sources.items()})
    print(f"{folder.name}: F1 {f1(sources):.3f}, without headers {cryptic:.3f}")
    print("  worst without one column:", ", ".join(f"{c} {score:.3f}" for score, c in dropped[:3]))
    review = labelled_review(samewise.resolve(sources).review, truth)
    bands = review.group_by(band=sum(pl.col("score") >= edge for edge in BANDS))
    rows = bands.agg(pl.col("score", "match").mean(), pl.len()).sort("score").rows()
    print(
        "  review score, share true, pairs:",
        "; ".join(f"{s:.2f} {m:.2f} {n}" for _, s, m, n in rows),
    )


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        report(Path(argument))
