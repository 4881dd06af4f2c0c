"""Exports clips as MP4 files, which decode cuts from their masters, in one ZIP archive."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import PurePath

from rushes.errors import BadMediaError, LimitError, MediaAwayError
from rushes.export.clips import Clip
from rushes.export.plain import file_name
from rushes.export.refusals import Refusal, by_cause, too_many
from rushes.export.table import write_rights
from rushes.store.catalog.records import Video
from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes_services.pipeline.context import AppContext
from rushes_services.wire import messages

NAME = "clips"

_MAX_CLIPS = 2000
_MAX_HOURS = 4
_PIECE_BYTES = 2**20
_MASTERS_AT_ONCE = 16  # Looking for one in a bucket is mostly waiting.


def refusals(app: AppContext, clips: Sequence[Clip], videos: Sequence[Video]) -> list[Refusal]:
    """Return why these clips of these videos cannot be cut now."""
    if surplus := too_many(clips, _MAX_CLIPS, "cutting"):
        return surplus
    if sum(clip.end - clip.start for clip in clips) > _MAX_HOURS * 3600:
        return [Refusal(f"At most {_MAX_HOURS} hours are cut at once.", error=LimitError)]
    with ThreadPoolExecutor(_MASTERS_AT_ONCE, "masters") as pool:
        causes = pool.map(partial(_why_away, app), videos)
        away = {video.id: cause for video, cause in zip(videos, causes, strict=True)}
    return by_cause(map(_why_uncuttable, clips)) + by_cause((away[clip.master.id] for clip in clips), MediaAwayError)


def zipped(app: AppContext, clips: Sequence[Clip]) -> Iterator[bytes]:
    sink = _Sink()
    with zipfile.ZipFile(sink, "w") as archive:
        for number, clip in enumerate(clips, 1):
            timecode = re.sub(r"\D", "", clip.master.info.timecode.at(clip.start))
            name = f"{number:03} {file_name(PurePath(clip.master.file_name).stem)} {timecode}.mp4"
            with archive.open(name, "w", force_zip64=True) as entry:
                for piece in _cut(app, clip):
                    entry.write(piece)
                    yield from sink.taken()
        if any(clip.rights for clip in clips):
            archive.writestr("rights.csv", write_rights("", clips))
    yield from sink.taken()


def _why_away(app: AppContext, video: Video) -> str:
    try:
        app.masters.check_at_hand(video)
    except MediaAwayError as error:
        return f"No clip can be cut from {video.name} while its master is away: {error}"
    return ""


def _why_uncuttable(clip: Clip) -> str:
    if clip.master.is_photo:
        return f"{clip.master.name} is a photo, so no clip can be cut from it."
    if clip.start == clip.end:
        return f"A clip of {clip.master.name} has no length, so it cannot be cut."
    return clip.past_the_end


def _cut(app: AppContext, clip: Clip) -> Iterator[bytes]:
    request = stages_pb2.CutClipRequest(video_id=clip.master.id, start=clip.start, end=clip.end)
    try:
        with app.peers.call("decode") as channel:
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
