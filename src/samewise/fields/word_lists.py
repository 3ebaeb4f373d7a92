"""Read the lists and tables in the data folder."""

from functools import cache
from pathlib import Path

import polars as pl

_DATA = Path(__file__).parent / "data"


@cache
def read_groups(name: str) -> dict[str, list[str]]:
    """A list whose lines read `head: entry, entry`. Several lines may share a head."""
    groups: dict[str, list[str]] = {}
    for line in (_DATA / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            head, _, entries = line.partition(":")
            groups.setdefault(head, []).extend(entry.strip() for entry in entries.split(","))
    return groups


def read_table(name: str) -> pl.DataFrame:
    return pl.read_csv((_DATA / f"{name}.csv").read_bytes())
