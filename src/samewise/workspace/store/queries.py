"""Small pieces of SQL that work on both databases."""

import json
from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa


def among(
    db: sa.Connection, column: sa.ColumnElement[Any], values: Iterable[Any]
) -> sa.ColumnElement[bool]:
    """`column IN values`, with a single parameter however many there are."""
    to_list = getattr(values, "tolist", None) or getattr(values, "to_list", None)
    listed = to_list() if to_list else list(values)
    if db.dialect.name == "sqlite":
        each = sa.func.json_each(sa.literal(json.dumps(listed), sa.Text)).table_valued("value")
        return column.in_(sa.select(each.c.value))
    return column == sa.any_(sa.literal(listed, sa.ARRAY(column.type)))


def next_number(db: sa.Connection, table: sa.Table) -> int:
    """Safe under the writer's lock."""
    return int(db.scalar(sa.select(sa.func.max(table.c.number))) or 0) + 1


def has_rows(db: sa.Connection, table: sa.Table) -> bool:
    return db.scalar(sa.select(*table.primary_key).limit(1)) is not None
