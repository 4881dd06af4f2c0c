"""Adds subtitle files, and makes metadata searchable."""

from collections import defaultdict

import sqlalchemy as sa
from alembic import op

from rushes.text.terms import joined_terms

revision = "7"
down_revision = "6"


def upgrade() -> None:
    op.create_table(
        "subtitles",
        sa.Column("video_id", sa.Text(), sa.ForeignKey("videos.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("name_folded", sa.Text(), primary_key=True),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("name", "beside", "digest", "problem")),
        sa.Column("data", sa.LargeBinary(), nullable=False),
    )
    op.add_column("runs", sa.Column("passages", sa.Integer()))
    op.add_column("runs", sa.Column("warnings", sa.JSON(none_as_null=True)))
    for name in ("terms", "subtitles"):
        op.add_column("videos", sa.Column(name, sa.Text(), nullable=False, server_default=""))

    connection, texts = op.get_bind(), defaultdict[str, list[str]](list)
    for query in ("SELECT id, title, house_id FROM videos", "SELECT video_id, value FROM fields"):
        for video_id, *values in connection.execute(sa.text(query)):
            texts[video_id] += values
    if rows := [{"id": video_id, "terms": joined_terms(own)} for video_id, own in texts.items()]:
        connection.execute(sa.text("UPDATE videos SET terms = :terms WHERE id = :id"), rows)
