"""Time a workspace beside `resolve`: `workspace.py FILE [DB]`.

FILE is a CSV with an id column. Its last rows are held back and then added 1,000 at a time. DB is
an empty database; by default a temporary SQLite file.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl

import samewise

BATCH, REPEATS = 1_000, 5


def seconds(action, *arguments, **options):
    start = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - start


def command(*arguments):
    line = [sys.executable, "-m", "samewise", *map(str, arguments)]
    return seconds(subprocess.run, line, check=True, capture_output=True)


def report(name, times):
    print(f"{name}: {statistics.median(times):.2f} s ({min(times):.2f} to {max(times):.2f})")


def main(file, folder, db):
    rows = pl.read_csv(file, infer_schema=False)
    held_back = 3 * REPEATS * BATCH
    rows[:-held_back].write_csv(main_file := folder / "main.csv")
    for number, part in enumerate(rows[-held_back:].iter_slices(BATCH)):
        part.write_csv(folder / f"part{number}.csv")
    parts = (folder / f"part{number}.csv" for number in range(3 * REPEATS))

    before = command("resolve", main_file, "-o", folder / "out")
    first_load = command("load", main_file, "--db", db)
    resolve = (before + command("resolve", main_file, "-o", folder / "out")) / 2
    print(f"resolve: {resolve:.1f} s; first load: {first_load:.1f} s ({first_load / resolve:.2f}x)")

    adding = "--source", "main", "--db", db
    report("add 1,000, command", [command("load", next(parts), *adding) for _ in range(REPEATS)])
    with samewise.Workspace(db) as workspace:
        report(
            "add 1,000, open",
            [seconds(workspace.load, next(parts), source="main") for _ in range(REPEATS)],
        )
        report("add 1,000 as a new source, open", [seconds(workspace.load, part) for part in parts])
        references = [f"main:{id_}" for id_ in rows["id"][: 2 * REPEATS]]
        pairs = zip(references[::2], references[1::2], strict=True)
        report("decide, open", [seconds(workspace.decide, *pair, "same") for pair in pairs])
    report("show, command", [command("show", reference, "--db", db) for reference in references])
    report("the first file again", [command("load", main_file, "--db", db)])
    report("export", [command("export", "-o", folder / "export", "--db", db)])
    report("rebuild", [command("rebuild", "--db", db)])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(sys.argv[1], Path(name), sys.argv[2] if sys.argv[2:] else f"{name}/workspace.db")
