"""Adds SKOS vocabularies."""

import sqlalchemy as sa
from alembic import op

revision = "9"
down_revision = "8"


def upgrade() -> None:
    op.create_table(
        "vocabularies",
        sa.Column("edition", sa.Integer(), primary_key=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("name_folded", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("entries", sa.Integer(), nullable=False),
        sa.Column("touched", sa.Double(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "vocabulary_entries",
        sa.Column("edition", sa.Integer(), primary_key=True),
        sa.Column("entry", sa.Integer(), primary_key=True),
        sa.Column("uri", sa.Text(), nullable=False),
        sa.Column("texts", sa.JSON(), nullable=False),
    )
    op.create_table(
        "vocabulary_keys",
        sa.Column("edition", sa.Integer(), primary_key=True),
        sa.Column("key", sa.Text().with_variant(sa.Text(collation="C"), "postgresql"), primary_key=True),
        sa.Column("label", sa.Integer(), primary_key=True),
        sa.Column("entry", sa.Integer(), nullable=False),
        sa.Column("terms", sa.Text(), nullable=False),
        sa.Column("preferred", sa.Boolean(), nullable=False),
        sqlite_with_rowid=False,
    )
