"""Add ownerships, directorships and employments, and the disputes over their shares."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "samewise_relationships",
        sa.Column("number", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("source", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("stated", sa.Text()),
        sa.Column("provider", sa.Text()),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("interest", sa.Text()),
        sa.Column("holder_ref", sa.Text()),
        sa.Column("subject_ref", sa.Text(), nullable=False),
        sa.Column("holder", sa.Integer()),
        sa.Column("subject", sa.Integer()),
        sa.Column("low", sa.Float()),
        sa.Column("high", sa.Float()),
        *(sa.Column(name, sa.Text()) for name in ("role", "start", "end", "since", "until")),
        sa.Column("is_indirect", sa.Boolean()),
        sa.Column("is_declared", sa.Boolean()),
        sa.Column("loaded_by", sa.Integer(), nullable=False),
        sa.Column("picked_by", sa.Integer()),
    )
    op.create_table(
        "samewise_disputes",
        sa.Column("relationship", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("subject", sa.Integer(), nullable=False),
        sa.Column("holder", sa.Integer(), nullable=False),
        sa.Column("says", sa.Text(), nullable=False),
        sa.Column("settled_on", sa.Text(), nullable=False),
    )
    op.create_index("samewise_disputes_by_subject", "samewise_disputes", ["subject"])
    if op.get_bind().scalar(sa.text("SELECT count(*) FROM samewise_sources")):
        for column in ("id", "holder", "subject"):  # a first load builds them after its rows
            op.create_index(
                f"samewise_relationships_by_{column}", "samewise_relationships", [column]
            )
