"""Holds the client's calls that export."""

from collections.abc import Iterable, Iterator

from rushes.client.calls import Calls, Name, as_text
from rushes.connection import Connection
from rushes.v1.exports_pb2 import Clip, ExportRequest
from rushes.v1.exports_pb2_grpc import ExportsStub
from rushes.v1.search_pb2 import Hit


class ExportCalls(Calls):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._exports = ExportsStub(connection.channel)

    def export(self, video: Name, form: str, *, by: str = "shot", track: str = "", title: str = "") -> Iterator[bytes]:
        """Export a video's segments as one file, which comes in pieces."""
        return self._export(ExportRequest(format=form, video=as_text(video), by=by, track=track, title=as_text(title)))

    def export_clips(self, clips: Iterable[Hit | Clip], form: str, *, title: str = "") -> Iterator[bytes]:
        """Export any list of hits or clips as one file, which comes in pieces."""
        listed = (_clip(clip) if isinstance(clip, Hit) else clip for clip in clips)
        return self._export(ExportRequest(format=form, clips=listed, title=as_text(title)))

    def _export(self, request: ExportRequest) -> Iterator[bytes]:
        with self._calling():
            yield from (piece.data for piece in self._exports.Export(request))


def _clip(hit: Hit) -> Clip:
    return Clip(
        video=hit.video_id,
        start=hit.start,
        end=hit.end,
        note=hit.words[0].text if hit.words else "",
        tags=[concept.name for concept in hit.concepts],
        score=hit.score,
        box=hit.box if hit.HasField("box") else None,
    )
