"""Gives a feed's packets timestamps that only rise, however the feed's own jump or wrap."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction

from rushes.media.pyav import Packet, fraction
from rushes.types.media import Gap

MIN_GAP_SECONDS = 1.0  # Anything shorter is a few lost frames.

_MAX_SKEW_SECONDS = 10  # between the pictures and any other stream, as they arrive
_MAX_WAIT_SECONDS = 2  # for which sound that has jumped waits for the pictures to jump too


@dataclass
class _OtherStream:
    shift: Fraction
    last: float = -math.inf
    waiting: deque[tuple[float, Packet]] = field(default_factory=deque)  # with the pictures' time as it came


class Timeline:
    """Restamps packets. The pictures decide where a jump is, and the other streams follow them.

    A step back, or one forward of over `longest_step` seconds, is a jump, and the pictures run on across it. But if
    `lateness` then says that they have fallen behind the time of day, the feed was away, and they leave a gap.
    """

    def __init__(self, shift: Fraction, rate: Fraction, longest_step: float) -> None:
        self.lateness: Callable[[float], float] = lambda timestamp: 0.0
        self.sound_delay = Fraction(0)  # that is added to the timestamps of every other stream
        self.gaps: list[Gap] = []  # The caller may take them.
        self.now = -math.inf  # the decoding time of the latest picture
        self.end = -math.inf  # of the pictures that have come
        self._shift, self._frame, self._longest_step = shift, 1 / rate, longest_step
        self._delay = 0  # from decoding the latest picture to showing it, in ticks
        self._others: dict[int, _OtherStream] = {}

    def place_picture(self, packet: Packet) -> None:
        tick = fraction(packet.time_base)
        if packet.dts is None:
            has_neighbour = math.isfinite(self.now)
            packet.dts = round((self.now + self._frame - self._shift) / tick) if has_neighbour else packet.pts or 0
        if packet.pts is None:
            packet.pts = packet.dts + self._delay
        packet.dts = min(packet.dts, packet.pts)
        self._delay = packet.pts - packet.dts

        step = packet.dts * tick + self._shift - self.now
        if math.isfinite(self.now) and not tick / 2 < step <= self._longest_step:
            lateness = self.lateness(self.now)
            frames = round(lateness / self._frame) if lateness > MIN_GAP_SECONDS else 1
            resumed = max(self.now + self._frame, self.end - self._delay * tick) + (frames - 1) * self._frame
            self._shift = (round(resumed / tick) - packet.dts) * tick
        _move(packet, self._shift)

        shown = float(packet.pts * tick)
        if math.isfinite(self.now) and packet.dts * tick - self.now > MIN_GAP_SECONDS + self._frame:
            self.gaps.append(Gap(self.end, shown))
        self.now, self.end = float(packet.dts * tick), max(self.end, shown + self._frame)

    def place_other(self, packet: Packet) -> Iterator[Packet]:
        """Yield the packets of its stream that have their place by now. Any that fits nowhere is dropped."""
        stream = self._others.setdefault(packet.stream_index, _OtherStream(self._shift))
        if packet.pts is not None:
            _move(packet, self.sound_delay)
            stream.waiting.append((self.now, packet))
        while stream.waiting and math.isfinite(self.now):
            came, first = stream.waiting[0]
            time = (first.pts or 0) * fraction(first.time_base)
            runs_on = 0 < time + stream.shift - stream.last < MIN_GAP_SECONDS
            placed = time + (stream.shift if runs_on else self._shift)
            if placed > max(stream.last, 0) and (runs_on or abs(placed - self.now) < _MAX_SKEW_SECONDS):
                stream.shift, stream.last = placed - time, float(placed) + 1e-6
                first.dts = first.pts
                _move(first, stream.shift)
                yield first
            elif self.now - came < _MAX_WAIT_SECONDS:
                return
            stream.waiting.popleft()


def _move(packet: Packet, seconds: Fraction) -> None:
    ticks = round(seconds / fraction(packet.time_base))
    packet.pts, packet.dts = (packet.pts or 0) + ticks, (packet.dts or 0) + ticks
