"""Runs the decoder in a process of its own."""

import io
import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager

import cv2

from rushes.errors import BadMediaError
from rushes.media import playable
from rushes.media.channels import audible_tracks
from rushes.media.cutting import write_clip
from rushes.media.excerpts import at_rate, frames_covering
from rushes.media.frame import VideoFrame
from rushes.media.hardware import SOFTWARE, is_on_gpu
from rushes.media.live.preview import write_preview
from rushes.media.live.reading import Excerpt, RecordedVideo, open_segments
from rushes.media.opening import open_recording
from rushes.media.soundtrack import tracks_in
from rushes.media.source import Frame, MediaSource
from rushes.media.video import Video
from rushes.segment.cues import Cue
from rushes.segment.shots import Shot
from rushes.segment.splitter import Seam, split_with_seams
from rushes.segment.transitions import BLOCK_FRAMES
from rushes.store.files import MediaFile
from rushes.types.ranges import TimeRange
from rushes_services.decode import protocol
from rushes_services.pipeline.transcoding import ALWAYS, transcoded
from rushes_services.platform.child_processes import next_bytes, scratch_file, serve, throttled

_KEYFRAME_SIDE = 640
_PIECE_BYTES = 2**20
_SETTLING_SECONDS = 2  # after a part's start, from which its shots are likely to be the true ones
_MAX_OVERLAP_SECONDS = 60
_LIVE_BLOCK_FRAMES = 12  # A cut is then known half a second after the frames that decide it.

Send = Callable[[protocol.Event], None]


def decode(request: protocol.Request, send: Send) -> None:
    if isinstance(request, protocol.Follow):
        _follow(request, send)
        return
    with _open(request.file, request.decoder if isinstance(request, protocol.Split) else SOFTWARE) as media:
        if isinstance(request, protocol.Excerpts):
            _excerpts(media, request, send)
        elif isinstance(request, protocol.Cut):
            _cut(media, request, send)
        elif isinstance(request, protocol.Probe):
            next(media.frames())
            send(protocol.Finished(media.info))
        elif request.part and isinstance(media, Video):
            _split_part(media, request, request.part, send)
        else:
            _split(media, request, send)


def _open(file: MediaFile | Excerpt, decoder: str = SOFTWARE) -> AbstractContextManager[MediaSource]:
    if isinstance(file, Excerpt):
        return open_segments(file.contents(), file.origin, file.info)
    return open_recording(file, decoder)


def _follow(request: protocol.Follow, send: Send) -> None:
    """Split a recording. Before each segment is asked for, all that is known has been sent, with how far that is."""
    reached = 0.0

    def segments() -> Iterator[bytes]:
        while segment := next_bytes():
            yield segment
            send(protocol.Progress(request.info, reached))

    def frames(video: Video) -> Iterator[Frame]:
        nonlocal reached
        for frame in video.frames():
            reached = frame.time
            yield frame

    with open_segments(segments(), request.origin, request.info) as video:
        _send_split(video, frames(video), request.sampling, _LIVE_BLOCK_FRAMES, send)


def _split(media: MediaSource, request: protocol.Split, send: Send) -> None:
    frames: Iterator[Frame] = media.frames()
    if isinstance(media, Video) and (reason := _reason_for_proxy(request)):
        send(protocol.Transcoding(reason))
        report = throttled(send)
        frames = transcoded(media, request.file, send, lambda: report(protocol.Progress(media.info, 0)))
    _send_split(media, _reporting(media, frames, send), request.sampling, BLOCK_FRAMES, send)


def _reason_for_proxy(request: protocol.Split) -> str | None:
    if request.proxies == "none":
        return None
    with _open(request.file) as again:
        assert isinstance(again, Video)
        return playable.obstacle(again) or (ALWAYS if request.proxies == "all" else None)


