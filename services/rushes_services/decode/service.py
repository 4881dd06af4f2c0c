from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import pairwise, takewhile

import grpc

from rushes.errors import InvalidArgumentError, NotFoundError
from rushes.segment.cues import Cue
from rushes.segment.shots import Shot
from rushes.store.files import MediaFile
from rushes.v1 import stages_pb2, stages_pb2_grpc, video_pb2
from rushes_services.decode import protocol
from rushes_services.pipeline import samples
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.products import Chunk
from rushes_services.pipeline.service import Service
from rushes_services.pipeline.stages import DECODE
from rushes_services.pipeline.work import Result, Task
from rushes_services.platform import metrics
from rushes_services.platform.child_processes import ChildProcesses
from rushes_services.wire import messages
from rushes_services.wire.named_files import named_file

_BLANK_WARNING = "Every frame is black or colour bars, so no search for a picture will find it."


class Decode(stages_pb2_grpc.DecodeServicer):
    def __init__(self, app: AppContext, decoders: ChildProcesses[protocol.Request, protocol.Event]) -> None:
        self._app = app
        self._decoders = decoders

    def process(self, tasks: Sequence[Task]) -> Iterator[Result[Chunk]]:
        for task in tasks:
            with self._app.masters.for_task(task.run.video_id) as file:
                yield from self._split(task, file)
            yield Result(task, None)

    def DetectShots(self, request: stages_pb2.DetectShotsRequest, _: grpc.ServicerContext) -> Iterator[video_pb2.Shot]:
        with named_file(self._app, request.uri) as file, closing(self._decoders.run(protocol.Split(file))) as events:
            for event in events:
                if isinstance(event, protocol.Progress):
                    timecode = event.info.timecode
                elif isinstance(event, Shot):
                    yield messages.shot(event, timecode)

    def CutClip(
        self, request: stages_pb2.CutClipRequest, context: grpc.ServicerContext
    ) -> Iterator[stages_pb2.CutClipResponse]:
        with (
            self._app.masters.for_request(request.video_id) as file,
            closing(self._decoders.run(protocol.Cut(file, request.start, request.end))) as events,
        ):
            wanted = takewhile(lambda _: context.is_active(), events)
            yield from (stages_pb2.CutClipResponse(data=event) for event in wanted if isinstance(event, bytes))

    def ProbeFormat(
        self, request: stages_pb2.ProbeFormatRequest, _: grpc.ServicerContext
    ) -> stages_pb2.ProbeFormatResponse:
        with self._app.masters.for_request(request.video_id) as file:
            (finished,) = self._decoders.run(protocol.Probe(file))
        assert isinstance(finished, protocol.Finished)
        self._app.catalog.runs.add_format(request.video_id, finished.info)
        return stages_pb2.ProbeFormatResponse()

    def ReadFrames(self, request: stages_pb2.ReadFramesRequest, _: grpc.ServicerContext) -> Iterator[stages_pb2.Frame]:
        spans = [(span.start, span.end) for span in request.spans]
        in_order = all(0 <= earlier <= later for earlier, later in pairwise(edge for span in spans for edge in span))
        if not (in_order and request.rate > 0 and 16 <= request.longest_side <= 1280):
            raise InvalidArgumentError("Send spans in order, a rate above 0, and a longest_side from 16 to 1,280.")
        still = request.still if request.HasField("still") else None
        with self._app.masters.for_request(request.video_id) as file:
            excerpts = protocol.Excerpts(file, spans, request.rate, request.longest_side, still, request.skim)
            with closing(self._decoders.run(excerpts)) as events:
                yield from (stages_pb2.Frame(**vars(event)) for event in events if isinstance(event, protocol.Grey))

    def _split(self, task: Task, file: MediaFile) -> Iterator[Result[Chunk]]:
        runs, length = self._app.catalog.runs, task.run.recipe.chunk_seconds
        chunks_done = runs.chunks_done(task.run, DECODE.name)  # by an attempt that was cut short
        number, keyframes = 0, list[float]()
        shots: list[Shot] = []
        cues: list[Cue] = []
        sampling = (samples.RATE, samples.SIDE) if samples.are_wanted(self._app, task.run) else None
        sample_writer = samples.Writer(self._app.blobs, task.run)
        request = protocol.Split(file, sampling, self._app.settings.decoder)
        with closing(self._decoders.run(request, task.checkpoint)) as events:
            for event in events:
                match event:
                    case protocol.Progress(info, time):
                        if not runs.describe(task.run.id, info, time):
                            raise NotFoundError("The run is no longer wanted.")
                    case protocol.Keyframe(time, jpeg):
                        keyframes.append(time)
                        if number not in chunks_done:
                            task.outputs.write_keyframe(time, jpeg)
                    case protocol.Sample(time, jpeg):
                        sample_writer.add((time, jpeg))
                    case Shot():
                        shots.append(event)
                    case Cue():
                        cues.append(event)
                    case protocol.Finished(info):
                        sample_writer.finish()
                        warnings = info.warnings if keyframes else (*info.warnings, _BLANK_WARNING)
                        info = replace(info.with_keyframes(keyframes), warnings=warnings)
                        runs.describe(task.run.id, info, info.duration)
                        metrics.DAMAGED_SECONDS.inc(sum(gap.end - gap.start for gap in info.gaps))
                if shots and (isinstance(event, protocol.Finished) or shots[-1].end - shots[0].start >= length):
                    yield Result(task, Chunk(info.timecode, tuple(shots), tuple(cues)), number)
                    number, shots, cues = number + 1, [], []


def build(app: AppContext) -> Service:
    decoders = ChildProcesses[protocol.Request, protocol.Event](f"{__package__}.child")
    decode = Decode(app, decoders)
    return Service(
        servicers=[decode],
        workers={DECODE: decode},
        warm_up=decoders.warm_up,
        close=decoders.close,
    )
