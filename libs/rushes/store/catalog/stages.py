"""Records what becomes of each stage of a run. Every change is refused once the run is no longer indexing."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from sqlalchemy import Connection, delete, func, insert, select, update

from rushes.store.catalog import lifecycle
from rushes.store.catalog.database import Database
from rushes.store.catalog.inheritance import latest_results
from rushes.store.catalog.progress import load_steps, stages_finished
from rushes.store.catalog.records import WHOLE, Resource, Run, StageNote, StageState
from rushes.store.catalog.rows import load_indexing_run, load_run, load_unretired_runs
from rushes.store.catalog.schema import attempts, runs, stage_notes, steps, videos

_FALLEN_BACK = "Its earlier result serves meanwhile."


@dataclass(frozen=True)
class Recorded:
    """What recording a step, or stopping a stage, brought about."""

    run: Run  # as it is afterwards
    finished: set[str]  # the stages that are then done with the whole video
    searchable: bool = False  # whether searches have just begun to see it


class Stages:
    def __init__(self, database: Database) -> None:
        self._database = database

    def begin(self, run_ids: Collection[str], stage: str) -> None:
        """Note that a video-wide stage is running."""
        with self._database.writing_runs(run_ids) as connection:
            for run_id in run_ids:
                run = _active_run(connection, run_id, stage)
                if run and stage not in stages_finished(connection, run):
                    lifecycle.write_note(connection, run_id, stage, StageNote(StageState.RUNNING))

    def record(self, run_id: str, stage: str, chunk: int, note: StageNote | None = None) -> Recorded | None:
        """Record a step whose blob is written, and end the run if it was the last. Return None if it is refused."""
        now = self._database.now()
        with self._database.writing_runs([run_id]) as connection:
            run = _active_run(connection, run_id, stage)
            if run is None:
                return None
            step = {"folder": run.folders[stage], "chunk": chunk}
            if connection.execute(select(steps).filter_by(**step)).first() is None:
                connection.execute(insert(steps).values(step))
            if chunk == WHOLE:
                lifecycle.write_note(connection, run_id, stage, note)
                _resolve_fallback(connection, run, stage, run.folders[stage], now)
            searchable = stage == run.recipe.last and lifecycle.serve_first_chunk(connection, run, now)
            return replace(_settle(connection, run_id, now), searchable=searchable)

    def stop(self, run_id: str, stage: str, note: StageNote, dependants: Collection[str]) -> Recorded | None:
        """Record that a stage has failed or is blocked, so that its dependants cannot start. The others go on.

        If an earlier run has a result for the stage, this run takes that over, and the dependants work from it.
        """
        now = self._database.now()
        with self._database.writing_runs([run_id]) as connection:
            run = _active_run(connection, run_id, stage)
            finished = stages_finished(connection, run) if run else set()
            if run is None or stage in finished:
                return None
            if fallback := run.fallbacks.get(stage):
                reason = f"{note.reason} {_FALLEN_BACK}"
                note = replace(note, reason=reason, warnings=fallback.warnings, provisional=True)
                _resolve_fallback(connection, run, stage, fallback.folder, now)
                dependants = ()
            lifecycle.write_note(connection, run_id, stage, note)
            fate = "has failed" if note.state is StageState.FAILED else "is blocked"
            waiting = StageNote(StageState.WAITING, f"It needs {stage}, which {fate}.")
            for dependant in (set(dependants) & set(run.folders)) - finished - run.stopped:
                lifecycle.write_note(connection, run_id, dependant, waiting)
            return _settle(connection, run_id, now)

    def count_attempt(self, run_id: str, stage: str, chunk: int) -> int:
        """Count a failed attempt at a step, and return how many there have been."""
        step = {"run_id": run_id, "stage": stage, "chunk": chunk}
        with self._database.writing_runs([run_id]) as connection:
            count = 1 + (connection.scalar(select(attempts.c["count"]).filter_by(**step)) or 0)
            connection.execute(delete(attempts).filter_by(**step))
            connection.execute(insert(attempts).values(**step, count=count))
            return count

    def with_results(self, video_id: str) -> set[str]:
        """Return the stages that follow the pictures and for which the video holds a result."""
        with self._database.reading() as connection:
            unretired = load_unretired_runs(connection, video_id)
            return set(latest_results(unretired, load_steps(connection, unretired)))

    def take_due_for_recheck(self, limit: int) -> list[str]:
        """Return the ids of videos with a blocked stage that are due a look, and set the time of the next.

        That is after a tenth of the time for which the video has been blocked, so masters on tape cost little.
        """
        now = self._database.now()
        due = select(runs.c.id, runs.c.video_id, runs.c.blocked_since).where(runs.c.recheck <= now)
        with self._database.reading() as connection:
            rows = connection.execute(due.order_by(runs.c.recheck).limit(limit)).all()
        if not rows:
            return []
        with self._database.writing(*(row.video_id for row in rows)) as connection:
            for run_id, _, since in rows:
                still_blocked = update(runs).where(runs.c.id == run_id, runs.c.recheck.is_not(None))
                connection.execute(still_blocked.values(recheck=lifecycle.recheck_time(now, (now - since) / 10)))
        return [row.video_id for row in rows]

    def lacking_model(self, stage: str) -> list[str]:
        """Return the ids of the videos whose run has ended with this stage blocked on its model."""
        query = select(runs.c.video_id).join(stage_notes).where(runs.c.recheck.is_not(None))
        query = query.where(stage_notes.c.stage == stage, stage_notes.c.lacking == Resource.MODEL)
        with self._database.reading() as connection:
            return list(connection.scalars(query.order_by(runs.c.started)))

    def count_by_state(self) -> dict[tuple[str, StageState], int]:
        """Return how many videos have a note of each state for each stage, in their latest run."""
        stage, state = stage_notes.c.stage, stage_notes.c.state
        query = select(stage, state, func.count()).join(videos, videos.c.run_id == stage_notes.c.run_id)
        with self._database.reading() as connection:
            rows = connection.execute(query.group_by(state, stage))
            return {(name, StageState(noted)): count for name, noted, count in rows}


def _active_run(connection: Connection, run_id: str, stage: str) -> Run | None:
    """Return the run, if it is indexing and has not given up on the stage."""
    run = load_indexing_run(connection, run_id)
    return run if run and stage not in run.stopped else None


def _resolve_fallback(connection: Connection, run: Run, stage: str, chosen: str, now: float) -> None:
    """Make `chosen` the stage's folder, whether that is its own or its fallback's, and let the other go."""
    fallbacks = dict(run.fallbacks)
    if fallback := fallbacks.pop(stage, None):
        values = {"folders": {**run.folders, stage: chosen}, "fallbacks": lifecycle.stored_fallbacks(fallbacks)}
        connection.execute(update(runs).where(runs.c.id == run.id).values(values))
        lifecycle.release(connection, run.video_id, [run.folders[stage], fallback.folder], now)


def _settle(connection: Connection, run_id: str, now: float) -> Recorded:
    connection.execute(update(runs).where(runs.c.id == run_id).values(touched=now))
    run = load_run(connection, run_id)
    assert run is not None
    finished = stages_finished(connection, run)
    return Recorded(replace(run, state=lifecycle.end_if_settled(connection, run, finished, now)), finished)
