"""Converts between seconds and SMPTE timecodes, the labels by which editors name frames."""

import datetime
import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from rushes.types.stored import stored

_LABEL = re.compile(r"(\d{1,2})[:;.](\d\d)[:;.](\d\d)([:;.,])(\d{2,3})")


@stored("rate first_frame drop_frame")
@dataclass(frozen=True)
class Timecode:
    """The timecode track of one video.

    >>> Timecode(Fraction(30000, 1001), drop_frame=True).label(107957)
    '01:00:02;05'
    """

    rate: Fraction
    first_frame: int = 0
    drop_frame: bool = False

    @classmethod
    def starting_at(cls, label: str, rate: Fraction) -> Self:
        """Return the track whose first frame has this label. Raises ValueError if it is not a timecode."""
        match = _LABEL.fullmatch(label.strip())
        if not match:
            raise ValueError(f"{label!r} is not a timecode")
        track = cls(rate, drop_frame=match[4] != ":" and round(rate) % 30 == 0)
        return cls(rate, track._count(match), track.drop_frame)

    @classmethod
    def at_time_of_day(cls, first: datetime.time, rate: Fraction) -> Self:
        """Return the track that keeps to the clock from its first frame on, dropping frames where its rate needs to."""
        seconds = 3600 * first.hour + 60 * first.minute + first.second + first.microsecond / 1e6
        drop_frame = rate.denominator != 1 and round(rate) % 30 == 0
        return cls(rate, int(seconds * (rate if drop_frame else round(rate))), drop_frame)

    def at(self, time: float) -> str:
        """Return the label of the frame that is shown `time` seconds after the first."""
        return self.label(round(time * self.rate))

    def time_of(self, label: str) -> float:
        """Return the seconds from the first frame to the next that has this label.

        The track says whether frames are dropped, whichever separator was typed. Raises ValueError if the label is not
        a timecode.
        """
        match = _LABEL.fullmatch(label.strip())
        if not match or max(int(match[2]), int(match[3])) > 59 or int(match[5]) >= self._per_second:
            raise ValueError(f"{label!r} is not a timecode")
        day = 24 * (3600 * self._per_second - 54 * self._dropped)
        return float((self._count(match) - self.first_frame) % day / self.rate)

    def label(self, frame: int) -> str:
        """Return the label of a frame, counted from the video's first. Labels wrap at midnight."""
        count = self.first_frame + frame
        if self.drop_frame:
            # Nine minutes in ten skip their first labels, which keeps the count in step with the clock.
            short_minute = 60 * self._per_second - self._dropped
            tens, rest = divmod(count, 10 * short_minute + self._dropped)
            count += self._dropped * (9 * tens + max(rest - self._dropped, 0) // short_minute)
        seconds, frames = divmod(count, self._per_second)
        minutes, seconds = divmod(seconds, 60)
        hours, minutes = divmod(minutes, 60)
        return f"{hours % 24:02}:{minutes:02}:{seconds:02}{';' if self.drop_frame else ':'}{frames:02}"

    def _count(self, label: re.Match[str]) -> int:
        """Return the number of frames from midnight to a label."""
        hours, minutes, seconds, frames = (int(label[group]) for group in (1, 2, 3, 5))
        minutes += 60 * hours
        return (60 * minutes + seconds) * self._per_second + frames - self._dropped * (minutes - minutes // 10)

    @property
    def _per_second(self) -> int:
        return max(round(self.rate), 1)

    @property
    def _dropped(self) -> int:
        return self._per_second // 15 if self.drop_frame else 0
