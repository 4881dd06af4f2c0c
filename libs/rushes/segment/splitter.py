"""Turns a reel into a stream of keyframes, shots and cues, in constant memory."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from rushes.media.reel import Frame, Reel
from rushes.segment.cues import Cue, CueFinder
from rushes.segment.glimpse import Glimpse, glimpses
from rushes.segment.keyframes import KeyframePicker
from rushes.segment.network import Mark
from rushes.segment.shots import Shot, Transition, TransitionKind
from rushes.segment.transitions import mark_transitions

_BLACK_SHOT = 0.4  # seconds of black between cuts that make a shot of their own
_BLACK_IN_FADE = 2.0  # seconds of black that a fade may hold
_SETTLE = 0.08  # seconds of steady picture that end a gradual transition


def split(reel: Reel, frames: Iterable[Frame] | None = None) -> Iterator[Frame | Shot | Cue]:
    """Yields each shot when it ends, after its keyframes. The last comes after every cue.

    `frames` stands in for the reel's own.
    """
    splitter, cues = _Splitter(), CueFinder()
    for glimpse, mark in mark_transitions(glimpses(frames or reel.frames())):
        yield from cues.push(glimpse)
        yield from splitter.push(glimpse, mark)
    yield from cues.finish(reel.facts.duration)
    yield from splitter.finish(reel.facts.duration)


@dataclass
class _Gap:
    """The frames between two stretches of steady picture: mixed, black, or both."""

    start: float
    times: list[float] = field(default_factory=list)  # of all but the black frames
    black_start: float | None = None
    black_end: float | None = None
    fallback: Glimpse | None = None
    marks: Counter[Mark] = field(default_factory=Counter)

    def add(self, glimpse: Glimpse) -> None:
        if glimpse.black:
            self.black_start = glimpse.time if self.black_start is None else self.black_start
            self.black_end = None
            return
        self.times.append(glimpse.time)
        if self.black_start is not None and self.black_end is None:
            self.black_end = glimpse.time
        if glimpse.candidate and (not self.fallback or glimpse.pixels.std() > self.fallback.pixels.std()):
            self.fallback = glimpse

    def transitions(self, end: float) -> list[tuple[float, Transition]]:
        """Each new shot's start, and the way into it. Long black is a shot, so there may be two."""
        if self.black_start is None:
            middle = self.times[len(self.times) // 2]
            ((mark, _),) = self.marks.most_common(1)
            return [(middle, Transition(TransitionKind[mark.name], self.start, end))]
        dark, light = self.black_start, end if self.black_end is None else self.black_end
        if light - dark < (_BLACK_IN_FADE if self.times else _BLACK_SHOT):
            return [(light, _fade(self.start, end))]
        return [(dark, _fade(self.start, dark)), (light, _fade(light, end))]


def _fade(start: float, end: float) -> Transition:
    return Transition(TransitionKind.FADE if end > start else TransitionKind.CUT, start, end)


class _Splitter:
    def __init__(self) -> None:
        self._start = 0.0
        self._transition: Transition | None = None
        self._keyframes: list[float] = []
        self._picker = KeyframePicker()
        self._has_picture = False
        self._gap: _Gap | None = None
        self._settling: list[Glimpse] = []

    def push(self, glimpse: Glimpse, mark: Mark) -> Iterator[Frame | Shot]:
        if mark is Mark.DOUBTFUL and glimpse.candidate:
            glimpse = replace(glimpse, candidate=replace(glimpse.candidate, doubtful=True))
        if mark is Mark.CUT:
            yield from self._settle()
        # A dark scene may dip into black without ending.
        if mark.is_mixed or (glimpse.black and (self._gap or mark is Mark.CUT or not self._has_picture)):
            self._gap = self._gap or _Gap(glimpse.time)
            for unsettled in (*self._settling, glimpse):  # a few frames missed inside one transition
                self._gap.add(unsettled)
            self._settling.clear()
            self._gap.marks[mark] += 1
        elif self._gap:
            self._settling.append(glimpse)
            if glimpse.time - self._settling[0].time >= _SETTLE:
                yield from self._settle()
        else:
            if mark is Mark.CUT and self._has_picture:
                yield from self._open(glimpse.time, _fade(glimpse.time, glimpse.time))
            yield from self._offer(glimpse)

    def finish(self, end: float) -> Iterator[Frame | Shot]:
        yield from self._settle()
        if gap := self._gap:
            had_picture = self._has_picture
            if not had_picture and gap.fallback:  # all of the reel is one fade: better than nothing
                yield from self._offer(gap.fallback)
            *black, _ = gap.transitions(end)
            for start, transition in black if had_picture else ():
                yield from self._open(start, transition)
        yield from self._close(end)

    def _settle(self) -> Iterator[Frame | Shot]:
        """Ends the gap at the first steady frame after it."""
        if not self._gap or not any(glimpse.candidate or glimpse.bars for glimpse in self._settling):
            return
        transitions = self._gap.transitions(self._settling[0].time)
        # A reel that fades up starts with that shot, not with one before it.
        for start, transition in transitions[1:] if not self._has_picture else transitions:
            yield from self._open(start, transition)
        settled, self._settling, self._gap = self._settling, [], None
        for glimpse in settled:
            yield from self._offer(glimpse)

    def _offer(self, glimpse: Glimpse) -> Iterator[Frame]:
        self._has_picture = True
        yield from self._keep(self._picker.offer(glimpse))

    def _keep(self, keyframe: Frame | None) -> Iterator[Frame]:
        if keyframe is not None:
            self._keyframes.append(keyframe.time)
            yield keyframe

    def _open(self, start: float, transition: Transition) -> Iterator[Frame | Shot]:
        yield from self._close(start)
        self._start, self._transition, self._keyframes, self._picker = start, transition, [], KeyframePicker()

    def _close(self, end: float) -> Iterator[Frame | Shot]:
        yield from self._keep(self._picker.close())
        yield Shot(self._start, end, self._transition, tuple(self._keyframes))
