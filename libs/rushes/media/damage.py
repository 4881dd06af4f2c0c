"""Decides which frames of a damaged file are unfit to use, and keeps account of the gaps."""

import math
from collections import deque
from typing import Any

import av
from av.container import InputContainer

from rushes.media.header import is_spliced
from rushes.media.pyav import fraction
from rushes.types.media import Gap

# These step over damage without a word. More bytes than this between two packets are no header or padding.
_LEAST_HOLE = {"matroska,webm": 1000, "mpeg": 1000, "mxf": 1000, "avi": 1000, "flv": 1000, "asf": 20_000}
_UNREAD = 2**20  # bytes
_DECODER_DELAY = 40  # frames that may come out between a packet going in and its own
_LONGEST_WAIT = 5.0  # seconds for a clean keyframe, after which a flawed picture is better than none


class DamageTracker:
    def __init__(self, container_format: str) -> None:
        self.gaps: list[Gap] = []
        self.bytes_read = 0
        self._least_hole = _LEAST_HOLE.get(container_format, math.inf)
        self._holes: deque[int] = deque(maxlen=10 * _DECODER_DELAY)
        self._latest: dict[int, av.Packet[Any]] = {}  # by stream
        self._suspicion = 0  # frames for which a step in time will be put down to damage
        self._broken_since: float | None = None
        self._failed = False
        self._skipped = False
        self.good_until = self._seen_until = 0.0

    def read(self, packet: "av.Packet[Any]") -> None:
        """Call it with the packets of every stream."""
        hole = max((packet.pos or 0) - self.bytes_read, 0)
        self._holes.append(hole if self.bytes_read else 0)
        if packet.is_corrupt or self._holes[-1] > self._least_hole:
            self._suspicion = _DECODER_DELAY
        self.bytes_read += hole + packet.size
        self._latest[packet.stream_index] = packet

    def fail(self) -> None:
        """A packet could not be read or decoded."""
        self._failed, self._suspicion = self._seen_until > 0, _DECODER_DELAY  # A recording may begin anywhere.

    @property
    def may_hide(self) -> float:
        """The most seconds that the bytes just stepped over could have held."""
        if not self._suspicion:
            return 0
        hole = max(self._holes, default=0)
        return 10 * hole * self._seen_until / max(self.bytes_read - hole, 1)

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

    def ends_badly(self, container: InputContainer) -> bool:
        """Whether the file was cut short or its end is damaged, by any sign but the length of its pictures."""
        unread = (container.size or 0) - self.bytes_read
        match container.format.name:
            case "dv":
                short = (container.size or 0) % max(packet.size for packet in self._latest.values()) > 0
            case "matroska,webm" | "flv":  # They state how long the longest stream lasts.
                ends = (((p.pts or 0) + (p.duration or 0)) * fraction(p.time_base) for p in self._latest.values())
                short = max(ends) < (container.duration or 0) / av.time_base - 1
            case _:
                short = is_spliced(container) and unread > max(_UNREAD, self.bytes_read / 20)
        return short or self._skipped or self._failed
