"""Ranks shots or videos by their best keyframe, among those that the catalog says may be found."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from rushes.retrieve.concept import ConceptScore
from rushes.retrieve.margins import BENEFIT_OF_DOUBT
from rushes.store.catalog.records import VideoFilter
from rushes.store.catalog.videos import Videos
from rushes.store.entries import METADATA, Entry, Moment, Scope

Row = tuple[float, Entry]
Finder = Callable[[Scope, int], Sequence[Row]]  # the best rows, up to a number

_NARROW = 2000  # videos; a filter that passes no more than this is given to the index as a list
_DOUBTED = 40  # the best rows, which alone may pass under the bar; an archive has thousands just under it


@dataclass(frozen=True)
class CutOff:
    """What counts as a true match. By default, everything."""

    bar: float = -math.inf
    gist: frozenset[str] = frozenset()

    def passes(self, score: float, entry: Entry) -> bool:
        tagged = self.gist and self.gist <= {tag.name for tag in entry.concepts}
        return score > (self.bar - BENEFIT_OF_DOUBT if tagged else self.bar)


@dataclass(frozen=True)
class Query:
    find: Finder
    cut_off: CutOff
    shown: Callable[[float], float] = float  # a row's score as a hit has it
    tags: Callable[[float, Entry], Iterable[ConceptScore]] = lambda score, entry: entry.concepts  # the query's own
    chance: Callable[[float], float] = float  # the score from 0 to 1, with a half at the bar
    warnings: tuple[str, ...] = ()
    finds_shots: bool = False  # and not other ranges
    pictured: tuple[str, ...] | None = None  # its words that name something to be seen, if not all do

    def tagged(self, score: float, entry: Entry) -> Entry:
        return replace(entry, concepts=tuple(self.tags(score, entry)))


def listed(rows: Iterable[Row]) -> Finder:
    """Finds among rows that are at hand."""
    ordered = sorted(rows, key=lambda row: -row[0])
    return lambda scope, limit: list(islice((row for row in ordered if scope.admits(row[1])), limit))


class Field:
    """All that a filter lets a search find."""

    def __init__(self, videos: Videos, wanted: VideoFilter, *, by_video: bool) -> None:
        self.scope = Scope()
        if not by_video:
            self.scope = Scope(min_shot=wanted.min_duration, max_shot=wanted.max_duration)
            wanted = replace(wanted, min_duration=None, max_duration=None)
        if wanted != VideoFilter() and len(runs := videos.serving_runs(wanted, _NARROW + 1)) <= _NARROW:
            self.scope = replace(self.scope, runs=frozenset(runs))
        self._videos, self._wanted, self._by_video = videos, wanted, by_video

    def rank(self, find: Finder, cut_off: CutOff, count: int) -> list[Row]:
        """The best `count` true matches, with their scores."""
        # Most shots have one keyframe, but a video has many, and a wide filter sifts what the index returns.
        sifted = self._by_video or (self._wanted != VideoFilter() and self.scope.runs is None)
        depth = max((4 if sifted else 2) * count, _DOUBTED + 2)
        while True:
            rows = sorted(find(self.scope, depth), key=lambda row: (-row[0], row[1].run_id, row[1].time, row[1].start))
            # Rows that tie with the last may have peers that were left out, and pages must agree on the order.
            sure_above = rows[-1][0] if len(rows) == depth else -math.inf
            serving = self._videos.still_serving(list({entry.run_id for _, entry in rows}), self._wanted)
            best: dict[object, Row] = {}
            for place, (score, entry) in enumerate(rows):
                passes = cut_off.passes(score, entry) if place < _DOUBTED else score > cut_off.bar
                if passes and score > sure_above and entry.run_id in serving and self.scope.admits(entry):
                    best.setdefault(entry.video_id if self._by_video else _place(entry), (score, entry))
            if len(best) >= count or sure_above <= cut_off.bar:
                return list(best.values())[:count]
            depth *= 4


def _place(entry: Entry) -> tuple[str, float, bool]:
    """A match in the metadata starts where the first shot does, and is not that shot."""
    return entry.video_id, entry.start, isinstance(entry, Moment) and entry.sources == (METADATA,)
