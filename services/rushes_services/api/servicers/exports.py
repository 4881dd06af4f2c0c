"""The Exports call."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath

from grpc import ServicerContext

from rushes.errors import BadMediaError, InvalidArgumentError, LimitError
from rushes.export import FORMATS
from rushes.export.clips import Clip
from rushes.v1 import exports_pb2 as pb
from rushes.v1 import exports_pb2_grpc, stages_pb2, stages_pb2_grpc
from rushes_services.api import clips
from rushes_services.api.scopes import visible_video
from rushes_services.pipeline.context import AppContext
from rushes_services.platform import limits, metrics
from rushes_services.wire import messages

_CUT = "clips"
_MAX_CLIPS = 20_000
_MAX_CLIPS_BY_FORMAT = {"aaf": 2000, _CUT: 2000}
_MAX_CUT_SECONDS = 4 * 3600
_PIECE_BYTES = 2**20


class Exports(exports_pb2_grpc.ExportsServicer):
    def __init__(self, app: AppContext) -> None:
        self._app = app
        for name in (*FORMATS, _CUT):
            metrics.EXPORTS.labels(name)

    def Export(self, request: pb.ExportRequest, _: ServicerContext) -> Iterator[pb.ExportResponse]:
        name = request.format.lower()
        if name not in (*FORMATS, _CUT):
            raise InvalidArgumentError(f"{name[:40]!r} is not a format. Choose one of {', '.join(FORMATS)} or {_CUT}.")
        limits.at_most(limits.QUERY, request.title, "The title")
        title, chosen = self._chosen(request)
        limit = _MAX_CLIPS_BY_FORMAT.get(name, _MAX_CLIPS)
        if len(chosen) > limit:
            raise LimitError(f"There are {len(chosen):,} clips, and {name} takes {limit:,}. Export them in parts.")
        if name == _CUT:
            if sum(clip.end - clip.start for clip in chosen) > _MAX_CUT_SECONDS:
                raise LimitError(f"At most {_MAX_CUT_SECONDS // 3600} hours are cut at once. Export them in parts.")
            suffix, media_type, pieces = ".zip", "application/zip", self._zipped(chosen)
        else:
            data = FORMATS[name].write(title, chosen)
            pieces = (data[at : at + _PIECE_BYTES] for at in range(0, len(data), _PIECE_BYTES))
            suffix, media_type = FORMATS[name].suffix, FORMATS[name].media_type
        yield pb.ExportResponse(data=next(pieces, b""), media_type=media_type, file_name=_file_name(title) + suffix)
        yield from (pb.ExportResponse(data=piece) for piece in pieces)
        metrics.EXPORTS.labels(name).inc()

    def _chosen(self, request: pb.ExportRequest) -> tuple[str, list[Clip]]:
        if request.video and request.clips:
            raise InvalidArgumentError("Give a video or clips, not both.")
        if not request.video:
            return request.title or "Rushes", list(clips.listed(self._app, request.clips))
        video = visible_video(self._app, request.video)
        title = request.title or video.metadata.title or PurePath(video.sources[0].path).stem
        return title, clips.segments(self._app, video, request.by.lower() or "shot", request.track)

    def _zipped(self, chosen: Sequence[Clip]) -> Iterator[bytes]:
        sink = _Sink()
        with zipfile.ZipFile(sink, "w") as archive:
            for number, clip in enumerate(chosen, 1):
                timecode = re.sub(r"\D", "", clip.master.info.timecode.at(clip.start))
                name = f"{number:03} {_file_name(PurePath(clip.master.file_name).stem)} {timecode}.mp4"
                with archive.open(name, "w", force_zip64=True) as entry:
                    for piece in self._cut(clip):
                        entry.write(piece)
                        yield from sink.taken()
        yield from sink.taken()

    def _cut(self, clip: Clip) -> Iterator[bytes]:
        request = stages_pb2.CutClipRequest(video_id=clip.master.id, start=clip.start, end=clip.end)
        try:
            with self._app.peers.call("decode") as channel:
                stream = stages_pb2_grpc.DecodeStub(channel).CutClip(request)
                try:
                    yield from (piece.data for piece in stream)
                finally:
                    stream.cancel()
        except BadMediaError as error:
            raise BadMediaError(messages.naming(clip.master.path, error)) from error


class _Sink(io.BytesIO):
    """A buffer that cannot seek, so that the archive is written from front to back."""

    def seek(self, offset: int, whence: int = 0) -> int:
        raise io.UnsupportedOperation

    def tell(self) -> int:
        raise io.UnsupportedOperation

    def taken(self) -> Iterable[bytes]:
        data = self.getvalue()
        self.truncate(super().seek(0))
        return [data[at : at + _PIECE_BYTES] for at in range(0, len(data), _PIECE_BYTES)]


def _file_name(name: str) -> str:
    """Return a name that a file can have on any system."""
    return re.sub(r"[^\w ,()-]+", "_", name)[:60].strip(" _-") or "export"
