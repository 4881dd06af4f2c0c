from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing

import grpc

from rushes.errors import MediaAwayError
from rushes.segment.shots import Shot
from rushes.types.annotations import Annotation, Track, TrackName
from rushes.types.arrays import Pixels
from rushes.types.media import MediaInfo
from rushes.types.words import ScreenRole, role_of
from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes.words.screen.reader import TextReader
from rushes.words.screen.roles import annotate
from rushes.words.screen.tracking import TextTracker
from rushes_services.peers import frames
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.products import Annotations
from rushes_services.pipeline.samples import RATE, SIDE, grey
from rushes_services.pipeline.service import Lazy, Service
from rushes_services.pipeline.shots import shots_of
from rushes_services.pipeline.stages import OCR
from rushes_services.pipeline.work import Result, Task
from rushes_services.platform import metrics
from rushes_services.wire import annotations
from rushes_services.wire.photos import photo


class Ocr(stages_pb2_grpc.OcrServicer):
    def __init__(self, app: AppContext) -> None:
        self._app, self._reader = app, Lazy(TextReader)

    def process(self, tasks: Sequence[Task]) -> Iterator[Result[Annotations]]:
        return map(self._read, tasks)

    def ReadImage(self, request: stages_pb2.ReadImageRequest, _: grpc.ServicerContext) -> stages_pb2.LinesResponse:
        tracker = TextTracker(self._reader(), [0])
        picture = photo(request.image)
        tracker.push(0, picture.grey(SIDE))
        blocks = annotate(tracker.finish(0), scale=_scale(tracker, picture.info))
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
        tracker = TextTracker(self._reader(), (time - 0.5 / RATE for time in _keyframes(shots)))
        for time, picture in pictures:
            task.checkpoint()
            metrics.OCR_FRAMES.inc(tracker.push(time, picture))
        lines = tracker.finish(info.duration)
        return _product(annotate(lines, [shot.start for shot in shots], _scale(tracker, info)))


def _scale(tracker: TextTracker, info: MediaInfo) -> tuple[float, float]:
    """Return the display pixels in each of the tracker's, across and down."""
    width, height = tracker.frame_size
    return info.width / width, info.height / height


def _keyframes(shots: Sequence[Shot]) -> list[float]:
    return [time for shot in shots for time in shot.keyframes]


def _product(blocks: Sequence[Annotation]) -> Annotations:
    """Put furniture on a track of its own, so that nothing takes it for what the video is about."""
    furniture = tuple(block for block in blocks if role_of(block) is ScreenRole.FURNITURE)
    text = tuple(block for block in blocks if role_of(block) is not ScreenRole.FURNITURE)
    tracks = Track(TrackName.SCREEN, text), Track(TrackName.FURNITURE, furniture)
    return Annotations(tuple(track for track in tracks if track.annotations))


def build(app: AppContext) -> Service:
    ocr = Ocr(app)
    return Service(servicers=[ocr], workers={OCR: ocr})
