"""Records each video's languages and people. Only the blobs know them, so every video with words is queued."""

import sqlalchemy as sa
from alembic import op

revision = "21"
down_revision = "20"


def upgrade() -> None:
    op.create_table(
        "languages",
        sa.Column("video_id", sa.Text(), sa.ForeignKey("videos.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("language", sa.Text(), primary_key=True),
    )
    op.create_index("ix_languages_language", "languages", ["language"])
    op.create_table(
        "people",
        sa.Column("video_id", sa.Text(), sa.ForeignKey("videos.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("name_folded", sa.Text(), primary_key=True),
        sa.Column("start", sa.Double(), primary_key=True),
        sa.Column("end", sa.Double(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("hit", sa.JSON(), nullable=False),
    )
    op.create_index("ix_people_name_folded", "people", ["name_folded"])
    op.create_table(
        "facet_queue",
        sa.Column("number", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("video_id", sa.Text(), sa.ForeignKey("videos.id", ondelete="CASCADE"), nullable=False, unique=True),
        sqlite_autoincrement=True,
    )
    op.execute(
        "INSERT INTO facet_queue (video_id) SELECT videos.id FROM videos "
        "JOIN runs ON runs.id = videos.serving_run_id WHERE runs.passages > 0"
    )
