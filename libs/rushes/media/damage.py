"""Decides which frames of a damaged file are unfit to use, and keeps account of the gaps."""

from typing import Any

import av

from rushes.media.facts import Gap

_SEQUENTIAL = ("matroska,webm", "mpegts", "mpeg", "mxf", "avi")  # They step over damage without a word.
_LEAST_HOLE = 1000  # bytes between packets; more than any header
_DECODER_DELAY = 40  # frames that may come out between a packet going in and its own
_LONGEST_WAIT = 5.0  # seconds for a clean keyframe, after which a flawed picture is better than none


class Damage:
    def __init__(self, container_format: str) -> None:
        self.gaps: list[Gap] = []
        self.bytes_read = 0
        self._sequential = container_format in _SEQUENTIAL
        self._hole = 0
        self._suspicion = 0  # frames for which a step in time will be put down to damage
        self._broken_since: float | None = None
        self._failed = False
        self._skipped = False
        self.good_until = self._seen_until = 0.0

    def read(self, packet: "av.Packet[Any]") -> None:
        """Call it with the packets of every stream."""
        hole = (packet.pos or 0) - self.bytes_read
        if packet.is_corrupt or (self._sequential and self.bytes_read and hole > _LEAST_HOLE):
            self._hole, self._suspicion = max(hole, self._hole if self._suspicion else 0), _DECODER_DELAY
        self.bytes_read += max(hole, 0) + packet.size

    def fail(self) -> None:
        """A packet could not be read or decoded."""
        self._failed, self._suspicion = self._seen_until > 0, _DECODER_DELAY  # A recording may begin anywhere.

    @property
    def may_hide(self) -> float:
        """The most seconds that the bytes just stepped over could have held."""
        return 10 * self._hole * self._seen_until / max(self.bytes_read - self._hole, 1) if self._suspicion else 0

    def passes(self, frame: av.VideoFrame, start: float, end: float) -> bool:
        """Whether the next frame is fit to use. Those after a bad one are made from it, until a keyframe."""
        missing = self._suspicion > 0 and start - self._seen_until > (end - start) / 2
        if frame.key_frame and not frame.is_corrupt:
            self._broken_since = None
        elif (frame.is_corrupt or self._failed or missing) and self._broken_since is None:
            self._broken_since = start
        self._suspicion, self._failed, self._seen_until = max(self._suspicion - 1, 0), False, end
        if self._broken_since is not None and start < self._broken_since + _LONGEST_WAIT:
            self._skipped = True
            return False
        if missing or self._skipped:
            self.gaps.append(Gap(self.good_until, start))
        self.good_until, self._skipped = end, False
        return True

    @property
    def ends_badly(self) -> bool:
        return self._skipped or self._failed
