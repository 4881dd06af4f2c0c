"""Restarts blocked stages once the master or the model that they wait for is back."""

from typing import Any

from rushes.errors import MediaAwayError, NotFoundError, UnavailableError
from rushes.store.catalog.records import Lane, Resource, Video
from rushes_services.pipeline import restarts
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.stages import STAGES, Stage

_BATCH_SIZE = 200  # videos


class Unblocker:
    """Polls for what blocked stages need.

    It runs in the api, which reaches every master and is never scaled to zero.
    """

    def __init__(self, app: AppContext) -> None:
        self._app = app

    def poll(self) -> None:
        catalog = self._app.catalog
        lacking_model: dict[Stage[Any], Lane] = {}
        while not self._app.stop.is_set():
            video_ids = catalog.stages.take_due_for_recheck(_BATCH_SIZE)
            for video in catalog.videos.get_many(video_ids):
                lacking = video.run.lacking
                if Resource.MASTER in lacking.values() and self._has_master(video):
                    restarts.unblock(self._app, video)
                else:
                    blocked = [stage for stage in STAGES if lacking.get(stage.name) is Resource.MODEL]
                    lacking_model |= dict.fromkeys(blocked, video.run.lane)
            if len(video_ids) < _BATCH_SIZE:
                break
        for stage, lane in lacking_model.items():
            self._app.dispatch.look_for_model(stage, lane)

    def _has_master(self, video: Video) -> bool:
        try:
            with self._app.masters.for_task(video.id):
                return True
        except (MediaAwayError, NotFoundError, UnavailableError):
            return False
