"""A video's sound as stereo, on the same clock as its pictures."""

from collections import deque
from contextlib import suppress
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from rushes.media.header import is_spliced
from rushes.media.video import Video

Samples = NDArray[np.float32]  # shape (channels, n)

RATE = 48_000
_SLACK = RATE // 50  # A timestamp this close to where the last sound ended is only rounded.
_ADRIFT = 60  # seconds


class Soundtrack:
    """The first track; or, where each channel is a track of its own as in MXF, the first two.

    Give it packets as they are read, and take the sound some seconds behind the pictures, by which time
    the clock has met any splice.
    """

    def __init__(self, video: Video) -> None:
        streams = [s for s in video.container.streams.audio if s.codec_context is not None and s.channels]
        if video.container.format.name == "mpegts":  # Of several programmes, each lists its sound after its picture.
            streams = [s for s in streams if s.index > video.stream.index] or streams
        paired = len(streams) > 1 and all(s.channels == 1 and s.language == streams[0].language for s in streams[:2])
        spliced = is_spliced(video.container)
        self._tracks = {s.index: _Track(s, spliced=spliced) for s in streams[: 2 if paired else 1]}
        self._video = video
        self._origins: deque[float] = deque(maxlen=8)

    def __bool__(self) -> bool:
        return bool(self._tracks)

    @property
    def remains(self) -> bool:
        return any(track.remains for track in self._tracks.values())

    def add(self, packet: "av.Packet[Any]") -> None:
        if track := self._tracks.get(packet.stream_index):
            track.packets.append(packet)

    def follow_clock(self) -> None:
        """Call it at each frame."""
        if (origin := self._video.clock.origin) not in self._origins:
            self._origins.append(origin)

    def take(self, count: int) -> Samples:
        """The next `count` samples, in stereo. Where there is no sound they are silent."""
        taken = [track.take(count, self._origins) for track in self._tracks.values()]
        return np.stack([taken[0][0], taken[-1][1]])

    def skip_to(self, time: float) -> None:
        """Passes over whatever is left of the sound before that time."""
        for track in self._tracks.values():
            track.skip_to(round(time * RATE), self._origins)


class _Track:
    def __init__(self, stream: av.AudioStream, *, spliced: bool) -> None:
        self.packets: deque[av.Packet[Any]] = deque()
        self._codec, self._time_base, self._spliced = stream.codec_context, stream.time_base or 0, spliced
        self._resampler, self._kind = av.AudioResampler(), ("", "", 0)
        self._ready: Samples = np.zeros((2, 0), np.float32)
        self._taken = 0  # `_ready` begins at this sample.
        self._end: int | None = None  # of the latest sound

    @property
    def remains(self) -> bool:
        return bool(self.packets or self._ready.size)

    def take(self, count: int, origins: deque[float]) -> Samples:
        taken = self._advance(count, origins)
        return np.pad(taken, ((0, 0), (0, count - taken.shape[1])))

    def skip_to(self, sample: int, origins: deque[float]) -> None:
        while self._taken < sample:
            self._advance(min(sample - self._taken, RATE), origins)

    def _advance(self, count: int, origins: deque[float]) -> Samples:
        while self.packets:
            start = self._place(self.packets[0].pts, origins)
            if start < self._taken + count:
                with suppress(av.FFmpegError):  # Damage is silence.
                    for frame in self._codec.decode(self.packets[0]):
                        self._lay(self._stereo(frame), self._place(frame.pts, origins))
            elif not self._spliced or start < self._taken + _ADRIFT * RATE:
                break
            self.packets.popleft()
        taken, self._ready = self._ready[:, :count], self._ready[:, count:]
        self._taken += count
        return taken

    def _place(self, stamp: int | None, origins: deque[float]) -> int:
        """Of the stretches between splices, a sound belongs to the one that puts it nearest the last."""
        if stamp is None:
            return self._end or 0
        last = max(self._end or 0, self._taken - RATE)
        starts = (round((stamp * self._time_base - origin) * RATE) for origin in origins)
        start = min(starts, key=lambda start: abs(start - last))
        return self._end if self._end is not None and abs(start - self._end) < _SLACK else start

    def _lay(self, samples: Samples, start: int) -> None:
        self._end = start + samples.shape[1]
        silence = start - self._taken - self._ready.shape[1]
        if silence < _ADRIFT * RATE:
            self._ready = np.hstack(
                [self._ready, np.zeros((2, max(silence, 0)), np.float32), samples[:, max(-silence, 0) :]]
            )

    def _stereo(self, frame: av.AudioFrame) -> Samples:
        # Channels with no layout, such as IMX's eight, are tracks of their own and must not be mixed.
        discrete = frame.layout.nb_channels > 2 and frame.layout.name.endswith("channels")
        if (kind := (frame.format.name, frame.layout.name, frame.rate)) != self._kind:
            self._kind = kind
            self._resampler = av.AudioResampler("fltp", frame.layout if discrete else "stereo", RATE)
        pieces = [np.asarray(piece.to_ndarray()[:2], np.float32) for piece in self._resampler.resample(frame)]
        return np.hstack([self._ready[:, :0], *pieces])
