"""Indexes what a large library is searched by, names the library, and makes room for the parts of jobs."""

import secrets
from contextlib import suppress

import sqlalchemy as sa
from alembic import op

revision = "26"
down_revision = "25"


def upgrade() -> None:
    op.execute(sa.text("INSERT INTO counters VALUES ('library', :id)").bindparams(id=secrets.randbits(31)))
    op.create_index("ix_runs_touched_id", "runs", ["touched", "id"])
    op.create_index("ix_items_kind", "items", ["kind"])
    op.drop_index("ix_videos_last_date")
    op.create_index("ix_videos_last_date_date", "videos", ["last_date", "date"])
    if op.get_bind().dialect.name == "postgresql":
        op.execute('CREATE INDEX lookup_folders ON sources ((CAST(substr(path, 1, 500) AS TEXT) COLLATE "C"))')
        _index_names()
        for column, included in {"date": ["id", "last_date"], "sort_name": ["id"], "duration": ["id"]}.items():
            op.drop_index(f"ix_videos_{column}_number")
            op.create_index(f"ix_videos_{column}_number", "videos", [column, "number"], postgresql_include=included)
    op.create_table(
        "job_parts",
        sa.Column(
            "job", sa.BigInteger().with_variant(sa.Integer, "sqlite"), sa.ForeignKey("jobs.number"), primary_key=True
        ),
        sa.Column("model", sa.Text(), primary_key=True),
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("count", sa.Integer(), nullable=False),
        sa.Column("progress", sa.Double(), nullable=False),
        sa.Column("until", sa.Double(), nullable=False),
        sa.Column("is_leaders", sa.Boolean(), nullable=False),
    )


def _index_names() -> None:
    """Index the names by their trigrams. If the extension for that may not be had, they are scanned as before."""
    with suppress(sa.exc.DatabaseError), op.get_bind().begin_nested():
        op.execute("CREATE EXTENSION IF NOT EXISTS pg_trgm")
        op.execute("CREATE INDEX lookup_titles ON videos USING gin (title_terms gin_trgm_ops)")
        op.execute("CREATE INDEX lookup_names ON sources USING gin (name_terms gin_trgm_ops)")
