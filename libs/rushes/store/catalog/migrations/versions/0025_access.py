"""Makes room for embargoes, restrictions, rights, the trash, credentials and the audit trail."""

import sqlalchemy as sa
from alembic import op

revision = "25"
down_revision = "24"

_REFUSAL = "The audit trail is append-only."


def upgrade() -> None:
    op.add_column("videos", sa.Column("controls", sa.JSON(none_as_null=True)))
    op.add_column("videos", sa.Column("rights_status", sa.Text(), nullable=False, server_default=""))
    op.add_column("videos", sa.Column("deleted", sa.Double()))
    op.add_column("videos", sa.Column("is_held", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.create_table(
        "twin_fingerprints",
        sa.Column("video_id", sa.Text(), primary_key=True),
        sa.Column("fingerprint", sa.Text(), nullable=False),
    )
    op.create_table(
        "restrictions",
        sa.Column("video_id", sa.Text(), primary_key=True),
        sa.Column("embargo_end", sa.Double(), nullable=False),
        sa.Column("is_restricted", sa.Boolean(), nullable=False),
        sa.Column("is_deleted", sa.Boolean(), nullable=False),
    )
    op.create_table(
        "viewers",
        sa.Column("video_id", sa.Text(), sa.ForeignKey("restrictions.video_id", ondelete="CASCADE"), primary_key=True),
        sa.Column("of_embargo", sa.Boolean(), primary_key=True),
        sa.Column("name_folded", sa.Text(), primary_key=True),
    )
    _create_numbered(
        "reuses",
        sa.Column("video_id", sa.Text(), sa.ForeignKey("videos.id", ondelete="CASCADE"), nullable=False),
        sa.Column("source_id", sa.Text(), nullable=False),
        sa.Column("reuse", sa.JSON(), nullable=False),
    )
    _create_numbered(
        "rights_queue",
        sa.Column("video_id", sa.Text(), sa.ForeignKey("videos.id", ondelete="CASCADE"), nullable=False, unique=True),
        sa.Column("is_unchecked", sa.Boolean(), nullable=False),
        sa.Column("due", sa.Double(), nullable=False),
    )
    op.create_table(
        "credentials",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("digest", sa.Text(), nullable=False, unique=True),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("kind", "name", "account", "role")),
        sa.Column("groups", sa.JSON(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.Column("expires", sa.Double()),
        sa.Column("used", sa.Double()),
        sa.Column("is_revoked", sa.Boolean(), nullable=False),
        sa.Column("renew_at", sa.Double()),
        sa.Column("sealed", sa.Text(), nullable=False),
    )
    _create_numbered(
        "audit_events",
        sa.Column("time", sa.Double(), nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("who", "action", "video_id", "video_name", "detail")),
    )
    indexed = {
        "videos": ("rights_status", "deleted"),
        "twin_fingerprints": ("fingerprint",),
        "restrictions": ("embargo_end",),
        "reuses": ("video_id", "source_id"),
        "rights_queue": ("due",),
        "credentials": ("kind",),
        "audit_events": ("time", "action", "video_id"),
    }
    for table, columns in indexed.items():
        for column in columns:
            op.create_index(f"ix_{table}_{column}", table, [column])
    _refuse_changes_to_the_audit_trail()


def _create_numbered(name: str, *columns: sa.schema.SchemaItem) -> None:
    number = sa.Column("number", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True)
    op.create_table(name, number, *columns, sqlite_autoincrement=True)


def _refuse_changes_to_the_audit_trail() -> None:
    action = f"BEGIN SELECT RAISE(ABORT, '{_REFUSAL}'); END"
    if op.get_bind().dialect.name != "sqlite":
        body = f"BEGIN RAISE EXCEPTION '{_REFUSAL}'; END"
        op.execute(f"CREATE FUNCTION refuse_audit_change() RETURNS trigger LANGUAGE plpgsql AS $$ {body} $$")
        action = "EXECUTE FUNCTION refuse_audit_change()"
    for change in ("update", "delete"):
        op.execute(f"CREATE TRIGGER audit_events_{change} BEFORE {change} ON audit_events FOR EACH ROW {action}")
