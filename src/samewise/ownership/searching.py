"""Lay the links out as arrays, and run the search on every core."""

from typing import NamedTuple

import numpy as np
import polars as pl

from samewise.arrays.threads import in_parallel, slices
from samewise.arrays.types import Ints, Longs, Table
from samewise.ownership.kernels import layout
from samewise.ownership.kernels.layout import Found, Graph, Rules, Scratch
from samewise.ownership.kernels.search import search
from samewise.ownership.links import FIGURE_NAMES

_COMPANIES_PER_BATCH = 10_000
_LARGEST_SOLVED_CYCLE = 300
_MOST_TRAILS = 1 << 18
_MARK_BITS = {name: 1 << at for at, name in enumerate(layout.MARKS)}


class Results(NamedTuple):
    """Parties and links are positions in their frames. Each owner's paths follow each other."""

    owners: Table
    paths: Table
    steps: Ints
    findings: Table


def positions(parties: pl.DataFrame, entities: pl.Series) -> Longs:
    """`parties` are sorted by entity."""
    known, sought = parties["entity"].to_numpy(), entities.to_numpy()
    order = np.argsort(sought)  # searching in order is several times as fast
    found = np.empty(len(sought), np.int64)
    found[order] = np.searchsorted(known, sought.take(order))
    return found


def graph_of(parties: pl.DataFrame, links: pl.DataFrame, notes: pl.DataFrame) -> Graph:
    nodes, edges = np.zeros(parties.height, layout.PARTY), np.zeros(links.height, layout.LINK)
    counts = np.bincount(positions(parties, links["subject"]), minlength=parties.height)
    nodes["end"] = np.cumsum(counts)
    nodes["first"], nodes["gap"] = nodes["end"] - counts, parties["gap"].to_numpy() / 100
    marks = parties["is_person"].to_numpy() * layout.PERSON
    bits = np.array([_MARK_BITS.get(flag, 0) for flag in notes["flag"].to_list()], np.int64)
    np.bitwise_or.at(marks, positions(parties, notes["entity"]), bits)
    nodes["marks"], edges["holder"] = marks, positions(parties, links["holder"])
    twins = parties["twin"].fill_null(0).to_numpy()
    matched = np.flatnonzero(twins * parties["is_person"].to_numpy())
    nodes["twin"][matched] = np.unique(twins.take(matched), return_inverse=True)[1] + 1
    traits = {
        "controls": layout.CONTROLS,
        "is_indirect": layout.INDIRECT,
        "is_bare_declaration": layout.DECLARED,
    }
    edges["traits"] = sum(links[name].to_numpy() * bit for name, bit in traits.items())
    for at, name in enumerate(FIGURE_NAMES):
        edges["figures"][:, at] = links[name].to_numpy() / 100
    return Graph(nodes, edges)


def _search_batch(graph: Graph, companies: Ints, rules: Rules) -> Results:
    scratch = Scratch(
        np.zeros(len(graph.parties), np.int32),
        np.empty(len(graph.parties), layout.NODE),
        np.empty(len(graph.links), layout.EDGE),
        np.empty((_LARGEST_SOLVED_CYCLE + 1,) * 2),
        np.empty(_MOST_TRAILS, layout.TRAIL),
        np.empty(2 * rules.paths + 8, np.int32),
    )
    kinds = layout.OWNER, layout.PATH, np.dtype(np.int32), layout.FINDING
    room = np.array([16, 32, 128, 32]) * (len(companies) + 1_000)
    while True:
        tables: list[Table] = list(map(np.empty, room, kinds, strict=True))
        counts = np.zeros(len(kinds), np.int64)
        search(graph, companies, rules, scratch, Found._make([*tables, counts]))
        if (counts <= room).all():
            return Results(
                *(table[:count].copy() for table, count in zip(tables, counts, strict=True))
            )
        room = np.maximum(room, counts)


def search_all(graph: Graph, companies: Longs, rules: Rules) -> Results:
    batches = in_parallel(
        lambda part: _search_batch(graph, companies[part].astype(np.int32), rules),
        slices(len(companies), _COMPANIES_PER_BATCH),
    )
    return Results(*map(np.concatenate, zip(*batches, strict=True)))


def as_frame(table: Table) -> pl.DataFrame:
    return pl.DataFrame(
        {name: np.ascontiguousarray(table[name]) for name in table.dtype.names or ()}
    )