def _split_part(video: Video, request: protocol.Split, part: TimeRange, send: Send) -> None:
    """Split from a part's start. Wait once it has sent a whole shot of the next part, at which that can take over."""
    start, end = part
    pause_at = end + _MAX_OVERLAP_SECONDS

    def frames() -> Iterator[Frame]:
        has_paused = False
        for frame in video.part_from(start):
            if frame.time > pause_at and not has_paused:
                next_bytes()
                has_paused = True
            yield frame

    def send_and_watch(event: protocol.Event) -> None:
        nonlocal pause_at
        send(event)
        if isinstance(event, Seam) and event.shot.start > end + _SETTLING_SECONDS:
            pause_at = end

    next(video.frames())  # which sets the clock
    if video.can_seek:
        _send_split(video, _reporting(video, frames(), send), request.sampling, BLOCK_FRAMES, send_and_watch)


def _send_split(
    media: MediaSource, frames: Iterator[Frame], sampling: tuple[float, int] | None, block: int, send: Send
) -> None:
    frames = map(_left_on_gpu, frames)
    for item in split_with_seams(media, _sampling(frames, *sampling, send) if sampling else frames, block):
        if isinstance(item, Shot | Cue):
            send(item)
        elif not isinstance(item, Seam):
            send(protocol.Keyframe(item.time, _jpeg(item)))
        elif isinstance(media, Video) and not media.has_gaps:  # Another decoder would not know of the gaps.
            send(item)
    send(protocol.Finished(media.info))


def _left_on_gpu(frame: Frame) -> Frame:
    if not (isinstance(frame, VideoFrame) and is_on_gpu(frame.stored)):
        return frame
    from rushes.media import resident  # which imports torch

    return resident.ResidentFrame(frame)


def _sampling(frames: Iterator[Frame], rate: float, side: int, send: Send) -> Iterator[Frame]:
    due = 0.0
    for frame in frames:
        if frame.time >= due:
            _, jpeg = cv2.imencode(".jpg", frame.grey(side), [cv2.IMWRITE_JPEG_QUALITY, 85])
            send(protocol.Sample(frame.time, jpeg.tobytes()))
            due = (math.floor(frame.time * rate + 1e-6) + 1) / rate - 1e-6
        yield frame


def _excerpts(media: MediaSource, request: protocol.Excerpts, send: Send) -> None:
    frames = _reporting(media, frames_covering(media, request.spans, skim=request.skim), send)
    for frame in at_rate(frames, request.spans, request.rate):
        grey, in_colour = frame.grey(request.longest_side), frame.time == request.still
        send(protocol.Grey(frame.time, grey.shape[1], grey.tobytes(), _jpeg(frame) if in_colour else b""))


def _cut(media: MediaSource, request: protocol.Cut, send: Send) -> None:
    if not isinstance(media, Video):
        raise BadMediaError("it is a photo, so no clip can be cut from it. Leave it out.")
    report = throttled(send)

    def on_progress(time: float) -> None:
        report(protocol.Progress(media.info, time))

    tracks = tracks_in(media)
    if len(tracks) > 1 and not request.is_preview:
        with _open(request.file) as again:
            assert isinstance(again, Video)
            tracks = audible_tracks(again, request.end, request.start, on_progress)
    with scratch_file() as clip:
        if request.is_preview and isinstance(media, RecordedVideo):
            write_preview(media, request.start, request.end, clip)
        else:
            write_clip(media, request.start, request.end, clip, on_progress, tracks)
        clip.seek(0)
        while piece := clip.read(_PIECE_BYTES):
            send(piece)


def _reporting(media: MediaSource, frames: Iterator[Frame], send: Send) -> Iterator[Frame]:
    report = throttled(send)
    for frame in frames:
        report(protocol.Progress(media.info, frame.time))
        yield frame


def _jpeg(frame: Frame) -> bytes:
    jpeg = io.BytesIO()
    frame.image(_KEYFRAME_SIDE).save(jpeg, "JPEG", quality=88)
    return jpeg.getvalue()


if __name__ == "__main__":
    serve(decode)
