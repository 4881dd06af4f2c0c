"""Answers the calls that start, fill, stop and play recordings."""

import math
import secrets
import time
from collections.abc import Iterator
from itertools import chain

from grpc import ServicerContext

from rushes.errors import ConflictError, InvalidArgumentError, NotFoundError, PermissionDeniedError, UnavailableError
from rushes.store.catalog import leases
from rushes.store.catalog.audit import Action
from rushes.store.catalog.channels import Channel
from rushes.store.catalog.leases import Lease
from rushes.store.catalog.records import Video
from rushes.types.metadata import Metadata
from rushes.types.recordings import CALL_SILENCE_SECONDS, PREVIEW_SECONDS, RecordingKind, RecordingState
from rushes.v1 import live_pb2 as pb
from rushes.v1 import live_pb2_grpc, stages_pb2, stages_pb2_grpc, video_pb2
from rushes_services.api import requests
from rushes_services.api.ingest.ingestor import Ingestor
from rushes_services.api.ingest.masters import storing_master
from rushes_services.api.playback import pieces_of
from rushes_services.api.scopes import visible_video, visible_videos
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.live import capture
from rushes_services.pipeline.live.capture import RecordingOverError, Segmenters
from rushes_services.pipeline.live.stored import live_run_of, preview_key
from rushes_services.platform import limits
from rushes_services.wire import messages

_SILENT_SECONDS = 15  # after which a channel is no longer said to be recording


