"""Reads every channel of a video's sound, without decoding its pictures."""

import math
from collections.abc import Callable, Iterator

import numpy as np
from av.stream import Discard

from rushes.media.damage import DamageTracker
from rushes.media.header import is_spliced
from rushes.media.packets import read_packets
from rushes.media.pyav import fraction
from rushes.media.soundtrack import TrackReader, tracks_in
from rushes.media.video import Video
from rushes.types.arrays import Floats, Samples
from rushes.types.formats import SoundTrack

_LAG_SECONDS = 5  # By then every stream has come and the clock has met any splice
_SURVEY_RATE = 8000
_SILENT_RMS = 1e-3  # -60 dBFS
_MIN_MAIN_SHARE = 0.2  # of the busiest track's audible seconds. A track with less has only line-up tone, or a few cues.
_SAME_CORRELATION = 0.99
_UNRELATED_CORRELATION = 0.25


def channels(video: Video, rate: int, end: float, start: int = 0) -> Iterator[list[Samples]]:
    """Yield each second of sound from `start` up to `end`, as a list with the channels of each of `tracks_in`.

    The video must be freshly opened, and is used up.
    """
    reader = TrackReader(video, tracks_in(video), rate, apart=True)
    if not reader.tracks:
        return
    next(video.frames(reader.add))  # which sets the clock
    reader.follow(video.clock.origin)
    first = start if video.can_seek and start > 2 * _LAG_SECONDS else 0
    if first:
        video.seek(first)
        reader.skip_to(first * rate)

    progress, ready_until = _feed(reader, video), 0.0
    for second in range(first, math.ceil(end)):
        while ready_until <= second:
            ready_until = next(progress, math.inf)
        if ready_until == math.inf and not reader.remains:
            return
        taken = reader.take(min(rate, round((end - second) * rate)))
        if second >= start:
            yield [samples.clip(-4, 4) for samples in taken]


def _feed(reader: TrackReader, video: Video) -> Iterator[float]:
    """Give the reader the packets of the pictures' file. Yield after each the time up to which sound can be taken."""
    if video.sound_files:
        return
    spliced, clock, first_origin = is_spliced(video.container), video.new_clock(), None
    video.stream.discard = Discard.default if spliced else Discard.all
    for packet in read_packets(video.demuxer, video.stream, DamageTracker(video.container.format.name)):
        is_sound = reader.add(packet)
        if spliced and packet.stream_index == video.stream.index and packet.dts is not None:
            reached = clock.tick(packet.dts, packet.duration)
            first_origin = clock.origin if first_origin is None else first_origin
            reader.follow(video.clock.origin + (clock.origin - first_origin))
            yield reached - _LAG_SECONDS
        elif not spliced and is_sound and packet.pts is not None:
            yield float(packet.pts * fraction(packet.time_base)) - video.clock.origin - _LAG_SECONDS


def audible_tracks(
    video: Video, end: float, start: float = 0, on_second: Callable[[float], None] = lambda time: None
) -> list[SoundTrack]:
    """Return the tracks that are worth playing in a stretch of a video, with the one to play by default first.

    Silent tracks and copies of earlier ones are left out. Two channels that have nothing to do with each other, as
    when each has a language, are also offered one by one. The video must be freshly opened, and is used up.
    """
    tracks = tracks_in(video)
    count = sum(len(track.channels) for track in tracks)
    if count < 2:
        return tracks
    products, audible_seconds = np.zeros((count, count)), np.zeros(count)
    for time, second in enumerate(channels(video, _SURVEY_RATE, end, int(start)), int(start)):
        on_second(time)
        samples = np.vstack([rows[: len(track.channels)] for track, rows in zip(tracks, second, strict=True)])
        products += samples @ samples.T
        audible_seconds += samples.std(axis=1) > _SILENT_RMS if samples.size else 0
    levels = np.sqrt(products.diagonal()).clip(1e-9)
    return _worth_playing(tracks, audible_seconds, np.abs(products / np.outer(levels, levels))) or tracks[:1]


def _worth_playing(tracks: list[SoundTrack], audible_seconds: Floats, correlations: Floats) -> list[SoundTrack]:
    """Choose among tracks, given two measures that have a row for each channel."""
    chosen: list[tuple[SoundTrack, float]] = []
    heard: list[int] = []
    for track in tracks:
        rows = [channel - 1 for channel in track.channels if audible_seconds[channel - 1]]
        is_copy = all(correlations[row, heard].max(initial=0) > _SAME_CORRELATION for row in rows)
        if is_copy:
            continue
        heard += rows
        is_pair = len(track.channels) == 2
        audible = track.only(rows[0] + 1) if is_pair and len(rows) == 1 else track
        chosen.append((audible, float(audible_seconds[rows].max())))
        if is_pair and len(rows) == 2 and correlations[rows[0], rows[1]] < _UNRELATED_CORRELATION:
            chosen += [(track.only(channel), 0) for channel in track.channels]
    enough = _MIN_MAIN_SHARE * audible_seconds.max()
    main = [track for track, seconds in chosen if seconds >= enough][:1]
    return main + [track for track, _ in chosen if track not in main]
