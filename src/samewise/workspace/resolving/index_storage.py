"""Keep the index in the database, so that it changes in the same transaction as the records.

What a fit saw is written once, and an open workspace reads it once. The rest is small.
"""

import hashlib
import io
import json
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import sqlalchemy as sa

from samewise.engine.fingerprints import Fingerprints
from samewise.engine.frequencies import Frequencies
from samewise.engine.kernels.evidence import Weights
from samewise.engine.lookups import Lookup
from samewise.engine.model import Model
from samewise.engine.packing import Common
from samewise.workspace.resolving.index import Index, Shelf
from samewise.workspace.store import tables

_SHAPING_PACKAGES = "arrays", "engine", "fields", "formats", "schema", "workspace/resolving"
_OUTLINE = "outline"
_COLUMNS = tables.index_arrays.c


@cache
def _code_digest() -> str:
    """An index that other code made could miss records, so it is not used."""
    digest, root = hashlib.sha256(), Path(__file__).parents[2]
    for package in _SHAPING_PACKAGES:
        for path in sorted((root / package).rglob("*.*")):
            if path.suffix != ".pyc":
                digest.update(path.read_bytes())
    return digest.hexdigest()


def _write(db: sa.Connection, part: str, content: Any) -> None:
    """`content` is JSON, except that it may hold arrays. Each of those gets a row."""
    db.execute(sa.delete(tables.index_arrays).where(_COLUMNS.part == part))
    arrays: list[np.ndarray] = []

    def set_aside(array: np.ndarray) -> dict[str, int]:
        arrays.append(array)
        return {"$array": len(arrays) - 1}

    outline = json.dumps(content, default=set_aside).encode()
    db.execute(sa.insert(tables.index_arrays), {"part": part, "name": _OUTLINE, "content": outline})
    for number, array in enumerate(arrays):
        np.save(buffer := io.BytesIO(), array, allow_pickle=False)
        row = {"part": part, "name": str(number), "content": buffer.getvalue()}
        db.execute(sa.insert(tables.index_arrays), row)


def _read(db: sa.Connection, part: str) -> Any:
    query = sa.select(_COLUMNS.name, _COLUMNS.content).where(_COLUMNS.part == part)
    blobs = {row.name: row.content for row in db.execute(query)}

    def revive(entry: dict[str, Any]) -> Any:
        if not isinstance(entry.get("$array"), int):
            return entry
        return np.load(io.BytesIO(blobs.pop(str(entry["$array"]))), allow_pickle=False)

    return json.loads(blobs.pop(_OUTLINE, b"null"), object_hook=revive)


def _plain_prints(prints: Fingerprints) -> dict[str, Any]:
    return vars(prints) | {"keys": list(prints.keys.items())}


def _prints(plain: dict[str, Any]) -> Fingerprints:
    keys = {Lookup(*lookup): columns for lookup, columns in plain["keys"]}
    return replace(Fingerprints(**plain), keys=keys)


def _fitted_part(shelf: Shelf) -> list[Any]:
    model = shelf.model
    prints = _plain_prints(shelf.fitted_prints)
    return [model.size, model.weights, model.populations, model.fitted, prints, shelf.fitted_edges]


def _later_part(shelf: Shelf) -> list[Any]:
    prints = _plain_prints(shelf.later_prints)
    return [shelf.model.risen, shelf.common, prints, shelf.later_edges, shelf.outdated, shelf.churn]


def _shelf(fitted: list[Any], later: list[Any]) -> Shelf:
    size, weights, populations, frequencies, fitted_prints, fitted_edges = fitted
    risen, common, later_prints, *rest = later
    weights = Weights(*weights)
    apart, near = weights.related_priors
    weights = weights._replace(related_priors=(apart, near))
    model = Model(size, weights, populations, Frequencies(*frequencies), Frequencies(*risen))
    return Shelf(
        model, Common(*common), _prints(fitted_prints), fitted_edges, _prints(later_prints), *rest
    )


class IndexStorage:
    def __init__(self) -> None:
        self._fitted: tuple[str, dict[str, list[Any]]] = "", {}
        self._stand_in: tuple[int, Index] | None = None
        self._fitting = threading.Lock()

    def stand_in(self, position: int, fit: Callable[[], Index]) -> Index:
        """One that is not stored, and lasts while the log stays at this position."""
        with self._fitting:
            if self._stand_in is None or self._stand_in[0] != position:
                self._stand_in = position, fit()
            return self._stand_in[1]

    def read(self, db: sa.Connection) -> Index | None:
        """None if there is none that this code can use."""
        later = _read(db, "later")
        if later is None or later["code"] != _code_digest():
            return None
        (fit, fitted), self._stand_in = self._fitted, None
        if fit != later["fit"]:
            fit, fitted = self._fitted = later["fit"], _read(db, "fitted")
        shelves = {name: _shelf(fitted[name], own) for name, own in later["shelves"].items()}
        return Index(fit, shelves, later["settled"])

    def write(self, db: sa.Connection, index: Index) -> None:
        shelves = {name: _later_part(shelf) for name, shelf in index.shelves.items()}
        outline = {"code": _code_digest(), "fit": index.fit, "settled": index.settled}
        _write(db, "later", outline | {"shelves": shelves})

    def write_new(self, db: sa.Connection, index: Index) -> None:
        fitted = {str(name): _fitted_part(shelf) for name, shelf in index.shelves.items()}
        _write(db, "fitted", fitted)
        self.write(db, index)
        self._fitted = index.fit, fitted