class Live(live_pb2_grpc.LiveServicer):
    def __init__(self, app: AppContext, ingestor: Ingestor, children: Segmenters) -> None:
        self._app, self._ingestor, self._children = app, ingestor, children
        self._catalog = app.catalog

    def ListChannels(self, request: pb.ListChannelsRequest, _: ServicerContext) -> pb.ListChannelsResponse:
        under_way = visible_videos(self._app, list(self._catalog.recordings.in_state(RecordingState.RECORDING)))
        videos = {video.recording.channel: video for video in under_way if video.recording}
        leased = self._catalog.leases.holders()
        return pb.ListChannelsResponse(
            channels=[
                self._message(channel, videos.get(channel.name), leases.of_channel(channel.name) in leased)
                for channel in self._catalog.channels.all()
            ]
        )

    def StartChannel(self, request: pb.StartChannelRequest, _: ServicerContext) -> video_pb2.Video:
        channels = {channel.name: channel for channel in self._catalog.channels.all()}
        channel = channels.get(request.channel.strip().lower())
        if channel is None:
            known = f"Choose from {', '.join(channels)}." if channels else "An admin names them in the settings."
            raise NotFoundError(f"There is no channel {request.channel[:40]!r}. {known}")
        if leases.of_channel(channel.name) not in self._catalog.leases.holders():
            cause = f"No recorder is running for {channel.name}."
            raise UnavailableError(
                f"{cause} Start one with `rushes serve`.", in_app=f"{cause} Tell whoever runs Rushes."
            )
        capture.check_room(self._app)
        metadata = self._metadata(request.metadata, self._app.rules.for_channel(channel.name))
        started = capture.begin_channel(self._app, channel.name, channel.profile, metadata)
        for video in visible_videos(self._app, [started.id]):
            return messages.video(video)
        raise UnavailableError(f"The channel {channel.name} cannot be started now.")

    def CreateRecording(self, request: pb.CreateRecordingRequest, _: ServicerContext) -> video_pb2.Video:
        limits.at_most(1024, request.name, "The name")
        if not request.name.strip():
            raise InvalidArgumentError("A recording needs a name.")
        capture.check_room(self._app)
        metadata = self._metadata(request.metadata, self._app.rules.for_file(request.name))
        arrival = capture.arrival_of(self._app, request.name, metadata)
        admission = capture.begin(self._app, arrival, RecordingKind.CALL, requests.profile(request.profile))
        return messages.video(visible_video(self._app, admission.video.id))

    def StreamRecording(
        self, request_iterator: Iterator[pb.StreamRecordingRequest], context: ServicerContext
    ) -> video_pb2.Video:
        first = next(request_iterator, pb.StreamRecordingRequest())
        video = visible_video(self._app, first.video)
        recording, lease = (
            video.recording,
            Lease(leases.of_recording(video.id), secrets.token_hex(8), CALL_SILENCE_SECONDS),
        )
        is_empty = recording and recording.state is RecordingState.RECORDING and not recording.segments
        if not (recording and recording.kind is RecordingKind.CALL and is_empty and self._catalog.leases.take(lease)):
            raise ConflictError(f"{video.name} is not waiting for bytes. Make a recording with CreateRecording.")
        try:
            self._receive(video, lease, (part.data for part in chain([first], request_iterator)), context)
        except RecordingOverError:
            raise NotFoundError(f"{video.name} has been deleted, or was ended since its bytes had stopped.") from None
        finally:
            self._app.reserve.spend_on(lambda: self._catalog.recordings.end(video.id, "Its sender broke off."))
            self._catalog.leases.release(lease)
        return messages.video(visible_video(self._app, video.id))

    def StopRecording(self, request: pb.StopRecordingRequest, _: ServicerContext) -> video_pb2.Video:
        video = visible_video(self._app, request.video)
        if not (video.recording and video.recording.channel):
            raise InvalidArgumentError(
                f"{video.name} is not a channel's recording. A file or a call ends with its bytes."
            )
        if video.recording.state is RecordingState.RECORDING:
            self._catalog.recordings.ask_to_stop(video.id)
        return messages.video(visible_video(self._app, video.id))

    def GetPreview(self, request: pb.GetPreviewRequest, _: ServicerContext) -> pb.Preview:
        video = visible_video(self._app, request.video)
        run = live_run_of(video)
        if not (run and run.info and 0 <= request.piece < pieces_of(video)):
            raise NotFoundError("The video has no such piece. GetPlayback says what there is to play.")
        self._app.audit_trail.record_once(Action.PLAYED, video)
        key = preview_key(run, request.piece)
        if (data := self._app.blobs.find(key)) is None:
            start = request.piece * PREVIEW_SECONDS
            end = min(start + PREVIEW_SECONDS, run.info.duration)
            cut = stages_pb2.CutClipRequest(video_id=video.id, start=start, end=end, is_preview=True)
            with self._app.peers.call("decode") as channel:
                data = b"".join(piece.data for piece in stages_pb2_grpc.DecodeStub(channel).CutClip(cut))
            self._app.blobs.put(key, data)  # for whoever else is watching
            if self._catalog.runs.retired_among([run.id]):
                self._catalog.runs.discard(run.id)
        return pb.Preview(data=data)

    def _metadata(self, given: video_pb2.Metadata, by_rule: Metadata) -> Metadata:
        metadata = requests.kept_in_sight(requests.metadata(self._app, given))
        if not self._app.caller_scope().viewer.may_know_of(by_rule.overlaid(metadata)):
            raise PermissionDeniedError(
                "That recording would be hidden from you, so you could neither watch nor stop it."
            )
        return metadata

    def _receive(self, video: Video, lease: Lease, sent: Iterator[bytes], context: ServicerContext) -> None:
        """Follow a call's bytes, and store them as the master. If the call breaks, the segments will stand in."""

        def pieces() -> Iterator[bytes]:
            renewed = -math.inf
            for piece in filter(None, sent):
                if time.monotonic() - renewed > CALL_SILENCE_SECONDS / 4:
                    if not self._catalog.leases.renew([lease]):
                        raise RecordingOverError
                    renewed = time.monotonic()
                write(piece)
                yield piece
            if renewed == -math.inf:
                raise InvalidArgumentError(f"No bytes were sent for {video.name}.")

        def end() -> None:
            # This keeps the sealer from making a master of the segments meanwhile.
            self._catalog.leases.take(sealing)
            self._catalog.recordings.end(video.id)

        sealing, now = Lease(leases.of_sealing(video.id), lease.holder, 10), self._catalog.database.now
        with storing_master(self._app, self._ingestor, video, video.sources[0].path, end) as write:
            capture.record_bytes(self._app, self._children, video.id, lease, pieces(), lambda: (now(), None))
            if not context.is_active():
                raise UnavailableError("The sender has gone.")
        self._catalog.leases.release(sealing)

    def _message(self, channel: Channel, video: Video | None, has_recorder: bool) -> pb.Channel:
        recording = video.recording if video else None
        if not has_recorder:
            state = "no_recorder"
        elif recording and recording.segments and not channel.problem:
            state = "recording" if self._catalog.database.now() - recording.heard < _SILENT_SECONDS else "waiting"
        else:
            state = "waiting" if recording or channel.is_always_on else "idle"
        return pb.Channel(
            name=channel.name,
            always_on=channel.is_always_on,
            state=state,
            problem=channel.problem if state == "waiting" else "",
            video=messages.video(video) if video else None,
        )
