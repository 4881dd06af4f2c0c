"""Answers the calls that read and change bins."""

import math
import re
import secrets
from collections.abc import Sequence

from google.protobuf.empty_pb2 import Empty
from grpc import ServicerContext

from rushes.detect.labels import is_video_id
from rushes.errors import InvalidArgumentError, LimitError, NotFoundError, PermissionDeniedError
from rushes.store.catalog.bins import MAX_CLIPS, Bin, BinChange, BinClip
from rushes.store.catalog.records import Video
from rushes.types.rights import VideoRights
from rushes.v1 import bins_pb2 as pb
from rushes.v1 import bins_pb2_grpc, exports_pb2
from rushes_services.api import clips, requests
from rushes_services.api.scopes import visible_video
from rushes_services.api.servicers.exports import format_name
from rushes_services.pipeline.context import AppContext
from rushes_services.platform import limits, metrics
from rushes_services.platform.callers import Role, caller, signature
from rushes_services.wire import messages
from rushes_services.wire.rights import range_message, rights_of

_ID = re.compile(r"[A-Za-z0-9_-]{1,100}")
_MIN_BIN_ID_LENGTH = 16  # It is the key to the bin.
_MAX_TIMECODE_LENGTH = 20
_CHANGES = ("add", "remove", "restore", "move", "name", "format")  # the fields of ChangeBinRequest that are counted


class Bins(bins_pb2_grpc.BinsServicer):
    def __init__(self, app: AppContext) -> None:
        self._app = app
        self._bins = app.catalog.bins
        for operation in ("create", *_CHANGES, "delete"):
            metrics.BIN_CHANGES.labels(operation)

    def CreateBin(self, request: pb.CreateBinRequest, _: ServicerContext) -> pb.Bin:
        bin_id = request.id or secrets.token_hex(16)
        if len(bin_id) < _MIN_BIN_ID_LENGTH or not _ID.fullmatch(bin_id):
            raise InvalidArgumentError(f"A bin's id has {_MIN_BIN_ID_LENGTH} to 100 letters, digits, - and _.")
        signed = signature.get()
        form = format_name(request.format or "edl")
        self._bins.create(bin_id, _name(request.name), form, signed.account, signed.author)
        metrics.BIN_CHANGES.labels("create").inc()
        return self._with_clips(bin_id)

    def GetBin(self, request: pb.GetBinRequest, _: ServicerContext) -> pb.Bin:
        bin_id = clips.bin_id(request.bin)
        if request.view == pb.GetBinRequest.VIEW_BRIEF:
            return _message(self._bins.get(bin_id, self._app.caller_scope()))
        return self._with_clips(bin_id, removed=request.view == pb.GetBinRequest.VIEW_REMOVED)

    def ListBins(self, request: pb.ListBinsRequest, _: ServicerContext) -> pb.ListBinsResponse:
        if request.all_owners and caller.get() < Role.ADMIN:
            raise PermissionDeniedError("Only an admin can list everybody's bins.")
        paging = requests.Paging(request)
        size = limits.page_size(request.page_size, 100)
        owner = None if request.all_owners else signature.get().account
        listed = self._bins.page(owner, paging.position, size + 1, self._app.caller_scope())
        token = paging.token(listed[size - 1].number) if len(listed) > size else ""
        return pb.ListBinsResponse(bins=map(_message, listed[:size]), next_page_token=token)

    def ChangeBin(self, request: pb.ChangeBinRequest, _: ServicerContext) -> pb.Bin:
        bin_id = clips.bin_id(request.bin)
        if max(len(request.add), len(request.remove), len(request.restore)) > MAX_CLIPS:
            raise LimitError(f"A bin holds {MAX_CLIPS:,} clips, and these are more. Put them in several bins.")
        change = BinChange(
            add=self._new_clips(request.add),
            remove=list(map(_clip_id, request.remove)),
            restore=list(map(_clip_id, request.restore)),
            move=_clip_id(request.move.clip) if request.HasField("move") else "",
            move_before=request.move.before and _clip_id(request.move.before),
            name=request.name and _name(request.name),
            seen_name=request.seen_name,
            format=request.format and format_name(request.format),
        )
        self._bins.change(bin_id, change)
        for operation in _CHANGES:
            if getattr(change, operation):
                metrics.BIN_CHANGES.labels(operation).inc()
        return self._with_clips(bin_id)

    def DeleteBin(self, request: pb.DeleteBinRequest, _: ServicerContext) -> Empty:
        try:
            doomed = self._bins.get(clips.bin_id(request.bin))
        except NotFoundError:
            return Empty()
        if not _can_delete(doomed):
            raise PermissionDeniedError(f"Only {doomed.author}, who made “{doomed.name}”, or an admin can delete it.")
        self._bins.delete(doomed.id)
        metrics.BIN_CHANGES.labels("delete").inc()
        return Empty()

    def _with_clips(self, bin_id: str, *, removed: bool = False) -> pb.Bin:
        record, rows = clips.read_bin(self._app, bin_id, removed=removed)
        videos = clips.videos_by_id(self._app, (row.video_id for row in rows))
        rights, today = rights_of(self._app, videos, self._app.caller_scope()), self._app.today()
        message = _message(record)
        for row in rows:
            video, clip = videos.get(row.video_id), exports_pb2.Clip.FromString(row.body)
            message.clips.add(
                id=row.id,
                clip=clip,
                rights=range_message(rights.get(row.video_id, VideoRights()), clip.start, clip.end, today),
                video_title=video.name if video else row.video_title,
                timecode=row.timecode,
                video_deleted=video is None,
                author=row.author,
            )
        return message

    def _new_clips(self, given: Sequence[pb.BinClip]) -> list[BinClip]:
        for number, row in enumerate(given, 1):
            _check(row, number)
        videos = clips.videos_by_id(self._app, (row.clip.video for row in given))
        records = []
        for row in given:
            name = row.clip.video
            if name not in videos:
                try:
                    videos[name] = visible_video(self._app, name)  # It may be a path.
                except NotFoundError:
                    if not (row.video_title and is_video_id(name)):
                        raise
            records.append(_record(row, videos.get(name)))
        return records


