"""Resolved entities and their relationships, as the writers take them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import polars as pl


class Value(NamedTuple):
    text: str
    scheme: str | None


class Resolved(NamedTuple):
    entities: pl.DataFrame  # entity, type, name, referents, datasets
    values: pl.DataFrame  # entity, property, value, scheme; FollowTheMoney's properties
    # holder (null if not on record), subject, kind, interest, is_indirect, is_declared, low, high,
    # role, since, until, sources
    relationships: pl.DataFrame

    def described(self) -> Iterator[tuple[dict[str, Any], dict[str, list[Value]]]]:
        """Each entity's row, with the values of each of its properties."""
        values = self.values.unique(
            ["entity", "property", "value"], keep="first", maintain_order=True
        )
        listed = values.group_by("entity").agg("property", "value", "scheme")
        joined = self.entities.join(listed, on="entity", how="left", maintain_order="left")
        for row in joined.iter_rows(named=True):
            properties: dict[str, list[Value]] = {}
            for name, *value in zip(*(row[c] or () for c in listed.columns[1:]), strict=True):
                properties.setdefault(name, []).append(Value(*value))
            yield row, properties
