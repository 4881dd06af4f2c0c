"""Finds the saved events and objects for one search for links."""

from collections.abc import Mapping, Sequence

from rushes.search.backend import Backend
from rushes.search.retrievers import EventRetriever
from rushes.types.detectors import Kind
from rushes.types.hits import KeyframeRecord, Scored, SegmentHit
from rushes.types.ranges import TimeRange
from rushes.types.search import SearchScope

_MAX_FOLLOWED = 3  # of an anchor's events


class SavedEvents:
    """Tells where the events and objects that serve are. It reads each run's matches once."""

    def __init__(self, backend: Backend, scope: SearchScope) -> None:
        self._backend = backend
        self._scope = scope
        self._detectors = [*backend.detectors.active(Kind.EVENT), *backend.detectors.active(Kind.OBJECT)]
        self._matches: dict[str, Sequence[tuple[str, float, SegmentHit]]] = {}

    def during(self, run_id: str, span: TimeRange) -> dict[str, float]:
        """Return the best score of each event that fills half of a span, or is half inside it."""
        if self._detectors and run_id not in self._matches:
            self._matches[run_id] = self._backend.detectors.matches_in(run_id, self._detectors, self._scope)
        start, end = span
        scores: dict[str, float] = {}
        for name, score, hit in self._matches.get(run_id, ()):
            if min(hit.end, end) - max(hit.start, start) >= min(hit.end - hit.start, end - start) / 2:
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
        return [(score, _peak(hit)) for score, hit in hits if self.scoring.threshold.passes(score, hit)]


def _peak(hit: KeyframeRecord) -> KeyframeRecord:
    return KeyframeRecord(hit.run_id, hit.video_id, hit.keyframe, hit.time, hit.timecode, hit.time, hit.time + 0.01, "")
