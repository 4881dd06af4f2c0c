"""Notes how far a run has got with the work that follows indexing."""

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = "2"


def upgrade() -> None:
    op.add_column("runs", sa.Column("finished", sa.Double()))
