"""Decodes one stream of sound, and lays it on the same clock as the pictures."""

from collections import deque
from contextlib import suppress
from itertools import islice
from typing import Any

import av
import numpy as np

from rushes.media.parts import SoundFiles
from rushes.media.pyav import fraction
from rushes.types.arrays import Samples

_ROUNDING_SECONDS = 0.02  # A timestamp this close to where the last sound ended is only rounded.
_MAX_DRIFT_SECONDS = 60  # Sound that lies further ahead than this has a wrong timestamp.
_MIN_SEEK_SECONDS = 4


class Sound:
    def __init__(
        self, stream: av.AudioStream, files: SoundFiles | None, *, spliced: bool, rate: int, apart: bool
    ) -> None:
        """Mix the stream to stereo, unless its channels are wanted `apart`.

        A stream in the pictures' file must be given its `packets`. One that lies in `files` reads its own.
        """
        self._files = files
        self._from_files = files.packets(0) if files else iter(())
        self._rate, self._apart = rate, apart
        self._channels = max(stream.codec_context.channels, 3) if apart else 2
        self.packets: deque[av.Packet[Any]] = deque()
        self._codec, self._time_base, self._spliced = stream.codec_context, fraction(stream.time_base), spliced
        self._resampler, self._kind = av.AudioResampler(), ("", "", 0)
        self._ready: Samples = np.zeros((self._channels, 0), np.float32)
        self._taken = 0  # `_ready` begins at this sample.
        self._end: int | None = None  # of the latest sound

    @property
    def remains(self) -> bool:
        return self._has_packet() or bool(self._ready.size)

    def take(self, count: int, origins: deque[float]) -> Samples:
        """Return the next `count` samples, with silence where there is no sound. `origins` are the clock's so far."""
        taken = self._advance(count, origins)
        return np.pad(taken, ((0, 0), (0, count - taken.shape[1])))

    def skip_to(self, sample: int, origins: deque[float]) -> None:
        if self._files and sample - self._taken > _MIN_SEEK_SECONDS * self._rate:
            self._taken, self._ready, self._end = sample - self._rate, self._ready[:, :0], None
            self.packets.clear()
            self._from_files = self._files.packets(origins[-1] + self._taken / self._rate)
        if self._end is None and not (self._files or self._spliced):  # All is silent up to the first packet.
            first = self._place(self.packets[0].pts, origins) if self.packets else sample
            self._taken = max(self._taken, min(first, sample))
        while self._taken < sample:
            self._advance(min(sample - self._taken, self._rate), origins)

    def _has_packet(self) -> bool:
        if not self.packets:
            with suppress(av.FFmpegError):  # Damage is silence.
                self.packets.extend(islice(self._from_files, 1))
        return bool(self.packets)

    def _advance(self, count: int, origins: deque[float]) -> Samples:
        while self._has_packet():
            start = self._place(self.packets[0].pts, origins)
            if start < self._taken + count:
                with suppress(av.FFmpegError):  # Damage is silence.
                    for frame in self._codec.decode(self.packets[0]):
                        self._append(self._samples(frame), self._place(frame.pts, origins))
            elif not self._spliced or start < self._taken + _MAX_DRIFT_SECONDS * self._rate:
                break
            self.packets.popleft()
        taken, self._ready = self._ready[:, :count], self._ready[:, count:]
        self._taken += count
        return taken

    def _place(self, stamp: int | None, origins: deque[float]) -> int:
        """Return the sample at which a timestamp lies, by the origin that puts it nearest the latest sound."""
        if stamp is None:
            return self._end or 0
        last = max(self._end or 0, self._taken - self._rate)
        starts = (round((stamp * self._time_base - origin) * self._rate) for origin in origins)
        start = min(starts, key=lambda start: abs(start - last))
        return self._end if self._end is not None and abs(start - self._end) < _ROUNDING_SECONDS * self._rate else start

    def _append(self, samples: Samples, start: int) -> None:
        self._end = start + samples.shape[1]
        silence = start - self._taken - self._ready.shape[1]
        if silence < _MAX_DRIFT_SECONDS * self._rate:
            padding = np.zeros((self._channels, max(silence, 0)), np.float32)
            self._ready = np.hstack([self._ready, padding, samples[:, max(-silence, 0) :]])

    def _samples(self, frame: av.AudioFrame) -> Samples:
        # Channels with no layout, such as IMX's eight, are tracks of their own and must not be mixed.
        apart = self._apart or (frame.layout.nb_channels > 2 and frame.layout.name.endswith("channels"))
        kind = (frame.format.name, frame.layout.name, frame.rate)
        if kind != self._kind:
            self._kind = kind
            self._resampler = av.AudioResampler("flt", frame.layout if apart else "stereo", self._rate)
        # A channel may go from stereo to surround between programmes; the fronts and the centre come first.
        pieces = (piece.to_ndarray().reshape(piece.samples, -1).T for piece in self._resampler.resample(frame))
        fitted = (piece[np.arange(self._channels) % len(piece)] for piece in pieces)
        return np.hstack([self._ready[:, :0], *fitted])
