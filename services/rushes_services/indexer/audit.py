"""Writes again the rows that the index has lost, or never had because it was restored from a backup."""

import logging
from collections.abc import Iterator
from itertools import islice
from typing import Any

from rushes.store.catalog.records import WHOLE, Run
from rushes_services.indexer.framing import FramingIndexer, runs_lacking_framing
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.outputs import Outputs
from rushes_services.pipeline.stages import FRAMING, INDEXER, WORDS, Stage
from rushes_services.pipeline.work import Task, Worker
from rushes_services.platform import logs
from rushes_services.platform.outages import Stopping

_log = logging.getLogger(__name__)

_EVERY_SECONDS = 3600


class Audit:
    """Compares the index with the runs that searches see, whatever their state, and mends it from the blobs."""

    def __init__(self, app: AppContext, indexer: Worker[None], words: Worker[None]) -> None:
        self._app = app
        self._catalog = app.catalog
        self._workers: dict[Stage[Any], Worker[None]] = {INDEXER: indexer, WORDS: words}
        self._workers[FRAMING] = FramingIndexer(app)
        self._due = 0.0

    def run_if_due(self) -> None:
        """Audit at the start and then hourly, and whenever the whole index has gone."""
        now = self._catalog.database.now()
        if not self._app.index.exists() or now >= self._due:
            self._rewrite(INDEXER, self._lacking_keyframes())
            self._rewrite(FRAMING, runs_lacking_framing(self._app))
            self._rewrite(WORDS, self._lacking_passages())
            self._rewrite(WORDS, self._lacking_corrections())
            self._due = now + _EVERY_SECONDS

    def _lacking_keyframes(self) -> list[str]:
        active = {detector.model for detector in self._catalog.detectors.active()}
        serving_models = active.intersection(self._app.live_models())
        expected = self._catalog.videos.indexed_keyframes(self._app.settings.model)  # first, as it is written last
        if not expected:
            return []
        indexed = self._app.index.rows_by_run()
        for key in serving_models:
            indexed &= self._app.detections.rows_by_run(key)
        return [run_id for run_id, count in expected.items() if indexed[run_id] < count]

    def _lacking_passages(self) -> list[str]:
        expected = self._catalog.videos.indexed_passages(self._app.settings.model)
        if not expected:
            return []
        indexed = self._app.texts.rows_by_run() + self._app.meanings.rows_by_run()
        return [run_id for run_id, count in expected.items() if indexed[run_id] < count]

    def _lacking_corrections(self) -> list[str]:
        return sorted(self._app.texts.of_other_editions(self._catalog.refreshes.finished_changes(WORDS.name)))

    def _rewrite(self, stage: Stage[Any], run_ids: list[str]) -> None:
        tasks = self._tasks(stage, run_ids)
        while batch := list(islice(tasks, stage.batch)):
            if not self._write(stage, batch):  # One run whose blobs are missing must not hold back the others.
                for task in batch:
                    self._write(stage, [task])
            for run_id in self._catalog.runs.retired_among({task.run.id for task in batch}):
                self._catalog.runs.discard(run_id)

    def _write(self, stage: Stage[Any], tasks: list[Task]) -> bool:
        try:
            list(self._workers[stage].process(tasks))
        except FileNotFoundError as error:
            _log.warning("Rows cannot be written again, since a blob is missing: %s", error)
            return False
        return True

    def _tasks(self, stage: Stage[Any], run_ids: list[str]) -> Iterator[Task]:
        for run in filter(None, map(self._catalog.runs.get, run_ids)):
            with logs.about(video_id=run.video_id):
                _log.warning("The index lacks some of its rows, which will be written again.")
            if run.info is None:  # It has just been retired.
                continue
            if stage.scope == "video":
                yield self._task(run, WHOLE, frozenset(self._catalog.runs.stages_done(run, WHOLE)))
            else:
                chunks = sorted(self._catalog.runs.chunks_done(run, stage.name))
                yield from (self._task(run, chunk, frozenset()) for chunk in chunks)

    def _task(self, run: Run, chunk: int, done: frozenset[str]) -> Task:
        return Task(run, chunk, Outputs(self._app.blobs, run), self._checkpoint, done)

    def _checkpoint(self) -> None:
        if self._app.stop.is_set():
            raise Stopping
