"""The tables. Times are microseconds since 1970 in UTC, and numbers are never used again.

Only `contents`, `past_contents`, `entities`, `mutations`, `links`, `relationships`, `disputes`,
`unique_values`, `verdicts` and `index_arrays` hold the values of records. Everything else refers to
a record by its number, so that erasing one has few places to clear.
"""

from typing import Any

import sqlalchemy as sa

metadata = sa.MetaData()


def _table(name: str, *parts: Any) -> sa.Table:
    return sa.Table(f"samewise_{name}", metadata, *parts)


def _key(name: str, kind: Any = sa.Integer) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True, autoincrement=False)


def _column(name: str, kind: Any = sa.Integer) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def _optional(name: str, kind: Any = sa.Integer) -> sa.Column[Any]:
    return sa.Column(name, kind)


workspace = _table(
    "workspace",
    _key("tag", sa.Text),  # random; part of every entity id
    _column("given", sa.Text),  # the settings that users set, as JSON
    _column("reading", sa.Text),  # those, completed by inference
)
sources = _table(
    "sources",
    _key("number"),
    _column("name", sa.Text),
    _column("size"),  # its live records
    _column("id_column", sa.Text),  # in the latest file; "" for none
    _column("headers", sa.Text),  # a JSON list
    _column("fields", sa.Text),  # JSON: by entity type, each field with its headers and separator
    _column("trust", sa.Float),
)
records = _table(
    "records",
    _key("number"),
    _column("source"),
    _column("id", sa.Text),
    _column("state", sa.Text),  # live, removed, expected (since a rekey) or erased
    _column("has_own_id", sa.Boolean),
    _column("digest", sa.BigInteger),  # a hash of its cells
    _column("gist", sa.BigInteger),  # the same without row numbers and load times
    _column("created_at", sa.BigInteger),
    _column("changed_at", sa.BigInteger),
    _column("seen_at", sa.BigInteger),
    sa.Index("samewise_records_by_id", "id"),
    sa.Index("samewise_records_by_gist", "gist"),
)
contents = _table("contents", _key("record"), _column("cells", sa.Text))  # JSON Lines
past_contents = _table(
    "past_contents",
    _key("record"),
    _key("event"),  # that replaced it
    _column("first_seen", sa.BigInteger),
    _column("last_seen", sa.BigInteger),
    _column("cells", sa.Text),
)
members = _table(
    "members",
    _key("record"),
    _column("entity"),  # of a record that is not live, its last
    _optional("former_entity"),
    _column("since", sa.BigInteger),
    sa.Index("samewise_members_by_entity", "entity"),
)
entities = _table(
    "entities",
    _key("number"),
    _column("type", sa.Text),
    _column("state", sa.Text),  # live, merged or removed
    _column("created_at", sa.BigInteger),
    _optional("retired_at", sa.BigInteger),
    _optional("merged_into"),
    _optional("last_records", sa.Text),  # a JSON list, once merged
    _optional("canonical"),
    _optional("golden", sa.Text),  # JSON: each field's value
    _optional("origins", sa.Text),  # JSON: each field's record
    sa.Index(
        "samewise_entities_by_survivor",
        "merged_into",
        sqlite_where=sa.text("merged_into IS NOT NULL"),
        postgresql_where=sa.text("merged_into IS NOT NULL"),
    ),
)
events = _table(
    "events",
    _key("number"),
    _column("cause"),  # the event of the operation; its own number if it is that
    _column("kind", sa.Text),
    _optional("at", sa.BigInteger),  # of operations only, as is `who`
    _optional("who", sa.Text),
    _optional("why", sa.Text),
    _optional("entity"),
    _optional("records", sa.Text),  # a JSON list
    _optional("detail", sa.Text),  # a JSON object
    sa.Index("samewise_events_by_entity", "entity"),
)
decisions = _table(
    "decisions",
    _key("event"),
    _column("verdict", sa.Text),  # same, different, unsure, rekey, or parted by an undo
    _column("sides", sa.Text),  # JSON: lists of records, each led by the one that was named
    _column("at", sa.BigInteger),
    _optional("undone_by"),
)
tasks = _table(
    "tasks",
    _key("left_record"),
    _key("right_record"),
    _column("score", sa.Float),
    _column("reason", sa.Text),
    _column("created_at", sa.BigInteger),
    # ask (the LLM may answer it), review, or kept (only a candidate, and not in the queue)
    sa.Column("state", sa.Text, nullable=False, server_default="ask"),
    sa.Index("samewise_tasks_by_right_record", "right_record"),
)
verdicts = _table(  # the LLM's; also its cache
    "verdicts",
    _key("event"),
    _column("left_record"),
    _column("right_record"),
    _column("left_gist", sa.BigInteger),  # it lapses unless these are the records' own
    _column("right_gist", sa.BigInteger),
    _column("shown", sa.BigInteger),  # a hash of the values that were sent
    _column("question", sa.Text),  # and one of the whole question
    _column("same", sa.Boolean),
    _column("confidence", sa.Float),
    _column("reasoning", sa.Text),
    _column("model", sa.Text),
    _column("prompt_version", sa.Text),
    _optional("undone_by"),
)
unique_values = _table(  # its key lets only one entity have each
    "unique_values",
    _key("text", sa.Text),
    _key("type", sa.Text),
    _key("value", sa.Text),  # its name in the policy
    _key("scope", sa.BigInteger),  # a hash of a number's jurisdiction and scheme, or 0
    _optional("entity"),
    _optional("shared_by"),  # the decision that split its entity, in place of `entity`
    sa.Index("samewise_unique_values_by_entity", "entity"),
)
conflicts = _table(
    "conflicts",
    _key("entity"),
    _key("field", sa.Text),
    _column("hashes", sa.Text),  # a JSON list: those of the values that disagree
    _optional("settled_by"),
)
picks = _table(
    "picks",
    _key("event"),
    _column("record"),
    _column("field", sa.Text),
    _column("hashes", sa.Text),  # the conflict's when it was settled
    _optional("undone_by"),
)
mutations = _table(
    "mutations",
    _key("number"),
    _column("entity"),
    _column("field", sa.Text),
    _column("state", sa.Text),  # applied, held, approved, rejected or lapsed
    _column("cause"),
    _column("old_value", sa.Text),  # JSON
    _column("new_value", sa.Text),
    _optional("old_record"),
    _optional("new_record"),
    sa.Index("samewise_mutations_by_entity", "entity"),
)
gaps = _table("gaps", _key("record"), _key("field", sa.Text))
links = _table(
    "links",
    _key("record"),
    _key("role", sa.Text),
    _key("reference", sa.Text),
    _optional("target_source", sa.Text),  # if the reference or the settings name one
    _column("target_id", sa.Text),
    _optional("target"),
    sa.Index("samewise_links_by_target_id", "target_id"),
    sa.Index("samewise_links_by_target", "target"),
)
relationships = _table(  # those with one source and id are one statement, or its versions
    "relationships",
    _key("number"),
    _column("source"),
    _column("id", sa.Text),
    _optional("stated", sa.Text),  # the version's time
    _optional("provider", sa.Text),  # within a source that gathers several
    _column("kind", sa.Text),
    _optional("interest", sa.Text),
    _optional("holder_ref", sa.Text),  # as written
    _column("subject_ref", sa.Text),
    _optional("holder"),  # the record, once it is found
    _optional("subject"),
    _optional("low", sa.Float),
    _optional("high", sa.Float),
    _optional("role", sa.Text),
    _optional("start", sa.Text),  # ISO dates, as stated
    _optional("end", sa.Text),
    _optional("since", sa.Text),  # the same, within the time of its version
    _optional("until", sa.Text),
    _optional("is_indirect", sa.Boolean),
    _optional("is_declared", sa.Boolean),
    _column("loaded_by"),
    _optional("picked_by"),
    sa.Index("samewise_relationships_by_id", "id"),
    sa.Index("samewise_relationships_by_holder", "holder"),
    sa.Index("samewise_relationships_by_subject", "subject"),
)
disputes = _table(  # the statements that disagree on a holding
    "disputes",
    _key("relationship"),
    _column("subject"),  # entities
    _column("holder"),
    _column("says", sa.Text),
    _column("settled_on", sa.Text),  # the figure or range that counts meanwhile
    sa.Index("samewise_disputes_by_subject", "subject"),
)
leads = _table(  # of the successor sweep. They tell of a register's rows, and not of records
    "leads",
    _key("register", sa.Text),  # the name of its id column
    _key("predecessor", sa.Text),
    _key("successor", sa.Text),
    _column("score", sa.Float),
    _column("document", sa.Text),  # JSON
    _column("is_current", sa.Boolean),  # if not, only its verdicts keep it
)
lead_verdicts = _table(  # the latest that is not undone counts
    "lead_verdicts",
    _key("event"),
    _column("register", sa.Text),
    _column("predecessor", sa.Text),
    _column("successor", sa.Text),
    _column("verdict", sa.Text),  # confirmed, dismissed or open
    _optional("undone_by"),
)
erased = _table("erased", _key("source"), _key("kind", sa.Text), _key("mark", sa.BigInteger))
index_arrays = _table(  # derived; a refit writes it anew
    "index_arrays", _key("part", sa.Text), _key("name", sa.Text), _column("content", sa.LargeBinary)
)
