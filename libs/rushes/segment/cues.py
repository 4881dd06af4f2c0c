"""Finds technical cues, which are the stretches of a video that are not programme, or are at fault."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum

import cv2

from rushes.segment.analysis import AnalysisFrame
from rushes.segment.patterns import Lettering
from rushes.segment.shots import Shot
from rushes.types.stored import stored


class CueKind(StrEnum):
    BLACK = "black"
    BARS = "bars"
    SLATE = "slate"
    CREDITS = "credits"
    FREEZE = "freeze"


@stored("kind start end")
@dataclass(frozen=True)
class Cue:
    kind: CueKind
    start: float
    end: float


_MIN_SECONDS = {CueKind.BLACK: 0.4, CueKind.BARS: 0.4, CueKind.SLATE: 0.9, CueKind.CREDITS: 1.9, CueKind.FREEZE: 1.9}
_MAX_INTERRUPTION = 0.7  # seconds of something else that do not end a card
_MAX_BLACK_IN_CREDITS = 3.0  # seconds of black
_MAX_LEADER = 90  # seconds from bars to programme
_MIN_PROGRAMME = 1  # seconds of it, which end the leader
_NOISE_LEVELS = 6


@dataclass
class _Card:
    """A stretch of lettering on a plain ground: one card, several, or a roll."""

    start: float
    end: float
    last: Lettering
    in_leader: bool
    after_bars: bool
    most_lines: int = 0
    frames_seen: int = 0
    rises: int = 0

    def see(self, lettering: Lettering) -> None:
        self.frames_seen, self.rises = self.frames_seen + 1, self.rises + lettering.risen_from(self.last)
        self.last, self.most_lines = lettering, max(self.most_lines, lettering.lines)

    def kind(self, *, closes_video: bool) -> CueKind | None:
        if self.rises > max(self.frames_seen / 3, 3):
            return CueKind.CREDITS
        if self.in_leader:
            return CueKind.SLATE if self.after_bars or self.most_lines >= 3 else None
        return CueKind.CREDITS if closes_video and self.most_lines >= 2 else None


class CueFinder:
    """Finds cues in a stream of frames. Push every frame in order, then finish. Each cue comes once it has ended."""

    def __init__(self) -> None:
        self._open: dict[CueKind, float] = {}
        self._anchor: AnalysisFrame | None = None  # the first frame of those that are all the same
        self._card: _Card | None = None
        self._on_card = False
        self._programme = 0.0  # seconds of it since the start, or since bars
        self._seen_bars = False
        self._time = 0.0

    @property
    def is_in_programme(self) -> bool:
        """Return whether the leader is past and no card is in hand. Then only `begun` bears on later cues."""
        return self._programme >= _MIN_PROGRAMME and self._card is None

    @property
    def begun(self) -> tuple[tuple[CueKind, float], ...]:
        """Return the cues that may have begun, each with its start."""
        return tuple(self._open.items())

    def push(self, frame: AnalysisFrame) -> Iterator[Cue]:
        end = frame.time - frame.lost
        self._pass_time(end)
        self._time = frame.time
        if self._anchor is None or frame.lost or _differ(self._anchor, frame):
            yield from self._close(CueKind.FREEZE, end)
            self._anchor = frame
        yield from self._follow_cards(frame)
        still = not (frame.black or frame.bars or self._on_card)
        for kind, holds in ((CueKind.BLACK, frame.black), (CueKind.BARS, frame.bars), (CueKind.FREEZE, still)):
            if holds:
                self._open.setdefault(kind, frame.time)
            else:
                yield from self._close(kind, end)

    def finish(self, end: float) -> Iterator[Cue]:
        self._pass_time(end)
        yield from self._close_card(closes_video=True)
        for kind in list(self._open):
            yield from self._close(kind, end)

    def _pass_time(self, end: float) -> None:
        if CueKind.BARS in self._open:
            self._programme, self._seen_bars = 0.0, True
        elif self._card and self._on_card:
            self._card.end = end
        elif CueKind.BLACK not in self._open:
            self._programme += end - self._time

    def _follow_cards(self, frame: AnalysisFrame) -> Iterator[Cue]:
        """Extend or close the card in hand. Frames after a candidate are taken to have its lettering."""
        lettering = frame.candidate.lettering if frame.candidate else None
        if frame.candidate or frame.black or frame.bars:
            self._on_card = lettering is not None
        if card := self._card:
            max_break = _MAX_BLACK_IN_CREDITS if lettering and not card.in_leader else _MAX_INTERRUPTION
            if not frame.black and frame.time - card.end > max_break:
                yield from self._close_card(closes_video=False)
        if lettering:
            in_leader = self._programme < _MIN_PROGRAMME
            self._card = self._card or _Card(frame.time, frame.time, lettering, in_leader, self._seen_bars)
            self._card.see(lettering)

    def _close_card(self, *, closes_video: bool) -> Iterator[Cue]:
        card, self._card = self._card, None
        if card is None:
            return
        kind = card.kind(closes_video=closes_video)
        if kind and card.end - card.start >= _MIN_SECONDS[kind]:
            yield Cue(kind, card.start, card.end)

    def _close(self, kind: CueKind, end: float) -> Iterator[Cue]:
        start = self._open.pop(kind, None)
        if start is not None and end - start >= _MIN_SECONDS[kind] - 1e-6:
            yield Cue(kind, start, end)


def pictured_slate(shot: Shot, concept: str, cues: Iterable[Cue]) -> Cue | None:
    """Return a slate cue if the shot's best concept is a clapperboard, or a countdown in the leader.

    Quizzes count down too, but not after bars.
    """
    if concept not in ("clapperboard", "countdown"):
        return None
    follows_bars = any(cue.kind is CueKind.BARS and 0 <= shot.end - cue.end < _MAX_LEADER for cue in cues)
    in_leader = shot.start == 0 or follows_bars
    return Cue(CueKind.SLATE, shot.start, shot.end) if concept == "clapperboard" or in_leader else None


def merged(cues: Iterable[Cue]) -> list[Cue]:
    """Return the cues in order of time, with those of one kind that touch made one."""
    result: list[Cue] = []
    for cue in sorted(cues, key=lambda cue: (cue.kind, cue.start)):
        if result and result[-1].kind is cue.kind and cue.start <= result[-1].end:
            result[-1] = Cue(cue.kind, result[-1].start, max(result[-1].end, cue.end))
        else:
            result.append(cue)
    return sorted(result, key=lambda cue: cue.start)


def _differ(a: AnalysisFrame, b: AnalysisFrame) -> bool:
    """Return whether two frames differ. Coding makes a frozen picture shimmer a little, but moves no part of it."""
    apart = cv2.absdiff(a.pixels, b.pixels).reshape(len(a.pixels), -1)
    return cv2.countNonZero(cv2.threshold(apart, _NOISE_LEVELS, 1, cv2.THRESH_BINARY)[1]) > 3
