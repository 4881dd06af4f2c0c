"""The ocr service."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing

import grpc

from rushes.errors import BadMediaError
from rushes.media.reel import Pixels
from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes.words.lines import Line, Source, Track
from rushes.words.screen.following import Follower
from rushes.words.screen.reader import Reader
from rushes_services.runtime import frames, messages, metrics
from rushes_services.runtime.parts import Parts
from rushes_services.runtime.photos import photo
from rushes_services.runtime.products import Text
from rushes_services.runtime.samples import RATE, SIDE, grey, kept
from rushes_services.runtime.service import Lazy, Service
from rushes_services.runtime.shots import shots_of
from rushes_services.runtime.topology import OCR
from rushes_services.runtime.wholes import whole
from rushes_services.runtime.work import Result, Task


class Ocr(stages_pb2_grpc.OcrServicer):
    def __init__(self, parts: Parts) -> None:
        self._parts, self._reader = parts, Lazy(Reader)

    def process(self, tasks: Sequence[Task]) -> Iterator[Result[Text]]:
        return (Result(task, self._text(task)) for task in tasks)

    def ReadImage(self, request: stages_pb2.ReadImageRequest, _: grpc.ServicerContext) -> stages_pb2.LinesResponse:
        follower = Follower(self._reader(), [0])
        follower.push(0, photo(request.image).grey(SIDE))
        return stages_pb2.LinesResponse(lines=messages.lines(_text(follower.finish(0)).tracks, None))

    def _text(self, task: Task) -> Text:
        """With no master to read, what was read before will do, or else the keyframes."""
        run, facts = task.run, task.run.facts
        assert facts is not None
        keyframes = [time for shot in shots_of(self._parts, run) for time in shot.keyframes]
        if samples := kept(self._parts.blobs, run):
            return self._follow(task, ((time, grey(jpeg)) for time, jpeg in samples), keyframes, facts.duration)
        try:
            with closing(
                frames.frames(self._parts, run.video_id, [(0, facts.duration)], RATE, SIDE, skim=True)
            ) as read:
                return self._follow(task, map(frames.timed, read), keyframes, facts.duration)
        except BadMediaError:
            stills = ((time, grey(task.outputs.read_keyframe(time))) for time in keyframes)
            before = whole(self._parts, self._parts.catalog.videos.get(run.video_id).serving, OCR)
            return before or self._follow(task, stills, keyframes, facts.duration)

    def _follow(self, task: Task, pictures: Iterable[tuple[float, Pixels]], keyframes: list[float], end: float) -> Text:
        # The frame nearest a keyframe is up to half a step before it.
        follower = Follower(self._reader(), (time - 0.5 / RATE for time in keyframes))
        for time, picture in pictures:
            task.checkpoint()
            metrics.OCR_FRAMES.inc(follower.push(time, picture))
        lines = follower.finish(end)
        metrics.LINES.labels(Source.SCREEN).inc(len(lines))
        return _text(lines)


def _text(lines: Sequence[Line]) -> Text:
    return Text((Track(Source.SCREEN, tuple(lines)),) if lines else ())


def build(parts: Parts) -> Service:
    metrics.LINES.labels(Source.SCREEN)
    ocr = Ocr(parts)
    return Service(
        servicers={"Ocr": (stages_pb2_grpc.add_OcrServicer_to_server, ocr)}, workers={OCR: ocr}, calls=["decode"]
    )
