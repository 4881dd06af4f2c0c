"""Gives each stage its own state, shows the videos that were displaced, and keeps every copy's subtitles."""

import hashlib
import re
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "12"
down_revision = "11"

_PAGE = 1000
_DOUBTED = "An earlier release may have left speech out of its transcript. Retry it to listen again."

_runs = sa.table(
    "runs",
    *(sa.column(name, sa.Text) for name in ("id", "video_id", "state", "error")),
    *(sa.column(name, sa.JSON) for name in ("recipe", "folders", "warnings")),
)
_steps = sa.table("steps", sa.column("folder"), sa.column("chunk"))


def upgrade() -> None:
    _mark_replaced_paths()
    _key_subtitles_by_copy()
    _add_stage_notes()
    op.add_column("videos", sa.Column("sketch", sa.JSON(none_as_null=True)))

    announcements = sa.table("announcements", sa.column("announcement", sa.JSON))
    op.execute(announcements.delete().where(announcements.c.announcement["kind"].as_string() == "replaced"))


def _mark_replaced_paths() -> None:
    op.add_column("sources", sa.Column("replaced", sa.Boolean(), nullable=False, server_default=sa.false()))
    displaced = "SELECT id FROM videos WHERE displaced IS NOT NULL"
    op.execute(f"UPDATE sources SET replaced = true, stamp = '' WHERE video_id IN ({displaced})")
    op.drop_index("ix_videos_displaced", "videos")
    op.drop_column("videos", "displaced")
    op.create_index("ix_sources_video_id_number", "sources", ["video_id", "number"])
    op.drop_index("ix_sources_video_id", "sources")
    op.add_column("videos", sa.Column("copies", sa.Integer(), nullable=False, server_default="0"))
    op.execute("UPDATE videos SET copies = (SELECT count(*) FROM sources WHERE video_id = videos.id)")


def _key_subtitles_by_copy() -> None:
    op.create_table(
        "subtitle_files",
        sa.Column("video_id", sa.Text(), sa.ForeignKey("videos.id", ondelete="CASCADE"), primary_key=True),
        *(sa.Column(name, sa.Text(), primary_key=True) for name in ("place", "name_folded")),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("name", "beside", "digest", "problem")),
        sa.Column("written", sa.Double(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
    )
    op.execute(
        "INSERT INTO subtitle_files SELECT video_id, CASE WHEN beside = '' THEN 'sent' ELSE 'left' END, "
        "name_folded, name, beside, digest, problem, 0, data FROM subtitles"
    )
    op.drop_table("subtitles")
    connection = op.get_bind()
    beside_a_copy = sa.text(
        "SELECT DISTINCT sources.video_id, path FROM sources JOIN subtitle_files "
        "ON subtitle_files.video_id = sources.video_id AND beside = path"
    )
    for video_id, path in connection.execute(beside_a_copy).all():
        connection.execute(
            sa.text("UPDATE subtitle_files SET place = :place WHERE video_id = :video_id AND beside = :path"),
            {"place": hashlib.sha256(path.encode()).hexdigest()[:32], "video_id": video_id, "path": path},
        )


def _add_stage_notes() -> None:
    notes = op.create_table(
        "stage_notes",
        sa.Column("run_id", sa.Text(), sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("stage", sa.Text(), primary_key=True),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("state", "reason")),
        sa.Column("warnings", sa.JSON(), nullable=False),
        sa.Column("provisional", sa.Boolean(), nullable=False),
        sa.Column("lacking", sa.Text()),
    )
    op.create_index("ix_stage_notes_state_provisional_stage", "stage_notes", ["state", "provisional", "stage"])
    op.add_column("runs", sa.Column("fallbacks", sa.JSON(none_as_null=True)))
    op.add_column("runs", sa.Column("outgrown", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("runs", sa.Column("blocked_since", sa.Double()))
    op.add_column("runs", sa.Column("recheck", sa.Double()))
    blocked = sa.text("recheck IS NOT NULL")
    op.create_index("ix_runs_recheck", "runs", ["recheck"], sqlite_where=blocked, postgresql_where=blocked)

    connection, after = op.get_bind(), ""
    standing = sa.select(_runs).where(_runs.c.state != "retired").order_by(_runs.c.id).limit(_PAGE)
    while page := connection.execute(standing.where(_runs.c.id > after)).all():
        speech_folders = [run.folders["speech"] for run in page if "speech" in run.folders]
        heard = set(connection.scalars(sa.select(_steps.c.folder).where(_steps.c.folder.in_(speech_folders))))
        rows = []
        for run in page:
            by_stage = _failure(run)
            if "speech" in run.folders:
                by_stage |= _split_speech(connection, run, run.folders["speech"] in heard)
            rows += [{"run_id": run.id, "stage": stage} | note for stage, note in by_stage.items()]
        op.bulk_insert(notes, rows)
        after = page[-1].id
    op.drop_column("runs", "warnings")


def _failure(run: sa.Row[Any]) -> dict[str, dict[str, object]]:
    """Return a note for the stage that failed the run, which only its error names."""
    if run.state != "failed" or not run.error:
        return {}
    named = re.match(r"it was indexed, but the (\w+) stage could not finish: |(\w+)(?= failed \d+ times)", run.error)
    if named is None:
        return {"dcnn" if "began with the model" in run.error else "decode": _note("failed", run.error)}
    if named[1]:
        return {named[1]: _note("failed", run.error[named.end() :])}
    return {named[2]: _note("failed", run.error)}


def _split_speech(connection: sa.Connection, run: sa.Row[Any], is_done: bool) -> dict[str, dict[str, object]]:
    """Give the run the stages `subtitles` and `captions`, whose work `speech` used to do. Return their notes.

    Where `speech` is done, the three share its folder, and each reads its own tracks from the one blob.
    """
    added = ("subtitles", "captions")
    stages = run.recipe["stages"]
    recipe = run.recipe | {
        "stages": [*stages[:-1], *([stage, "revision-11"] for stage in added), stages[-1]],
        "finishing": [*run.recipe.get("finishing", ()), *added],
    }
    folders = dict(run.folders)
    for stage in added:
        folders[stage] = folders["speech"] if is_done else f"videos/{run.video_id}/{stage}-{run.id}"
    connection.execute(_runs.update().where(_runs.c.id == run.id).values(recipe=recipe, folders=folders))
    if not is_done:
        return {}

    of_speech = [warning for warning in run.warnings or () if warning.startswith("Its speech")]
    of_subtitles = [warning for warning in run.warnings or () if warning not in of_speech]
    notes = {"speech": _note("warning", _DOUBTED, of_speech, provisional=True)}
    if of_subtitles:
        notes["subtitles"] = _note("warning", "", of_subtitles)
    return notes


def _note(state: str, reason: str, warnings: list[str] | None = None, provisional: bool = False) -> dict[str, object]:
    return {"state": state, "reason": reason, "warnings": warnings or [], "provisional": provisional}
