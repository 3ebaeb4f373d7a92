"""The queries for relationships. A reference such as `parent_id` is one, without share or dates."""

from functools import cache

import sqlalchemy as sa

from samewise.schema.relationships import DIRECTORSHIP, EMPLOYMENT, OWNERSHIP
from samewise.workspace.store import tables
from samewise.workspace.store.queries import Query

_LINK_KINDS = {
    **dict.fromkeys(("owner", "parent", "parent_company"), OWNERSHIP),
    **dict.fromkeys(("officer", "director"), DIRECTORSHIP),
    **dict.fromkeys(("employer", "company", "organisation", "organization"), EMPLOYMENT),
}
ALL_KINDS = OWNERSHIP, DIRECTORSHIP, EMPLOYMENT
_MEMBERS, _ENTITIES = tables.members.c, tables.entities.c
NEAR, _FAR = (tables.members.alias(name) for name in ("near_end", "far_end"))
_FAR_ENTITY = tables.entities.alias("far_entity")


def _stated(kinds: tuple[str, ...]) -> Query:
    own = tables.relationships.c
    return sa.select(
        own.subject.label("subject_record"),
        own.holder.label("holder_record"),
        *own["number", "source", "id", "stated", "kind", "interest", "low", "high", "role"],
        *own["provider", "since", "until", "is_indirect", "is_declared", "loaded_by", "picked_by"],
        # Only where no record tells it, since a million texts take long to fetch.
        sa.case((own.holder.is_(None), own.holder_ref)).label("holder_ref"),
    ).where(own.kind.in_(kinds), own.subject.is_not(None))


def _linked(kind: str) -> Query:
    links, records = tables.links.c, tables.records.c
    holder, subject = (links.record, links.target)[:: 1 if kind == EMPLOYMENT else -1]
    of_company = sa.exists().where(
        _MEMBERS.record == subject, _ENTITIES.number == _MEMBERS.entity, _ENTITIES.type != "person"
    )
    return sa.select(
        subject.label("subject_record"),
        holder.label("holder_record"),
        *records["source", "id"],
        sa.literal(kind, sa.Text).label("kind"),
        links.reference.label("holder_ref"),
    ).where(
        records.number == links.record,
        links.role.in_([role for role, own in _LINK_KINDS.items() if own == kind]),
        of_company,
    )


@cache
def statement_queries(kinds: tuple[str, ...], with_links: bool) -> list[Query]:
    return [_stated(kinds), *map(_linked, kinds if with_links else ())]


@cache
def step_queries(kinds: tuple[str, ...], with_links: bool, near: str, far: str) -> list[Query]:
    """Each gives the entity at the far end, and its state."""
    return [
        query.with_only_columns(_FAR.c.entity, _FAR_ENTITY.c.state).where(
            NEAR.c.record == query.selected_columns[f"{near}_record"],
            _FAR.c.record == query.selected_columns[f"{far}_record"],
            _FAR_ENTITY.c.number == _FAR.c.entity,
        )
        for query in statement_queries(kinds, with_links)
    ]


@cache
def at_subject(query: Query) -> Query:
    return query.where(NEAR.c.record == query.selected_columns.subject_record)
