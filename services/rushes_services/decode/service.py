from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import replace
from itertools import pairwise, takewhile

import grpc

from rushes.errors import BadMediaError, DiskFullError, InvalidArgumentError, NotFoundError
from rushes.media.hardware import SOFTWARE
from rushes.media.live.preview import LEAD_SECONDS
from rushes.media.live.reading import Excerpt
from rushes.segment.cues import Cue
from rushes.segment.shots import Shot
from rushes.store.catalog.records import Lane
from rushes.store.files import MediaFile
from rushes.types.media import MediaInfo
from rushes.v1 import stages_pb2, stages_pb2_grpc, video_pb2
from rushes_services.decode import protocol
from rushes_services.decode.following import ShotFollower
from rushes_services.decode.hardware import HardwareDecoders
from rushes_services.decode.parts import Decoders, PartedDecoders
from rushes_services.pipeline import samples
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.live.stored import excerpt, live_run_of
from rushes_services.pipeline.products import Chunk
from rushes_services.pipeline.proxies import ProxyFiles
from rushes_services.pipeline.service import PeriodicTask, Service
from rushes_services.pipeline.stages import DECODE, PROXY
from rushes_services.pipeline.transcoding import Written
from rushes_services.pipeline.work import Result, Task
from rushes_services.platform import metrics
from rushes_services.wire import messages
from rushes_services.wire.named_files import named_file

_CORES_A_DECODER = 2
_BLANK_WARNING = "Every frame is black or colour bars, so no search for a picture will find it."


