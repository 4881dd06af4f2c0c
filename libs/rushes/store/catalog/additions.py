"""Logs what has become searchable, inside the transaction that makes it so. Saved searches follow this log.

Those who add to it take turns, so an addition never appears behind one with a higher number. A reindex that only makes
the same results again adds nothing.
"""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import Connection, insert, select

from rushes.store.catalog.database import take_turn
from rushes.store.catalog.progress import stages_finished
from rushes.store.catalog.records import Lane, Profile, Run, State
from rushes.store.catalog.rows import load_run
from rushes.store.catalog.schema import additions, runs, saved_searches, subtitle_files, videos

BACKFILL_DELAY_SECONDS = 60  # Back-filled videos wait for others, so that one search serves many.

_SUBTITLES = "subtitles"  # the stage that reads a video's subtitle files


class AdditionKind(StrEnum):
    """Says what a video has gained. The values are stored."""

    FOOTAGE = "footage"  # all of a new video, or the rest of one that has grown
    STAGE = "stage"  # a stage's first result, or its result for new subtitle files
    CORRECTION = "correction"  # a line that an editor has written
    OTHER = "other"  # a change that may alter any hit, such as new metadata or another model


@dataclass(frozen=True)
class Addition:
    """Describes one thing that a video has gained, and the range in which it lies."""

    kind: AdditionKind
    stage: str = ""
    start: float = 0.0
    end: float | None = None  # None for the video's end


def add(
    connection: Connection, video_id: str, addition: Addition, *, due: float = 0, change: int | None = None
) -> None:
    gained = {"kind": addition.kind, "stage": addition.stage, "start": addition.start, "end": addition.end}
    take_turn(connection)
    connection.execute(insert(additions).values(video_id=video_id, due=due, change=change, **gained))


def add_run(connection: Connection, run: Run, finished: set[str], now: float) -> None:
    """Log what an ended run has that searches could not see before. Call this before it takes over."""
    due = now + BACKFILL_DELAY_SECONDS if run.lane is Lane.BACKFILL else 0
    for addition in _gains(connection, run, finished):
        add(connection, run.video_id, addition, due=due)


def add_metadata(connection: Connection, video_ids: Collection[str]) -> None:
    """Log that videos' metadata has changed. That matters only to the searches that were saved before they came."""
    has_ended = runs.c.state != State.INDEXING  # Otherwise its run will log all of it.
    has_earlier_search = select(saved_searches.c.id).where(saved_searches.c.created <= videos.c.created).exists()
    query = select(videos.c.id).join(runs, runs.c.id == videos.c.serving_run_id)
    for video_id in connection.scalars(query.where(videos.c.id.in_(video_ids), has_ended, has_earlier_search)).all():
        add(connection, video_id, Addition(AdditionKind.OTHER))


def _gains(connection: Connection, run: Run, finished: set[str]) -> list[Addition]:
    serving_id = connection.scalar(select(videos.c.serving_run_id).where(videos.c.id == run.video_id))
    earlier = load_run(connection, serving_id) if serving_id not in (None, run.id) else None
    had = stages_finished(connection, earlier) if earlier else set()
    # A run that was cut short by the next has logged nothing.
    if earlier is None or earlier.recipe.last not in had or set(earlier.folders) - had - earlier.stopped:
        return [Addition(AdditionKind.FOOTAGE)]

    gains = []
    if earlier.outgrown:
        gains.append(Addition(AdditionKind.FOOTAGE, start=earlier.info.duration if earlier.info else 0))
    gained = finished - had
    if earlier.recipe.profile is Profile.FULL:  # A stage that a release has added may only take over another's work.
        gained &= earlier.stopped
    if _SUBTITLES in finished and _has_new_subtitles(connection, earlier, run):
        gained.add(_SUBTITLES)
    gains += [Addition(AdditionKind.STAGE, stage) for stage in sorted(gained)]
    if earlier.recipe.model != run.recipe.model or finished - had - gained:
        gains.append(Addition(AdditionKind.OTHER))
    return gains


def _has_new_subtitles(connection: Connection, earlier: Run, run: Run) -> bool:
    """Return whether a run has read other subtitles than an earlier one, and not just read the same ones anew."""
    if dict(earlier.recipe.stages).get(_SUBTITLES) == dict(run.recipe.stages)[_SUBTITLES]:
        return False
    later = select(subtitle_files.c.digest).filter_by(video_id=run.video_id)
    return connection.scalar(later.where(subtitle_files.c.written > earlier.started).limit(1)) is not None
