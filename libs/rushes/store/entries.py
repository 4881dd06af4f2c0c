"""What a search finds, and where it may look."""

from collections.abc import Collection
from dataclasses import dataclass

from rushes.retrieve.concept import ConceptScore

PICTURE, METADATA = "picture", "metadata"  # the sources that are not timed text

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
class Quote:
    """Words that matched, with a few on each side."""

    source: str
    start: float
    end: float
    timecode: str
    text: str
    highlights: tuple[tuple[int, int], ...]
    language: str = ""
    track: str = ""


@dataclass(frozen=True)
class Moment(Entry):
    """A range of time that need not be a shot, and its best keyframe."""

    evidence: tuple[Still, ...] = ()  # in order of time
    box: Box | None = None  # an object's, at the keyframe
    track: tuple[tuple[float, Box], ...] = ()
    words: tuple[Quote, ...] = ()
    sources: tuple[str, ...] = (PICTURE,)  # what matched, the strongest first

    @classmethod
    def of(cls, entry: Entry) -> "Moment":
        return cls(**vars(entry))


@dataclass(frozen=True)
class Scope:
    """Which rows a search may return."""

    runs: Collection[str] | None = None
    min_shot: float | None = None
    max_shot: float | None = None
    not_run: str = ""

    def admits(self, entry: Entry) -> bool:
        length = round(entry.end - entry.start, 6)
        fits = (self.min_shot or 0) <= length and (self.max_shot is None or length <= self.max_shot)
        return fits and entry.run_id != self.not_run and (self.runs is None or entry.run_id in self.runs)
