"""Indexes only the videos that are displaced."""

import sqlalchemy as sa
from alembic import op

revision = "11"
down_revision = "10"


def upgrade() -> None:
    displaced = sa.text("displaced IS NOT NULL")
    op.drop_index("ix_videos_displaced", "videos")
    op.create_index("ix_videos_displaced", "videos", ["displaced"], sqlite_where=displaced, postgresql_where=displaced)
