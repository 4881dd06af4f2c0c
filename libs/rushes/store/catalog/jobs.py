"""Records jobs: a training or a rollback, and the scoring that follows. Nothing takes effect until a job's end.

The jobs for one detector run one after another, in the order in which they were asked for.
"""

from collections.abc import Mapping, Sequence

from sqlalchemy import ColumnElement, Connection, delete, insert, select, true, update

from rushes.errors import ConflictError
from rushes.store.catalog import detectors, garbage, schema
from rushes.store.catalog.database import Database
from rushes.store.catalog.history import Editor
from rushes.store.catalog.records import UNFINISHED, Job, JobState
from rushes.store.catalog.rows import to_json
from rushes.store.catalog.schema import jobs
from rushes.text import fold
from rushes.types.detectors import DetectorSummary, Kind

_WAITING = {"step": "Waiting", "progress": 0.0, "attempts": 0}


class Jobs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def start_training(
        self,
        key: str,
        kind: Kind,
        names: Sequence[str],
        editor: Editor,
        *,
        must_be_new: bool = False,
        must_exist: bool = False,
    ) -> Job:
        """Start a job, which takes over the blobs in the key's folder; or return the job that the request has started.

        For `must_be_new` and `must_exist`, a detector that a job is still making exists.
        """
        with self._database.writing() as connection:
            if started := _started_by_request(connection, kind, names, editor):
                return started
            if must_be_new:
                _require_unused(connection, kind, names)
            if must_exist:
                _require_known(connection, kind, names)
            garbage.cancel_deletion(connection, detectors.model_folder(key))
            values = {"kind": kind, "names": list(names), "author": editor.name, "request_id": editor.request_id}
            return self._insert(connection, key, state=JobState.TRAINING, switches={}, **values)

    def start_rollback(self, key: str, kind: Kind, switches: Mapping[str, int], author: str) -> Job:
        """Start a job that gives each named detector a version that it has had."""
        names = list(switches)
        with self._database.writing() as connection:
            detectors.require_idle(connection, kind, names)
            by_folded_name = {fold(name): version for name, version in switches.items()}
            values = {"kind": kind, "names": names, "author": author}
            return self._insert(connection, key, state=JobState.SCORING, switches=by_folded_name, **values)

    def must_wait(self, job: Job) -> bool:
        """Return whether an earlier job for one of the same detectors has yet to end."""
        with self._database.reading() as connection:
            return any(number < job.number for number in detectors.unfinished_jobs(connection, job.kind, job.names))

    def following(self, job: Job) -> list[Job]:
        """Return the unfinished jobs that may have been waiting for this one, oldest first."""
        with self._database.reading() as connection:
            numbers = detectors.unfinished_jobs(connection, job.kind, job.names)
            return _load(connection, jobs.c.number.in_(numbers) & (jobs.c.number > job.number))[::-1]

    def get(self, number: int) -> Job | None:
        with self._database.reading() as connection:
            return next(iter(_load(connection, jobs.c.number == number)), None)

    def page(self, before: int | None, limit: int, *, unfinished: bool) -> list[Job]:
        """Return the jobs before the one of that number, newest first."""
        earlier = jobs.c.number < before if before else true()
        with self._database.reading() as connection:
            return _load(connection, earlier & (jobs.c.state.in_(UNFINISHED) if unfinished else true()), limit)

    def overdue(self, before: float) -> list[Job]:
        """Return the unfinished jobs that nothing has touched since that time, and touch them."""
        is_overdue = jobs.c.state.in_(UNFINISHED) & (jobs.c.touched < before)
        with self._database.writing("jobs") as connection:
            overdue = _load(connection, is_overdue)
            connection.execute(update(jobs).where(is_overdue).values(touched=self._database.now()))
            return overdue[::-1]

    def count_attempt(self, job: Job, change: int = 1) -> bool:
        """Count an attempt. Like the other updates, return whether the job was still in the state the caller knows."""
        with self._database.writing() as connection:
            return self._change(connection, job, attempts=jobs.c.attempts + change)

    def advance(self, job: Job, step: str, progress: float) -> bool:
        with self._database.writing("jobs") as connection:
            return self._change(connection, job, step=step, progress=progress)

    def trained(self, job: Job, encoder: str, summaries: Sequence[DetectorSummary]) -> bool:
        """Record the detectors of a model that is stored. From now on, new chunks are scored with it."""
        switches = {fold(summary.name): job.number for summary in summaries}
        shared = {"version": job.number, "encoder": encoder, "active": False}
        rows = [shared | {"name_folded": fold(summary.name), "summary": to_json(summary)} for summary in summaries]
        with self._database.writing() as connection:
            if is_current := self._change(connection, job, state=JobState.SCORING, switches=switches, **_WAITING):
                connection.execute(insert(schema.detectors), rows)
            return is_current

    def finish(self, job: Job) -> bool:
        """End a job, and swap all of its detectors in at once."""
        with self._database.writing() as connection:
            if is_current := self._change(connection, job, state=JobState.DONE, step="", progress=1.0):
                connection.execute(delete(schema.job_parts).filter_by(job=job.number))
                detectors.switch(connection, job, self._database.now())
            return is_current

    def abandon(self, number: int, state: JobState, error: str = "") -> bool:
        """End a job as failed or cancelled, and forget what it trained. Return whether it was unfinished."""
        with self._database.writing() as connection:
            for job in _load(connection, (jobs.c.number == number) & jobs.c.state.in_(UNFINISHED)):
                self._change(connection, job, state=state, error=error.replace("\0", ""), step="", switches={})
                connection.execute(delete(schema.job_parts).filter_by(job=number))
                connection.execute(delete(schema.detectors).filter_by(version=number))
                garbage.add(connection, self._database.now(), folder=detectors.model_folder(job.key))
                return True
            return False

    def _insert(self, connection: Connection, key: str, **values: object) -> Job:
        now = self._database.now()
        connection.execute(insert(jobs).values(key=key, error="", created=now, touched=now, **_WAITING, **values))
        return _load(connection, jobs.c.key == key)[0]

    def _change(self, connection: Connection, job: Job, **values: object) -> bool:
        unchanged = update(jobs).filter_by(number=job.number, state=job.state)
        return bool(connection.execute(unchanged.values(touched=self._database.now(), **values)).rowcount)


