"""What a search finds, and where it may look."""

from collections.abc import Collection
from dataclasses import dataclass

from rushes.retrieve.concept import ConceptScore

Box = tuple[float, float, float, float]  # x, y, width and height, in display pixels


@dataclass(frozen=True)
class Entry:
    """A keyframe, and the shot that it stands for."""

    run_id: str
    video_id: str
    keyframe: str  # its blob
    time: float
    timecode: str
    start: float
    end: float
    start_timecode: str
    concepts: tuple[ConceptScore, ...] = ()


@dataclass(frozen=True)
class Still:
    keyframe: str
    time: float
    timecode: str


@dataclass(frozen=True)
class Moment(Entry):
    """A range of time that need not be a shot, and its best keyframe."""

    evidence: tuple[Still, ...] = ()  # in order of time
    box: Box | None = None  # an object's, at the keyframe
    track: tuple[tuple[float, Box], ...] = ()


@dataclass(frozen=True)
class Scope:
    """Which rows a search may return."""

    runs: Collection[str] | None = None
    min_shot: float | None = None
    max_shot: float | None = None

    def admits(self, entry: Entry) -> bool:
        length = round(entry.end - entry.start, 6)
        fits = (self.min_shot or 0) <= length and (self.max_shot is None or length <= self.max_shot)
        return fits and (self.runs is None or entry.run_id in self.runs)
