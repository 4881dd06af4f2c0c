from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing

import grpc

from rushes.errors import MediaAwayError
from rushes.types.annotations import Annotation, Track, TrackName
from rushes.types.arrays import Pixels
from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes.words.screen.reader import TextReader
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
        tracker.push(0, photo(request.image).grey(SIDE))
        return stages_pb2.LinesResponse(lines=annotations.lines(_product(tracker.finish(0)).tracks))

    def _read(self, task: Task) -> Result[Annotations]:
        """Read a video's text. While the master is away, an earlier run's stands in, or else the keyframes'."""
        run, info = task.run, task.run.info
        assert info is not None
        keyframes = [time for shot in shots_of(self._app, run) for time in shot.keyframes]
        try:
            with closing(frames.samples_of(self._app, run)) as pictures:
                return Result(task, self._follow(task, pictures, keyframes, info.duration))
        except MediaAwayError as error:
            if OCR.name in run.fallbacks:
                raise
            stills = ((time, grey(task.outputs.read_keyframe(time))) for time in keyframes)
            return Result(task, self._follow(task, stills, keyframes, info.duration), stands_in_for=error)

    def _follow(
        self, task: Task, pictures: Iterable[tuple[float, Pixels]], keyframes: list[float], end: float
    ) -> Annotations:
        # The frame nearest a keyframe is up to half a step before it.
        tracker = TextTracker(self._reader(), (time - 0.5 / RATE for time in keyframes))
        for time, picture in pictures:
            task.checkpoint()
            metrics.OCR_FRAMES.inc(tracker.push(time, picture))
        return _product(tracker.finish(end))


def _product(lines: Sequence[Annotation]) -> Annotations:
    return Annotations((Track(TrackName.SCREEN, tuple(lines)),) if lines else ())


def build(app: AppContext) -> Service:
    ocr = Ocr(app)
    return Service(servicers=[ocr], workers={OCR: ocr})
