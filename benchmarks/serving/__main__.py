"""python -m serving FILE: FILE is a CSV with an id column. Its last rows are the queries.

If a truth.csv lies beside it, the answers are scored too.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl

from serving.client import percentiles, serving
from serving.mixed import Mixed
from serving.pages import addresses

HELD_BACK, SINGLES, STARTS = 10_000, 3_000, 5


def seconds_to_ready(db, row):
    """Until the first match is answered, and until the first search is."""
    start = time.perf_counter()
    with serving(db) as server:
        server.client().post("/api/match", {"record": row})
        matched = time.perf_counter() - start
        server.client().get("/search?q=a")
        return matched, time.perf_counter() - start


def time_pages(client, rows):
    for name, listed in addresses(client, rows).items():
        times = [(client.get(address), client.seconds)[1] for address in listed]
        usual, worst = (of(times) * 1000 for of in (statistics.median, max))
        print(f"{name}: median {usual:.0f} ms, worst {worst:.0f} ms")


def time_matches(client, rows):
    times = [
        (client.post("/api/match", {"record": row}), client.seconds)[1] for row in rows[:SINGLES]
    ]
    print(f"single match: {percentiles(times)}")
    for size in (100, 1_000, HELD_BACK):
        batches = [rows[at : at + size] for at in range(0, len(rows), size)] * 3
        times = [
            (client.post("/api/match/batch", {"records": own}), client.seconds)[1]
            for own in batches
        ]
        print(f"batches of {size:,}: {size / statistics.median(times):,.0f} records a second")


def score(client, rows, ids, truth):
    """Of the queries whose entity is stored, how many find it; and how many matches are right."""
    entity_of, asked = dict(truth.select("id", "entity").rows()), set(ids)
    stored = {entity for id_, entity in entity_of.items() if id_ not in asked}
    answers = [
        (
            entity_of[id_],
            [(m["outcome"], entity_of[m["record"].partition(":")[2]]) for m in own["matches"]],
        )
        for id_, own in zip(ids, client.post("/api/match/batch", {"records": rows}), strict=True)
    ]
    findable = [(true, found) for true, found in answers if true in stored]
    returned = statistics.mean(
        any(entity == true for _, entity in found) for true, found in findable
    )
    matched = statistics.mean(("match", true) in found for true, found in findable)
    right = statistics.mean(
        e == true for true, found in answers for outcome, e in found if outcome == "match"
    )
    print(
        f"true entity returned: {returned:.3f}; as a match: {matched:.3f}; precision: {right:.3f}"
    )


def main(file, db, minutes, folder):
    table = pl.read_csv(file, infer_schema=False).sample(fraction=1, shuffle=True, seed=1)
    rows, ids = table[-HELD_BACK:].drop("id").to_dicts(), table["id"][-HELD_BACK:].to_list()
    table[:-HELD_BACK].write_csv(folder / "main.csv")
    load = [sys.executable, "-m", "samewise", "load", folder / "main.csv", "--db", db]
    subprocess.run(load, check=True, capture_output=True)
    starts = [seconds_to_ready(db, rows[0]) for _ in range(STARTS + 1)][1:]  # the first may compile
    for name, own in zip(("match", "search"), zip(*starts, strict=True), strict=True):
        print(f"first {name}: {statistics.median(own):.1f} s ({min(own):.1f} to {max(own):.1f})")
    with serving(db) as server:
        server.client().get("/search?q=a")
        time.sleep(1)  # for the last of its warming up
        print(f"memory when ready: {server.mebibytes()} MiB")
        time_pages(server.client(), rows)
        time_matches(server.client(), rows)
        if (truth := file.with_name("truth.csv")).exists():
            score(server.client(), rows, ids, pl.read_csv(truth, infer_schema=False))
        if minutes:
            print(f"{minutes} minutes of mixed load:")
            Mixed(server, rows, minutes).run()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--db", help="an empty database; by default a temporary file")
    parser.add_argument("--minutes", type=float, default=5, help="of mixed load")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        main(given.file, given.db or f"{name}/workspace.db", given.minutes, Path(name))
