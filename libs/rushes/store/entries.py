"""What a search finds, and where it may look."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Self, TypeVar

from rushes.types.concepts import ConceptScore
from rushes.types.ranges import Box
from rushes.types.stored import stored

PICTURE, METADATA = "picture", "metadata"  # the sources that are not timed text


T = TypeVar("T")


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


@stored("keyframe time timecode")
@dataclass(frozen=True)
class Still:
    keyframe: str
    time: float
    timecode: str


@stored("source start end timecode text highlights language track")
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


@stored("run_id video_id keyframe time timecode start end start_timecode concepts evidence box track words sources")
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
    """Which rows a search may return. Every source of hits applies it before its limit."""

    runs: Collection[str] | None = None  # any number of them; None is for all
    min_shot: float | None = None  # seconds
    max_shot: float | None = None
    not_run: str = ""
    recut: Collection[str] = ()  # runs whose shots pass at any length, since editors have given them other lengths
    # The index also holds rows of runs that do not serve yet, or any more. This picks the others from some runs.
    serving: Callable[[Collection[str]], Collection[str]] | None = field(default=None, compare=False)

    @property
    def bounds_length(self) -> bool:
        return self.min_shot is not None or self.max_shot is not None

    def at_any_length(self) -> Self:
        return replace(self, min_shot=None, max_shot=None, recut=())

    def within(self, runs: Collection[str]) -> Self:
        """Return the scope with only these of its runs."""
        return replace(self, runs=frozenset(filter(self.has_run, runs)))

    def has_run(self, run_id: str) -> bool:
        return run_id != self.not_run and (self.runs is None or run_id in self.runs)

    def admits(self, entry: Entry) -> bool:
        length = round(entry.end - entry.start, 6)
        fits = (self.min_shot or 0) <= length and (self.max_shot is None or length <= self.max_shot)
        return (fits or entry.run_id in self.recut) and self.has_run(entry.run_id)

    def best_serving(self, search: Callable[[int], Sequence[T]], run_of: Callable[[T], str], limit: int) -> list[T]:
        """Return the best `limit` results of a search of the index, without those of runs that do not serve."""

        def served(results: Sequence[T]) -> list[T]:
            run_ids = set(map(run_of, results))
            serving = self.serving(run_ids) if self.serving else run_ids
            return [result for result in results if run_of(result) in serving]

        return best_kept(search, served, limit)


def best_kept(search: Callable[[int], Sequence[T]], keep: Callable[[Sequence[T]], list[T]], limit: int) -> list[T]:
    """Return the best `limit` results that `keep` lets through, searching deeper until there are so many or no more.

    `search` returns its best results up to a number, and fewer only if it has no others.
    """
    depth = limit
    while True:
        results = search(depth)
        kept = keep(results)
        if len(kept) >= limit or len(results) < depth:
            return kept[:limit]
        depth *= 4
