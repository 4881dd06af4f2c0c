"""Writes again, from the blobs, the rows that the index lacks of some runs. It decodes nothing."""

import logging
from collections.abc import Callable, Collection, Iterator
from itertools import islice
from typing import Any

from rushes.store.catalog.records import WHOLE, Run
from rushes_services.indexer.framing import FramingIndexer, runs_lacking_framing
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.outputs import Outputs
from rushes_services.pipeline.stages import FRAMING, INDEXER, WORDS, Stage
from rushes_services.pipeline.work import Task, Worker
from rushes_services.platform import logs, metrics
from rushes_services.platform.outages import Stopping

_log = logging.getLogger(__name__)


class Mender:
    """Compares the index with the runs that searches see, whatever their state."""

    def __init__(self, app: AppContext, indexer: Worker[None], words: Worker[None]) -> None:
        self._app = app
        self._catalog = app.catalog
        self._workers: dict[Stage[Any], Worker[None]] = {INDEXER: indexer, WORDS: words, FRAMING: FramingIndexer(app)}
        self.unreadable: set[str] = set()  # the ids of videos that could not be mended

    def mend(self, run_ids: Collection[str], on_gap: Callable[[], None] = lambda: None) -> set[str]:
        """Mend any of these runs that needs it, and return those that were. `on_gap` is called before each write."""
        checks = ((INDEXER, self._lacking_keyframes), (FRAMING, self._lacking_framing), (WORDS, self._lacking_words))
        mended: set[str] = set()
        for stage, check in checks if run_ids else ():
            if lacking := check(run_ids):
                on_gap()
                mended |= self._rewrite(stage, sorted(lacking))
        metrics.MENDED_VIDEOS.inc(len(mended))
        return mended

    def detectors(self) -> set[str]:
        """Return the keys of the models whose scores the index must have of every keyframe."""
        active = {detector.model for detector in self._catalog.detectors.active()}
        return active.intersection(self._app.live_models())

    def checkpoint(self) -> None:
        if self._app.stop.is_set():
            raise Stopping

    def _lacking_keyframes(self, run_ids: Collection[str]) -> set[str]:
        detectors = self.detectors()
        # The catalog is read first, since it is written last.
        expected = self._catalog.videos.indexed_keyframes(self._app.settings.model, run_ids)
        if not expected:
            return set()
        indexed = self._app.index.rows_by_run(expected)
        for key in detectors:
            indexed &= self._app.detections.rows_by_run(key, expected)
        return {run_id for run_id, count in expected.items() if indexed[run_id] < count}

    def _lacking_framing(self, run_ids: Collection[str]) -> set[str]:
        return runs_lacking_framing(self._app, run_ids)

    def _lacking_words(self, run_ids: Collection[str]) -> set[str]:
        expected = self._catalog.videos.indexed_passages(self._app.settings.model, run_ids)
        lacking = self._app.texts.of_other_editions(self._catalog.refreshes.finished_changes(WORDS.name, run_ids))
        if expected:
            indexed = self._app.texts.rows_by_run(expected) + self._app.meanings.rows_by_run(expected)
            lacking |= {run_id for run_id, count in expected.items() if indexed[run_id] < count}
        return lacking

    def _rewrite(self, stage: Stage[Any], run_ids: list[str]) -> set[str]:
        written: set[str] = set()
        tasks = self._tasks(stage, run_ids)
        while batch := list(islice(tasks, stage.batch)):
            # One run whose blobs are missing must not hold back the others.
            failed = [] if self._write(stage, batch) else [task for task in batch if not self._write(stage, [task])]
            written |= {task.run.id for task in batch if task not in failed}
            retired = self._catalog.runs.retired_among({task.run.id for task in batch})
            self.unreadable |= {task.run.video_id for task in failed if task.run.id not in retired}
            for run_id in retired:
                self._catalog.runs.discard(run_id)
        return written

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
        return Task(run, chunk, Outputs(self._app.blobs, run), self.checkpoint, done)
