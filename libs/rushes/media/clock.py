"""Turns a stream's timestamps into seconds that start at zero and only rise."""

import math
from fractions import Fraction

_SPLICE_SECONDS = 10  # In a spliced stream, a longer step forward is a splice.


class Clock:
    """Times the frames of one stream, in the order in which they are shown.

    A recording off air may be `spliced`: its timestamps jump while its pictures run on. In any other
    file a long step forward is a picture that is held.
    """

    def __init__(self, time_base: Fraction, rate: Fraction, *, spliced: bool, origin: float | None = None) -> None:
        """Time 0 is the timestamp `origin`, in seconds, or else the first frame's."""
        # All is counted in ticks so short that a timestamp, a frame and a hundredth of one are whole numbers.
        self._second = 100 * time_base.denominator * rate.numerator
        self._stamp, self._frame = int(time_base * self._second), int(self._second / rate)
        self._longest_step = _SPLICE_SECONDS * self._second if spliced else math.inf
        self._origin = None if origin is None else round(origin * self._second)
        self._last = 0 if self._origin is None else -self._origin
        self._end = 0

    @property
    def end(self) -> float:
        """Return the time at which the latest frame ends."""
        return self._end / self._second

    @property
    def origin(self) -> float:
        """Return the timestamp, in seconds, that stands for time 0. It changes at each splice."""
        return (self._origin or 0) / self._second

    def expect_jump(self) -> None:
        """Accept the next timestamp however far back it lies, as is right after a seek."""
        self._last = -self._frame

    def tick(self, stamp: int | None, length: int | None, may_hide: float = 0) -> float:
        """Return the time of the next frame, whose timestamp and length may be missing or wrong.

        `may_hide` is how many seconds damage may just have swallowed. A step of up to that is no splice.
        """
        longest_step = self._longest_step + may_hide * self._second
        before = self._last
        self._last = self._end if stamp is None else self._place(stamp * self._stamp, longest_step)
        duration = (length or 0) * self._stamp
        if duration < self._frame // 4:  # Some files give every frame the length of one tick.
            step = self._last - before
            duration = step if self._frame // 50 < step <= 3 * self._frame else self._frame
        self._end = self._last + duration
        return self._last / self._second

    def _place(self, stamp: int, longest_step: float) -> int:
        if self._origin is None or not -self._second <= stamp - self._origin - self._last <= longest_step:
            self._origin = stamp - self._end
        elif stamp - self._origin <= self._last:  # One stray timestamp must not move all that follow.
            return self._last + self._frame // 100
        return stamp - self._origin
