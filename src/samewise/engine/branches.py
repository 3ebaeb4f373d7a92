"""A name that is found at many addresses is a chain's. There, the address tells branches apart."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from samewise.arrays.hashing import are_among, distinct, mixed
from samewise.arrays.types import Ints, Longs
from samewise.fields.compare.levels import DIFFERENT, OVERLAP
from samewise.fields.compare.store import Store
from samewise.fields.encoded import EncodedSlot
from samewise.fields.kind import IDENTIFIES, LOCAL, VETO_ONLY, Odds, Prior, Veto

_FEWEST_SITES = 5
_MAIN_SITE_SHARE = 0.4  # with more of its rows at one address, a name is one company that moved
_BRANCH = Prior(
    Odds(0.5, different=0.5),
    role=VETO_ONLY,
    veto=Veto(
        "the name is found at many addresses, and theirs differ",
        (OVERLAP, DIFFERENT),
        IDENTIFIES | LOCAL,
    ),
)


def site_hashes(store: Store, addresses: Ints) -> Longs:
    """The first word stands for the address, which spelling then hardly changes."""
    sites: Longs = store.words["hash"][store.values["first"][addresses]]
    return sites


def chain_rows(rows: Longs, names: Longs, sites_of: Callable[[Longs], Longs]) -> Longs:
    """Those of `rows`, which all have a name and an address, whose name is a chain's."""
    name = distinct(names.take(rows)).codes
    often = np.bincount(name).take(name) >= _FEWEST_SITES
    rows, name = rows[often], name[often]
    sites = distinct(mixed(sites_of(rows) + name))
    site_name, row_counts = name.take(sites.firsts), np.bincount(name)
    main_site = np.zeros_like(row_counts)
    np.maximum.at(main_site, site_name, np.bincount(sites.codes))
    is_chain = (np.bincount(site_name) >= _FEWEST_SITES) & (
        main_site <= _MAIN_SITE_SHARE * row_counts
    )
    return rows[is_chain.take(name)]


def branch_slot(
    store: Store, address: EncodedSlot, cells: Ints, names: Longs, chains: Longs | None
) -> tuple[EncodedSlot, Ints] | None:
    """The address once more, only to veto, and filled only for the rows that have such a name.

    Without `chains`, the hashes of such names, they are found among these rows.
    """
    rows = np.flatnonzero((cells >= 0) & (names != 0))
    if chains is None:
        rows = chain_rows(rows, names, lambda some: site_hashes(store, cells.take(some)))
    else:
        rows = rows[are_among(chains, names.take(rows))]
    if not len(rows):
        return None
    branch_cells = np.full_like(cells, -1)
    branch_cells[rows] = cells.take(rows)
    return replace(
        address, slot=replace(address.slot, name="branch", keys=()), prior=_BRANCH
    ), branch_cells
