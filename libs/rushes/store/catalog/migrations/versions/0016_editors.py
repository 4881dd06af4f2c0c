"""Records which browser made each change, and by which request."""

import sqlalchemy as sa
from alembic import op

revision = "16"
down_revision = "15"


def upgrade() -> None:
    for name in ("client", "request_id"):
        op.add_column("changes", sa.Column(name, sa.Text(), nullable=False, server_default=""))
