"""Time `ubo` on an invented graph: `ownership.py FOLDER [HOLDINGS] [DB]`.

Companies lie in ten layers. Each has 1 to 6 holders: people, or two times in five a company of the
next layer. One holding in 200 points down and may close a cycle, one in 20 is a range, and a second
source repeats one in 20, some with another figure. The files and the workspace stay in FOLDER.
"""

import resource
import sqlite3
import statistics
import sys
from collections import deque
from contextlib import closing
from pathlib import Path

import numpy as np
import polars as pl
from workspace import command, seconds

import samewise

LAYERS, HOLDERS_EACH, REPEATED = 10, 3.5, 0.05
SYLLABLES = np.array([a + b + c for a in "bdfgklmnprstvz" for b in "aeiou" for c in "lnrs"])


def words(rng, size, syllables):
    parts = [pl.lit(pl.Series(rng.choice(SYLLABLES, size))) for _ in range(syllables)]
    return pl.select(pl.concat_str(parts).str.to_titlecase()).to_series()


def ids(prefix, numbers):
    return prefix + pl.Series(numbers).cast(pl.String)


def people(rng, size):
    born = pl.Series(rng.integers(-12_000, 11_000, size)).cast(pl.Date)
    names = {"first_name": words(rng, size, 2), "last_name": words(rng, size, 3)}
    topics = pl.Series(rng.choice(["", "sanction", "role.pep"], size, p=[0.997, 0.001, 0.002]))
    return pl.DataFrame({"id": ids("p", np.arange(size)), **names, "dob": born, "topics": topics})


def companies(rng, size):
    name = words(rng, size, 2) + " " + words(rng, size, 2) + " Ltd"
    number = pl.Series(rng.permutation(size) + 10_000_000)
    return pl.DataFrame(
        {"id": ids("c", np.arange(size)), "company": name, "company_number": number}
    )


def holdings(rng, size, company_count, person_count):
    asset = np.repeat(np.arange(company_count), rng.integers(1, 7, company_count))[:size]
    size, layer = len(asset), asset % LAYERS
    layer_above = np.where(rng.random(size) < 0.005, rng.integers(0, layer + 1), layer + 1)
    company = rng.integers(0, company_count // LAYERS, size) * LAYERS + layer_above
    is_company = (rng.random(size) < 0.4) & (layer_above < LAYERS)
    person = ids("p", rng.integers(0, person_count, size))
    weight = rng.exponential(size=size)
    share = np.floor(weight / np.bincount(asset, weight)[asset] * 1e4) / 100
    band = (
        ids("", share.astype(int) // 25 * 25)
        + "-"
        + ids("", np.minimum(share // 25 * 25 + 25, 100))
    )
    return pl.DataFrame(
        {
            "owner": ids("c", company).zip_with(pl.Series(is_company), person),
            "asset": ids("c", asset),
            "percentage": band.zip_with(pl.Series(rng.random(size) < 0.05), ids("", share)),
        }
    )


def write_graph(folder, size):
    rng, own = np.random.default_rng(1), int(size * (1 - REPEATED))
    count = int(own / HOLDERS_EACH * 1.01)
    register = holdings(rng, own, count, count)
    again = register.sample(size - register.height, seed=1)
    other_figure = pl.Series(rng.random(again.height) < 0.1)
    files = {
        "people": people(rng, count),
        "companies": companies(rng, count),
        "register": register.sample(fraction=1, shuffle=True, seed=1),
        "provider": again.with_columns(again["percentage"].set(other_figure, "12.5")),
    }
    for name, frame in files.items():
        frame.write_csv(folder / f"{name}.csv")
    return [folder / f"{name}.csv" for name in files], count


def dense(folder):
    """Ten layers of ten. Each company is held by its whole layer, and by the one above."""
    names = [[f"c{layer}x{at}" for at in range(10)] for layer in range(10)]
    above = [*names[1:], [f"p{at}" for at in range(10)]]
    rows = [
        (holder, company, "1" if holder in own else "9.1")
        for own, higher in zip(names, above, strict=True)
        for company in own
        for holder in own + higher
        if holder != company
    ]
    rng = np.random.default_rng(2)
    files = {
        "companies": companies(rng, 100).with_columns(id=pl.Series(np.ravel(names))),
        "people": people(rng, 10),
        "holdings": pl.DataFrame(rows, ["owner", "asset", "percentage"], orient="row"),
    }
    with samewise.Workspace(folder / "dense.db") as workspace:
        workspace.load(files)
        times = [seconds(answer, workspace, "c0x0", threshold=5) for _ in range(6)]
    print(f"dense graph: {statistics.median(times) * 1000:.0f} ms; first call {times[0]:.2f} s")


def owners(workspace, reference):
    return workspace.ubo(reference).owners


def answer(workspace, reference=None, **options):
    found = workspace.ubo(reference, **options)
    return found.owners, found.flags, found.companies


def read_holdings(db):
    with closing(sqlite3.connect(db)) as connection:
        deque(connection.execute("SELECT * FROM samewise_relationships"), maxlen=0)


def main(folder, size, db):
    folder.mkdir(parents=True, exist_ok=True)
    files, count = write_graph(folder, size)
    print(
        f"load of the records alone: {command('load', *files[:2], '--db', db, '--dry-run'):.1f} s"
    )
    print(f"load: {command('load', *files, '--db', db):.1f} s")
    dense(folder)
    floor = seconds(read_holdings, db) if isinstance(db, Path) else 0
    print(f"only fetching the holdings from SQLite: {floor:.1f} s")
    print(f"all, command with -o: {command('ubo', '--db', db, '-o', folder / 'out'):.1f} s")
    print(f"all, command with --json: {command('ubo', '--db', db, '--json'):.1f} s")
    print(f"one, command: {command('ubo', 'c0', '--db', db):.1f} s")
    with samewise.Workspace(db) as workspace:
        sample = np.random.default_rng(3).integers(0, count, 500)
        for name, ask in (("owners with paths", owners), ("also flags and score", answer)):
            times = [1000 * seconds(ask, workspace, f"c{number}") for number in sample]
            figures = np.percentile(times, [50, 95, 99]).round()
            print(f"one, open, {name}: median, 95th and 99th percentile in ms: {figures}")
        print(f"all, open: {seconds(answer, workspace):.1f} s")
        print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.1f} GiB")
        more = pl.read_csv(files[2], infer_schema=False)[:3_000].iter_slices(1_000)
        times = [seconds(workspace.load, part, source="later") for part in more]
        print(f"add 1,000 holdings, open: {statistics.median(times):.1f} s")


if __name__ == "__main__":
    where, holding_count = Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 1_000_000
    main(where, holding_count, sys.argv[3] if sys.argv[3:] else where / "workspace.db")
