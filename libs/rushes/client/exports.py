"""Holds the client's calls that export."""

from collections.abc import Iterable, Iterator

from rushes.client.calls import Calls, Name, as_text
from rushes.connection import Connection
from rushes.v1.exports_pb2 import CheckExportRequest, Clip, ExportCheck, ExportRequest, SuiteOptions
from rushes.v1.exports_pb2_grpc import ExportsStub
from rushes.v1.search_pb2 import Hit


class ExportCalls(Calls):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._exports = ExportsStub(connection.channel)

    def export(
        self,
        video: Name,
        form: str,
        *,
        by: str = "shot",
        track: str = "",
        title: str = "",
        suite: SuiteOptions | None = None,
        include_restricted: bool = False,
    ) -> Iterator[bytes]:
        """Export a video's segments as one file, which comes in pieces."""
        return self._export(
            ExportRequest(format=form, video=as_text(video), by=by, track=track, title=as_text(title), suite=suite),
            include_restricted,
        )

    def export_clips(
        self,
        clips: Iterable[Hit | Clip],
        form: str,
        *,
        title: str = "",
        suite: SuiteOptions | None = None,
        include_restricted: bool = False,
    ) -> Iterator[bytes]:
        """Export any list of hits or clips as one file, which comes in pieces."""
        return self._export(
            ExportRequest(format=form, clips=map(as_clip, clips), title=as_text(title), suite=suite), include_restricted
        )

    def export_bin(
        self,
        bin_id: str,
        form: str = "",
        *,
        title: str = "",
        suite: SuiteOptions | None = None,
        include_restricted: bool = False,
    ) -> Iterator[bytes]:
        """Export a bin as one file, in its own format unless another is given. Clips of deleted videos are left out."""
        return self._export(
            ExportRequest(format=form, bin=bin_id, title=as_text(title), suite=suite), include_restricted
        )

    def check_export(
        self,
        video: Name = "",
        *,
        by: str = "shot",
        track: str = "",
        clips: Iterable[Hit | Clip] = (),
        bin_id: str = "",
        suite: SuiteOptions | None = None,
        only_rights: bool = False,
    ) -> ExportCheck:
        """Return the rights of a video's segments, some clips or a bin, and which formats would be refused, and why."""
        request = ExportRequest(
            video=as_text(video), by=by, track=track, clips=map(as_clip, clips), bin=bin_id, suite=suite
        )
        with self._calling():
            return self._exports.CheckExport(CheckExportRequest(export=request, only_rights=only_rights))

    def _export(self, request: ExportRequest, include_restricted: bool) -> Iterator[bytes]:
        request.include_restricted = include_restricted
        with self._calling():
            yield from (piece.data for piece in self._exports.Export(request))


def as_clip(hit: Hit | Clip) -> Clip:
    """Return a hit as a clip, and a clip as it is."""
    if isinstance(hit, Clip):
        return hit
    return Clip(
        video=hit.video_id,
        start=hit.start,
        end=hit.end,
        note=hit.words[0].text if hit.words else "",
        tags=[concept.name for concept in hit.concepts],
        score=hit.score,
        box=hit.box if hit.HasField("box") else None,
    )
