"""Adds events: the kind of a job, where each event occurs, and what standing detectors have matched."""

import sqlalchemy as sa
from alembic import op

revision = "5"
down_revision = "4"


def upgrade() -> None:
    serial = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    op.add_column("jobs", sa.Column("kind", sa.Text(), nullable=False, server_default="concept"))
    op.create_table(
        "occurrences",
        sa.Column("name_folded", sa.Text(), primary_key=True),
        sa.Column("version", serial, primary_key=True),
        sa.Column("folder", sa.Text(), primary_key=True, index=True),
        sa.Column("start", sa.Double(), primary_key=True),
        sa.Column("length", sa.Double(), nullable=False),
        sa.Column("video_id", sa.Text(), nullable=False),
        sa.Column("score", sa.Double(), nullable=False),
        sa.Column("moment", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["name_folded", "version"], ["detectors.name_folded", "detectors.version"], ondelete="CASCADE"
        ),
        sa.Index("ix_occurrences_name_folded_version_score", "name_folded", "version", "score"),
    )
    op.create_table(
        "matches",
        sa.Column("number", serial, primary_key=True),
        sa.Column("id", sa.Text(), nullable=False, unique=True),
        sa.Column("video_id", sa.Text(), sa.ForeignKey("videos.id", ondelete="CASCADE"), nullable=False, index=True),
        sa.Column("created", sa.Double(), nullable=False, index=True),
        sa.Column("sent", sa.Boolean(), nullable=False, index=True),
        sa.Column("match", sa.JSON(), nullable=False),
        sqlite_autoincrement=True,
    )
