"""Adds bins."""

import sqlalchemy as sa
from alembic import op

revision = "13"
down_revision = "12"


def upgrade() -> None:
    op.create_table(
        "bins",
        sa.Column("number", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
        sa.Column("id", sa.Text(), nullable=False, unique=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("format", sa.Text(), nullable=False),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("updated", sa.Double(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_bins_owner", "bins", ["owner"])
    op.create_table(
        "bin_clips",
        sa.Column("bin_id", sa.Text(), sa.ForeignKey("bins.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.Column("removed", sa.Integer()),
        sa.Column("video_id", sa.Text(), nullable=False),
        sa.Column("video_title", sa.Text(), nullable=False),
        sa.Column("timecode", sa.Text(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("body", sa.LargeBinary(), nullable=False),
    )
    op.create_index("ix_bin_clips_video_id", "bin_clips", ["video_id"])
