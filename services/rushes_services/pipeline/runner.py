"""Carries one stage's tasks from the bus to its worker, and owns joins, retries, idempotence and metrics.

For each message:

1. The run has ended, or has been deleted or superseded: acknowledge.
2. An input is not recorded yet: acknowledge. Producers record before they publish, so another will come.
3. The step is not recorded: compute it, write its blob, and record it if the run is still wanted. If that cannot be
   done, record that the stage has failed or is blocked.
4. Publish downstream, even if 3 was skipped: the last worker may have died just before this.
5. Acknowledge, by returning.
"""

import logging
from collections.abc import Sequence
from functools import partial
from typing import Generic, TypeVar

from rushes.bus import Message
from rushes.errors import InvalidArgumentError, ModelError
from rushes.store.catalog.records import WHOLE, Lane, Run, StageNote, StageState, State
from rushes.store.catalog.stages import Recorded
from rushes.v1.bus_pb2 import StageTask
from rushes_services.pipeline import notes, restarts
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.dispatch import parse
from rushes_services.pipeline.outputs import Outputs
from rushes_services.pipeline.products import Annotations
from rushes_services.pipeline.refresh import REFRESHED, refresh
from rushes_services.pipeline.stages import ANNOTATORS, Stage, dependants, downstream
from rushes_services.pipeline.work import LoadsModel, Result, Task, Worker
from rushes_services.platform import logs, metrics
from rushes_services.platform.outages import as_outage

T = TypeVar("T")

_MAX_ATTEMPTS = 3
_LONG_TASK_SECONDS = 60

_log = logging.getLogger(__name__)


