"""Labels the camera's movements, from the grey frames that decode has set aside."""

from collections.abc import Iterator, Sequence
from contextlib import closing

from rushes.errors import MediaAwayError
from rushes.features.framing.global_motion import SIDE
from rushes.features.framing.movement import movements
from rushes.types.annotations import Track
from rushes.types.arrays import Pixels
from rushes.types.framing import MOVEMENT_TRACK
from rushes_services.peers.frames import samples_of
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.products import Annotations
from rushes_services.pipeline.shots import shots_of
from rushes_services.pipeline.stages import MOVEMENT
from rushes_services.pipeline.work import Result, Task

_MIN_SECONDS = 1.0  # A photo, or a video that is shorter than this, has too few frames to be worth reading.


class MovementWorker:
    def __init__(self, app: AppContext) -> None:
        self._app = app

    def process(self, tasks: Sequence[Task]) -> Iterator[Result[Annotations]]:
        return map(self._follow, tasks)

    def _follow(self, task: Task) -> Result[Annotations]:
        """Label a video. While its master is away, an earlier run's labels stand in, or else it has no such track."""
        shots = list(shots_of(self._app, task.run))
        try:
            track = Track(MOVEMENT_TRACK, tuple(movements(self._frames(task), shots)))
        except MediaAwayError as error:
            if MOVEMENT.name in task.run.fallbacks:
                raise
            return Result(task, Annotations(), stands_in_for=error)
        return Result(task, Annotations((track,)))

    def _frames(self, task: Task) -> Iterator[tuple[float, Pixels]]:
        assert task.run.info is not None
        if task.run.info.duration < _MIN_SECONDS:
            return
        with closing(samples_of(self._app, task.run, SIDE)) as frames:
            for frame in frames:
                task.checkpoint()
                yield frame
