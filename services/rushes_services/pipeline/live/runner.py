"""Gives a stage its turns at recordings. A message only says which to look at, so any number of them are as one."""

import logging
from collections.abc import Sequence
from functools import partial
from typing import Any

from rushes.bus import Message
from rushes.errors import InvalidArgumentError, ModelError
from rushes.store.catalog.records import WHOLE, Lane, Run, StageNote, StageState, State
from rushes.v1.bus_pb2 import StageTask
from rushes_services.pipeline import notes
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.dispatch import parse
from rushes_services.pipeline.live.work import Follower, OvertakenError, Turn
from rushes_services.pipeline.stages import Stage
from rushes_services.platform import logs, metrics
from rushes_services.platform.outages import as_outage

_log = logging.getLogger(__name__)


class LiveRunner:
    BATCH = 256

    def __init__(self, stage: Stage[Any], follower: Follower, app: AppContext) -> None:
        self._stage, self._follower, self._app = stage, follower, app
        self._checkpoint = partial(app.work_tracker.checkpoint, Lane.LIVE)
        metrics.LIVE_TURN_TIME.labels(stage.name)

    def handle(self, messages: Sequence[Message]) -> None:
        with self._app.work_tracker.working(Lane.LIVE), logs.about(stage=self._stage.name):
            for run_id in dict.fromkeys(map(self._run_id, messages)):
                self._app.outages.wait_out(partial(self._take_turn, run_id), self._checkpoint)

    def _run_id(self, message: Message) -> str:
        try:
            run_id = parse(message, StageTask).run_id
            if not run_id.isalnum():
                raise InvalidArgumentError("It names no run.")
        except InvalidArgumentError as error:
            self._app.dispatch.set_aside(message, str(error))
            return ""
        return run_id

    def _take_turn(self, run_id: str) -> None:
        catalog, name = self._app.catalog, self._stage.name
        run = catalog.runs.get(run_id)
        if not (run and run.is_live and run.state is State.INDEXING and run.info):
            return
        recording = catalog.recordings.get(run.video_id)
        if recording is None or recording.run_id != run.id or name not in run.folders.keys() - run.stopped:
            return
        turn = Turn(run, run.info, recording, catalog.findings.cursors(run.id), self._checkpoint, catalog.findings)
        with logs.about(video_id=run.video_id):
            has_moved = self._follow(turn)
        if has_moved:
            self._app.dispatch.wake(run, self._stage)
            self._app.dispatch.tasks([(self._stage, run, WHOLE)])  # There may be more. Others have their turn first.

    def _follow(self, turn: Turn) -> bool:
        try:
            with metrics.LIVE_TURN_TIME.labels(self._stage.name).time():
                return self._follower.follow(turn)
        except OvertakenError:
            self._app.catalog.runs.discard(
                turn.run.id
            )  # If it was retired, this turn may have written after the sweep.
        except Exception as error:
            if as_outage(error) and not isinstance(error, ModelError):
                raise
            self._stop(turn.run, error)
        return False

    def _stop(self, run: Run, error: Exception) -> None:
        """Record that the stage has failed or is blocked. The recording goes on, and the stage is soon tried again."""
        name, cause = self._stage.name, str(error).partition("\n")[0][:300] or type(error).__name__
        note = notes.blocked(error) or StageNote(StageState.FAILED, f"{name} failed ({cause}), and will try again.")
        if self._app.catalog.stages.stop(run.id, name, note, ()):
            _log.warning("%s", note.reason, exc_info=note.state is StageState.FAILED)
            metrics.RETRIES.labels(name).inc()
        else:
            self._app.catalog.runs.discard(run.id)
