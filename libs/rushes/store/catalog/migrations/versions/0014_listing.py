"""Lets videos be found by the words of their names and be sorted, and keeps the pictures and marks of searches."""

import sqlalchemy as sa
from alembic import op

from rushes.text.names import name_terms, sort_name

revision = "14"
down_revision = "13"

_PAGE = 2000  # rows


def upgrade() -> None:
    code_point_text = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
    op.drop_column("videos", "title_folded")
    op.add_column("videos", sa.Column("title_terms", sa.Text(), nullable=False, server_default=""))
    op.add_column("videos", sa.Column("sort_name", code_point_text, nullable=False, server_default=""))
    op.add_column("videos", sa.Column("date", sa.Date()))
    op.add_column("videos", sa.Column("duration", sa.Double(), nullable=False, server_default="0"))
    op.add_column("sources", sa.Column("name_terms", sa.Text(), nullable=False, server_default=""))
    _fill_videos()
    _fill_sources()
    for column in ("date", "sort_name", "duration"):
        op.create_index(f"ix_videos_{column}_number", "videos", [column, "number"])

    op.create_table(
        "search_inputs",
        sa.Column("digest", sa.Text(), primary_key=True),
        sa.Column("expires", sa.Double(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
    )
    op.create_index("ix_search_inputs_expires_size", "search_inputs", ["expires", "size"])


def _fill_videos() -> None:
    read = sa.text(
        "SELECT number, title, (SELECT path FROM sources WHERE video_id = videos.id ORDER BY sources.number LIMIT 1) "
        "FROM videos WHERE number > :after ORDER BY number LIMIT :page"
    )
    write = sa.text(
        "UPDATE videos SET title_terms = :terms, sort_name = :name, date = coalesce(transmission_date, file_date), "
        "duration = coalesce((SELECT duration FROM runs WHERE id = coalesce(serving_run_id, run_id)), 0) "
        "WHERE number = :number"
    )
    connection = op.get_bind()
    after = 0
    while page := connection.execute(read, {"after": after, "page": _PAGE}).all():
        rows = []
        for number, title, path in page:
            rows.append({"number": number, "terms": name_terms([title]), "name": sort_name(title, path or "")})
        connection.execute(write, rows)
        after = page[-1].number


def _fill_sources() -> None:
    read = sa.text(
        "SELECT sources.number, title, house_id, path FROM sources JOIN videos ON videos.id = video_id "
        "WHERE sources.number > :after ORDER BY sources.number LIMIT :page"
    )
    write = sa.text("UPDATE sources SET name_terms = :terms WHERE number = :number")
    connection = op.get_bind()
    after = 0
    while page := connection.execute(read, {"after": after, "page": _PAGE}).all():
        connection.execute(write, [{"number": number, "terms": name_terms(names)} for number, *names in page])
        after = page[-1].number