def _check(row: pb.BinClip, number: int) -> None:
    clips.check_texts(row.clip, number)
    limits.at_most(limits.QUERY, row.video_title, f"The video title of clip {number}")
    limits.at_most(_MAX_TIMECODE_LENGTH, row.timecode, f"The timecode of clip {number}")
    limits.at_most(4096, row.clip.video, f"The video of clip {number}")
    start, end, box = row.clip.start, row.clip.end, row.clip.box
    if not 0 <= start <= end < math.inf:
        raise InvalidArgumentError(
            f"Clip {number} runs from {start:g} s to {end:g} s. Give a start of 0 or more, and an end after it."
        )
    if not all(map(math.isfinite, (box.x, box.y, box.width, box.height))):
        raise InvalidArgumentError(f"Clip {number} has a box that is not finite. Give it in pixels.")


def _record(row: pb.BinClip, video: Video | None) -> BinClip:
    clip = exports_pb2.Clip()
    clip.CopyFrom(row.clip)
    title, timecode = row.video_title, row.timecode
    if video:
        clip.video, title = video.id, video.name
        if video.serving and video.serving.info and clip.start < video.serving.info.duration:
            timecode = video.serving.info.timecode.at(clip.start)
    video_id = video.id if video else ""  # Otherwise the clip would tell a hidden video from one that never was.
    return BinClip(_clip_id(row.id), video_id, title, timecode, signature.get().author, clip.SerializeToString())


def _clip_id(given: str) -> str:
    if not _ID.fullmatch(given):
        raise InvalidArgumentError(f"{given[:40]!r} is not a clip's id, which has 1 to 100 letters, digits, - and _.")
    return given


def _name(given: str) -> str:
    limits.at_most(limits.NAME, given, "The bin's name")
    if not given.strip():
        raise InvalidArgumentError("The bin needs a name.")
    return given.strip()


def _can_delete(record: Bin) -> bool:
    return caller.get() >= Role.ADMIN or record.owner == signature.get().account


def _message(record: Bin) -> pb.Bin:
    return pb.Bin(
        id=record.id,
        name=record.name,
        format=record.format,
        author=record.author,
        can_delete=_can_delete(record),
        revision=record.revision,
        update_time=messages.timestamp(record.updated),
        clip_count=record.clip_count,
        removed_count=record.removed_count,
    )
