"""The decode service."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace

import grpc

from rushes.errors import BadMediaError, NotFoundError
from rushes.segment.shots import Shot
from rushes.store.catalog.records import Video
from rushes.store.files import MediaFile, media_file
from rushes.v1 import stages_pb2, stages_pb2_grpc, video_pb2
from rushes_services.decode.decoders import Decoders
from rushes_services.decode.events import Finished, Keyframe, Progress
from rushes_services.runtime import messages
from rushes_services.runtime.access import Role, caller
from rushes_services.runtime.parts import Parts
from rushes_services.runtime.products import Chunk
from rushes_services.runtime.service import Service
from rushes_services.runtime.topology import DECODE
from rushes_services.runtime.work import Result, Task

_CHANGED = "it has changed since it was queued. Index it again when it is complete."
_ALL_BLACK = "Every frame is black, so no search will find it."


class Decode(stages_pb2_grpc.DecodeServicer):
    def __init__(self, parts: Parts, decoders: Decoders) -> None:
        self._parts = parts
        self._decoders = decoders

    def process(self, tasks: Sequence[Task]) -> Iterator[Result[Chunk]]:
        for task in tasks:
            video = self._parts.catalog.videos.get(task.run.video_id)
            file, stamp = self._find(video)
            for result in self._split(task, file):
                if result.chunk is None and not _intact(file, stamp, video):
                    raise BadMediaError(_CHANGED)
                yield result

    def DetectShots(self, request: stages_pb2.DetectShotsRequest, _: grpc.ServicerContext) -> Iterator[video_pb2.Shot]:
        file = self._parts.places.file(request.uri, anywhere=caller.get() is Role.OWNER)
        try:
            file.stat()
            with closing(self._decoders.read(file, lambda: None)) as events:
                for event in events:
                    if isinstance(event, Progress):
                        timecode = event.facts.timecode
                    elif isinstance(event, Shot):
                        yield messages.shot(event, timecode)
        except BadMediaError as error:
            raise BadMediaError(messages.naming(file.path, error)) from error

    def _split(self, task: Task, file: MediaFile) -> Iterator[Result[Chunk]]:
        runs, length = self._parts.catalog.runs, task.run.recipe.chunk_seconds
        kept = runs.chunks_done(task.run, DECODE.name)  # by an attempt that was cut short
        number = keyframes = 0
        shots: list[Shot] = []
        with closing(self._decoders.read(file, task.checkpoint)) as events:
            for event in events:
                match event:
                    case Progress(facts, time):
                        if not runs.describe(task.run.id, facts, time):
                            raise NotFoundError("The run is no longer wanted.")
                    case Keyframe(time, jpeg):
                        keyframes += 1
                        if number not in kept:
                            task.outputs.write_keyframe(time, jpeg)
                    case Shot():
                        shots.append(event)
                    case Finished(facts):
                        warnings = facts.warnings if keyframes else (*facts.warnings, _ALL_BLACK)
                        facts = replace(facts, keyframes=keyframes, warnings=warnings)
                        runs.describe(task.run.id, facts, facts.duration)
                if shots and (isinstance(event, Finished) or shots[-1].end - shots[0].start >= length):
                    yield Result(task, Chunk(facts.timecode, tuple(shots)), number)
                    number, shots = number + 1, []
        yield Result(task, None)

    def _find(self, video: Video) -> tuple[MediaFile, str]:
        """The newest copy that still holds the video's bytes, and its stamp."""
        problem = BadMediaError(_CHANGED)
        for source in reversed(video.sources):
            try:
                file = media_file(
                    self._parts.blobs.locate(source.uri) if source.uploaded else source.uri, self._parts.s3
                )
                stamp = file.stat().stamp
                if source.uploaded or _intact(file, source.stamp, video):
                    return file, stamp
            except BadMediaError as error:
                problem = error
        raise problem


def _intact(file: MediaFile, stamp: str, video: Video) -> bool:
    return file.stat().stamp == stamp or file.fingerprint() == video.fingerprint


def build(parts: Parts) -> Service:
    decoders = Decoders()
    decode = Decode(parts, decoders)
    return Service(
        servicers={"Decode": (stages_pb2_grpc.add_DecodeServicer_to_server, decode)},
        workers={DECODE: decode},
        warm_up=decoders.warm_up,
        close=decoders.close,
    )
