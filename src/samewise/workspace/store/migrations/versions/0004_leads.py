"""Add the leads of the successor sweep, and people's verdicts on them."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_PAIR = "register", "predecessor", "successor"


def upgrade() -> None:
    op.create_table(
        "samewise_leads",
        *(sa.Column(name, sa.Text(), primary_key=True) for name in _PAIR),
        sa.Column("score", sa.Float(), nullable=False),
        sa.Column("document", sa.Text(), nullable=False),
        sa.Column("is_current", sa.Boolean(), nullable=False),
    )
    op.create_table(
        "samewise_lead_verdicts",
        sa.Column("event", sa.Integer(), primary_key=True, autoincrement=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in (*_PAIR, "verdict")),
        sa.Column("undone_by", sa.Integer()),
    )
