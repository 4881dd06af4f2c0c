"""Turns a video into a stream of keyframes, shots and cues, in constant memory."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from rushes.media.source import Frame, MediaSource
from rushes.segment.analysis import AnalysisFrame, analysis_frames
from rushes.segment.cues import Cue, CueFinder, CueKind
from rushes.segment.keyframes import KeyframePicker
from rushes.segment.network import FrameRole
from rushes.segment.shots import Shot, Transition, TransitionKind
from rushes.segment.transitions import BLOCK_FRAMES, REACH, mark_transitions

_MIN_BLACK_SHOT = 0.4  # seconds of black between cuts that make a shot of their own
_MAX_BLACK_IN_FADE = 2.0  # seconds of black that a fade may hold
_SETTLE_SECONDS = 0.08  # of steady picture that end a gradual transition


@dataclass(frozen=True)
class Seam:
    """All that bears on what the splitter will yield after this frame.

    Two splitters that began in different places go on alike from a seam that both have. So one can take over there.
    """

    time: float
    shot: Shot  # which has just ended. A keyframe in common shows that both will choose among the same frames.
    cues_begun: tuple[tuple[CueKind, float], ...]


def split(
    media: MediaSource, frames: Iterable[Frame] | None = None, block: int = BLOCK_FRAMES
) -> Iterator[Frame | Shot | Cue]:
    """Yield each shot when it ends, after its keyframes. The last shot comes after every cue.

    `frames`, if given, are read in place of the source's own. They are judged a `block` at a time.
    """
    return (item for item in split_with_seams(media, frames, block) if not isinstance(item, Seam))


def split_with_seams(
    media: MediaSource, frames: Iterable[Frame] | None = None, block: int = BLOCK_FRAMES
) -> Iterator[Frame | Shot | Cue | Seam]:
    """Yield what `split` does, and a seam after most shots. The frames may begin anywhere in the video."""
    splitter, cues = _Splitter(), CueFinder()
    for number, (frame, role) in enumerate(mark_transitions(analysis_frames(frames or media.frames()), block)):
        yield from cues.push(frame)
        items = list(splitter.push(frame, role))
        yield from items
        shots = [item for item in items if isinstance(item, Shot)]
        if shots and shots[-1].keyframes and number > REACH and cues.is_in_programme:
            yield Seam(frame.time, shots[-1], cues.begun)
    yield from cues.finish(media.info.duration)
    yield from splitter.finish(media.info.duration)


@dataclass
class _Gap:
    """The frames between two stretches of steady picture: mixed, black, or both."""

    start: float
    times: list[float] = field(default_factory=list)  # of all but the black frames
    black_start: float | None = None
    black_end: float | None = None
    fallback: AnalysisFrame | None = None
    roles: Counter[FrameRole] = field(default_factory=Counter)

    def add(self, frame: AnalysisFrame) -> None:
        if frame.black:
            self.black_start = frame.time if self.black_start is None else self.black_start
            self.black_end = None
            return
        self.times.append(frame.time)
        if self.black_start is not None and self.black_end is None:
            self.black_end = frame.time
        if frame.candidate and (not self.fallback or frame.pixels.std() > self.fallback.pixels.std()):
            self.fallback = frame

    def transitions(self, end: float) -> list[tuple[float, Transition]]:
        """Return each new shot's start, and the transition into it. Long black is a shot, so there may be two."""
        if self.black_start is None:
            middle = self.times[len(self.times) // 2]
            ((role, _),) = self.roles.most_common(1)
            return [(middle, Transition(TransitionKind[role.name], self.start, end))]
        dark, light = self.black_start, end if self.black_end is None else self.black_end
        if light - dark < (_MAX_BLACK_IN_FADE if self.times else _MIN_BLACK_SHOT):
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
        self._settling: list[AnalysisFrame] = []

    def push(self, frame: AnalysisFrame, role: FrameRole) -> Iterator[Frame | Shot]:
        if role is FrameRole.DOUBTFUL and frame.candidate:
            frame = replace(frame, candidate=replace(frame.candidate, doubtful=True))
        if role is FrameRole.CUT:
            yield from self._settle()
        # A dark scene may dip into black without ending.
        if role.is_mixed or (frame.black and (self._gap or role is FrameRole.CUT or not self._has_picture)):
            self._gap = self._gap or _Gap(frame.time)
            for unsettled in (*self._settling, frame):  # a few frames missed inside one transition
                self._gap.add(unsettled)
            self._settling.clear()
            self._gap.roles[role] += 1
        elif self._gap:
            self._settling.append(frame)
            if frame.time - self._settling[0].time >= _SETTLE_SECONDS:
                yield from self._settle()
        else:
            if role is FrameRole.CUT and self._has_picture:
                yield from self._open(frame.time, _fade(frame.time, frame.time))
            yield from self._offer(frame)

    def finish(self, end: float) -> Iterator[Frame | Shot]:
        yield from self._settle()
        if gap := self._gap:
            had_picture = self._has_picture
            if not had_picture and gap.fallback:  # all of the video is one fade: better than nothing
                yield from self._offer(gap.fallback)
            *black, _ = gap.transitions(end)
            for start, transition in black if had_picture else ():
                yield from self._open(start, transition)
        yield from self._close(end)

    def _settle(self) -> Iterator[Frame | Shot]:
        """End the gap at the first steady frame after it."""
        if not self._gap or not any(frame.candidate or frame.bars for frame in self._settling):
            return
        transitions = self._gap.transitions(self._settling[0].time)
        # A video that fades up starts with that shot, not with one before it.
        for start, transition in transitions[1:] if not self._has_picture else transitions:
            yield from self._open(start, transition)
        settled, self._settling, self._gap = self._settling, [], None
        for frame in settled:
            yield from self._offer(frame)

    def _offer(self, frame: AnalysisFrame) -> Iterator[Frame]:
        self._has_picture = True
        yield from self._keep(self._picker.offer(frame))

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
