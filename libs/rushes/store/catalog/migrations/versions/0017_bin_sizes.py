"""Records how much room each bin takes. An existing bin is measured when it is next changed."""

import sqlalchemy as sa
from alembic import op

revision = "17"
down_revision = "16"


def upgrade() -> None:
    op.add_column("bins", sa.Column("size", sa.BigInteger(), nullable=False, server_default="0"))
