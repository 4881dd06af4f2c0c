"""Shares the scoring of the whole library among all the replicas of a service, and adds up their progress."""

import logging
import math
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import partial

from rushes.bus import Message
from rushes.errors import InvalidArgumentError
from rushes.store.catalog.job_parts import Part
from rushes.store.catalog.records import Job, JobState, Run
from rushes.types.detectors import Kind
from rushes.v1.bus_pb2 import JobTask
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.dispatch import parse
from rushes_services.pipeline.jobs import Announce
from rushes_services.platform import metrics
from rushes_services.platform.outages import Stopping, as_outage

Report = Callable[[float], None]  # how far some work has got, from 0 to 1. It raises if the work should stop.
ScoreRuns = Callable[[str, list[Run], Report], None]  # given a model's key. It must be safe to repeat.

VIDEOS_IN_A_PART = 500

_REPORT_INTERVAL_SECONDS = 0.5
_ALL_BUT_DONE = 0.999

_log = logging.getLogger(__name__)


class _NotWanted(Exception):
    """The part's job has ended, or another worker has done the part."""


class SharedScoring:
    """Scores every run that is embedded by the time that its part is taken.

    That leaves no gap: the job's models were live before it began, so the pipeline scores any later run with them.
    """

    def __init__(self, app: AppContext, kind: Kind, step: str, score: ScoreRuns) -> None:
        """`step` is what people are shown beside the progress."""
        self._app = app
        self._parts = app.catalog.job_parts
        self._kind = kind
        self._step = step
        self._score = score

    def lead(self, job: Job, announce: Announce) -> None:
        """Ask for help, take parts until all are done, and swap the job's detectors in."""
        app = self._app
        live = app.catalog.detectors_of(self._kind).live_models(app.settings.model)
        count = max(math.ceil(app.catalog.activity.rough_size() / VIDEOS_IN_A_PART), 1)
        left = self._parts.lead(job.number, models_of(app, job, live), count)
        app.dispatch.job_parts(job, left - 1)

        def on_progress() -> None:
            announce(self._step, self._parts.progress(job.number))

        while self._parts.progress(job.number) < 1:
            on_progress()
            if part := self._parts.take(job.number, as_leader=True):
                self._do(part, on_progress)
            else:
                app.stop.wait(_REPORT_INTERVAL_SECONDS)
        finish(app, job)

    def help(self, messages: Sequence[Message]) -> None:
        """Do a part for each message. One that fails is left to the leader, which fails the job if it fails again."""
        for message in messages:
            try:
                job = parse(message, JobTask).job
            except InvalidArgumentError as error:
                self._app.dispatch.set_aside(message, str(error))
            else:
                self._app.outages.wait_out(partial(self._help, job))

    def _help(self, job: int) -> None:
        part = self._parts.take(job, as_leader=False)
        try:
            if part:
                self._do(part, on_progress=lambda: None)
        except Exception as error:
            if as_outage(error):
                raise
            _log.warning("A part of job %d failed, and is left to another worker.", job, exc_info=error)

    def _do(self, part: Part, on_progress: Callable[[], None]) -> None:
        due = 0.0

        def report(share: float) -> None:
            nonlocal due
            if self._app.stop.is_set():
                raise Stopping
            if time.monotonic() > due:
                due = time.monotonic() + _REPORT_INTERVAL_SECONDS
                if not self._parts.advance(part, min(share, _ALL_BUT_DONE)):
                    raise _NotWanted
                on_progress()

        try:
            self._score(part.model, list(self._runs(part)), report)
        except _NotWanted:
            return
        except (Exception, Stopping):
            with suppress(Exception):  # Its lease runs out in any case.
                self._parts.give_up(part)
            raise
        self._parts.advance(part, 1)
        metrics.SCORED_PARTS.inc()

    def _runs(self, part: Part) -> Iterator[Run]:
        after, model = part.after, self._app.settings.model
        while page := self._app.catalog.runs.unretired(model, after, VIDEOS_IN_A_PART, part.through):
            yield from page
            after = page[-1].id


def models_of(app: AppContext, job: Job, live: Collection[str]) -> list[str]:
    """Return the keys of the live models that a job switches to."""
    trainings = filter(None, map(app.catalog.jobs.get, sorted(set(job.switches.values()))))
    return [training.key for training in trainings if training.key in live]


def finish(app: AppContext, job: Job) -> None:
    """Swap a job's detectors in."""
    if app.catalog.jobs.finish(job):
        metrics.JOBS.labels(JobState.DONE).inc()
