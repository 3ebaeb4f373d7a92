"""Keep the index in the database, so that it changes in the same transaction as the records.

What a fit saw is written once, and an open workspace reads it once. The rest is small.
"""

import hashlib
import json
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, cast

import numpy as np
import sqlalchemy as sa
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from samewise.arrays.types import Bytes
from samewise.fields.encoded import Encoded
from samewise.schema.settings import EntityType
from samewise.workspace.resolving.index import Index
from samewise.workspace.resolving.plain_index import (
    fitted_part,
    later_part,
    plain_stock,
    shelf_of,
    stock_of,
)
from samewise.workspace.store import tables

_SHAPING_PACKAGES = "arrays", "engine", "fields", "formats", "schema", "workspace/resolving"
_OUTLINE = "outline"
_COLUMNS = tables.index_arrays.c
_PIECE = sa.select(_COLUMNS.content).where(
    _COLUMNS.part == sa.bindparam("part"), _COLUMNS.name == sa.bindparam("name")
)
_BYTES_PER_ROW = 8_000_000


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
    """`content` is JSON, except that it may hold arrays. Their bytes get rows of their own."""
    db.execute(sa.delete(tables.index_arrays).where(_COLUMNS.part == part))
    arrays: list[Bytes] = []

    def set_aside(array: np.ndarray) -> dict[str, Any]:
        arrays.append(np.ascontiguousarray(array).reshape(-1).view(np.uint8))
        return {
            "$array": len(arrays) - 1,
            "type": dtype_to_descr(array.dtype),
            "shape": array.shape,
        }

    outline = json.dumps(content, default=set_aside).encode()
    db.execute(sa.insert(tables.index_arrays), {"part": part, "name": _OUTLINE, "content": outline})
    for number, array in enumerate(arrays):
        for start in range(0, len(array), _BYTES_PER_ROW):
            piece = array[start : start + _BYTES_PER_ROW].data
            row = {"part": part, "name": f"{number} {start}", "content": piece}
            db.execute(sa.insert(tables.index_arrays), row)


def _piece(db: sa.Connection, part: str, name: str) -> bytes | None:
    return cast(bytes | None, db.scalar(_PIECE, {"part": part, "name": name}))


def _parsed(db: sa.Connection, part: str, outline: bytes | None) -> Any:
    def revive(entry: dict[str, Any]) -> Any:
        if not isinstance(entry.get("$array"), int):
            return entry
        array = np.empty(entry["shape"], descr_to_dtype(entry["type"]))
        filled = array.reshape(-1).view(np.uint8).data
        for start in range(0, array.nbytes, _BYTES_PER_ROW):
            piece = _piece(db, part, f"{entry['$array']} {start}")
            filled[start : start + _BYTES_PER_ROW] = piece or b""
        return array

    return json.loads(outline or b"null", object_hook=revive)


def _read(db: sa.Connection, part: str) -> Any:
    return _parsed(db, part, _piece(db, part, _OUTLINE))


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
        outline = _piece(db, "later", _OUTLINE)
        if outline is None or json.loads(outline)["code"] != _code_digest():
            return None
        later = _parsed(db, "later", outline)
        (fit, fitted), self._stand_in = self._fitted, None
        if fit != later["fit"]:
            fit, fitted = self._fitted = later["fit"], _read(db, "fitted")
        shelves = {name: shelf_of(fitted[name], own) for name, own in later["shelves"].items()}
        return Index(fit, shelves, later["settled"])

    def read_stocks(self, db: sa.Connection, index: Index) -> dict[EntityType, Encoded]:
        return index.stocks or {n: stock_of(own) for n, own in _read(db, "stocks").items()}

    def write(self, db: sa.Connection, index: Index) -> None:
        shelves = {name: later_part(shelf) for name, shelf in index.shelves.items()}
        outline = {"code": _code_digest(), "fit": index.fit, "settled": index.settled}
        _write(db, "later", outline | {"shelves": shelves})

    def write_new(self, db: sa.Connection, index: Index) -> None:
        fitted = {str(name): fitted_part(shelf) for name, shelf in index.shelves.items()}
        _write(db, "fitted", fitted)
        _write(db, "stocks", {name: plain_stock(own) for name, own in index.stocks.items()})
        self.write(db, index)
        self._fitted = index.fit, fitted
