"""Turns a stream's timestamps into seconds that start at zero and only rise."""

from fractions import Fraction

_JUMP = 10  # seconds


class Clock:
    """Times the frames of one stream, in the order in which they are shown.

    A recording off air may be `spliced`: its timestamps jump while its pictures run on. In any other
    file a long step forward is a picture that is held.
    """

    def __init__(self, time_base: Fraction, rate: Fraction, *, spliced: bool) -> None:
        self._time_base = time_base
        self._frame = 1 / rate
        self._spliced = spliced
        self._origin: Fraction | None = None
        self._last: Fraction | None = None
        self.end = Fraction(0)

    def tick(self, stamp: int | None, length: int | None) -> float:
        """The time of the next frame, whose timestamp and length may be missing or wrong."""
        time = self.end if stamp is None else self._place(stamp * self._time_base)
        self._last = time
        self.end = time + (length * self._time_base if length and length > 0 else self._frame)
        return float(time)

    def _place(self, stamp: Fraction) -> Fraction:
        if self._origin is None or self._last is None:
            self._origin = stamp - self.end
            return self.end
        step = stamp - self._origin - self._last
        if step < -1 or (self._spliced and step > _JUMP):
            self._origin = stamp - self.end
        elif step <= 0:  # One stray timestamp must not move all that follow.
            return self._last + self._frame / 100
        return stamp - self._origin