class Runner(Generic[T]):
    def __init__(self, stage: Stage[T], lane: Lane, worker: Worker[T], app: AppContext) -> None:
        self._stage = stage
        self._lane = lane
        self._worker = worker
        self._app = app
        self._runs = app.catalog.runs
        self._stages = app.catalog.stages
        self._checkpoint = partial(app.work_tracker.checkpoint, lane)
        metrics.expect(stage.name, lane)
        for track in stage.tracks if stage in ANNOTATORS else ():
            metrics.LINES.labels(track.name)
        for outcome in ("done", "failed") if stage.name in REFRESHED else ():
            metrics.REFRESHES.labels(stage.name, outcome)

    def handle(self, messages: Sequence[Message]) -> None:
        with self._app.work_tracker.working(self._lane), logs.about(stage=self._stage.name):
            self._app.outages.wait_out(lambda: self._handle(messages), self._checkpoint)

    def _handle(self, messages: Sequence[Message]) -> None:
        self._checkpoint()
        name = self._stage.name
        checkpoint = partial(self._note_progress, self._app.catalog.database.now())
        fresh, repeated = [], []
        asked = [task for task in map(self._read, messages) if task]
        if any(task.look_for_model for task in asked):
            self._look_for_model()
        for video_id in dict.fromkeys(task.refresh_video_id for task in asked if task.refresh_video_id):
            refresh(self._app, self._stage, self._worker, video_id, checkpoint)
        for run_id, chunk in dict.fromkeys((task.run_id, task.chunk) for task in asked if task.run_id):
            run = self._find(run_id)
            if run is None or run.state is not State.INDEXING or name not in run.folders:
                continue
            done = self._runs.stages_done(run, chunk)
            task = Task(run, chunk, Outputs(self._app.blobs, run), checkpoint, frozenset(done))
            if name in done or name in run.stopped:
                repeated.append(task)
            elif self._stage.can_start(run, done):
                fresh.append(task)
        if fresh and self._stage.scope == "video":
            self._stages.begin([task.run.id for task in fresh], name)
        self._attempt(fresh)
        for task in repeated:
            if name in task.run.stopped and task.chunk != WHOLE:
                continue  # Each of its chunks would publish the same again. The reconciler sends what a crash lost.
            chunks = self._runs.chunks_done(task.run, name) if task.chunk == WHOLE else {task.chunk}
            self._publish(task.run, sorted(chunks), self._runs.stages_done(task.run, WHOLE))

    def _note_progress(self, started: float) -> None:
        """Pass a worker's checkpoint. It counts only in a long task, not in one that an outage keeps restarting."""
        if self._app.catalog.database.now() - started > _LONG_TASK_SECONDS:
            metrics.CHECKPOINTS.labels(self._stage.name).inc()
        self._checkpoint()

    def _read(self, message: Message) -> StageTask | None:
        try:
            task = parse(message, StageTask)
            names_a_step = task.run_id.isalnum() and (task.chunk == WHOLE) == (self._stage.scope == "video")
            names_a_refresh = task.refresh_video_id.isalnum() and not task.run_id
            if not (names_a_step or names_a_refresh or task == StageTask(look_for_model=True)):
                raise InvalidArgumentError(f"It names no run, or no chunk that {self._stage.name} takes.")
        except InvalidArgumentError as error:
            self._app.dispatch.set_aside(message, str(error))
            return None
        return task

    def _find(self, run_id: str) -> Run | None:
        run = self._runs.get(run_id)
        if run is None:
            _log.warning("A task names run %s, which is not in the catalog. Do all services share one?", run_id[:40])
        elif run.state is State.RETIRED:  # A worker may have written to it after it was swept.
            self._runs.discard(run_id)
        return run

    def _is_wanted(self, task: Task) -> bool:
        """Return whether the task is still to be done. After a rebalance, another worker may have done it."""
        run = self._find(task.run.id)
        if run is None or run.state is not State.INDEXING:
            return False
        return self._stage.name not in run.stopped | self._runs.stages_done(run, task.chunk)

    def _look_for_model(self) -> None:
        """Only this stage's own process can tell whether its model is back. If so, every video that waits goes on."""
        try:
            if isinstance(self._worker, LoadsModel):
                self._worker.load_model()
        except ModelError as error:
            _log.warning("Still blocked. %s", error)
            metrics.OUTAGES.labels(error.reason).inc()
            return
        for video_id in self._stages.lacking_model(self._stage.name):
            self._checkpoint()
            for video in self._app.catalog.videos.get_many([video_id]):
                restarts.unblock(self._app, video)

    def _attempt(self, tasks: list[Task]) -> None:
        """End with each task's step recorded, or its stage stopped, or its run no longer indexing."""
        if not tasks:
            return
        remaining = list(tasks)
        with logs.about(video_id=",".join(dict.fromkeys(task.run.video_id for task in tasks))):
            try:
                with metrics.STAGE_TIME.labels(self._stage.name).time():
                    self._compute(remaining)
                metrics.BATCH_SIZE.labels(self._stage.name).observe(len(tasks))
            except Exception as error:
                if as_outage(error) and not isinstance(error, ModelError):
                    raise
                if len(tasks) == 1:  # In a batch nobody is to blame yet; each now tries alone.
                    self._blame(tasks[0], error)
        for task in remaining:
            if self._is_wanted(task):
                self._attempt([task])

    def _compute(self, remaining: list[Task]) -> None:
        for result in self._worker.process(list(remaining)):
            if not self._keep(result):
                return
            if result.chunk is None:
                remaining.remove(result.task)
        if remaining:
            raise RuntimeError("the worker gave no result")

    def _keep(self, result: Result[T]) -> bool:
        task = result.task
        chunk = task.chunk if result.chunk is None else result.chunk
        if isinstance(result.product, Annotations):
            assert task.run.info is not None
            result.product.check(self._stage.tracks, task.run.info.duration)
            for track in result.product.tracks:
                metrics.LINES.labels(track.name).inc(len(track.annotations))
        if result.product is not None:
            task.outputs.write(self._stage, chunk, result.product)
        recorded = self._stages.record(task.run.id, self._stage.name, chunk, notes.finished(self._stage, result))
        if recorded:
            self._publish(recorded.run, [chunk], recorded.finished)
            self._report(recorded)
        return recorded is not None

    def _publish(self, run: Run, chunks: Sequence[int], finished: set[str]) -> None:
        """Publish the steps that follow some chunks. A stage that stops after this publishes what waited for it."""
        tasks = []
        for stage in downstream(self._stage):
            if stage.scope == "chunk":
                tasks += [(stage, run, chunk) for chunk in chunks if chunk != WHOLE]
            elif stage.can_start(run, finished):
                tasks.append((stage, run, WHOLE))
        self._app.dispatch.tasks(tasks)
        if run.is_live:
            self._app.dispatch.wake(run, self._stage)

    def _blame(self, task: Task, error: Exception) -> None:
        stage = self._stage.name
        if not self._is_wanted(task):  # Its inputs were swept from under it.
            return
        if note := notes.blocked(error):
            if self._stop(task, note) and isinstance(error, ModelError):
                metrics.OUTAGES.labels(error.reason).inc()
            return
        if isinstance(error, InvalidArgumentError):
            reason, cause = str(error), "bad_input"
        elif self._stages.count_attempt(task.run.id, stage, task.chunk) < _MAX_ATTEMPTS:
            _log.warning("An attempt failed, and will be made again.", exc_info=error)
            metrics.RETRIES.labels(stage).inc()
            return
        else:
            what = str(error).partition("\n")[0][:300] or type(error).__name__
            reason = f"{stage} failed {_MAX_ATTEMPTS} times ({what}). Retry it; if it fails again, report it."
            cause = "attempts"
        if self._stop(task, StageNote(StageState.FAILED, reason)):
            metrics.FAILURES.labels(stage, cause).inc()

    def _stop(self, task: Task, note: StageNote) -> bool:
        """Give up on the stage, and start those that only waited for it. Return whether the run was still wanted."""
        held_back = () if task.run.is_live else dependants(self._stage)  # A live run's stage is soon tried again.
        recorded = self._stages.stop(task.run.id, self._stage.name, note, held_back)
        if recorded is None:
            return False
        _log.warning("%s: %s", note.state.title(), note.reason)
        if recorded.run.state is State.INDEXING:
            self._app.dispatch.resume(recorded.run)
        self._report(recorded)
        return True

    def _report(self, recorded: Recorded) -> None:
        run = recorded.run
        with logs.about(video_id=run.video_id):
            _log.debug("Recorded a step.")
            if recorded.searchable:
                metrics.TIME_TO_SEARCHABLE.labels(run.lane).observe(self._app.catalog.database.now() - run.started)
                _log.info("Searchable.")
            if run.state in (State.READY, State.PARTIAL) and run.info:
                metrics.VIDEO_SECONDS.labels(run.lane).inc(run.info.duration)
                _log.info("Complete.")
