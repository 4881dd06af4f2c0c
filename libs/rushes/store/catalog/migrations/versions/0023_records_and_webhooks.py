"""Makes room for partial dates, cameras' clips, records with no media, webhooks and backups, and indexes metadata."""

import sqlalchemy as sa
from alembic import op

from rushes.text.names import file_stem

revision = "23"
down_revision = "22"

_BATCH_SIZE = 5000
_IN_SQLITE = (
    """CREATE VIRTUAL TABLE video_terms USING fts5(
        terms, content=videos, content_rowid=number, detail=none, columnsize=0, tokenize="ascii tokenchars '#:_'"
    )""",
    "INSERT INTO video_terms (video_terms) VALUES ('rebuild')",
    """CREATE TRIGGER video_terms_insert AFTER INSERT ON videos BEGIN
        INSERT INTO video_terms (rowid, terms) VALUES (new.number, new.terms);
    END""",
    """CREATE TRIGGER video_terms_delete AFTER DELETE ON videos BEGIN
        INSERT INTO video_terms (video_terms, rowid, terms) VALUES ('delete', old.number, old.terms);
    END""",
    """CREATE TRIGGER video_terms_update AFTER UPDATE OF terms ON videos WHEN old.terms != new.terms BEGIN
        INSERT INTO video_terms (video_terms, rowid, terms) VALUES ('delete', old.number, old.terms);
        INSERT INTO video_terms (rowid, terms) VALUES (new.number, new.terms);
    END""",
)
_IN_POSTGRESQL = ("CREATE INDEX video_terms ON videos USING gin (string_to_array(terms, ' '))",)


def upgrade() -> None:
    _add_dates()
    op.add_column("videos", sa.Column("layout", sa.JSON(none_as_null=True)))
    op.add_column("videos", sa.Column("away", sa.Boolean(), nullable=False, server_default=sa.false()))
    _add_stems()
    for statement in _IN_SQLITE if op.get_bind().dialect.name == "sqlite" else _IN_POSTGRESQL:
        op.get_bind().exec_driver_sql(statement)
    op.create_table(
        "subscriptions",
        sa.Column("type", sa.Text(), primary_key=True),
        sa.Column("webhook", sa.Text(), primary_key=True),
    )
    op.create_table(
        "deliveries",
        sa.Column("number", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("webhook", "id", "type", "video_id")),
        sa.Column("detail", sa.JSON(none_as_null=True)),
        sa.Column("created", sa.Double(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("result", sa.Text(), nullable=False),
        sa.Column("due", sa.Double(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_deliveries_video_id", "deliveries", ["video_id"])
    op.create_index("ix_deliveries_webhook_state_due_number", "deliveries", ["webhook", "state", "due", "number"])
    op.create_table(
        "backups",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("started", sa.Double(), nullable=False),
        sa.Column("held_until", sa.Double()),
    )


def _add_dates() -> None:
    op.add_column("videos", sa.Column("date_source", sa.Text(), nullable=False, server_default="modified"))
    op.add_column("videos", sa.Column("transmitted", sa.Text(), nullable=False, server_default=""))
    op.add_column("videos", sa.Column("last_date", sa.Date()))
    videos = sa.table(
        "videos",
        *(sa.column(name, sa.Text()) for name in ("id", "date_source", "transmitted")),
        *(sa.column(name, sa.Date()) for name in ("date", "last_date", "transmission_date")),
    )
    runs = sa.table("runs", sa.column("video_id"), sa.column("facts", sa.JSON()))
    sources = sa.table("sources", sa.column("video_id"), sa.column("uploaded", sa.Boolean()))
    in_place = sa.select(sources.c.video_id).where(~sources.c.uploaded)
    dated = sa.select(runs.c.video_id).where(runs.c.facts["recorded"].as_string().is_not(None))
    source = sa.case((videos.c.id.in_(dated), "header"), (videos.c.id.in_(in_place), "modified"), else_="uploaded")
    day = videos.c.transmission_date
    written = sa.cast(day, sa.Text()) if op.get_bind().dialect.name == "sqlite" else sa.func.to_char(day, "YYYY-MM-DD")
    op.execute(
        videos.update().values(date_source=source, last_date=videos.c.date, transmitted=sa.func.coalesce(written, ""))
    )
    op.drop_column("videos", "transmission_date")
    op.create_index("ix_videos_last_date", "videos", ["last_date"])


def _add_stems() -> None:
    op.add_column("sources", sa.Column("stem", sa.Text(), nullable=False, server_default=""))
    connection, after = op.get_bind(), 0
    page = sa.text("SELECT number, path FROM sources WHERE number > :after ORDER BY number LIMIT :limit")
    while rows := connection.execute(page, {"after": after, "limit": _BATCH_SIZE}).all():
        stems = [{"number": number, "stem": file_stem(path)} for number, path in rows]
        connection.execute(sa.text("UPDATE sources SET stem = :stem WHERE number = :number"), stems)
        after = rows[-1].number
    op.create_index("ix_sources_stem", "sources", ["stem"])
