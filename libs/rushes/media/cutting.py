"""Cuts a stretch out of a video, to the frame, as an MP4 that plays anywhere."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import chain, groupby, pairwise
from typing import BinaryIO

import av

from rushes.errors import InvalidArgumentError
from rushes.media.converter import filter_graph
from rushes.media.excerpts import MIN_SEEK_SECONDS
from rushes.media.frame import VideoFrame
from rushes.media.proxy import SOUND_LAG, Quality, Writer
from rushes.media.soundtrack import RATE, TrackReader, tracks_in
from rushes.media.video import Video
from rushes.types.formats import SoundTrack

_QUALITY = Quality(side=16_384, crf=18, sound_bits=192_000)  # x264 takes no longer side.


def write_clip(
    video: Video,
    start: float,
    end: float,
    output: BinaryIO,
    on_frame: Callable[[float], None] = lambda time: None,
    tracks: Sequence[SoundTrack] | None = None,
) -> None:
    """Write the seconds `[start, end)` of a video, each rounded to the nearest frame, with `tracks` or else the first.

    `video` must be freshly opened, and `output` seekable. `on_frame` is given the source's time of each frame that is
    read, in the clip or not. Raises InvalidArgumentError if the video has no frame there.
    """
    if not 0 <= start < end:
        raise InvalidArgumentError(f"A clip cannot run from {start:g} s to {end:g} s. Give an end after its start.")
    frames, sound = _read_from_before(video, start, tracks_in(video)[:1] if tracks is None else tracks)
    frames = _track_sound(video, frames, sound, start, on_frame)
    cut = _deinterlaced(_trim(frames, start, end, slack=0.5 / float(video.info.frame_rate)))
    last = next(cut, None)
    if last is None:
        raise InvalidArgumentError(f"The pictures end before {start:g} s, where the clip starts. Start it earlier.")
    with av.open(output, "w", format="mp4") as container:
        writer = Writer(container, video.info, sound, _QUALITY, last.time)
        writer.add(last)
        for last in cut:
            writer.add(last)
        if sound.tracks:  # It may be stored later than its pictures.
            next((frame for frame in frames if frame.time > last.end + SOUND_LAG), None)
        writer.finish(last.end, last.end)


def _read_from_before(
    video: Video, start: float, tracks: Sequence[SoundTrack]
) -> tuple[Iterator[VideoFrame], TrackReader]:
    """Return the frames from some time before `start`, and the reader of sound that reading them feeds."""
    sound = TrackReader(video, tracks)
    frames = video.frames(sound.add)
    first = next(frames)  # This sets the clock.
    if video.can_seek and start > MIN_SEEK_SECONDS:
        for target in (min(start, video.info.duration or start), 0.0):  # With a poor index, a seek may land too late.
            sound = TrackReader(video, tracks)
            frames = video.frames_from(target, sound.add)
            first = next(frames)
            if first.time <= start:
                break
    return chain([first], frames), sound


def _track_sound(
    video: Video, frames: Iterable[VideoFrame], sound: TrackReader, start: float, on_frame: Callable[[float], None]
) -> Iterator[VideoFrame]:
    """Pass the frames on, and drop the sound before the clip on the way, so that an hour of it is never held."""
    for frame in frames:
        sound.follow(video.clock.origin)
        sound.skip_to(round((min(frame.time, start) - SOUND_LAG) * RATE))
        on_frame(frame.time)
        yield frame


def _trim(frames: Iterable[VideoFrame], start: float, end: float, slack: float) -> Iterator[VideoFrame]:
    """Yield the frames of a range, each lasting until the next. A frame held across either end is cut there."""
    for frame, following in pairwise(chain(frames, [None])):
        assert frame is not None
        until = following.time if following else frame.end
        if until <= (start + slack if following else start):
            continue
        time = frame.time if frame.time >= start - slack else start
        yield replace(frame, time=time, end=until if until <= max(end + slack, time + 3 * slack) else end, lost=0)
        if until >= end - slack:
            return


def _deinterlaced(frames: Iterable[VideoFrame]) -> Iterator[VideoFrame]:
    """Yield progressive frames. The converter alone would show one field, and lose half of the lines."""
    runs = groupby(frames, _interlaced_kind)
    for kind, run in runs:
        yield from _filtered(run) if kind else run


def _interlaced_kind(frame: VideoFrame) -> tuple[object, ...]:
    """Return what a filter graph is set up for, or nothing if the frame is progressive."""
    stored = frame.stored
    if not stored.interlaced_frame or frame.geometry.is_field:
        return ()
    return stored.width, stored.height, stored.format.name, stored.colorspace, stored.color_range


def _filtered(frames: Iterator[VideoFrame]) -> Iterator[VideoFrame]:
    """Yield a run of interlaced frames of one kind, deinterlaced by FFmpeg's bwdif filter."""
    held = next(frames)
    graph = filter_graph(held.stored, ["bwdif=send_frame"], Fraction(1, 25))
    graph.vpush(held.stored)
    for frame in frames:  # The filter is one frame behind.
        graph.vpush(frame.stored)
        yield replace(held, stored=graph.vpull())
        held = frame
    graph.vpush(None)
    yield replace(held, stored=graph.vpull())
