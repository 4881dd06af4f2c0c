"""Records which stages have yet to take in a video's corrections."""

import sqlalchemy as sa
from alembic import op

revision = "18"
down_revision = "17"


def upgrade() -> None:
    op.create_table(
        "refreshes",
        sa.Column("video_id", sa.Text(), sa.ForeignKey("videos.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("stage", sa.Text(), primary_key=True),
        sa.Column("change", sa.BigInteger(), nullable=False),
        sa.Column("requested", sa.Double(), nullable=False),
        sa.Column("due", sa.Double()),
    )
    op.create_index("ix_refreshes_due", "refreshes", ["due"])
