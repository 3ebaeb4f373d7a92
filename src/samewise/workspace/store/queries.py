"""Small pieces of SQL that work on both databases."""

import json
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

import sqlalchemy as sa

Query = sa.Select[*tuple[Any, ...]]


def _listed(dialect: str, values: Iterable[Any]) -> Any:
    to_list = getattr(values, "tolist", None) or getattr(values, "to_list", None)
    listed = to_list() if to_list else list(values)
    return json.dumps(listed) if dialect == "sqlite" else listed


def _is_among(
    dialect: str, column: sa.ColumnElement[Any], name: str | None, value: Any
) -> sa.ColumnElement[bool]:
    if dialect == "sqlite":
        each = sa.func.json_each(sa.bindparam(name, value, sa.Text)).table_valued("value")
        return column.in_(sa.select(each.c.value))
    return column == sa.any_(sa.bindparam(name, value, sa.ARRAY(column.type)))


def among(
    db: sa.Connection, column: sa.ColumnElement[Any], values: Iterable[Any]
) -> sa.ColumnElement[bool]:
    """`column IN values`, with a single parameter however many there are."""
    return _is_among(db.dialect.name, column, None, _listed(db.dialect.name, values))


@lru_cache(256)
def _narrowed(dialect: str, query: Query, column: sa.ColumnElement[Any]) -> Query:
    return query.where(_is_among(dialect, column, "among", None))


def narrowed(
    db: sa.Connection, query: Query, column: sa.ColumnElement[Any], values: Iterable[Any] | None
) -> tuple[Query, dict[str, Any]]:
    """A lasting query with `among`, and its parameters. Building one takes longer than running it.

    Without `values`, it is left as it is.
    """
    if values is None:
        return query, {}
    return _narrowed(db.dialect.name, query, column), {"among": _listed(db.dialect.name, values)}


@cache
def _highest(table: sa.Table) -> Query:
    return sa.select(sa.func.max(table.c.number))


def next_number(db: sa.Connection, table: sa.Table) -> int:
    """Safe under the writer's lock."""
    return int(db.scalar(_highest(table)) or 0) + 1


@cache
def in_key_order(table: sa.Table) -> Query:
    return sa.select(table).order_by(*table.primary_key)


@cache
def _any_key(table: sa.Table) -> Query:
    return sa.select(*table.primary_key).limit(1)


def has_rows(db: sa.Connection, table: sa.Table) -> bool:
    return db.scalar(_any_key(table)) is not None
