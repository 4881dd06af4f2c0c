"""Records where people speak and sounds are heard, people's other names, their voices, and the taught sounds."""

import sqlalchemy as sa
from alembic import op

revision = "22"
down_revision = "21"


def _video_id(*, primary_key: bool = True) -> sa.Column[str]:
    reference = sa.ForeignKey("videos.id", ondelete="CASCADE")
    return sa.Column("video_id", sa.Text(), reference, primary_key=primary_key, nullable=False)


def upgrade() -> None:
    op.execute(
        "INSERT INTO facet_queue (video_id) SELECT DISTINCT video_id FROM people "
        "WHERE video_id NOT IN (SELECT video_id FROM facet_queue)"
    )
    op.drop_table("people")
    op.create_table(
        "named_ranges",
        _video_id(),
        sa.Column("kind", sa.Text(), primary_key=True),
        sa.Column("name_folded", sa.Text().with_variant(sa.Text(collation="C"), "postgresql"), primary_key=True),
        sa.Column("start", sa.Double(), primary_key=True),
        sa.Column("end", sa.Double(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("score", sa.Double(), nullable=False),
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("hit", sa.JSON(), nullable=False),
    )
    op.create_index("ix_named_ranges_kind_name_folded_score", "named_ranges", ["kind", "name_folded", "score"])
    op.create_table(
        "person_names",
        sa.Column("name_folded", sa.Text(), primary_key=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("person", sa.Text(), nullable=False),
        sa.Column("person_folded", sa.Text(), nullable=False),
    )
    op.create_index("ix_person_names_person_folded", "person_names", ["person_folded"])
    op.create_table(
        "voices",
        sa.Column("folder", sa.Text(), primary_key=True),
        sa.Column("number", sa.Integer(), primary_key=True),
        _video_id(primary_key=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("start", sa.Double(), nullable=False),
        sa.Column("end", sa.Double(), nullable=False),
        sa.Column("embedding", sa.LargeBinary(), nullable=False),
        sa.Column("name", sa.Text()),
        sa.Column("name_folded", sa.Text()),
        sa.Column("recognised", sa.JSON(none_as_null=True)),
        sa.Column("recognised_folded", sa.Text()),
        sa.Column("example_folder", sa.Text()),
    )
    for column in ("video_id", "name_folded", "recognised_folded", "example_folder"):
        op.create_index(f"ix_voices_{column}", "voices", [column])
    op.create_table("erased_people", sa.Column("name_folded", sa.Text(), primary_key=True))
    op.create_table("erased_voices", _video_id(), sa.Column("time", sa.Double(), primary_key=True))
    op.create_table(
        "taught_sounds",
        sa.Column("name_folded", sa.Text(), primary_key=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("right_marks", sa.Integer(), nullable=False),
        sa.Column("wrong_marks", sa.Integer(), nullable=False),
        sa.Column("weights", sa.LargeBinary(), nullable=False),
        sa.Column("examples", sa.LargeBinary(), nullable=False),
    )
