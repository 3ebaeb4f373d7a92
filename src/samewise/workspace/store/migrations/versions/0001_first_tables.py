"""Create the tables; the first load adds their indexes. A released migration never changes."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "samewise_conflicts",
        sa.Column("entity", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("field", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("hashes", sa.Text(), nullable=False),
        sa.Column("settled_by", sa.Integer()),
        sa.PrimaryKeyConstraint("entity", "field"),
    )
    op.create_table(
        "samewise_contents",
        sa.Column("record", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("cells", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("record"),
    )
    op.create_table(
        "samewise_decisions",
        sa.Column("event", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.Column("sides", sa.Text(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("undone_by", sa.Integer()),
        sa.PrimaryKeyConstraint("event"),
    )
    op.create_table(
        "samewise_entities",
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("retired_at", sa.BigInteger()),
        sa.Column("merged_into", sa.Integer()),
        sa.Column("last_records", sa.Text()),
        sa.Column("canonical", sa.Integer()),
        sa.Column("golden", sa.Text()),
        sa.Column("origins", sa.Text()),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_table(
        "samewise_erased",
        sa.Column("source", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("kind", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("mark", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("source", "kind", "mark"),
    )
    op.create_table(
        "samewise_events",
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("cause", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("at", sa.BigInteger()),
        sa.Column("who", sa.Text()),
        sa.Column("why", sa.Text()),
        sa.Column("entity", sa.Integer()),
        sa.Column("records", sa.Text()),
        sa.Column("detail", sa.Text()),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_table(
        "samewise_gaps",
        sa.Column("record", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("field", sa.Text(), autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("record", "field"),
    )
    op.create_table(
        "samewise_index_arrays",
        sa.Column("part", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("part", "name"),
    )
    op.create_table(
        "samewise_links",
        sa.Column("record", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("role", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("reference", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("target_source", sa.Text()),
        sa.Column("target_id", sa.Text(), nullable=False),
        sa.Column("target", sa.Integer()),
        sa.PrimaryKeyConstraint("record", "role", "reference"),
    )
    op.create_table(
        "samewise_members",
        sa.Column("record", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("entity", sa.Integer(), nullable=False),
        sa.Column("former_entity", sa.Integer()),
        sa.Column("since", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("record"),
    )
    op.create_table(
        "samewise_mutations",
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("entity", sa.Integer(), nullable=False),
        sa.Column("field", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("cause", sa.Integer(), nullable=False),
        sa.Column("old_value", sa.Text(), nullable=False),
        sa.Column("new_value", sa.Text(), nullable=False),
        sa.Column("old_record", sa.Integer()),
        sa.Column("new_record", sa.Integer()),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_table(
        "samewise_past_contents",
        sa.Column("record", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("event", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("first_seen", sa.BigInteger(), nullable=False),
        sa.Column("last_seen", sa.BigInteger(), nullable=False),
        sa.Column("cells", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("record", "event"),
    )
    op.create_table(
        "samewise_picks",
        sa.Column("event", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("record", sa.Integer(), nullable=False),
        sa.Column("field", sa.Text(), nullable=False),
        sa.Column("hashes", sa.Text(), nullable=False),
        sa.Column("undone_by", sa.Integer()),
        sa.PrimaryKeyConstraint("event"),
    )
    op.create_table(
        "samewise_records",
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("source", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("has_own_id", sa.Boolean(), nullable=False),
        sa.Column("digest", sa.BigInteger(), nullable=False),
        sa.Column("gist", sa.BigInteger(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("changed_at", sa.BigInteger(), nullable=False),
        sa.Column("seen_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_table(
        "samewise_sources",
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("id_column", sa.Text(), nullable=False),
        sa.Column("headers", sa.Text(), nullable=False),
        sa.Column("fields", sa.Text(), nullable=False),
        sa.Column("trust", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_table(
        "samewise_tasks",
        sa.Column("left_record", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("right_record", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("score", sa.Float(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("left_record", "right_record"),
    )
    op.create_table(
        "samewise_workspace",
        sa.Column("tag", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("given", sa.Text(), nullable=False),
        sa.Column("reading", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("tag"),
    )
    if op.get_context().dialect.name == "postgresql":  # hashes do not compress, and trying is slow
        op.execute("ALTER TABLE samewise_index_arrays ALTER content SET STORAGE EXTERNAL")
