"""Records who started each job."""

import sqlalchemy as sa
from alembic import op

revision = "10"
down_revision = "9"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("author", sa.Text(), nullable=False, server_default=""))
