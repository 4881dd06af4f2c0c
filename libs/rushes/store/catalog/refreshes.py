"""Records which stages have yet to take in a video's corrections.

A refresh makes a stage's result again in place, with no new run. It is requested in the transaction that saves a
correction, and stays pending until it has been done for the latest one, so no crash and no lost message can lose it.
"""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Connection, delete, insert, select, update

from rushes.store.catalog import lifecycle, schema
from rushes.store.catalog.database import Database
from rushes.store.catalog.history import Change
from rushes.store.catalog.progress import stages_finished
from rushes.store.catalog.records import Run, StageState, State
from rushes.store.catalog.rows import load_unretired_runs
from rushes.store.catalog.schema import refreshes, videos

_IS_PENDING = refreshes.c.due.is_not(None)


@dataclass(frozen=True)
class Refresh:
    """The work that brings one stage of one video up to date."""

    video_id: str
    stage: str
    change: int  # the number of the latest change to the video's corrections
    runs: tuple[Run, ...]  # those that hold a result of the stage, one for each result
    is_enough: bool  # It is not while a run is making its own result, perhaps from earlier corrections.


class Refreshes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def pending(self, video_id: str | None = None) -> list[tuple[str, str]]:
        """Return the video and the stage of each refresh that is not done, for one video or else for all."""
        query = select(refreshes.c.video_id, refreshes.c.stage).where(_IS_PENDING)
        with self._database.reading() as connection:
            rows = connection.execute(query.filter_by(video_id=video_id) if video_id else query)
            return [(row.video_id, row.stage) for row in rows]

    def take_due(self, limit: int) -> list[tuple[str, str]]:
        """Return the video and the stage of each refresh that is to be sent, and double its wait for the next time."""
        now = self._database.now()
        with self._database.reading() as connection:
            rows = connection.execute(select(refreshes).where(refreshes.c.due <= now).limit(limit)).all()
        if rows:
            with self._database.writing(*(row.video_id for row in rows)) as connection:
                for row in rows:
                    same = update(refreshes).filter_by(video_id=row.video_id, stage=row.stage, change=row.change)
                    due = lifecycle.recheck_time(now, now - row.requested)
                    connection.execute(same.where(_IS_PENDING).values(due=due))
        return [(row.video_id, row.stage) for row in rows]

    def begin(self, video_id: str, stage: str) -> Refresh | None:
        """Return what is to be done, or None if the stage is up to date."""
        query = select(refreshes).filter_by(video_id=video_id, stage=stage).where(_IS_PENDING)
        with self._database.reading() as connection:
            row = connection.execute(query).first()
            if row is None:
                return None
            runs = [run for run in load_unretired_runs(connection, video_id) if stage in run.folders]
            by_folder = {run.folders[stage]: run for run in runs if stage in stages_finished(connection, run)}
        is_enough = not any(_is_running(run, stage) for run in runs)
        return Refresh(video_id, stage, row.change, tuple(by_folder.values()), is_enough)

    def finish(self, refresh: Refresh) -> bool:
        """Record that a refresh has written its results, and return whether the stage is now up to date.

        After a later change it is due at once, even if that was refreshed first: this one may have overwritten it.
        """
        key = {"video_id": refresh.video_id, "stage": refresh.stage}
        with self._database.writing(refresh.video_id) as connection:
            is_latest = connection.scalar(select(refreshes.c.change).filter_by(**key)) == refresh.change
            if refresh.is_enough or not is_latest:
                due = None if is_latest else self._database.now()
                connection.execute(update(refreshes).filter_by(**key).values(due=due))
            serving = select(videos.c.serving_run_id).filter_by(id=refresh.video_id).scalar_subquery()
            connection.execute(update(schema.runs).filter_by(id=serving).values(touched=self._database.now()))
            lifecycle.queue_facets(connection, [refresh.video_id])
        return is_latest and refresh.is_enough

    def latest_changes(self, stage: str, video_ids: Collection[str]) -> dict[str, int]:
        """Return the number of the latest change to the corrections of each of these videos that has had any."""
        query = select(refreshes.c.video_id, refreshes.c.change).filter_by(stage=stage)
        with self._database.reading() as connection:
            return dict(connection.execute(query.where(refreshes.c.video_id.in_(video_ids))).all())

    def finished_changes(self, stage: str, run_ids: Collection[str]) -> dict[str, int]:
        """Return the change that a stage is recorded as having taken in, by the id of each corrected video's run."""
        query = select(videos.c.serving_run_id, refreshes.c.change).join_from(refreshes, videos)
        query = query.where(refreshes.c.stage == stage, ~_IS_PENDING, videos.c.serving_run_id.in_(run_ids))
        with self._database.reading() as connection:
            return dict(connection.execute(query).all())


def request(connection: Connection, video_id: str, stages: Collection[str], change: Change) -> None:
    """Ask that some stages take in a change to a video's corrections."""
    connection.execute(delete(refreshes).filter_by(video_id=video_id).where(refreshes.c.stage.in_(stages)))
    for stage in stages:
        times = {"requested": change.time, "due": change.time}
        connection.execute(insert(refreshes).values(video_id=video_id, stage=stage, change=change.number, **times))


def _is_running(run: Run, stage: str) -> bool:
    return run.state is State.INDEXING and stage in run.notes and run.notes[stage].state is StageState.RUNNING
