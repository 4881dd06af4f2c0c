"""Defines what may be done with footage, and how the rights of a video and of its ranges add up."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from itertools import pairwise
from typing import Self

from rushes.types.stored import stored

_SLACK_SECONDS = 0.01  # less than a frame


class RightsStatus(StrEnum):
    """Says whose some footage is. Each is stricter than the one before."""

    OURS = "ours"
    LICENSED = "licensed"
    UNKNOWN = "unknown"
    RESTRICTED = "restricted"


@dataclass(frozen=True)
class Use:
    """Says when and where footage is to be shown."""

    day: date
    territory: str = ""  # With none, it is everywhere.


@stored("status holder territories expires credit")
@dataclass(frozen=True)
class Rights:
    status: str = ""  # a RightsStatus; nothing if nobody has said
    holder: str = ""
    territories: str = ""  # codes such as "GB, IE"; nothing for the world
    expires: str = ""  # the last day of use, as YYYY-MM-DD
    credit: str = ""

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def __str__(self) -> str:
        """Return the rights in one line.

        >>> print(Rights("licensed", "AP", "GB, IE", "2027-06-30", "© AP"))
        licensed; holder AP; only in GB, IE; until 2027-06-30; credit © AP
        """
        details = {"holder": self.holder, "only in": self.territories, "until": self.expires, "credit": self.credit}
        given = (f"{name} {value}" for name, value in details.items() if value)
        return "; ".join([self.status or RightsStatus.UNKNOWN, *given])

    @property
    def is_inherited(self) -> bool:
        """Return whether they go with the footage into any programme that uses it."""
        return self.status in (RightsStatus.LICENSED, RightsStatus.RESTRICTED)

    def status_on(self, day: date) -> RightsStatus:
        """Return the status on a day. Footage whose rights have expired is restricted."""
        has_expired = self.expires and self.expires < day.isoformat()
        return RightsStatus.RESTRICTED if has_expired else RightsStatus(self.status or RightsStatus.UNKNOWN)

    def allows(self, use: Use) -> bool:
        is_covered = not self.territories or use.territory in self.territories.split(", ")
        return is_covered and self.status_on(use.day) in (RightsStatus.OURS, RightsStatus.LICENSED)

    def overlaid(self, other: Self) -> Self:
        return type(self)(**{name: value or getattr(self, name) for name, value in vars(other).items()})


@stored("start end rights is_inherited source_id source_start")
@dataclass(frozen=True)
class RightsRange:
    start: float
    end: float
    rights: Rights
    is_inherited: bool = False  # from footage that is reused here
    source_id: str = ""  # the video that has that footage, if the caller can open it
    source_start: float = 0.0


@dataclass(frozen=True)
class VideoRights:
    """Holds the rights of one video. An editor's range overrules all else, and a later one an earlier."""

    whole: Rights = field(default_factory=Rights)
    edited: Sequence[RightsRange] = ()  # oldest first
    inherited: Sequence[RightsRange] = ()
    is_unchecked: bool = False  # It has yet to be searched for footage whose rights it would inherit.

    def during(self, start: float, end: float) -> list[RightsRange]:
        """Return all that holds for some part of a range, in order of time, each cut to that range."""
        ranges = [each for each in (*self.edited, *self.inherited) if each.start <= end and start <= each.end]
        edges = {time for each in ranges for time in (each.start, each.end)}
        inner = sorted(time for time in edges if start + _SLACK_SECONDS < time < end - _SLACK_SECONDS)
        whole = RightsRange(0, end, self.whole)
        pieces: list[tuple[RightsRange, float, float]] = []
        latest: dict[RightsRange, int] = {}  # the place of each range's last piece
        for first, last in pairwise([start, *inner, end]):
            for each in self._at((first + last) / 2, ranges, whole):
                if each in latest and pieces[latest[each]][2] == first:
                    pieces[latest[each]] = each, pieces[latest[each]][1], last
                else:
                    latest[each] = len(pieces)
                    pieces.append((each, first, last))
        return [_cut(each, first, last) for each, first, last in pieces]

    def allows(self, use: Use, start: float, end: float) -> bool:
        parts = self.during(start, end)
        return not self.is_unchecked_during(start, end) and all(part.rights.allows(use) for part in parts)

    def is_unchecked_during(self, start: float, end: float) -> bool:
        """Return whether a range may yet inherit rights. An editor's word needs no check."""
        covered = start
        for each in sorted(self.edited, key=lambda each: each.start):
            if each.start <= covered + _SLACK_SECONDS:
                covered = max(covered, each.end)
        return self.is_unchecked and covered < end - _SLACK_SECONDS

    def _at(self, time: float, ranges: Sequence[RightsRange], whole: RightsRange) -> list[RightsRange]:
        covering = [each for each in ranges if each.start <= time < each.end]
        if edited := [each for each in covering if not each.is_inherited]:
            return edited[-1:]
        return [*covering, whole] if self.whole.is_inherited or not covering else covering


def strictest(ranges: Iterable[RightsRange], day: date) -> RightsStatus:
    return max((each.rights.status_on(day) for each in ranges), key=list(RightsStatus).index)


def _cut(whole: RightsRange, start: float, end: float) -> RightsRange:
    source_start = whole.source_start + start - whole.start if whole.source_id else 0
    return RightsRange(start, end, whole.rights, whole.is_inherited, whole.source_id, source_start)
