"""Retrieves what can be seen. Each retriever finds the best hits for one leaf of a query.

Every retriever scores on one scale: the probability that a hit is what was asked for. Over `MATCH`, it is a true match.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from itertools import chain, islice

from rushes.concepts.mapping import TextMapping
from rushes.concepts.margins import probability
from rushes.detect.model import MATCH
from rushes.search.backend import Backend
from rushes.search.tags import DetectorTag, TagFilter
from rushes.types.detectors import Detector
from rushes.types.hits import Scored
from rushes.types.search import Probe, SearchScope, View

_MAX_FOR_DESCRIPTION = 0.95  # No picture is as sure to fit some words as a quotation of them is.
_RESCORED_BY_CROPS = 100  # keyframes, whatever the limit, so that all pages agree


class Retriever(ABC):
    """Finds hits. It serves one request, in which it may be asked several times, for more each time."""

    tags = TagFilter()
    warnings: tuple[str, ...] = ()  # They are complete once it has searched.
    finds_shots = False  # and no other ranges

    @abstractmethod
    def find(self, scope: SearchScope, limit: int) -> Sequence[Scored]:
        """Return the best `limit` hits that are in the scope, best first; and fewer only if there are no others."""

    def stopped_early(self) -> bool:
        """Return whether the last `find` left candidates unread, among which a higher limit might find weak hits."""
        return False


class ListRetriever(Retriever):
    """Finds among hits that are at hand."""

    def __init__(self, hits: Iterable[Scored], warnings: Iterable[str] = ()) -> None:
        self._hits = best_first(hits)
        self.warnings = tuple(warnings)

    def find(self, scope: SearchScope, limit: int) -> Sequence[Scored]:
        admitted = ((score, record) for score, record in self._hits if scope.admits(record))
        return list(islice(admitted, limit))


class WrappingRetriever(Retriever):
    """Finds the hits of another retriever. A subclass changes them, and keeps that one's tags and warnings."""

    def __init__(self, retriever: Retriever) -> None:
        self._retriever = retriever
        self.tags = retriever.tags
        self.finds_shots = retriever.finds_shots

    def find(self, scope: SearchScope, limit: int) -> Sequence[Scored]:
        hits = self._retriever.find(scope, limit)
        self.warnings = tuple(dict.fromkeys([*self.warnings, *self._retriever.warnings]))
        return hits

    def stopped_early(self) -> bool:
        return self._retriever.stopped_early()


class NearMissRetriever(WrappingRetriever):
    """Finds another retriever's hits in their order, but none as a true match: they lack some other evidence."""

    def find(self, scope: SearchScope, limit: int) -> Sequence[Scored]:
        return [(MATCH * score, record) for score, record in super().find(scope, limit)]


class UnionRetriever(WrappingRetriever):
    """Finds the hits of a retriever together with those of another."""

    def __init__(self, retriever: Retriever, other: Retriever) -> None:
        super().__init__(retriever)
        self._other = other
        self.warnings = other.warnings

    def find(self, scope: SearchScope, limit: int) -> Sequence[Scored]:
        return best_first(chain(self._other.find(scope, limit), super().find(scope, limit)))[:limit]


class SimilarityRetriever(Retriever):
    """Finds the keyframes nearest to a probe. Their probability is a logistic function of their similarity."""

    finds_shots = True

    def __init__(self, backend: Backend, probe: Probe, threshold: float, temperature: float) -> None:
        self._index = backend.index
        self._probe = probe
        self._threshold = threshold
        self._temperature = temperature

    def find(self, scope: SearchScope, limit: int) -> Sequence[Scored]:
        nearest = self._nearest(scope, limit)
        return [(probability(similarity - self._threshold, self._temperature), shot) for similarity, shot in nearest]

    def _nearest(self, scope: SearchScope, limit: int) -> Sequence[Scored]:
        return self._index.nearest(self._probe, scope, limit)


class TextRetriever(SimilarityRetriever):
    """Finds the keyframes that show what a text, or an untrained concept, describes."""

    def __init__(self, backend: Backend, mapping: TextMapping, view: View) -> None:
        calibration = backend.calibration.search
        weight = calibration.passage_background_weight if view is View.IN_CONTEXT else 1
        threshold = mapping.threshold + (1 - weight) * calibration.usual_passage_background
        super().__init__(backend, Probe(mapping.vector, view, weight), threshold, calibration.temperature)
        self._crop_handicap = calibration.crop_handicap
        self.tags = TagFilter(frozenset(concept.name for concept in mapping.concepts))
        self.warnings = mapping.warnings()

    def find(self, scope: SearchScope, limit: int) -> Sequence[Scored]:
        return [(capped(score, _MAX_FOR_DESCRIPTION), shot) for score, shot in super().find(scope, limit)]

    def _nearest(self, scope: SearchScope, limit: int) -> Sequence[Scored]:
        """Score the first keyframes again by their crops. That never lowers one, so they stay ahead of the rest."""
        if self._probe.view is View.IN_CONTEXT:
            return super()._nearest(scope, limit)
        nearest = super()._nearest(scope, max(limit, _RESCORED_BY_CROPS))
        first = nearest[:_RESCORED_BY_CROPS]
        crop_margins = self._index.crop_margins([shot for _, shot in first], self._probe.vector)
        rescored = [
            (max(margin, crop_margin - self._crop_handicap), shot)
            for (margin, shot), crop_margin in zip(first, crop_margins, strict=True)
        ]
        return [*best_first(rescored), *nearest[_RESCORED_BY_CROPS:]][:limit]


class PictureRetriever(SimilarityRetriever):
    """Finds the keyframes that are like a photo. Any text says how they should differ from it."""

    def __init__(self, backend: Backend, image: bytes, text: TextMapping | None) -> None:
        calibration = backend.calibration.pictures
        vector, concepts = backend.encoders.embed_picture(image)
        probe = Probe(vector, View.ALONE, background_weight=0)
        threshold = calibration.threshold
        if text:
            probe = Probe(vector + calibration.text_weight * text.vector, View.ALONE, calibration.text_weight)
            threshold = calibration.threshold_with_text + calibration.text_weight * text.threshold
            concepts |= {concept.name for concept in text.concepts}
            self.warnings = text.warnings()
        super().__init__(backend, probe, threshold, calibration.temperature)
        self.tags = TagFilter(frozenset(concepts))


class EventRetriever(Retriever):
    """Finds the ranges in which an event happens, or a saved object appears."""

    def __init__(self, backend: Backend, detector: Detector) -> None:
        self._detectors = backend.detectors
        self._detector = detector

    def find(self, scope: SearchScope, limit: int) -> Sequence[Scored]:
        return self._detectors.best(self._detector, scope, limit)


class ConceptRetriever(EventRetriever):
    """Finds the keyframes that a trained concept's detector scores highest."""

    finds_shots = True

    def __init__(self, backend: Backend, detector: Detector) -> None:
        super().__init__(backend, detector)
        self.tags = DetectorTag(name=detector.summary.name)


def capped(probability: float, ceiling: float) -> float:
    """Return a probability for evidence that is never surer than `ceiling`. Matches stay matches, in their order."""
    if probability <= MATCH:
        return probability
    return MATCH + (probability - MATCH) * (ceiling - MATCH) / (1 - MATCH)


def best_first(hits: Iterable[Scored]) -> list[Scored]:
    """Return hits in order of their scores. Equals keep the order that they had."""
    return sorted(hits, key=lambda hit: -hit[0])
