"""Holds the client's calls that start, fill and stop recordings."""

from collections.abc import Iterable, Iterator

from rushes.client.calls import Calls, Name, as_text
from rushes.client.library import Profile, profile_value
from rushes.connection import Connection
from rushes.v1 import live_pb2
from rushes.v1.live_pb2_grpc import LiveStub
from rushes.v1.video_pb2 import Metadata, Video

_MAX_PIECE_BYTES = 2**20


class LiveCalls(Calls):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._live = LiveStub(connection.channel)

    def channels(self) -> list[live_pb2.Channel]:
        with self._calling():
            return list(self._live.ListChannels(live_pb2.ListChannelsRequest()).channels)

    def start_channel(self, channel: str, metadata: Metadata | None = None) -> Video:
        """Begin to record a channel, and return the video at once."""
        with self._calling():
            return self._live.StartChannel(live_pb2.StartChannelRequest(channel=channel, metadata=metadata))

    def stop_recording(self, video: Name) -> Video:
        with self._calling():
            return self._live.StopRecording(live_pb2.StopRecordingRequest(video=as_text(video)))

    def create_recording(self, name: str, *, profile: Profile = None, metadata: Metadata | None = None) -> Video:
        """Make a video for `stream_recording` to fill."""
        request = live_pb2.CreateRecordingRequest(name=name, profile=profile_value(profile), metadata=metadata)
        with self._calling():
            return self._live.CreateRecording(request)

    def stream_recording(self, video: str, pieces: Iterable[bytes]) -> Video:
        """Send MPEG-TS, MXF or fragmented MP4 as it is made. Return the video when `pieces` has ended."""

        def parts() -> Iterator[live_pb2.StreamRecordingRequest]:
            yield live_pb2.StreamRecordingRequest(video=video)
            for piece in pieces:
                for start in range(0, len(piece), _MAX_PIECE_BYTES):
                    yield live_pb2.StreamRecordingRequest(data=piece[start : start + _MAX_PIECE_BYTES])

        with self._calling():
            return self._live.StreamRecording(parts())

    def preview(self, video: Name, piece: int) -> bytes:
        """Return a few seconds of a recording as fragmented MP4. `playback` says how many pieces there are."""
        with self._calling():
            return self._live.GetPreview(live_pb2.GetPreviewRequest(video=as_text(video), piece=piece)).data
