"""Finds the saved events and objects for one search for links."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from rushes.detect.model import MATCH
from rushes.search.backend import Backend
from rushes.search.retrievers import EventRetriever
from rushes.types.detectors import Kind
from rushes.types.hits import KeyframeRecord, Scored, SegmentHit
from rushes.types.ranges import TimeRange
from rushes.types.search import SearchScope

_MAX_FOLLOWED = 3  # of an anchor's events
_STILL_SHARE = 0.1  # of its own size: the most that a burnt-in logo's box wanders


class SavedEvents:
    """Tells where the events and objects that serve are. It reads each run's matches once."""

    def __init__(self, backend: Backend, scope: SearchScope) -> None:
        self._backend = backend
        self._scope = scope
        self._detectors = [*backend.detectors.active(Kind.EVENT), *backend.detectors.active(Kind.OBJECT)]
        self._matches: dict[str, Sequence[tuple[str, float, SegmentHit]]] = {}

    def during(self, run_id: str, span: TimeRange, cuts: Collection[float]) -> dict[str, float]:
        """Return the best score of each event that fills half of a span, or is half inside it, and is no logo."""
        if self._detectors and run_id not in self._matches:
            self._matches[run_id] = self._backend.detectors.matches_in(run_id, self._detectors, self._scope)
        start, end = span
        scores: dict[str, float] = {}
        for name, score, hit in self._matches.get(run_id, ()):
            is_inside = min(hit.end, end) - max(hit.start, start) >= min(hit.end - hit.start, end - start) / 2
            if is_inside and not _is_burnt_in(hit, cuts):
                scores[name] = max(scores.get(name, 0), score)
        return scores

    def retrievers(self, scores: Mapping[str, float]) -> list[EventRetriever]:
        """Return a retriever for each of the strongest of these events."""
        strongest = sorted(scores, key=lambda name: -scores[name])[:_MAX_FOLLOWED]
        followed = [detector for detector in self._detectors if detector.summary.name in strongest]
        return [_PeakRetriever(self._backend, detector) for detector in followed]


class _PeakRetriever(EventRetriever):
    """Finds each true match at its best keyframe, which picks one of the scenes that an event may run over."""

    def find(self, scope: SearchScope, limit: int) -> Sequence[Scored]:
        hits = super().find(scope.at_any_length(), limit)
        return [(score, _peak(hit)) for score, hit in hits if score > MATCH]


def _is_burnt_in(hit: SegmentHit, cuts: Collection[float]) -> bool:
    """Return whether an object keeps its place in the frame across a cut, as only a logo or a banner does."""
    times = [time for time, _ in hit.track]
    if not (times and any(min(times) < cut <= max(times) for cut in cuts)):
        return False
    boxes = np.array([box for _, box in hit.track])
    usual = np.median(boxes, axis=0)
    return bool(np.abs(boxes - usual).max() <= _STILL_SHARE * usual[2:].max())


def _peak(hit: KeyframeRecord) -> KeyframeRecord:
    return KeyframeRecord(hit.run_id, hit.video_id, hit.keyframe, hit.time, hit.timecode, hit.time, hit.time + 0.01, "")
