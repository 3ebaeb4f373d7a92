"""Add the LLM's verdicts, unique values, and what each task waits for."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    state = sa.Column("state", sa.Text(), nullable=False, server_default="ask")
    op.add_column("samewise_tasks", state)
    op.execute("UPDATE samewise_tasks SET state = 'review' WHERE reason LIKE 'one of them fits%'")
    op.create_table(
        "samewise_verdicts",
        sa.Column("event", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("left_record", sa.Integer(), nullable=False),
        sa.Column("right_record", sa.Integer(), nullable=False),
        sa.Column("left_gist", sa.BigInteger(), nullable=False),
        sa.Column("right_gist", sa.BigInteger(), nullable=False),
        sa.Column("shown", sa.BigInteger(), nullable=False),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("same", sa.Boolean(), nullable=False),
        sa.Column("confidence", sa.Float(), nullable=False),
        sa.Column("reasoning", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("prompt_version", sa.Text(), nullable=False),
        sa.Column("undone_by", sa.Integer()),
    )
    op.create_table(
        "samewise_unique_values",
        sa.Column("text", sa.Text(), primary_key=True),
        sa.Column("type", sa.Text(), primary_key=True),
        sa.Column("value", sa.Text(), primary_key=True),
        sa.Column("scope", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("entity", sa.Integer()),
        sa.Column("shared_by", sa.Integer()),
    )
