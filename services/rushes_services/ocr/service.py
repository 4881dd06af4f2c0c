from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing

import grpc

from rushes.errors import MediaAwayError
from rushes.segment.shots import Shot
from rushes.types.annotations import Track, TrackName
from rushes.types.arrays import Pixels
from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes.words.screen.reader import TextReader
from rushes.words.screen.roles import annotate
from rushes.words.screen.tracking import TextTracker
from rushes_services.ocr.following import ScreenFollower
from rushes_services.ocr.tracks import display_scale, screen_tracks
from rushes_services.peers import frames
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.products import Annotations
from rushes_services.pipeline.samples import RATE, SIDE, grey
from rushes_services.pipeline.service import Lazy, PeriodicTask, Service
from rushes_services.pipeline.shots import shots_of
from rushes_services.pipeline.stages import OCR
from rushes_services.pipeline.work import Result, Task
from rushes_services.platform import metrics
from rushes_services.wire import annotations
from rushes_services.wire.photos import photo


class Ocr(stages_pb2_grpc.OcrServicer):
    def __init__(self, app: AppContext) -> None:
        self._app, self.reader = app, Lazy(TextReader)

    def process(self, tasks: Sequence[Task]) -> Iterator[Result[Annotations]]:
        return map(self._read, tasks)

    def ReadImage(self, request: stages_pb2.ReadImageRequest, _: grpc.ServicerContext) -> stages_pb2.LinesResponse:
        tracker = TextTracker(self.reader(), [0])
        picture = photo(request.image)
        tracker.push(0, picture.grey(SIDE))
        blocks = annotate(tracker.finish(0), scale=display_scale(tracker, picture.info))
        return stages_pb2.LinesResponse(lines=annotations.lines([Track(TrackName.SCREEN, tuple(blocks))]))

    def _read(self, task: Task) -> Result[Annotations]:
        """Read a video's text. While the master is away, an earlier run's stands in, or else the keyframes'."""
        run = task.run
        shots = list(shots_of(self._app, run))
        try:
            with closing(frames.samples_of(self._app, run)) as pictures:
                return Result(task, self._follow(task, pictures, shots))
        except MediaAwayError as error:
            if OCR.name in run.fallbacks:
                raise
            stills = ((time, grey(task.outputs.read_keyframe(time))) for time in _keyframes(shots))
            return Result(task, self._follow(task, stills, shots), stands_in_for=error)

    def _follow(self, task: Task, pictures: Iterable[tuple[float, Pixels]], shots: Sequence[Shot]) -> Annotations:
        info = task.run.info
        assert info is not None
        # The frame nearest a keyframe is up to half a step before it.
        tracker = TextTracker(self.reader(), (time - 0.5 / RATE for time in _keyframes(shots)))
        for time, picture in pictures:
            task.checkpoint()
            metrics.OCR_FRAMES.inc(tracker.push(time, picture))
        lines = tracker.finish(info.duration)
        return Annotations(screen_tracks(annotate(lines, [shot.start for shot in shots], display_scale(tracker, info))))


def _keyframes(shots: Sequence[Shot]) -> list[float]:
    return [time for shot in shots for time in shot.keyframes]


def build(app: AppContext) -> Service:
    ocr = Ocr(app)
    follower = ScreenFollower(app, ocr.reader)
    idle = PeriodicTask("idle-trackers", 30, follower.sessions.drop_idle)
    return Service(servicers=[ocr], workers={OCR: ocr}, followers={OCR: follower}, periodic_tasks=[idle])
