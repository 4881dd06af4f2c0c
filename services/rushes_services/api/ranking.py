"""Ranks shots or videos by their best keyframe, among those that the catalog says may be found."""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress, islice
from typing import Any, TypeVar

from rushes.store.catalog import Catalog
from rushes.store.catalog.records import VideoFilter
from rushes.store.catalog.searchable import ALL_RUNS, Searchable
from rushes.store.catalog.videos import Videos
from rushes.types.concepts import ConceptScore
from rushes.types.hits import METADATA, KeyframeRecord, SegmentHit
from rushes.types.search import SearchScope, best_kept
from rushes.v1 import search_pb2 as pb

T = TypeVar("T")
Row = tuple[float, KeyframeRecord]
Finder = Callable[[SearchScope, int], Sequence[Row]]  # the best rows, up to a number; fewer only if there are no others
Reshape = Callable[
    [Sequence[KeyframeRecord]], Sequence[KeyframeRecord]
]  # from entries as they were found to the ranges of their hits

_MAX_SIFTED = 20_000  # results of one shortlist whose scenes are read, to learn their lengths
_DOUBTED = 40  # the best rows, which alone may pass under the bar; an archive has thousands just under it


@dataclass(frozen=True)
class CutOff:
    """What counts as a true match. By default, everything."""

    bar: float = -math.inf
    gist: frozenset[str] = frozenset()
    tag_allowance: float = 0.0  # how far under the bar an entry may be, if it is tagged with all of the gist

    def passes(self, score: float, entry: KeyframeRecord) -> bool:
        tagged = self.gist and self.gist <= {tag.name for tag in entry.concepts}
        return score > (self.bar - self.tag_allowance if tagged else self.bar)


@dataclass(frozen=True)
class Query:
    find: Finder
    cut_off: CutOff
    shown: Callable[[float], float] = float  # a row's score as a hit has it
    tags: Callable[[float, KeyframeRecord], Iterable[ConceptScore]] = lambda score, entry: (
        entry.concepts
    )  # the query's own
    chance: Callable[[float], float] = float  # the score from 0 to 1, with a half at the bar
    warnings: tuple[str, ...] = ()
    finds_shots: bool = False  # and not other ranges
    pictured: tuple[str, ...] | None = None  # its words that name something to be seen, if not all do

    def tagged(self, score: float, entry: KeyframeRecord) -> KeyframeRecord:
        return replace(entry, concepts=tuple(self.tags(score, entry)))


def in_order(row: Row) -> tuple[float, str, float, float]:
    """Return the key that sorts rows best first, and equals in the same order every time."""
    score, entry = row
    return -score, entry.run_id, entry.time, entry.start


def listed(rows: Iterable[Row]) -> Finder:
    """Finds among rows that are at hand."""
    ordered = sorted(rows, key=lambda row: -row[0])
    return lambda scope, limit: list(islice((row for row in ordered if scope.admits(row[1])), limit))


class Field:
    """All that a filter lets a search find. It serves one request.

    `scope` is for the sources of hits. It names every run that passes. It bounds the length of shots only where a hit
    is a shot as it was found, so the lengths of the other hits are checked once their ranges are known.
    """

    def __init__(self, catalog: Catalog, wanted: VideoFilter, by: pb.Unit.ValueType) -> None:
        self.warnings: list[str] = []
        self._by_video = by == pb.UNIT_VIDEO
        self._lengths = SearchScope()
        if not self._by_video:
            self._lengths = SearchScope(min_length=wanted.min_duration, max_length=wanted.max_duration)
            wanted = replace(wanted, min_duration=None, max_duration=None)

        self.scope = SearchScope() if by == pb.UNIT_SCENE else self._lengths
        if self.scope.bounds_length:
            self.scope = replace(self.scope, recut=Searchable(catalog.database).recut_runs())
        if wanted == VideoFilter():  # Listing the whole library would slow the commonest search.
            self.scope = replace(self.scope, serving=_ServingRuns(catalog.videos))
        else:
            self.scope = replace(self.scope, runs=frozenset(catalog.videos.serving_runs(wanted, ALL_RUNS)))

    def fits(self, hit: KeyframeRecord) -> bool:
        """Return whether a hit's length passes the filter."""
        return self._lengths.admits(hit)

    def shortlist(
        self,
        find: Callable[[SearchScope, int], Sequence[T]],
        reshape: Reshape,
        limit: int,
        entries_of: Callable[[Any], Sequence[KeyframeRecord]] = lambda row: [row[1]],
    ) -> list[T]:
        """Return the best `limit` results, as they were found, of those that give a hit whose length passes.

        Results are rows, unless `entries_of` says how to get their entries.
        """
        if not self._lengths.bounds_length:
            return list(find(self.scope, limit))

        def search(depth: int) -> Sequence[T]:
            results = find(self.scope, min(depth, _MAX_SIFTED))
            if len(results) == _MAX_SIFTED and len(fitting(results)) < limit:
                self.warnings.append(f"Few of the nearest {_MAX_SIFTED:,} have that length, and no more were tried.")
            return results

        def fitting(results: Sequence[T]) -> list[T]:
            hits = iter(reshape([entry for result in results for entry in entries_of(result)]))
            passed = [[self.fits(next(hits)) for _ in entries_of(result)] for result in results]
            return list(compress(results, map(any, passed)))

        return best_kept(search, fitting, limit)

    def rank(self, find: Finder, cut_off: CutOff, count: int) -> list[Row]:
        """The best `count` true matches, with their scores."""
        # Most shots have one keyframe, but a video has many.
        depth = max((4 if self._by_video else 2) * count, _DOUBTED + 2)
        while True:
            rows = sorted(find(self.scope, depth), key=in_order)
            # Rows that tie with the last may have peers that were left out, and pages must agree on the order.
            sure_above = rows[-1][0] if len(rows) == depth else -math.inf
            fitting = [row for row in rows if self.fits(row[1])]
            best: dict[object, Row] = {}
            for place, (score, entry) in enumerate(fitting):
                passes = cut_off.passes(score, entry) if place < _DOUBTED else score > cut_off.bar
                if passes and score > sure_above:
                    best.setdefault(entry.video_id if self._by_video else _place(entry), (score, entry))
            lowest = cut_off.bar - cut_off.tag_allowance if cut_off.gist and len(fitting) < _DOUBTED else cut_off.bar
            if len(best) >= count or sure_above <= lowest:
                return list(best.values())[:count]
            depth *= 4


class _ServingRuns:
    """Picks the runs that serve from some runs. It asks the catalog about each only once."""

    def __init__(self, videos: Videos) -> None:
        self._videos = videos
        self._asked: set[str] = set()
        self._serving: set[str] = set()

    def __call__(self, run_ids: Collection[str]) -> set[str]:
        new = set(run_ids) - self._asked
        if new:
            self._serving |= self._videos.still_serving(list(new), VideoFilter())
            self._asked |= new
        return self._serving.intersection(run_ids)


def _place(entry: KeyframeRecord) -> tuple[str, float, bool]:
    """A match in the metadata starts where the first shot does, and is not that shot."""
    return entry.video_id, entry.start, isinstance(entry, SegmentHit) and entry.sources == (METADATA,)
