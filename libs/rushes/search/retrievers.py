"""Retrieves what can be seen. Each retriever finds the best hits for one leaf of a query."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from itertools import islice

from rushes.concepts.mapping import TextMapping
from rushes.detect.model import MATCH
from rushes.search.backend import Backend
from rushes.search.scoring import ConceptScoring, Scoring, SimilarityScoring, Threshold
from rushes.types.detectors import Detector
from rushes.types.hits import Scored
from rushes.types.search import Probe, SearchScope, View


class Retriever(ABC):
    """Finds hits. It serves one request, in which it may be asked several times, for more each time."""

    scoring: Scoring
    warnings: tuple[str, ...] = ()
    finds_shots = False  # and no other ranges
    pictured: Sequence[str] | None = None  # the leaf's words that name something to be seen, if not all do

    @abstractmethod
    def find(self, scope: SearchScope, limit: int) -> Sequence[Scored]:
        """Return the best `limit` hits that are in the scope, best first; and fewer only if there are no others."""

    def stopped_early(self) -> bool:
        """Return whether the last `find` left candidates unread, among which a higher limit might find weak hits."""
        return False


class ListRetriever(Retriever):
    """Finds among hits that are at hand."""

    def __init__(self, hits: Iterable[Scored], scoring: Scoring, warnings: Iterable[str] = ()) -> None:
        self._hits = sorted(hits, key=lambda hit: -hit[0])
        self.scoring = scoring
        self.warnings = tuple(warnings)

    def find(self, scope: SearchScope, limit: int) -> Sequence[Scored]:
        admitted = ((score, record) for score, record in self._hits if scope.admits(record))
        return list(islice(admitted, limit))


class TextRetriever(Retriever):
    """Finds the keyframes that show what a text, or an untrained concept, describes. A score is a margin."""

    finds_shots = True

    def __init__(self, backend: Backend, mapping: TextMapping, view: View) -> None:
        calibration = backend.calibration.text
        self._index = backend.index
        self._probe = Probe(mapping.vector, view, background_weight=1)
        self.scoring = SimilarityScoring(
            threshold=Threshold(mapping.threshold, frozenset(mapping.gist), calibration.tag_allowance),
            concepts=frozenset(concept.name for concept in mapping.concepts),
            calibration=calibration,
            zero=mapping.threshold,
        )
        self.pictured = mapping.pictured
        if mapping.truncated:
            self.warnings = ("The query is longer than the model reads; its end was left out.",)

    def find(self, scope: SearchScope, limit: int) -> Sequence[Scored]:
        return self._index.nearest(self._probe, scope, limit)


class PictureRetriever(Retriever):
    """Finds the keyframes that are like a photo. With text, a score is the sum of both, and 0 is borderline."""

    finds_shots = True

    def __init__(self, backend: Backend, image: bytes, text: TextMapping | None) -> None:
        calibration = backend.calibration.pictures
        vector, concepts = backend.encoders.embed_picture(image)
        self._index = backend.index
        self._probe = Probe(vector, View.ALONE, background_weight=0)
        threshold = calibration.threshold
        if text:
            self._probe = Probe(vector + calibration.text_weight * text.vector, View.ALONE, calibration.text_weight)
            concepts |= {concept.name for concept in text.concepts}
            threshold = calibration.threshold_with_text + calibration.text_weight * text.threshold
        self.scoring = SimilarityScoring(
            threshold=Threshold(threshold),
            concepts=frozenset(concepts),
            calibration=backend.calibration.text,
            zero=threshold if text else 0,
            highest=1,
            spread=calibration.text_weight,
        )

    def find(self, scope: SearchScope, limit: int) -> Sequence[Scored]:
        return self._index.nearest(self._probe, scope, limit)


class EventRetriever(Retriever):
    """Finds the ranges in which an event happens, or a saved object appears."""

    def __init__(self, backend: Backend, detector: Detector) -> None:
        self._detectors = backend.detectors
        self._detector = detector
        self.scoring = Scoring(threshold=Threshold(MATCH))

    def find(self, scope: SearchScope, limit: int) -> Sequence[Scored]:
        return self._detectors.best(self._detector, scope, limit)


class ConceptRetriever(EventRetriever):
    """Finds the keyframes that a trained concept's detector scores highest."""

    finds_shots = True

    def __init__(self, backend: Backend, detector: Detector) -> None:
        super().__init__(backend, detector)
        self.scoring = ConceptScoring(threshold=Threshold(MATCH), name=detector.summary.name)
