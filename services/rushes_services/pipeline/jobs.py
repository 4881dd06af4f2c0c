"""Carries one part of each job from the bus to its worker. Whatever goes wrong, the old detectors go on serving."""

import logging
import time
from collections.abc import Callable, Sequence
from functools import partial

from rushes.bus import Message
from rushes.errors import InvalidArgumentError, RushesError
from rushes.store.catalog.records import UNFINISHED, Job, JobState
from rushes.types.detectors import Kind
from rushes.v1.bus_pb2 import JobTask
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.dispatch import parse
from rushes_services.pipeline.teaching import prepare_spec
from rushes_services.platform import logs, metrics
from rushes_services.platform.outages import Stopping, as_outage

Announce = Callable[[str, float], None]  # A step, and how far it has got. It raises if the work should stop.

_MAX_ATTEMPTS = 3
_REPORT_INTERVAL_SECONDS = 0.5

_log = logging.getLogger(__name__)


class _Cancelled(Exception):
    """The job has been cancelled."""


def queue_following(app: AppContext, ended: Job) -> None:
    """Queue the jobs whose turn has come. Their first messages were passed over, since they had to wait."""
    for job in app.catalog.jobs.following(ended):
        if not app.catalog.jobs.must_wait(job):
            app.dispatch.job(job)


class JobRunner:
    """Runs one part of each job. The health check does not wait on it, since one step can take an hour."""

    def __init__(self, kind: Kind, state: JobState, work: Callable[[Job, Announce], None], app: AppContext) -> None:
        """`work` must move the job on to its next state, and be safe to repeat."""
        self._kind, self._state, self._work, self._app = kind, state, work, app
        self._jobs = app.catalog.jobs
        metrics.JOB_TIME.labels(state)
        for outcome in (JobState.DONE, JobState.FAILED):
            metrics.JOBS.labels(outcome)

    def handle(self, messages: Sequence[Message]) -> None:
        for message in messages:
            try:
                number = parse(message, JobTask).job
            except InvalidArgumentError as error:
                self._app.dispatch.set_aside(message, str(error))
                continue
            with logs.about(stage=self._state):
                self._app.outages.wait_out(partial(self._take, number))

    def _take(self, number: int) -> None:
        with self._app.catalog.database.exclusively(f"{self._kind}-{self._state}"):
            job = self._jobs.get(number)
            if job and (job.kind, job.state) == (self._kind, self._state) and not self._jobs.must_wait(job):
                if job.attempts < _MAX_ATTEMPTS:
                    self._attempt(job)
                else:
                    cause = f"Its process died {_MAX_ATTEMPTS} times, perhaps for want of memory."
                    self._fail(job, f"{cause} Give it more, or use fewer labels.")
        job = self._jobs.get(number)
        if job is None or job.kind is not self._kind:
            return
        if job.state not in UNFINISHED:
            queue_following(self._app, job)
        elif (self._state, job.state) == (JobState.TRAINING, JobState.SCORING):
            self._app.dispatch.job(job)

    def _attempt(self, job: Job) -> None:
        """Do the job. The attempt is counted first, since one that runs out of memory has no chance to say so."""
        self._jobs.count_attempt(job)
        try:
            with metrics.JOB_TIME.labels(self._state).time():
                if self._state is JobState.TRAINING:
                    prepare_spec(self._app, job)
                self._work(job, self._announcer(job))
        except _Cancelled:
            _log.info("Job %d was cancelled.", job.number)
        except (Stopping, Exception) as error:
            if isinstance(error, Stopping) or as_outage(error):
                self._jobs.count_attempt(job, -1)
                raise
            if not isinstance(error, RushesError):
                _log.exception("Job %d failed.", job.number)
            what = str(error).partition("\n")[0][:300]
            self._fail(job, str(error) if isinstance(error, RushesError) else f"{type(error).__name__}: {what}")

    def _announcer(self, job: Job) -> Announce:
        last, due = "", 0.0

        def announce(step: str, progress: float) -> None:
            nonlocal last, due
            if self._app.stop.is_set():
                raise Stopping
            if step != last or time.monotonic() > due:
                last, due = step, time.monotonic() + _REPORT_INTERVAL_SECONDS
                if not self._jobs.advance(job, step, progress):
                    raise _Cancelled

        return announce

    def _fail(self, job: Job, reason: str) -> None:
        if self._jobs.abandon(job.number, JobState.FAILED, reason):
            _log.warning("Job %d failed: %s", job.number, reason)
            metrics.JOBS.labels(JobState.FAILED).inc()
