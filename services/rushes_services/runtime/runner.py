"""Carries one stage's tasks from the bus to its worker, and owns joins, retries, idempotence and metrics.

For each message:

1. The run is failed, finished, deleted or superseded: acknowledge.
2. An input is not recorded yet: acknowledge. Producers record before they publish, so another will come.
3. The step is not recorded: compute it, write its blob, and record it if the run is still wanted.
4. Publish downstream, even if 3 was skipped: the last worker may have died just before this.
5. Acknowledge, by returning.
"""

import logging
from collections.abc import Sequence
from functools import partial
from typing import Generic, TypeVar

from rushes.bus import Message
from rushes.errors import InvalidArgumentError
from rushes.store.catalog.records import WHOLE, Lane, Run, State
from rushes.store.catalog.runs import Recorded
from rushes.v1.bus_pb2 import StageTask
from rushes_services.runtime import logs, metrics
from rushes_services.runtime.dispatch import parse
from rushes_services.runtime.faults import as_outage
from rushes_services.runtime.outputs import Outputs
from rushes_services.runtime.parts import Parts
from rushes_services.runtime.topology import Stage, downstream
from rushes_services.runtime.work import Result, Task, Worker

T = TypeVar("T")

ATTEMPTS = 3

_log = logging.getLogger(__name__)


class Runner(Generic[T]):
    def __init__(self, stage: Stage[T], lane: Lane, worker: Worker[T], parts: Parts) -> None:
        self._stage = stage
        self._lane = lane
        self._worker = worker
        self._parts = parts
        self._runs = parts.catalog.runs
        self._checkpoint = partial(parts.pace.checkpoint, lane)
        metrics.expect(stage.name, lane)

    def handle(self, messages: Sequence[Message]) -> None:
        with self._parts.pace.working(self._lane), logs.about(stage=self._stage.name):
            self._parts.outages.wait_out(lambda: self._handle(messages), self._checkpoint)

    def _handle(self, messages: Sequence[Message]) -> None:
        self._checkpoint()
        fresh, repeated = [], []
        for run_id, chunk in dict.fromkeys(filter(None, map(self._read, messages))):
            if run := self._wanted(run_id):
                done = self._runs.stages_done(run, chunk)
                task = Task(run, chunk, Outputs(self._parts.blobs, run), self._checkpoint)
                if self._stage.name in done:
                    repeated.append(task)
                elif self._stage.can_start(run, done):
                    fresh.append(task)
        self._attempt(fresh)
        for task in repeated:
            chunks = self._runs.chunks_done(task.run, self._stage.name) if task.chunk == WHOLE else {task.chunk}
            self._publish(task.run, sorted(chunks))

    def _read(self, message: Message) -> tuple[str, int] | None:
        try:
            task = parse(message, StageTask)
            if not task.run_id.isalnum() or (task.chunk == WHOLE) != (self._stage.scope == "video"):
                raise InvalidArgumentError(f"It names no run, or no chunk that {self._stage.name} takes.")
        except InvalidArgumentError as error:
            self._parts.dispatch.set_aside(message, str(error))
            return None
        return task.run_id, task.chunk

    def _wanted(self, run_id: str) -> Run | None:
        run = self._runs.get(run_id)
        if run is None:
            _log.warning("A task names run %s, which is not in the catalog. Do all services share one?", run_id[:40])
        elif run.state is State.RETIRED:  # A worker may have written to it after it was swept.
            self._runs.discard(run_id)
        return run if run and run.state is State.INDEXING and self._stage.name in run.folders else None

    def _attempt(self, tasks: list[Task]) -> None:
        """Ends with each task's step recorded, or its run no longer indexing."""
        if not tasks:
            return
        remaining = list(tasks)
        with logs.about(video_id=",".join(dict.fromkeys(task.run.video_id for task in tasks))):
            try:
                with metrics.STAGE_TIME.labels(self._stage.name).time():
                    self._compute(remaining)
                metrics.BATCH_SIZE.labels(self._stage.name).observe(len(tasks))
            except Exception as error:
                if as_outage(error):
                    raise
                if len(tasks) == 1:  # In a batch nobody is to blame yet; each now tries alone.
                    self._blame(tasks[0], error)
        for task in remaining:
            if self._wanted(task.run.id):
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
        run, chunk = result.task.run, result.task.chunk if result.chunk is None else result.chunk
        if result.product is not None:
            result.task.outputs.write(self._stage, chunk, result.product)
        recorded = self._runs.record(run.id, self._stage.name, chunk)
        if recorded:
            self._publish(run, [chunk])
            self._report(run, recorded)
        return recorded is not None

    def _publish(self, run: Run, chunks: Sequence[int]) -> None:
        tasks = []
        for stage in (stage for stage in downstream(self._stage) if stage.name in run.folders):
            if stage.scope == "chunk":
                tasks += [(stage, run, chunk) for chunk in chunks if chunk != WHOLE]
            elif stage.can_start(run, self._runs.stages_done(run, WHOLE)):
                tasks.append((stage, run, WHOLE))
        self._parts.dispatch.tasks(tasks)

    def _blame(self, task: Task, error: Exception) -> None:
        stage = self._stage.name
        if not self._wanted(task.run.id):  # Its inputs were swept from under it.
            return
        if isinstance(error, InvalidArgumentError):
            reason, cause = str(error), "bad_input"
        elif self._runs.count_attempt(task.run.id, stage, task.chunk) < ATTEMPTS:
            _log.warning("An attempt failed, and will be made again.", exc_info=error)
            metrics.RETRIES.labels(stage).inc()
            return
        else:
            what = str(error).partition("\n")[0][:300] or type(error).__name__
            reason = f"{stage} failed {ATTEMPTS} times ({what}). Run `rushes retry`; if it fails again, report it."
            cause = "attempts"
        if self._stage.name in task.run.recipe.finishing:
            reason = f"it was indexed, but the {stage} stage could not finish: {reason}"
        if self._runs.fail(task.run.id, reason):
            _log.warning("Failed: %s", reason)
            metrics.FAILURES.labels(stage, cause).inc()

    def _report(self, run: Run, recorded: Recorded) -> None:
        with logs.about(video_id=run.video_id):
            _log.debug("Recorded a step.")
            if recorded.searchable:
                metrics.TIME_TO_SEARCHABLE.labels(run.lane).observe(self._parts.catalog.database.now() - run.started)
                _log.info("Searchable.")
            if recorded.completed and recorded.completed.facts:
                metrics.VIDEO_SECONDS.labels(run.lane).inc(recorded.completed.facts.duration)
                _log.info("Complete.")
