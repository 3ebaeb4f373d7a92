"""Collect a crawler's records, and make their ids."""

from collections.abc import Mapping
from itertools import zip_longest
from typing import get_args

from samewise.formats.ids import checked_prefix, hashed_id, slugged_id
from samewise.schema.errors import InputError
from samewise.schema.settings import IGNORE, Column, IdScheme, Source

Row = dict[str, str | None]

_COMPARED_PARTS = ("address", "identification")  # the others say nothing about who the owner is


def _cells(value: object) -> list[str | None]:
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    values = value if isinstance(value, list | tuple) else [value]
    return [None if item is None else str(item) for item in values]


def _rows(properties: Mapping[str, object]) -> list[Row]:
    """A list gives several values, each in a row of its own."""
    columns = map(_cells, properties.values())
    return [dict(zip(properties, cells, strict=True)) for cells in zip_longest(*columns)]


class Dataset:
    """The records of one crawler. Pass it to `resolve` or `Workspace.load` as a source.

    Args:
        name: The source's name. It is hashed into every id, so it must never change.
        prefix: What its ids start with; by default the name.
        scheme: "zavod" gives the ids that zavod's `make_id` gives.
    """

    def __init__(self, name: str, prefix: str | None = None, scheme: IdScheme = "samewise") -> None:
        if scheme not in get_args(IdScheme):
            raise InputError(f'scheme must be "samewise" or "zavod", not {scheme!r}')
        if not name:
            raise InputError("a dataset needs a name")
        self.name, self.scheme = name, scheme
        self.prefix = checked_prefix(name if prefix is None else prefix)
        self._rows: list[Row] = []
        self._global_prefixes: set[str] = set()
        self._ignored: set[str] = set()
        self._owners: dict[str, tuple[str, str]] = {}  # of each sub-entity: its kind and owner
        self._emitted: set[str] = set()
        self._described: dict[str, list[Row]] = {}

    def make_id(
        self, *parts: object, prefix: str | None = None, hash_prefix: str | None = None
    ) -> str | None:
        """An opaque id of fixed length from raw values. `hash_prefix` replaces the name.

        With no usable part it raises; the zavod scheme returns None, which `emit` refuses.
        """
        start = self.prefix if prefix is None else checked_prefix(prefix)
        made = hashed_id(parts, hash_prefix or self.name, start, self.scheme)
        if made is None and self.scheme != "zavod":
            raise InputError("an id needs at least one part that is not blank")
        return made

    def make_slug(self, *parts: object, prefix: str | None = None) -> str:
        """A readable id from one identifier, optionally after a type word such as "company".

        A `prefix` other than the dataset's is global: the id means one thing in every dataset.
        """
        start = self.prefix if prefix is None else checked_prefix(prefix)
        made = slugged_id(parts, start)
        if start != self.prefix:
            self._global_prefixes.add(start)
        return made

    def make_sanction_id(self, owner: str, *, key: object = None) -> str:
        """The id of a listing. An owner's second one needs a `key`, such as the programme."""
        return self._sub_entity("sanction", owner, ("Sanction", owner, key))

    def make_address_id(self, owner: str, *, key: object = None) -> str:
        """The id of an address. An owner's second one needs a `key`, such as "postal"."""
        return self._sub_entity("address", owner, ("Address", owner, key))

    def make_position_id(self, owner: str, *, key: object = None) -> str:
        """The id of a position held. An owner's second one needs a `key`."""
        return self._sub_entity("position", owner, ("Position", owner, key))

    def make_identification_id(
        self, owner: str, number: object = None, doc_type: object = None, *, key: object = None
    ) -> str:
        """The id of an identity document. Its number, type or `key` tells it from others."""
        return self._sub_entity("identification", owner, (owner, number, doc_type, key))

    def _sub_entity(self, kind: str, owner: str, parts: tuple[object, ...]) -> str:
        if not isinstance(owner, str) or not owner.strip():
            raise InputError(f"the {kind} needs its owner's id")
        made = str(self.make_id(*parts))
        self._owners[made] = kind, owner
        return made

    def emit(
        self, record_id: str | None, properties: Mapping[str, object] = {}, /, **more: object
    ) -> None:
        """Add a record. Those with one id combine; a sub-entity joins its owner's record."""
        if not isinstance(record_id, str) or not record_id.strip():
            raise InputError(f"a record of {self.name} has no id: {dict(properties, **more)}")
        rows = _rows({**properties, **more}) or [{}]
        if any("id" in row for row in rows):
            raise InputError("'id' is the record's id; give the property another name")
        if record_id in self._owners:
            record_id, rows = self._on_owner(record_id, rows)
        else:
            self._emitted.add(record_id)
        self._rows += ({"id": record_id, **row} for row in rows)

    def _on_owner(self, sub_entity: str, rows: list[Row]) -> tuple[str, list[Row]]:
        kind, owner = self._owners[sub_entity]
        is_repeat = sub_entity in self._described
        if self._described.setdefault(sub_entity, rows) != rows:
            raise InputError(
                f"{owner} has two different {kind} records with one id; give each a key="
            )
        rows = [
            {f"{kind}.{n}": cell for n, cell in {"id": sub_entity, **row}.items()} for row in rows
        ]
        self._ignored.update([f"{kind}.id"] if kind in _COMPARED_PARTS else rows[0])
        return owner, [] if is_repeat else rows

    def columns(self) -> dict[str, list[str | None]]:
        """The records as a table, with a row for each `emit`."""
        if orphans := {row["id"] for row in self._rows} - self._emitted:
            raise InputError(f"{min(map(str, orphans))} owns a sub-entity, but was never emitted")
        headers = dict.fromkeys(["id", *(header for row in self._rows for header in row)])
        return {header: [row.get(header) for row in self._rows] for header in headers}

    @property
    def source(self) -> Source:
        """What the dataset knows about how to read its table."""
        ignored = Column(kind=IGNORE, note="describes a sub-entity")
        return Source(
            id="id",
            global_prefixes=tuple(sorted(self._global_prefixes)),
            columns=dict.fromkeys(sorted(self._ignored), ignored),
        )
