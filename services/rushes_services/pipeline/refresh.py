"""Makes a stage's results again in place, after an editor has corrected a video's words.

A new run would do that too, but it would also redo whatever else is out of date, or cut short the run in hand.
"""

import logging
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from rushes.errors import ModelError
from rushes.store.catalog.records import WHOLE, Run, State
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.outputs import Outputs
from rushes_services.pipeline.stages import ANNOTATORS, STAGES, WORDS, Stage, downstream
from rushes_services.pipeline.work import Task, Worker
from rushes_services.platform import logs, metrics
from rushes_services.platform.outages import as_outage

T = TypeVar("T")

_log = logging.getLogger(__name__)


def _reads_words(stage: Stage[Any]) -> bool:
    return any(track.has_words for earlier in stage.needs + stage.uses for track in earlier.tracks)


# The stages that follow corrections, by name. An annotator does not, since corrections are laid over what it writes.
REFRESHED = {stage.name: stage for stage in STAGES if _reads_words(stage) and stage not in ANNOTATORS}


def refresh(app: AppContext, stage: Stage[T], worker: Worker[T], video_id: str, checkpoint: Callable[[], None]) -> None:
    """Do a video's pending refresh of a stage, if it has one. If that fails, the reconciler asks for it again."""
    pending = app.catalog.refreshes.begin(video_id, stage.name)
    if pending is None:
        return
    awaited = {name for _, name in app.catalog.refreshes.pending(video_id)}
    if any(earlier.name in awaited for earlier in stage.needs + stage.uses):
        pending = replace(pending, is_enough=False)  # It takes in what it can now, and is done again after its input.
    with logs.about(video_id=video_id):
        try:
            for run in pending.runs:
                _remake(app, stage, worker, run, checkpoint)
        except Exception as error:
            if as_outage(error) and not isinstance(error, ModelError):
                raise
            _log.warning("A correction could not be taken in, and will be tried again.", exc_info=error)
            metrics.REFRESHES.labels(stage.name, "failed").inc()
            return
    if stage is WORDS:
        _rewind_live_run(app, video_id)
    if stage is WORDS and pending.is_enough:
        app.catalog.search_checks.add_corrections(video_id, pending.change)
    if app.catalog.refreshes.finish(pending):
        metrics.REFRESHES.labels(stage.name, "done").inc()
        app.dispatch.refreshes((later, video_id) for later in downstream(stage) if later.name in REFRESHED)


def _rewind_live_run(app: AppContext, video_id: str) -> None:
    """Have a recording's words indexed again from its start. Only the passages that differ are written."""
    recording = app.catalog.recordings.get(video_id)
    run = recording and app.catalog.runs.get(recording.run_id)
    if run and run.state is State.INDEXING:
        app.catalog.findings.rewind(run.id, WORDS.name)
        app.dispatch.tasks([(WORDS, run, WHOLE)])


def _remake(app: AppContext, stage: Stage[T], worker: Worker[T], run: Run, checkpoint: Callable[[], None]) -> None:
    done = app.catalog.runs.stages_done(run, WHOLE)
    if run.info is None or any(needed.name not in done for needed in stage.needs):
        return  # It only keeps an earlier run's result, as a fallback.
    task = Task(run, WHOLE, Outputs(app.blobs, run), checkpoint, frozenset(done))
    for result in worker.process([task]):
        if result.product is not None:
            task.outputs.write(stage, WHOLE, result.product)
    if app.catalog.runs.retired_among([run.id]):  # It may have been swept just before this wrote to it.
        app.catalog.runs.discard(run.id)
