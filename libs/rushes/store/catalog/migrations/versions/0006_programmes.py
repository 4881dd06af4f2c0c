"""Adds programme profiles."""

import sqlalchemy as sa
from alembic import op

revision = "6"
down_revision = "5"


def upgrade() -> None:
    op.create_table(
        "programmes",
        sa.Column("name_folded", sa.Text(), primary_key=True),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("profile", sa.LargeBinary(), nullable=False),
    )
