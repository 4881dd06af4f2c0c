"""Gives hits their final ranges: the shots as editors have cut them, or the scenes that they are in."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import Any, TypeVar

from rushes.search.backend import Catalog
from rushes.search.retrievers import Retriever, WrappingRetriever
from rushes.types.hits import METADATA, PICTURE, KeyframeRecord, Scored, SegmentHit
from rushes.types.outline import Outline, Segment
from rushes.types.ranges import TimeRange, range_at
from rushes.types.search import SearchScope, best_kept
from rushes.types.timecode import Timecode

T = TypeVar("T")

_SLACK_SECONDS = 2e-3  # Matroska rounds its times to the millisecond.
_MAX_SIFTED = 20_000  # results of one shortlist that are reshaped, to learn their lengths


def is_shot(record: KeyframeRecord) -> bool:
    """Return whether a record stands for its keyframe's shot. Words, events, objects and joins have other ranges."""
    return not isinstance(record, SegmentHit) or (record.sources[0] == PICTURE and not (record.evidence or record.box))


class Shaper:
    """Turns the ranges that were found into those that are shown. This one leaves them as they are."""

    def reshape(self, records: Sequence[KeyframeRecord]) -> Sequence[KeyframeRecord]:
        """Return each record with its final range."""
        return records

    def scope_before(self, scope: SearchScope) -> SearchScope:
        """Return the scope in which to find records, so that none is lost whose final range is in `scope`."""
        return scope

    @property
    def warnings(self) -> tuple[str, ...]:
        return ()


class EditedShots(Shaper):
    """Gives each shot the range that editors have given it. It reads each video's cuts once."""

    def __init__(self, catalog: Catalog, scope: SearchScope) -> None:
        self._catalog = catalog
        self._scope = scope
        self._read: set[str] = set()
        self._cuts: dict[str, tuple[Sequence[TimeRange], Timecode]] = {}

    def reshape(self, records: Sequence[KeyframeRecord]) -> Sequence[KeyframeRecord]:
        if unread := {record.run_id for record in records if is_shot(record)} - self._read:
            self._cuts.update(self._catalog.edited_shots(unread, self._scope))
            self._read |= unread
        return list(map(self._recut, records))

    def _recut(self, record: KeyframeRecord) -> KeyframeRecord:
        if record.run_id not in self._cuts or not is_shot(record):
            return record
        shots, timecode = self._cuts[record.run_id]
        time = record.time + _SLACK_SECONDS
        if edited := range_at(shots, time):
            start, end = edited
        else:  # The shot keeps whatever its edited neighbours have left of it.
            start = max([record.start, *(end for _, end in shots if end <= time)])
            end = min([record.end, *(start for start, _ in shots if start > record.time)])
        return replace(record, start=start, end=end, start_timecode=timecode.at(start))


class Scenes(Shaper):
    """Widens hits to their scenes. It reads each video's once, and a video that has none yet keeps its shots."""

    def __init__(self, catalog: Catalog, scope: SearchScope, shots: EditedShots) -> None:
        self._catalog = catalog
        self._scope = scope
        self._shots = shots
        self._read: set[str] = set()
        self._outlines: dict[str, tuple[Outline, Timecode]] = {}

    def reshape(self, records: Sequence[KeyframeRecord]) -> Sequence[KeyframeRecord]:
        self.read(record.run_id for record in records)
        return list(map(self._widened, self._shots.reshape(records)))

    def scope_before(self, scope: SearchScope) -> SearchScope:
        return scope.at_any_length()

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        count = self._catalog.count_without_scenes(self._scope.unfiltered())
        advice = "so their hits are shots. Reindex them with the full profile."
        return (f"{count:,} of the videos have no scenes yet, {advice}",) if count else ()

    def read(self, run_ids: Iterable[str]) -> None:
        """Read several runs' outlines at once, which is quicker than asking for each."""
        if unread := set(run_ids) - self._read:
            self._outlines.update(self._catalog.outlines(unread, self._scope))
            self._read |= unread

    def outline(self, run_id: str) -> Outline | None:
        self.read([run_id])
        return self._outlines[run_id][0] if run_id in self._outlines else None

    def timecode(self, run_id: str) -> Timecode:
        """Return the timecode of a run whose outline has been read."""
        return self._outlines[run_id][1]

    def _widened(self, record: KeyframeRecord) -> KeyframeRecord:
        if record.run_id not in self._outlines:
            return record
        outline, timecode = self._outlines[record.run_id]
        if is_shot(record):  # An editor may have drawn it out into another scene.
            first = last = segment_at(outline.scenes, record.time + _SLACK_SECONDS)
        elif {PICTURE, METADATA}.isdisjoint(SegmentHit.of(record).sources):
            # Words belong to the scene in which they start, however long they run on.
            first = last = segment_at(outline.scenes, min(record.start + 0.5, (record.start + record.end) / 2))
        else:
            first = segment_at(outline.scenes, record.start + 1e-4)
            last = segment_at(outline.scenes, record.end - 1e-4)
        return replace(record, start=first.start, end=last.end, start_timecode=timecode.at(first.start))


def segment_at(segments: Sequence[Segment], time: float) -> Segment:
    """Return the scene or chapter that holds a time."""
    return segments[max(bisect_right(segments, time, key=lambda segment: segment.start) - 1, 0)]


class ShapedRetriever(WrappingRetriever):
    """Finds another retriever's hits with their final ranges, whose lengths have yet to be checked."""

    def __init__(self, retriever: Retriever, shaper: Shaper) -> None:
        super().__init__(retriever)
        self._shaper = shaper
        self.warnings = shaper.warnings

    def find(self, scope: SearchScope, limit: int) -> Sequence[Scored]:
        hits = super().find(self._shaper.scope_before(scope), limit)
        records = self._shaper.reshape([record for _, record in hits])
        return [(score, record) for (score, _), record in zip(hits, records, strict=True)]


class Shortlister:
    """Gathers candidates for a later step, leaving out those whose final ranges would have the wrong length."""

    def __init__(self, shaper: Shaper) -> None:
        self._shaper = shaper
        self.warnings: list[str] = []

    def best(
        self,
        find: Callable[[SearchScope, int], Sequence[T]],
        scope: SearchScope,
        limit: int,
        records_of: Callable[[Any], Sequence[KeyframeRecord]] = lambda hit: [hit[1]],
    ) -> list[T]:
        """Return the best `limit` results, as they were found, of those with a record whose final range fits.

        Results are scored hits, unless `records_of` says how to get their records.
        """
        if not scope.bounds_length:
            return list(find(scope, limit))

        def fitting(results: Sequence[T]) -> list[T]:
            shaped = iter(self._shaper.reshape([record for result in results for record in records_of(result)]))
            fits = [[scope.fits(next(shaped)) for _ in records_of(result)] for result in results]
            return list(compress(results, map(any, fits)))

        def search(depth: int) -> Sequence[T]:
            results = find(self._shaper.scope_before(scope), min(depth, _MAX_SIFTED))
            if len(results) == _MAX_SIFTED and len(fitting(results)) < limit:
                self.warnings.append(f"Few of the nearest {_MAX_SIFTED:,} have that length, and no more were tried.")
            return results

        return best_kept(search, fitting, limit)
