"""Time the first run, a small file, one record, and inputs that flood one value.

python benchmarks/small_and_odd.py people.csv companies.csv
"""

import os
import statistics
import sys
import tempfile
import timeit
from pathlib import Path

import polars as pl
from side_by_side import measure, resolve_command

import samewise


def seconds(rows: pl.DataFrame, folder: Path, runs: int = 3) -> float:
    rows.write_csv(folder / "rows.csv")
    command = resolve_command(folder / "rows.csv", folder / "out")
    return statistics.median(measure(command)[0] for _ in range(runs))


def report(path: Path, folder: Path) -> None:
    rows = pl.read_csv(path, infer_schema=False, n_rows=100_000)
    small = rows.head(1000)
    os.environ["SAMEWISE_CACHE_DIR"] = str(folder / path.stem)
    print(f"{path.name}\n  first run: {seconds(small, folder, runs=1):.1f} s")
    print(f"  1,000 rows: {seconds(small, folder):.2f} s")
    source, record = (
        samewise.profile(small).settings.sources["frame1"],
        small.drop_nulls().row(0, named=True),
    )
    times = timeit.repeat(lambda: samewise.clean_record(record, source), number=1, repeat=500)
    print(f"  cleaning one record: {statistics.median(times) * 1000:.2f} ms")
    shared = [column for column in rows.columns if "name" in column or column == "city"]
    shapes = {
        "one name and city": rows.with_columns(pl.lit(record[c]).alias(c) for c in shared),
        "only that name and city": rows.select("id", *(pl.lit(record[c]).alias(c) for c in shared)),
        "blank": rows.with_columns(pl.lit(None).alias(c) for c in rows.columns if c != "id"),
    }
    ordinary = seconds(rows, folder)
    print(f"  100,000 rows: {ordinary:.2f} s")
    for name, shape in shapes.items():
        ratio, largest = (
            seconds(shape, folder) / ordinary,
            samewise.resolve(shape).summary.largest_entity,
        )
        print(f"  {name}: {ratio:.2f} times that, largest entity {largest}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for argument in sys.argv[1:]:
            report(Path(argument), Path(scratch))
