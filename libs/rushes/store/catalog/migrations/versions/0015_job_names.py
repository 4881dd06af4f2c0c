"""Records which detectors each job is for, and the id of the request that started it."""

import sqlalchemy as sa
from alembic import op

revision = "15"
down_revision = "14"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("names", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("jobs", sa.Column("request_id", sa.Text(), nullable=False, server_default=""))
    op.create_index("ix_jobs_request_id", "jobs", ["request_id"])
