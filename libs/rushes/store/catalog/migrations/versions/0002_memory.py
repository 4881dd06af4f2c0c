"""Remembers the files that have been seen, the videos that were overwritten, and each model's weights."""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.create_table(
        "sightings",
        sa.Column("place", sa.Text(), primary_key=True),
        sa.Column("stamp", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
    )
    op.create_table(
        "models",
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("fingerprint", sa.Text(), nullable=False),
    )
    op.add_column("videos", sa.Column("displaced", sa.Double()))
    op.create_index("ix_videos_displaced", "videos", ["displaced"])
