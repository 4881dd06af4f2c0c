"""Where the saved events and objects are, for one search for links."""

from collections.abc import Mapping
from functools import cache, partial

from rushes.detect.model import MATCH
from rushes.store.catalog.occurrences import Occurrence
from rushes.types.detectors import Detector
from rushes.types.hits import KeyframeRecord
from rushes.types.search import SearchScope
from rushes_services.api.ranking import Finder, Row
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.stages import DCNN

_FOLLOWED = 3  # of an anchor's events


class Happenings:
    def __init__(self, app: AppContext) -> None:
        self._catalog = app.catalog
        self._detectors = [*app.catalog.events.active(), *app.catalog.objects.active()]
        self._of = cache(self._read)

    def during(self, run_id: str, span: tuple[float, float]) -> dict[str, float]:
        """The best score of each that fills half of the span, or is half inside it."""
        found: dict[str, float] = {}
        for one in self._of(run_id):
            start, end = one.moment.start, one.moment.end
            if min(end, span[1]) - max(start, span[0]) >= min(end - start, span[1] - span[0]) / 2:
                found[one.name] = max(found.get(one.name, 0), one.score)
        return found

    def finders(self, events: Mapping[str, float]) -> list[Finder]:
        """Return a search for the matches of each of the strongest of these events."""
        best = sorted(events, key=lambda name: -events[name])[:_FOLLOWED]
        return [partial(self._matches, detector) for detector in self._detectors if detector.summary.name in best]

    def _matches(self, detector: Detector, scope: SearchScope, limit: int) -> list[Row]:
        """An event may run over several scenes. Its best keyframe says which, so each match gets that time."""
        rows = self._catalog.occurrences.search(detector, DCNN.name, scope.at_any_length(), limit)
        return [
            (
                score,
                KeyframeRecord(
                    one.run_id, one.video_id, one.keyframe, one.time, one.timecode, one.time, one.time + 0.01, ""
                ),
            )
            for score, one in rows
            if score > MATCH
        ]

    def _read(self, run_id: str) -> list[Occurrence]:
        if not (self._detectors and (run := self._catalog.runs.get(run_id))):
            return []
        return [one for _, one in self._catalog.occurrences.within(run.folders[DCNN.name], self._detectors, MATCH)]
