"""The values of a few records, as they were written and as they were compared."""

import numpy as np

from samewise.arrays.types import Ints, Longs
from samewise.engine.packing import Packed
from samewise.formats.records import Records
from samewise.golden.survivorship import original_cells
from samewise.pipeline.population import Population

Values = list[list[str]]  # for each record or node, its distinct values


def _by_owner(chosen: Longs | Ints, owners: list[int], texts: list[str | None]) -> Values:
    found: dict[int, dict[str, None]] = {owner: {} for owner in chosen.tolist()}
    for owner, text in zip(owners, texts, strict=True):
        if text:
            found[owner][text] = None
    return [list(found[owner]) for owner in chosen.tolist()]


def written_values(
    records: Records, population: Population, chosen: Longs, *, stand_ins: bool = True
) -> dict[str, Values]:
    """By field, with the names at the other end of the records' relationships.

    `stand_ins` are cells that are really something else, as an email that gives a website.
    """
    is_chosen = np.zeros(len(records), np.bool_)
    is_chosen[chosen] = True
    found: dict[str, tuple[list[int], list[str | None]]] = {}

    def add(field: str, owners: Ints, cells: list[str | None]) -> None:
        earlier = found.get(field, ([], []))
        found[field] = earlier[0] + owners.tolist(), earlier[1] + cells

    for claims in population.fields:
        is_real = np.array([not origin.feed.stands_in for origin in claims.origins])
        own = np.flatnonzero(is_chosen.take(claims.record))
        own = own if stand_ins else own[is_real.take(claims.origin.take(own))]
        cells = original_cells(claims, own).to_list() if len(own) else []
        add(claims.field.name, claims.record.take(own), cells)
    if related := records.connections:
        rows = np.flatnonzero(is_chosen.take(related.of_row))
        for field, column in related.sheet.columns.items():
            add(field, related.of_row.take(rows), column.series.gather(rows).to_list())
    return {field: _by_owner(chosen, *own) for field, own in found.items()}


def cleaned_values(packed: Packed, nodes: Ints) -> list[Values]:
    """By slot. What was unusable or ignored is absent."""
    rows = packed.rows_of(nodes)[0]
    cells, owners, found = packed.cells.take(rows, axis=0), packed.node_of_row.take(rows), []
    for at, slot in enumerate(packed.slots):
        is_filled = cells[:, at, 0] >= 0
        spelled = slot.slot.spell(packed.store.words_of(cells[is_filled, at, 0]))
        found.append(_by_owner(nodes, owners[is_filled].tolist(), spelled))
    return found