class Decode(stages_pb2_grpc.DecodeServicer):
    def __init__(self, app: AppContext, decoders: Decoders, live_decoders: Decoders) -> None:
        self._app = app
        self._decoders = decoders
        self._live_decoders = live_decoders
        count = max(app.workers // _CORES_A_DECODER, 1)
        self._fresh = PartedDecoders(decoders, count)
        self._backfill = PartedDecoders(decoders, count, gives_way_to=self._fresh)
        self._hardware = HardwareDecoders(app.settings.decoder)

    def process(self, tasks: Sequence[Task]) -> Iterator[Result[Chunk]]:
        for task in tasks:
            with self._app.masters.for_task(task.run.video_id) as file, self._hardware.least_busy() as decoder:
                sampling = (samples.RATE, samples.SIDE) if samples.are_wanted(self._app, task.run) else None
                request = protocol.Split(file, sampling, decoder)
                if decoder == SOFTWARE and self._should_make_proxy(task):
                    yield from self._split_with_proxy(task, request)
                else:
                    yield from self._split(task, request)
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
        decoders = self._live_decoders if request.is_preview else self._decoders  # Somebody is watching.
        with (
            self._media(request.video_id, request.start, request.end) as file,
            closing(decoders.run(protocol.Cut(file, request.start, request.end, request.is_preview))) as events,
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
        start, end = (spans[0][0], spans[-1][1]) if spans else (0, 0)
        with self._media(request.video_id, start, end) as file:
            excerpts = protocol.Excerpts(file, spans, request.rate, request.longest_side, still, request.skim)
            with closing(self._decoders.run(excerpts)) as events:
                yield from (stages_pb2.Frame(**vars(event)) for event in events if isinstance(event, protocol.Grey))

    def _media(self, video_id: str, start: float, end: float) -> AbstractContextManager[MediaFile | Excerpt]:
        """Give a video's master; or, for as long as its live run serves, the segments that hold a range."""
        video = self._app.catalog.videos.get(video_id)
        run = live_run_of(video)
        if run and video.recording:
            return nullcontext(excerpt(self._app, run, video.recording, start - LEAD_SECONDS, end + LEAD_SECONDS))
        return self._app.masters.for_request(video_id)

    def _with_dropouts(self, task: Task, info: MediaInfo) -> MediaInfo:
        """Add the gaps of a channel's recording. Its master only holds the picture still over each."""
        recording = self._app.catalog.recordings.get(task.run.video_id)
        if not (recording and recording.channel and recording.gaps):
            return info
        first, seconds = recording.gaps[0], sum(gap.end - gap.start for gap in recording.gaps)
        warning = f"Its feed was away for {seconds:.0f} s in all, first at {info.timecode.at(first.start)}."
        damaged = [
            gap
            for gap in info.gaps
            if not any(away.start < gap.end and gap.start < away.end for away in recording.gaps)
        ]
        gaps = tuple(sorted([*recording.gaps, *damaged], key=lambda gap: gap.start))
        return replace(info, gaps=gaps, partial=True, warnings=(warning, *info.warnings))

    def _pool_for(self, task: Task) -> PartedDecoders:
        return self._backfill if task.run.lane is Lane.BACKFILL else self._fresh

    def _should_make_proxy(self, task: Task) -> bool:
        """Return whether to make the proxy from the same frames. That saves work, but the shots then come later.

        So it is not done for a fresh video that has the machine to itself, or while there are decoders to spare.
        """
        pool = self._pool_for(task)
        others = pool.at_work.count
        is_one_of_many = task.run.lane is Lane.BACKFILL or others > 0
        is_wanted = PROXY.name in task.run.folders and PROXY.name not in task.done
        return is_wanted and is_one_of_many and others + 1 >= pool.count

    def _split_with_proxy(self, task: Task, request: protocol.Split) -> Iterator[Result[Chunk]]:
        """If the proxy may be what fails, go again without. The proxy stage then tries it, and takes the blame."""
        try:
            yield from self._split(task, replace(request, proxies=self._app.settings.proxies))
        except (BadMediaError, DiskFullError, RuntimeError):
            yield from self._split(task, request)

    def _split(self, task: Task, request: protocol.Split) -> Iterator[Result[Chunk]]:
        runs, length = self._app.catalog.runs, task.run.recipe.chunk_seconds
        chunks_done = runs.chunks_done(task.run, DECODE.name)  # by an attempt that was cut short
        number, keyframes = 0, list[float]()
        shots: list[Shot] = []
        cues: list[Cue] = []
        sample_writer = samples.Writer(self._app.blobs, task.run)
        proxy, proxy_reason = ProxyFiles(self._app.blobs, task), ""
        with closing(self._pool_for(task).split(request, task.checkpoint)) as events:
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
                    case protocol.Transcoding():
                        proxy_reason = event.reason
                    case Written():
                        proxy.store(event, events)
                    case protocol.Finished(info):
                        sample_writer.finish()
                        if proxy_reason:
                            proxy.leave_note(proxy_reason)
                        info = self._with_dropouts(task, info)
                        warnings = info.warnings if keyframes else (*info.warnings, _BLANK_WARNING)
                        info = replace(info.with_keyframes(keyframes), warnings=warnings)
                        runs.describe(task.run.id, info, info.duration)
                        metrics.DAMAGED_SECONDS.inc(sum(gap.end - gap.start for gap in info.gaps))
                if shots and (isinstance(event, protocol.Finished) or shots[-1].end - shots[0].start >= length):
                    yield Result(task, Chunk(info.timecode, tuple(shots), tuple(cues)), number)
                    number, shots, cues = number + 1, [], []


def build(app: AppContext) -> Service:
    decoders = Decoders(f"{__package__}.child", max_idle=app.workers)
    live_decoders = Decoders(f"{__package__}.live_child")
    for outcome in ("used", "wasted"):
        metrics.DECODED_PARTS.labels(outcome)
    decode, follower = Decode(app, decoders, live_decoders), ShotFollower(app, live_decoders)

    def close() -> None:
        follower.sessions.drop_idle(0)
        decoders.close()
        live_decoders.close()

    return Service(
        servicers=[decode],
        workers={DECODE: decode},
        followers={DECODE: follower},
        periodic_tasks=[PeriodicTask("idle-decoders", 30, follower.sessions.drop_idle)],
        warm_up=decoders.warm_up,
        close=close,
    )
