"""Widens hits from shots to the scenes that they are in."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from rushes.store.catalog.records import Run
from rushes.structure.outline import Outline, Segment
from rushes.types.hits import METADATA, PICTURE, KeyframeRecord, SegmentHit
from rushes.types.search import SearchScope
from rushes_services.api.ranking import Query, Row
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.results import whole
from rushes_services.pipeline.stages import STRUCTURE

_READERS = 8


class Scenes:
    """For one search. A video that has no scenes yet keeps its shots."""

    def __init__(self, app: AppContext) -> None:
        self._app = app
        self._known: dict[str, tuple[Run, Outline] | None] = {}

    def widening(self, query: Query) -> Query:
        def find(scope: SearchScope, limit: int) -> Sequence[Row]:
            rows = query.find(scope, limit)
            scenes = self.reshape([entry for _, entry in rows])
            return [(score, scene) for (score, _), scene in zip(rows, scenes, strict=True)]

        return replace(query, find=find, warnings=(*query.warnings, *self.warnings()))

    def warnings(self) -> list[str]:
        lacking = self._app.catalog.videos.count_lacking(STRUCTURE.name)
        advice = (
            "of the videos have no scenes yet, so their hits are shots. `rushes reindex --profile full` finds them."
        )
        return [f"{lacking:,} {advice}"] if lacking else []

    def read(self, run_ids: Iterable[str]) -> None:
        new = list(set(run_ids) - set(self._known))
        with ThreadPoolExecutor(_READERS) as pool:
            self._known.update(zip(new, pool.map(self._read, new), strict=True))

    def reshape(self, entries: Sequence[KeyframeRecord]) -> list[KeyframeRecord]:
        """Return each entry with the range of its scene."""
        self.read(entry.run_id for entry in entries)
        return [self.widened(entry) for entry in entries]

    def outline(self, run_id: str) -> Outline | None:
        """Of a run that has been read."""
        return known[1] if (known := self._known[run_id]) else None

    def widened(self, entry: KeyframeRecord) -> KeyframeRecord:
        if not ((known := self._known[entry.run_id]) and (info := known[0].info)):
            return entry
        # Words belong to the scene in which they start, however long they run on.
        worded = isinstance(entry, SegmentHit) and PICTURE not in entry.sources and METADATA not in entry.sources
        ends = (
            [min(entry.start + 0.5, (entry.start + entry.end) / 2)] * 2
            if worded
            else [entry.start + 1e-4, entry.end - 1e-4]
        )
        first, last = (holding(known[1].scenes, time) for time in ends)
        return replace(entry, start=first.start, end=last.end, start_timecode=info.timecode.at(first.start))

    def _read(self, run_id: str) -> tuple[Run, Outline] | None:
        run = self._app.catalog.runs.get(run_id)
        return (run, outline) if run and (outline := whole(self._app, run, STRUCTURE)) else None


def holding(segments: Sequence[Segment], time: float) -> Segment:
    return segments[max(bisect_right(segments, time, key=lambda segment: segment.start) - 1, 0)]