def _started_by_request(connection: Connection, kind: Kind, names: Sequence[str], editor: Editor) -> Job | None:
    """Return the job that the editor's request for these detectors started when it was sent before, if it was."""
    if not editor.request_id:
        return None
    is_same = (jobs.c.request_id == editor.request_id) & (jobs.c.author == editor.name) & (jobs.c.kind == kind)
    folded = set(map(fold, names))
    return next((job for job in _load(connection, is_same) if set(map(fold, job.names)) == folded), None)


def _require_known(connection: Connection, kind: Kind, names: Sequence[str]) -> None:
    for name in names:
        if not detectors.is_known(connection, kind, name):
            raise detectors.unknown_detector(kind, name)


def _require_unused(connection: Connection, kind: Kind, names: Sequence[str]) -> None:
    for name in names:
        if detectors.is_known(connection, kind, name):
            raise ConflictError(f"There is already an {kind} named “{name}”. Choose another name, or replace that one.")


def _load(connection: Connection, condition: ColumnElement[bool], limit: int | None = None) -> list[Job]:
    rows = connection.execute(select(jobs).where(condition).order_by(jobs.c.number.desc()).limit(limit))
    return [
        Job(
            number=row.number,
            key=row.key,
            state=JobState(row.state),
            step=row.step,
            progress=row.progress,
            error=row.error,
            attempts=row.attempts,
            switches=row.switches,
            created=row.created,
            kind=Kind(row.kind),
            author=row.author,
            names=row.names,
        )
        for row in rows
    ]
