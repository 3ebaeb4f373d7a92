"""Write the files: `python -m fmcsa_data FOLDER [--scale 1.0] [--seed 1] [--census]`."""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
from polars import col

from . import filings, roadside
from .dice import CHUNK_ROWS
from .identity import make_towns
from .register import make_carriers, replace_rows
from .spelling import spell_carriers, write
from .story import Story
from .vehicles import appoint_lessors, make_sightings

SMALLEST_SCALE = 0.002


def write_truth(folder, story):
    def dot(role):
        return pl.lit(story.carriers["dot"]).gather(col(role))

    folder.mkdir(parents=True, exist_ok=True)
    story.planted.select(
        predecessor=dot("source"), successor=dot("other"), kind="kind", family=dot("lineage")
    ).sort("predecessor").write_csv(folder / "planted.csv")
    story.lookalikes.select(predecessor=dot("source"), other=dot("other"), kind="kind").sort(
        "predecessor", "other"
    ).write_csv(folder / "lookalikes.csv")


def generate(folder, scale, seed, with_census):
    rng = np.random.default_rng(seed)
    towns = make_towns(rng)
    story = Story(rng, towns, make_carriers(rng, towns, scale), scale)
    write_truth(folder / "truth", story)
    lessors = appoint_lessors(rng, story)
    sightings, shutdowns = make_sightings(rng, story, lessors), story.shutdowns
    register = pl.concat(
        spell_carriers(rng, towns, chunk)
        for chunk in replace_rows(story.carriers, lessors).iter_slices(CHUNK_ROWS)
    )
    del story  # The parts of names and addresses take gigabytes at full scale.
    shutdown = pl.repeat(None, len(register), dtype=pl.Int64, eager=True)
    register = register.rechunk().with_columns(
        shutdown=shutdown.scatter(shutdowns["source"], shutdowns["shutdown"])
    )
    inspected = sightings.filter(~col("crash"))
    files = {
        "carriers": filings.carriers(rng, register),
        "out-of-service-orders": filings.orders(rng, register, shutdowns, scale),
        "auth-history": filings.authority(rng, register, scale),
        "boc3-agents": filings.agents(rng, towns, register, scale),
        "inspections": roadside.inspections(rng, register, inspected),
        "inspections-per-unit": roadside.units(rng, register, inspected),
        "crashes": roadside.crashes(rng, register, sightings.filter("crash")),
    }
    if with_census:
        # Last, so that its draws cannot change the other files.
        files["census"] = filings.census(rng, register)
    for name, chunks in files.items():
        write(rng, folder, name, chunks)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m fmcsa_data", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scale", type=float, default=1.0, help="1 is the real register's size")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--census", action="store_true", help="also write census.csv")
    arguments = parser.parse_args()
    if arguments.scale < SMALLEST_SCALE:
        parser.error(f"--scale must be at least {SMALLEST_SCALE}, not {arguments.scale}")
    generate(arguments.folder, arguments.scale, arguments.seed, arguments.census)
